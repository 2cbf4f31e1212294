// Functors that declare their accessors, and are not traced.
#include <algorithm>
#include <cmath>

#include "support/helpers.hpp"
#include "support/many_stages.hpp"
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

TEST_CASE_TEMPLATE("a functor is held to its declaration", Backend, ALL_BACKENDS) {
    const st::field<double> u({9, 2, 3}, {2});
    auto result = test::random_field(u.size(), {}, 1);
    CHECK_REFUSED(st::run(Backend{}, only(reaches_too_far{}, out, in), out = result, in = u),
                  "reaches_too_far reaches 'in' at an offset of -2 in i, but declares -1 to 1");
    result = test::random_field(u.size(), {}, 1);
    CHECK_REFUSED(
        st::run(Backend{}, st::computation(st::backward(stage(drips_unannounced{}, a).on(above_first))), a = result),
        "drips_unannounced writes 'a' at an offset of -1 in k");
}

namespace {

struct limits {
    int rounds = 3;
    double floor = 0.25;
};

struct typed {
    STENCIL_FN void operator()(st::out_accessor<float> result, st::inout_accessor<int[2]> counts,
                               st::in_accessor<double, st::extent{{-1, 1}}> u, st::in_accessor<int> n,
                               st::in_accessor<limits> p) const {
        const double& larger = std::max(u(-1), u(1));
        double x = std::exp(larger);
        for (int round = 0; x > p().floor && round < p(&limits::rounds); ++round) x /= 2;
        result() = static_cast<float>(x);
        counts[1]() += n() / 2;
    }
};

/// It would search for ever, if what lies beyond the column were like its last level.
struct search_upward {
    STENCIL_FN void operator()(st::out_accessor<double> result, st::column_accessor<double> u) const {
        int up = 0;
        while (u(0, 0, up) > 0) ++up;
        result() = up;
    }
};

template <class Numbers>
struct weighted_sum;
template <int... N>
struct weighted_sum<std::integer_sequence<int, N...>> {
    template <int>
    using input = st::in_accessor<double>;

    STENCIL_FN void operator()(st::out_accessor<double> result, input<N>... u) const { result() = (... + (N * u())); }
};

template <class Backend, int... N>
void sum_many(std::integer_sequence<int, N...> numbers) {
    st::field<double> u({9}), result({9});
    u.fill(2);
    st::run(Backend{}, only(weighted_sum<decltype(numbers)>{}, out, many::name<4 * N>...), out = result,
            (many::name<4 * N> = u)...);
    CHECK(test::mismatches(result, test::everywhere(2 * (... + N))) == 0);
}

}  // namespace

TEST_CASE_TEMPLATE("typed accessors give their own types", Backend, ALL_BACKENDS) {
    constexpr auto program = only(typed{}, out, a, in, b, c);
    static_assert(st::extent_of(program, in) == st::extent{{-1, 1}} && st::intent_of(program, out) == intent::out);
    const auto u = test::random_field<float>({9, 2}, {1}, 1);
    st::field<float> result(u.size());
    st::field<int[2]> counts(u.size());
    st::run(Backend{}, program, out = result, a = counts, in = u, b = 5, c = limits{1, 0});
    CHECK(test::mismatches(
              result, [&](auto i, auto j, auto) { return std::exp(std::max(u(i - 1, j), u(i + 1, j))) / 2; }, 1e-6) ==
          0);
    CHECK(counts[0](8, 1) + 10 * counts[1](8, 1) == 20);
}

TEST_CASE_TEMPLATE("a search that leaves its column ends, and is an error", Backend, ALL_BACKENDS) {
    st::field<double> u({9, 1, 4}), result(u.size());
    test::set(u, [](auto, auto, auto k) { return 3 - k; });
    st::run(Backend{}, only(search_upward{}, out, in), out = result, in = u);
    CHECK(test::mismatches(result, u) == 0);
    u.fill(1);
    CHECK_REFUSED(st::run(Backend{}, only(search_upward{}, out, in), out = result, in = u),
                  "asks for level 4 of 'in', which has 0 to 3");
}

TEST_CASE_TEMPLATE("sixty typed accessors", Backend, FAST_BACKENDS) { sum_many<Backend>(st::detail::indices<59>{}); }
