// Functors that call functors, computations that are joined, and structs of parameters.
#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage;

struct smooth_twice_apart {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = st::call(smooth{}, {1, 0}, u) - st::call(smooth{}, u);
    }
};

struct difference {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(1) - u(); }
};

struct slope {
    STENCIL_FN void operator()(auto result, auto u) const { result() = st::derivative<1, 2, st::axes::i>(u); }
};

struct divide {
    STENCIL_FN void operator()(auto whole, auto rest, auto x, auto by) const {
        whole() = st::floor(x() / by());
        rest() = x() - whole() * by();
    }
};

struct two_results {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto rest = u();
        auto whole = st::call<int>(divide{}, rest, 10 * u(), 3);
        result() = whole / 2 + rest + st::call(copy_if_positive{}, u);
    }
};

struct gas {
    double heat;
    float weight;
    int steps;
    bool moist;
};

struct warm {
    STENCIL_FN void operator()(auto result, auto u, auto p) const {
        result() = p(&gas::heat) * u() + p(&gas::steps);
        if (p(&gas::moist)) result() -= p(&gas::weight);
    }
};

struct warm_in_steps {
    static constexpr st::declaration accessors[] = {{st::intent::inout}, {}};

    STENCIL_FN void operator()(auto u, auto p) const {
        for (int n = 0; n < p().steps; ++n) u() += p().heat;
    }
};

constexpr auto smoothing = in_parallel(stage(smooth{}, t, in), stage(blend<1>{}, out, t));

}  // namespace

TEST_CASE_TEMPLATE("a call at an offset is as a stage and a temporary", Backend, ALL_BACKENDS) {
    constexpr auto calling = only(smooth_twice_apart{}, out, in);
    static_assert(st::extent_of(calling, in) == st::extent{{-1, 2}, {-1, 1}});
    const auto u = test::random_field({19, 3, 2}, {2, 1}, 1);
    st::field<double> called(u.size());
    st::field<double> staged(u.size());
    st::run(Backend{}, calling, out = called, in = u);
    st::run(Backend{}, in_parallel(stage(smooth{}, t, in), stage(difference{}, out, t)), out = staged, in = u);
    CHECK(test::mismatches(called, staged, 1e-15) == 0);
}

TEST_CASE_TEMPLATE("a call takes values and variables, and gives the type that is asked for", Backend, ALL_BACKENDS) {
    const auto u = test::random_field({19, 3, 2}, {}, 1);
    st::field<double> result(u.size());
    st::run(Backend{}, only(two_results{}, out, in), out = result, in = u);
    CHECK(test::mismatches(
              result,
              [&](auto i, auto j, auto k) {
                  const double x = u(i, j, k);
                  const int whole = static_cast<int>(std::floor(10 * x / 3));
                  const int half = whole / 2;
                  return half + (10 * x - whole * 3) + std::max(x, 0.0);
              },
              1e-14) == 0);
}

TEST_CASE_TEMPLATE("a computation joined to itself keeps its temporaries apart, and fuses", Backend, ALL_BACKENDS) {
    constexpr auto joined = st::computation(smoothing.rename(out = t), smoothing.rename(in = t, out = b),
                                            st::parallel(stage(add<>{}, out, t, b)));
    static_assert(st::extent_of(joined, in) == st::extent{{-2, 4}, {-2, 2}});
    CHECK(plan_of(joined) == says("1 kernel"));

    const auto u = test::random_field({29, 7, 2}, {4, 2}, 1);
    st::field<double> once(u.size(), {2, 1});
    st::field<double> twice(u.size());
    st::run(Backend{}, smoothing, st::domain{{-1, -1, 0}, {32, 9, 2}}, out = once.view().window({{}, {31, 8, 2}}),
            in = u);
    st::run(Backend{}, smoothing, out = twice, in = once);

    st::field<double> second(u.size());
    st::field<double> result(u.size());
    st::run(Backend{}, joined, out = result, b = second, in = u);
    CHECK(test::mismatches(second, twice, 1e-15) == 0);
    CHECK(test::mismatches(result, [&](auto... at) { return once(at...) / 2 + twice(at...); }, 1e-15) == 0);
}

