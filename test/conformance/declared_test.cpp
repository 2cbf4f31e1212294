// Functors that declare their accessors, and are not traced.
#include <cmath>

#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage, st::intent;

/// Scalar code, with a loop whose end depends on data.
struct halve_until_small {
    static constexpr st::declaration accessors[] = {{intent::out}, {intent::in, {{-1, 1}, {0, 1}}}};

    STENCIL_FN void operator()(auto result, auto u) const {
        double x = std::exp(3 * std::abs(u(-1) + u(1, 1)));
        while (x > 1.2345) x /= 2;
        if (x > 0.8) result() = x;
    }
};

struct reaches_too_far {
    static constexpr st::declaration accessors[] = {{intent::out}, {intent::in, {{-1, 1}}}};
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(-2); }
};

struct distance_to_negative {
    static constexpr st::declaration accessors[] = {{intent::out}, {.any_level = true}, {}};

    STENCIL_FN void operator()(auto result, auto u, auto k) const {
        int down = 0;
        while (down < k() && u(0, 0, -down) > 0) ++down;
        result() = down + u(0, 0, st::level(0));
    }
};

struct drip {
    static constexpr st::declaration accessors[] = {
        {.intent = intent::inout, .extent = {.k = {-1, 0}}, .writes = {-1, 0}}};

    STENCIL_FN void operator()(auto water) const {
        const double falling = water() / 2;
        water() -= falling;
        water(0, 0, -1) += falling;
    }
};

struct drips_unannounced {
    static constexpr st::declaration accessors[] = {{intent::inout, {.k = {-1, 0}}}};
    STENCIL_FN void operator()(auto water) const { water(0, 0, -1) = water(); }
};

struct running_mean {
    static constexpr st::declaration accessors[] = {{intent::inout, {.k = {-1, 0}}}, {}};
    STENCIL_FN void operator()(auto mean, auto u) const { mean() = (mean(0, 0, -1) + u()) / 2; }
};

constexpr auto halving = in_parallel(stage(smooth{}, t, in), stage(halve_until_small{}, s, t), stage(smooth{}, out, s));
static_assert(st::extent_of(halving, in) == st::extent{{-3, 3}, {-2, 3}});

}  // namespace

TEST_CASE("declared and traced functors mix") {
    trial::matches_oracle(halving);
    trial::matches_oracle(in_parallel(stage(blend<1>{}, t, a), stage(distance_to_negative{}, a, t, st::position_k)));
    trial::matches_oracle(st::computation(st::backward(stage(drip{}, a).on(above_first), stage(copy{}, b, a))));
}

#if !defined(__CUDACC__)
struct host_only {
    static constexpr st::declaration accessors[] = {{intent::out}};
    void operator()(auto result) const { result() = std::stod("1.5"); }
};

TEST_CASE("on the host a declared functor may call any code") {
    st::field<double> u({9});
    st::run(st::backend::openmp{}, only(host_only{}, out), out = u);
    CHECK(u(8) == 1.5);
}
#endif

TEST_CASE("a declared recurrence may start a temporary") {
    trial::matches_oracle(st::computation(st::forward(
        stage(copy{}, t, in).on(first_level), stage(running_mean{}, t, in).on(above_first), stage(copy{}, out, t))));
}

TEST_CASE("the reference back end holds a functor to its declaration") {
    constexpr st::backend::reference checked{};
    const st::field<double> u({9, 2, 3}, {2});
    auto result = test::random_field(u.size(), {}, 1);
    CHECK_REFUSED(st::run(checked, only(reaches_too_far{}, out, in), out = result, in = u),
                  "reaches_too_far reaches 'in' at an offset of -2 in i, but declares -1 to 1");
    CHECK_REFUSED(
        st::run(checked, st::computation(st::backward(stage(drips_unannounced{}, a).on(above_first))), a = result),
        "drips_unannounced writes 'a' at an offset of -1 in k");
}

TEST_CASE_TEMPLATE("the others keep it within its declaration", Backend, FAST_BACKENDS) {
    auto u = test::random_field({9, 2, 3}, {1}, 1);
    st::field<double> result(u.size());
    st::run(Backend{}, only(reaches_too_far{}, out, in), out = result, in = u);
    CHECK(test::mismatches(result, [&](auto i, auto j, auto k) { return u(i - 1, j, k); }) == 0);
}
