// The math functions against <cmath>, on ordinary and special values.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

// Calls X(name) for each function of one argument.
// clang-format off
#define UNARY_FUNCTIONS(X) \
    X(sqrt) X(cbrt) X(exp) X(log) X(log10) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) \
    X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(floor) X(ceil) X(trunc) \
    X(round) X(nearbyint) X(erf) X(erfc) X(tgamma) X(lgamma) X(expm1) X(log1p) X(exp2) X(log2)
// clang-format on

/// Level n of the result is function n, so that one loop nest tests them all.
struct by_number {
    STENCIL_FN void operator()(auto result, auto x, auto y, auto which) const {
        int n = 0;
        auto value = x();
#define CHOOSE(expression) value = st::select(which() == n++, expression, value);
#define CHOOSE_UNARY(name) CHOOSE(st::name(x()))
        UNARY_FUNCTIONS(CHOOSE_UNARY)
        CHOOSE(st::abs(x()))
        CHOOSE(st::isnan(x()))
        CHOOSE(st::isfinite(x()))
        CHOOSE(st::isinf(x()))
        CHOOSE(st::pow(x(), y()))
        CHOOSE(st::pow(x(), 0.5))
        CHOOSE(st::pow(2, y()))
        CHOOSE(st::atan2(x(), y()))
        CHOOSE(st::fmod(x(), y()))
        CHOOSE(st::hypot(x(), y()))
        CHOOSE(st::copysign(x(), st::select(st::isnan(y()), 1, y())))
        CHOOSE(st::fma(x(), y(), -x()))
        CHOOSE(st::clamp(x(), -0.5, 1))
        CHOOSE(st::min(x(), y()))
        CHOOSE(st::max(x(), y(), 0.25))
        for (int exponent = -1; exponent <= 9; ++exponent) CHOOSE(st::pow(x(), exponent))
        result() = value;
    }
};

template <class T>
std::vector<T> expected(T x, T y) {
#define STANDARD(name) std::name(x),
    std::vector<T> values{UNARY_FUNCTIONS(STANDARD) std::abs(x),
                          T(std::isnan(x)),
                          T(std::isfinite(x)),
                          T(std::isinf(x)),
                          std::pow(x, y),
                          std::pow(x, T(0.5)),
                          std::pow(T(2), y),
                          std::atan2(x, y),
                          std::fmod(x, y),
                          std::hypot(x, y),
                          std::copysign(x, std::isnan(y) ? 1 : y),
                          std::fma(x, y, -x),
                          std::clamp(x, T(-0.5), T(1)),
                          std::min(x, y),
                          std::max(std::max(x, y), T(0.25))};
    for (int exponent = -1; exponent <= 9; ++exponent) values.push_back(std::pow(x, static_cast<T>(exponent)));
    return values;
}

template <class Backend, class T>
void check_functions(double tolerance) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const T special[] = {0,       -T(0), 1,        -1,        T(2.5),
                         T(-2.5), 40,    infinity, -infinity, std::numeric_limits<T>::quiet_NaN()};
    const st::shape size{43, 13, static_cast<st::index_t>(expected<T>(1, 1).size())};
    st::field<T> x(size);
    st::field<T> y(size);
    st::field<T> which(size);
    st::field<T> result(size);
    test::set(x,
              [&](auto i, auto j, auto) { return i < 10 ? special[i] : static_cast<T>(2 * test::noise(1, i, j, 0)); });
    test::set(y,
              [&](auto i, auto j, auto) { return j < 10 ? special[j] : static_cast<T>(2 * test::noise(2, i, j, 0)); });
    test::set(which, [](auto, auto, auto k) { return k; });
    st::run(Backend{}, only(by_number{}, out, a, b, c), out = result, a = x, b = y, c = which);

    for (st::index_t n = 0; n < size.k; ++n) {
        CAPTURE(n);
        const auto right = [&](auto i, auto j, auto) {
            return expected(x(i, j), y(i, j))[static_cast<std::size_t>(n)];
        };
        CHECK(test::mismatches(result.view().window({{0, 0, n}, {size.i, size.j}}), right, tolerance) == 0);
    }
}

}  // namespace

