// The same bits, however the points are cut into rows, tiles and blocks of steps. It tells most when it is optimised.
#include <cmath>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage;

struct products {
    STENCIL_FN void operator()(auto result, auto u, auto x) const {
        result() = 0.31 * u() - 0.07 * u(1) + x() * x() * u(-1) - u(0, 1) * u(0, -1) * 0.09 + 0.3 * (x() + 1);
    }
};
struct scaled {
    STENCIL_FN void operator()(auto result, auto u) const { result() = 0.7 * u(); }
};
struct physics {
    STENCIL_FN void operator()(auto result, auto u, auto x) const {
        result() = st::exp(x()) * st::sin(40 * u()) + st::log(2 + u(0, 1));
        if (u() > 0) result() += st::pow(u(), 1.4) * st::tanh(u(1));
    }
};
/// It has too many paths for a graph.
struct branchy {
    STENCIL_FN void operator()(auto result, auto u, auto x) const {
        auto all = st::exp(u(1));
        for (int n = 0; n < 14; ++n)
            if (u(n % 2) > 0.13 * n - 0.9) all = all * 0.9 + x() * u() - 0.01 * n;
        result() = all;
    }
};
template <class T>
struct scalar_code {
    STENCIL_FN void operator()(st::out_accessor<T> result, st::in_accessor<T, st::extent{{0, 1}}> u,
                               st::in_accessor<T> x) const {
        result() = x() * x() + u() * u(1) - T(0.3) * u() + x() * T(0.7) * std::exp(u());
    }
};

template <class T>
void check_cuts(auto computation) {
    constexpr st::shape size{45, 9, 3};
    const auto u = test::random_field<T>(size, {2, 2}, 1);
    st::field<T> whole(size), cut(size);
    st::run(st::backend::openmp{.threads = 1}, computation, out = whole, in = u, c = 0.37);
    for (const index_t length : {1, 3, 17}) {
        cut.fill(0);
        for (index_t i = 0; i < size.i; i += length)
            st::run(st::backend::openmp{.threads = 2, .tile = {0, length, 0}}, computation,
                    st::domain{{i}, {std::min(length, size.i - i), size.j, size.k}}, out = cut, in = u, c = 0.37);
        CHECK(test::mismatches(cut, whole) == 0);
    }
    st::run(st::backend::openmp{}, computation.with(st::hint::no_fusion), out = cut, in = u, c = 0.37);
    CHECK(test::mismatches(cut, whole) == 0);
}

}  // namespace

TEST_CASE_TEMPLATE("a point has the same bits in a row of any length", T, double, float) {
    check_cuts<T>(in_parallel(stage(scaled{}, t, in), stage(products{}, s, t, c), stage(physics{}, out, s, c)));
    check_cuts<T>(only(branchy{}, out, in, c));
    check_cuts<T>(only(scalar_code<T>{}, out, in, c));
}

TEST_CASE("blocks of steps give the bits of single steps") {
    const auto after = [](st::hint::time_blocks blocks) {
        auto u = test::random_field<float>({70, 20, 2}, {1, 1}, 1), other = u;
        double sum = 0;
        st::iterate(st::backend::openmp{.threads = 2},
                    in_parallel(stage(products{}, out, in, c), stage(scaled{}, a, in)), 7, blocks, st::rotate(out, in),
                    out = other, in = u, c = 0.37, a = st::exact_sum_into(sum));
        return std::pair{u, sum};
    };
    const auto [single, single_sum] = after({1});
    const auto [blocked, blocked_sum] = after({3, {16, 5, 0}});
    CHECK(test::mismatches(blocked, single) == 0);
    CHECK(blocked_sum == single_sum);
}
