// What the trace and the analysis find. Nearly all of it is checked by the compiler.
#include "support/helpers.hpp"
#include "support/vocabulary.hpp"
#include "weather.hpp"

namespace {

using st::extent, st::extent_of, st::intent, st::intent_of, st::stage;

static_assert(extent_of(weather::diffusion, in) == extent{{-2, 2}, {-2, 2}, {0, 0}});
static_assert(extent_of(weather::diffusion, weather::lap) == extent{{-1, 1}, {-1, 1}});
static_assert(extent_of(weather::diffusion, weather::fx) == extent{{-1, 0}});
static_assert(extent_of(weather::diffusion, out) == extent{});
static_assert(st::halo_of(weather::diffusion, in) == st::halo{2, 2, 0});
static_assert(intent_of(weather::diffusion, out) == intent::out);
static_assert(intent_of(weather::diffusion, in) == intent::in);

// Intervals keep reads inside the column.
static_assert(extent_of(weather::advection, weather::state) == extent{});
static_assert(extent_of(weather::advection, weather::wind) == extent{{0, 1}});
static_assert(intent_of(weather::advection, weather::tendency) == intent::inout);
static_assert(extent_of(in_parallel(stage(copy_from<0, 0, -3>{}, out, in).on(above_first)), in) ==
              extent{{}, {}, {-2, 0}});

// A temporary without an interval is computed on just the levels that are read.
constexpr auto difference_in_k = stage(blend<0, 0, 1>{}, t, in);
static_assert(extent_of(in_parallel(difference_in_k, stage(blend<0, 0, -1>{}, out, t)), in).k == extent::range{-1, 1});
static_assert(extent_of(in_parallel(difference_in_k, stage(blend<0, 0, -1>{}, out, t).on(inner_levels)), in) ==
              extent{});

// On a column of one level, the level above the first is halo.
constexpr auto one_up = in_parallel(stage(copy_from<0, 0, 1>{}, out, in).on(first_level));
static_assert(extent_of(one_up, in) == extent{} && st::halo_of(one_up, in) == st::halo{0, 0, 1});

// Each value of a reused temporary has its own extent.
constexpr auto reused =
    in_parallel(stage(copy{}, t, a), stage(copy{}, c, t), stage(copy{}, t, b), stage(smooth{}, out, t));
static_assert(extent_of(reused, a) == extent{} && extent_of(reused, b) == extent{{-1, 1}, {-1, 1}});

// Reuse within a sweep is no feedback.
constexpr auto reused_in_sweep = st::computation(
    st::forward(stage(copy{}, t, in), stage(blend<1>{}, s, t), stage(blend<1>{}, t, s), stage(copy{}, out, t)));
static_assert(extent_of(reused_in_sweep, in) == extent{{0, 2}});

struct upwind {
    STENCIL_FN void operator()(auto result, auto u, auto wind) const {
        const int side = wind() > 0 ? -1 : 2;
        result() = u(side);
    }
};
static_assert(extent_of(only(upwind{}, out, in, a), in) == extent{{-1, 2}});

struct long_sum {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = 0;
        for (int k = -3; k <= 3; ++k)
            for (int j = -3; j <= 3; ++j)
                for (int i = -3; i <= 4; ++i) result() += u(i, j, k);
    }
};
static_assert(extent_of(only(long_sum{}, out, in), in) == extent{{-3, 4}, {-3, 3}, {-3, 3}});
static_assert(intent_of(only(long_sum{}, out, in), out) == intent::out);
static_assert(intent_of(only(increment{}, a), a) == intent::inout);
static_assert(intent_of(only(copy_if_positive{}, out, in), out) == intent::out);
static_assert(intent_of(only(copy{}, a, a), a) == intent::inout);

/// Only the last of its 1,024 paths reads far away.
struct needle {
    STENCIL_FN void operator()(auto result, auto u) const {
        int count = 0;
        for (int n = 0; n < 10; ++n)
            if (u() > n) ++count;
        result() = u(0, count == 0 ? 9 : 0);
    }
};
static_assert(extent_of(only(needle{}, out, in), in) == extent{{}, {0, 9}});

/// Touches the same points in either order, as two compilers might.
template <bool Backwards>
struct in_turn {
    STENCIL_FN void operator()(auto result, auto u, auto v) const {
        if (Backwards) result() = 0;
        auto sum = 0 * u();
        for (int n = 0; n < 200; ++n) {
            const int m = Backwards ? 199 - n : n;
            sum += m % 2 == 0 ? u(m % 7, m / 7 % 5, m / 35) : m % 3 == 0 ? v[m % 5](m % 4) : v[0](0, m % 2, u());
        }
        result() = sum;
    }
};

constexpr bool same_accesses(const auto& first, const auto& second) {
    bool same = first.size == second.size;
    for (int n = 0; same && n < first.size; ++n)
        same = first[n].slot == second[n].slot && first[n].at == second[n].at &&
               first[n].any_level == second[n].any_level && first[n].indices.bits == second[n].indices.bits;
    return same;
}
static_assert(same_accesses(st::detail::trace_of<st::detail::access_tracer<in_turn<false>, 0, 1, 2>>.accesses,
                            st::detail::trace_of<st::detail::access_tracer<in_turn<true>, 0, 1, 2>>.accesses));

}  // namespace

TEST_CASE("ranges of levels keep both ends apart") {
    using namespace st::detail;
    const levels ends =
        hull(shifted(levels_between(0, 1), {2, 2}), shifted(levels_between(long_column - 1, long_column), {-1, -1}));
    CHECK(ends.lower(100) == 2);
    CHECK(ends.upper(100) == 99);
    CHECK(ends.lower(2) == 0);
    CHECK(ends.upper(2) == 3);

    const levels parts[] = {levels_between(0, 1), levels_between(1, long_column - 1)};
    CHECK(shortest_to_cover({parts, 2}, levels_between(2, 3)) == 4);
    CHECK(shortest_to_cover({parts, 2}, whole_column) == no_column);
}