TEST_CASE_TEMPLATE("the functions agree with <cmath>", Backend, ALL_BACKENDS) {
    check_functions<Backend, double>(2e-15);
    check_functions<Backend, float>(1e-6);
}

TEST_CASE("the functions have their values at compile time too") {
    namespace constant = st::detail::constant;
    static_assert(st::sqrt(16.0) == 4 && st::floor(-0.5) == -1 && st::pow(2.0, 10) == 1024 && st::abs(-3) == 3);
    static_assert(st::log2(1024.0) == 10 && st::exp2(5) == 32 && st::fma(2.0, 3, 1) == 7 &&
                  st::copysign(2.0, -0.0) == -2 && st::clamp(7, 0, 5) == 5);
#if !defined(__CUDACC__)  // Its long double is a double, so these may be out in the last place.
    static_assert(st::pow(25.0, 0.5) == 5 && st::hypot(3.0, 4) == 5 && st::cbrt(343.0) == 7 && st::log10(1000.0) == 3 &&
                  st::sin(std::numbers::pi / 2) == 1);
#endif
    const auto close = [](double right) { return doctest::Approx(right).epsilon(1e-13); };
    for (const double x : {-30.0, -2.5, -0.9, -0.3, 0.0, 1e-9, 0.3, 0.9, 1.0, 2.5, 30.0}) {
        CAPTURE(x);
#define CHECK_CONSTANT(name) \
    if (std::isfinite(std::name(x))) CHECK(static_cast<double>(constant::formula_of_##name(x)) == close(std::name(x)));
        UNARY_FUNCTIONS(CHECK_CONSTANT)
        CHECK(static_cast<double>(constant::hypot(x, 0.7)) == close(std::hypot(x, 0.7)));
        CHECK(static_cast<double>(constant::fmod(x, 0.7)) == std::fmod(x, 0.7));
        CHECK(static_cast<double>(constant::atan2(0.7, x)) == close(std::atan2(0.7, x)));
        CHECK(static_cast<double>(constant::pow(1.7, x)) == close(std::pow(1.7, x)));
    }
}

namespace {

struct modulo {
    STENCIL_FN void operator()(auto result, auto x, auto y) const { result() = st::mod(x(), y()); }
};

template <class Backend, class T>
void check_mod(std::initializer_list<std::array<T, 3>> rows) {
    const st::index_t count = std::ssize(rows), length = 5 * count;
    st::field<T> x({length}), y = x, result = x;
    for (st::index_t n = 0; n < length; ++n) x(n) = rows.begin()[n % count][0], y(n) = rows.begin()[n % count][1];
    st::run(Backend{}, only(modulo{}, out, a, b), out = result, a = x, b = y);
    CHECK(test::mismatches(result,
                           [&](st::index_t n, st::index_t, st::index_t) { return rows.begin()[n % count][2]; }) == 0);
}

}  // namespace

TEST_CASE_TEMPLATE("mod has the sign of the divisor, as in NumPy", Backend, ALL_BACKENDS) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN(), inf = std::numeric_limits<double>::infinity();
    check_mod<Backend, double>(
        {{7.5, 2, 1.5}, {-7.5, 2, 0.5}, {7.5, -2, -0.5}, {-7.5, -2, -1.5}, {-4, 2, 0}, {1, 0, nan}, {-1, inf, inf}});
    constexpr int lowest = std::numeric_limits<int>::min();
    check_mod<Backend, int>({{7, 3, 1}, {-7, 3, 2}, {7, -3, -2}, {-7, -3, -1}, {-6, 3, 0}, {5, 0, 0}, {lowest, -1, 0}});
    static_assert(st::mod(-1, 360) == 359 && st::mod(-0.5, 2) == 1.5 && st::mod(7U, 4U) == 3);
    CHECK(std::signbit(st::mod(4.0, -2.0)));
}
