// Plain and bound numbers keep the values that they have in C++.
#include <algorithm>
#include <cstdint>
#include <limits>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

constexpr st::shape size{19, 1, 3};

/// With `Idle` branches that change nothing but the number of paths, so that a functor has no graph.
template <class Functor, int Idle>
struct padded {
    STENCIL_FN void operator()(auto result, auto u, auto... rest) const {
        for (int n = 0; n < Idle; ++n)
            if (u() == 1000 + n) result() = n;
        Functor{}(result, u, rest...);
    }
};

/// Runs `out = f(in, a, b)` with a graph and without one, and gives the value at the last point.
template <class Functor, class T, class Backend, class In>
T result_of(Backend backend, In given, auto first, auto second) {
    st::field<In> u(size);
    u.fill(given);
    st::field<T> traced(size), called(size);
    st::run(backend, only(Functor{}, out, in, a, b), out = traced, in = u, a = first, b = second);
    st::run(backend, only(padded<Functor, 14>{}, out, in, a, b), out = called, in = u, a = first, b = second);
    CHECK(test::mismatches(called, traced) == 0);
    return traced(18, 0, 2);
}

#define FUNCTOR(name, ...)                                                                   \
    struct name {                                                                            \
        STENCIL_FN void operator()(auto o, [[maybe_unused]] auto u, [[maybe_unused]] auto x, \
                                   [[maybe_unused]] auto y) const {                          \
            __VA_ARGS__;                                                                     \
        }                                                                                    \
    }

FUNCTOR(weno_weight, auto low = 0.1 / (1e-40 + u()), high = 0.9 / (1e-40 + u()); o() = low / (low + high));
FUNCTOR(among_doubles, o() = (x() + st::cast<int>(u()) * y()) - 273.15);
FUNCTOR(scaled, o() = x() * y() * u());
FUNCTOR(matches_id, o() = u() == x() ? y() - x() : -1);
FUNCTOR(below_zero, o() = (x() - 10) * u() + st::cast<double>(y()));
FUNCTOR(mixed_with_bound, auto q = u() > 0 ? x() : u(); q = std::max(q, y()) * u(); o() = q);
FUNCTOR(standard, const auto& high = std::max(u(), x()); const auto [first, second] = std::minmax(x(), y());
        o() = high + 10 * (second - first) + 100 * std::clamp(u(), x(), y()) + 1000 * std::max(u(), 7.0));

struct lowest_of {
    STENCIL_FN static const auto& lesser(const auto& x, const auto& y) { return y < x ? y : x; }

    STENCIL_FN void operator()(auto o, auto u, auto x, auto /*y*/) const {
        using real = std::remove_cvref_t<decltype(u())>;
        const auto& kept = lesser(u(), x());
        auto least = std::numeric_limits<real>::max();
        least = st::min(least, kept);
        o() = least * std::numeric_limits<real>::epsilon();
    }
};

struct decay {
    STENCIL_FN void operator()(auto o, auto u, auto rate) const { o() = st::exp(-rate()) * u() + 1; }
};

struct physics {
    double small = 1e-50;
    std::int64_t start = 0;
};
struct from_members {
    STENCIL_FN void operator()(auto o, auto u, auto p) const {
        o() = p(&physics::small) * u() + (p(&physics::start) % 1000);
    }
};

struct halved {
    STENCIL_FN void operator()(auto o, auto u, auto h) const { o() = u() / h(); }
};
struct tenfold {
    STENCIL_FN void operator()(auto o, auto u) const { o() = 10 * u(); }
};

struct listed {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {}, {}, {}};

    STENCIL_FN void operator()(auto o, auto u, auto n, auto base) const {
        double sum = (base() + 0.25) - base();
        sum += n() - 20'000'000;
        o() = static_cast<float>(u() == n() ? sum + st::max(n(), 0.5) / 2 - 1e7 : 0);
    }
};

}  // namespace

TEST_CASE_TEMPLATE("a constant beyond the range of float stays a double", Backend, ALL_BACKENDS) {
    CHECK(result_of<weno_weight, float>(Backend{}, 0.0F, 0.0, 0.0) == 0.1F);
}