TEST_CASE_TEMPLATE("renaming may swap names, and expose a temporary", Backend, ALL_BACKENDS) {
    constexpr auto program =
        st::computation(in_parallel(stage(blend<>{}, t, a), stage(copy{}, b, t)).rename(a = b, b = a, t = c));
    st::field<double> result({9, 1, 1});
    st::field<double> exposed({9, 1, 1});
    st::run(Backend{}, program, a = result, b = 4, c = exposed);
    CHECK(test::mismatches(result, test::everywhere(1.125)) == 0);
    CHECK(test::mismatches(exposed, result) == 0);
}

TEST_CASE_TEMPLATE("a stage takes arithmetic and differences of names", Backend, ALL_BACKENDS) {
    constexpr auto inner = st::derivative<1, 2, st::axes::i, st::stagger::above>(a);
    constexpr auto outer = st::derivative<1, 2, st::axes::i, st::stagger::below>(b * inner);
    constexpr auto program = only(add<0, 1>{}, out, outer - st::laplacian<2, st::axes::k>(-a + b) / c, a * b);
    static_assert(st::extent_of(program, a) == st::extent{{-1, 1}, {0, 1}, {-1, 1}});

    const auto u = test::random_field({19, 5, 3}, {1, 1, 1}, 1), w = test::random_field(u.size(), {1, 1, 1}, 2);
    st::field<double> result(u.size());
    st::run(Backend{}, program, out = result, a = u, b = w, c = 4);
    const auto right = [&](index_t i, index_t j, index_t k) {
        const auto flux = [&](index_t at) { return w(at, j, k) * (u(at + 1, j, k) - u(at, j, k)); };
        const auto gap = [&](index_t at) { return w(i, j, at) - u(i, j, at); };
        return 0.5 * (flux(i) - flux(i - 1) - (gap(k - 1) - 2 * gap(k) + gap(k + 1)) / 4) +
               u(i, j + 1, k) * w(i, j + 1, k);
    };
    CHECK(test::mismatches(result, right, 1e-14) == 0);
}

TEST_CASE_TEMPLATE("an expression has the values from just before its stage", Backend, ALL_BACKENDS) {
    constexpr auto program = st::computation(st::parallel(stage(copy{}, a, a * b), stage(copy{}, a, a * b)),
                                             only(copy{}, a, in).rename(in = a * b + a * b));
    st::field<double> u({9, 2, 2});
    u.fill(1);
    st::run(Backend{}, program, a = u, b = 3);
    CHECK(test::mismatches(u, test::everywhere(54)) == 0);
}

TEST_CASE_TEMPLATE("expressions and differences read integers as floating point", Backend, ALL_BACKENDS) {
    constexpr auto program =
        in_parallel(stage(copy{}, a, st::position_i / st::size_i + -in * in * c / (c + c)), stage(slope{}, b, in));
    st::field<unsigned> u({16, 2}, {1});
    test::set(u, [](index_t i, index_t /*j*/, index_t /*k*/) { return 100'000 - 3 * i; });
    st::field<double> sums(u.size()), slopes(u.size());
    st::run(Backend{}, program, a = sums, b = slopes, in = u, c = 1);
    CHECK(sums(4, 1) == 0.25 - 0.5 * 99'988 * 99'988);
    CHECK(test::mismatches(slopes, test::everywhere(-3)) == 0);
}

TEST_CASE_TEMPLATE("a struct of parameters", Backend, ALL_BACKENDS) {
    constexpr auto program = in_parallel(stage(warm{}, out, in, a), stage(warm_in_steps{}, out, a));
    const auto u = test::random_field({19, 3, 2}, {}, 1);
    st::field<double> result(u.size());
    for (const bool moist : {false, true}) {
        st::run(Backend{}, program, out = result, in = u, a = gas{0.5, 8, 3, moist});
        CHECK(test::mismatches(result, [&](auto... at) { return u(at...) / 2 + (moist ? -3.5 : 4.5); }, 1e-15) == 0);
    }
}
