// The executor's arithmetic: seeded expressions against the host's, and CUDA's own functions against known values.
#include <doctest/doctest.h>

#include <climits>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace {

template <class T, int Count>
struct results {
    T all[Count];
};

/// Nothing in it overflows a signed type or divides by zero.
template <class T>
struct on_integers {
    __host__ __device__ results<T, 13> operator()(T a, T b) const {
        using bits = std::make_unsigned_t<decltype(+a)>;
        const T divisor = b == 0 || b == T(-1) ? 3 : b;
        const int shift = b & 7;
        return {{T(bits(a) + bits(b)), T(bits(a) - bits(b)), T(bits(a) * bits(b) + bits(a)), T(a / divisor),
                 T(a % divisor), T(a / 7), T(a >> shift), T(bits(a) << shift), T((a & b) ^ ~(a | 5)), a < b ? a : b,
                 T(a >= b), T(__int128{a} * (b >> 1) >> 9), T(static_cast<double>(a) / 4)}};
    }
};

/// Each is rounded once.
template <class T>
struct on_reals {
    __host__ __device__ results<T, 12> operator()(T a, T b) const {
        return {{a + b, a * b, a / b, std::fma(a, b, a), std::sqrt(std::abs(a)), std::floor(a), std::ceil(b),
                 std::rint(a), std::fmin(a, b), std::copysign(a, b), T(static_cast<long long>(a)), T(float(a))}};
    }
};

/// These go through most of the instructions that CUDA's math library uses, and its calls and tables.
template <class T>
struct transcendental {
    __host__ __device__ results<T, 9> operator()(T a, T b) const {
        return {{std::exp(a / 64), std::log(std::abs(a)), std::sin(a * 1e9F), std::cos(b),
                 std::pow(std::abs(a), b / 512), std::atan2(a, b), std::tanh(a / 512), std::cbrt(a), std::fmod(a, b)}};
    }
};

template <class Function, class T, class Result>
__global__ void apply(const T* operands, Result* found) {
    found[threadIdx.x] = Function{}(operands[threadIdx.x], operands[blockDim.x + threadIdx.x]);
}

template <class T>
T* managed(std::size_t count) {
    T* data = nullptr;
    REQUIRE(cudaMallocManaged(&data, count * sizeof(T)) == cudaSuccess);
    return data;
}

template <class Function, class T>
void compare_with_host(double tolerance = 0) {
    constexpr int count = 250;
    T* const operands = managed<T>(2 * count);
    auto* const found = managed<decltype(Function{}(T{}, T{}))>(count);
    std::mt19937_64 random(1);
    for (int n = 0; n < 2 * count; ++n)
        if constexpr (std::is_integral_v<T>)
            operands[n] = static_cast<T>(static_cast<std::int64_t>(random()) >> random() % 64);
        else
            operands[n] = std::uniform_real_distribution<T>(-1000, 1000)(random);
    apply<Function><<<1, count>>>(operands, found);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    for (int n = 0; n < count; ++n) {
        const auto right = Function{}(operands[n], operands[count + n]);
        for (std::size_t which = 0; which < std::size(right.all); ++which) {
            const T got = found[n].all[which], expected = right.all[which];
            INFO("result ", which, " of ", +operands[n], " and ", +operands[count + n], " is ", +got);
            CHECK(
                (got == expected || std::abs(double(got) - double(expected)) < tolerance * std::abs(double(expected))));
        }
    }
    cudaFree(operands);
    cudaFree(found);
}

/// `one` is 1, which the compiler does not know.
__global__ void use_intrinsics(double* found, int one) {
    const double tiny = 0x1p-60 * one, large = 1e30 * one;
    for (const double each :
         {__dadd_ru(one, tiny), __dadd_rd(-one, -tiny), __dadd_rz(one, -tiny), double{__double2float_ru(one + 0x1p-40)},
          1.0 * __double2int_rn(2.5 * one), 1.0 * __double2int_rz(large), 1.0 * __double2uint_rz(-large),
          1.0 * __saturatef(2 * static_cast<float>(one)), 1.0 * __clz(one), 1.0 * __popcll(-one), 1.0 * __brev(one),
          1.0 * __mulhi(-one, one), 1.0 * __byte_perm(0x33221100 * one, 0x77665544, 0x0527 * one),
          1.0 * __funnelshift_l(0x80000000 * one, one, 1 + one), fmax(nan("") * one, 4.0)})
        *found++ = each;
}

}  // namespace

TEST_CASE_TEMPLATE("integers", T, std::int8_t, std::uint16_t, int, unsigned, std::int64_t, std::uint64_t) {
    compare_with_host<on_integers<T>, T>();
}

TEST_CASE_TEMPLATE("floating point", T, float, double) {
    compare_with_host<on_reals<T>, T>();
    compare_with_host<transcendental<T>, T>(8 * std::numeric_limits<T>::epsilon());
}

TEST_CASE("rounding, saturation and bits") {
    const std::vector<double> right{1 + 0x1p-52, -1 - 0x1p-52, 1 - 0x1p-53, 1 + 0x1p-23, 2,          INT_MAX, 0, 1,
                                    31,          64,           0x1p31,      -1,          0x00552277, 6,       4};
    auto* const found = managed<double>(right.size());
    use_intrinsics<<<1, 1>>>(found, 1);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    for (std::size_t n = 0; n < right.size(); ++n) CHECK_MESSAGE(found[n] == right[n], n);
    cudaFree(found);
}