TEST_CASE_TEMPLATE("a bound double is narrowed only when it meets a float from a field", Backend, ALL_BACKENDS) {
    CHECK(result_of<among_doubles, float>(Backend{}, 2.0F, 273.15, 1e-3) ==
          doctest::Approx(2e-3).epsilon(1e-7).scale(0));
    CHECK(result_of<scaled, float>(Backend{}, 3.0F, 0x1p-200, 0x1p201) == 6);
}

TEST_CASE_TEMPLATE("one that would leave the range of float is refused first", Backend, ALL_BACKENDS) {
    st::field<float> u(size), result(size);
    u.fill(1);
    result.fill(7);
    CHECK_REFUSED(st::run(Backend{}, only(scaled{}, out, in, a, b), out = result, in = u, a = 1e-25, b = 1e-25),
                  "takes 1e-50, which it gets from 'a', as a float");
    CHECK_REFUSED(
        st::run(Backend{}, only(padded<scaled, 14>{}, out, in, a, b), out = result, in = u, a = 1e300, b = 1.0),
        "takes 1e+300");
    CHECK_REFUSED(st::run(Backend{}, only(from_members{}, out, in, a), out = result, in = u, a = physics{}),
                  "takes 1e-50");
    CHECK(test::mismatches(result, test::everywhere(7)) == 0);
    st::run(Backend{}, only(decay{}, out, in, a), out = result, in = u, a = 200.0);
    CHECK(result(0) == 1);
    st::run(Backend{}, only(from_members{}, out, in, a), out = result, in = u,
            a = physics{0, 1'700'000'000'000'000'123});
    CHECK(result(0) == 123);
}

TEST_CASE_TEMPLATE("a bound integer keeps its value and its sign", Backend, ALL_BACKENDS) {
    constexpr std::int64_t large = (std::int64_t{1} << 60) + 1;
    CHECK(result_of<matches_id, double>(Backend{}, large, large, large + 30) == 30);
    CHECK(result_of<matches_id, double>(Backend{}, large - 1, large, large + 30) == -1);
    CHECK(result_of<below_zero, float>(Backend{}, 0x1p62F, std::size_t{8}, UINT64_MAX) == 0x1p63F);
    st::field<unsigned> count(size);
    double sum = 0;
    st::run(Backend{}, only(tenfold{}, out, in), st::domain{{}, {1}}, out = st::sum_into(sum), in = -1);
    st::run(Backend{}, only(add<0>{}, out, in, a), st::domain{{}, {1}}, out = st::sum_into(sum), in = count, a = -1);
    CHECK(sum == -11);
}

TEST_CASE_TEMPLATE("a bound number mixes with a field's values in any template", Backend, ALL_BACKENDS) {
    CHECK(result_of<mixed_with_bound, float>(Backend{}, 0.5F, 3, 2.5) == 1.5F);
}

TEST_CASE_TEMPLATE("the standard's limits, extrema and references work", Backend, ALL_BACKENDS) {
    CHECK(result_of<standard, double>(Backend{}, 5.0, 1, 3.0) == 5 + 20 + 300 + 7000);
    CHECK(result_of<lowest_of, float>(Backend{}, 5.0F, 4.0, 0.0) == 4 * std::numeric_limits<float>::epsilon());
}

TEST_CASE_TEMPLATE("among integer fields, a temporary that is assigned floating point holds it", Backend,
                   ALL_BACKENDS) {
    st::field<int> u(size), result(size);
    u.fill(1);
    st::run(Backend{},
            in_parallel(st::stage(halved{}, t, in, a), st::stage(copy{}, s, t), st::stage(tenfold{}, out, s))
                .with(st::hint::no_fusion),
            out = result, in = u, a = 2.0);
    CHECK(test::mismatches(result, test::everywhere(5)) == 0);
}

TEST_CASE_TEMPLATE("a list of declarations gets exact numbers too", Backend, ALL_BACKENDS) {
    st::field<int> ids(size);
    st::field<float> result(size);
    test::set(ids, [](auto i, auto, auto) { return 20'000'000 + i; });
    st::run(Backend{}, only(listed{}, out, in, a, b), out = result, in = ids, a = 20'000'003, b = 1e9);
    CHECK(test::mismatches(result, [](auto i, auto, auto) { return i == 3 ? 4.75 : 0; }) == 0);
}
