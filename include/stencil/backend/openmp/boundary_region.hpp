// The loops for the points of a masked program that lie outside its interior.
#pragma once

#include "stencil/backend/openmp/prefetch.hpp"
#include "stencil/codegen/simd/lanes.hpp"

namespace stencil::detail {

/// g++ cannot see through the copy of a whole struct in a loop that calls a built-in function, as to stream, and would
/// work out each row's address again for each vector.
STENCIL_DETAIL_SIMD void copy_cursor(cursor& to, const cursor& from) {
    to.origin = from.origin, to.ahead = from.ahead;
    to.steps.i = from.steps.i, to.steps.j = from.steps.j, to.steps.k = from.steps.k;
    to.memory = from.memory, to.components.count = from.components.count;
    for (int n = 0; n < max_rank; ++n) to.components.steps[n] = from.components.steps[n];
}

/// With a body that minds regions and the ends of the arrays.
template <class Job, class Body>
STENCIL_DETAIL_LOOPS void boundary_points(const site& where, span points, span rows, index_t k) {
    evaluate_singly<Job, Body, lone_lane_for<Job>>(where, points, rows, k);
}

/// The points `part` of rows that may be loaded up to `end`, with a body that minds regions.
template <class Job, class Body, class Lanes, int... Fronts>
STENCIL_DETAIL_LOOPS void boundary_vectors(const site& where, span part, index_t end, span rows, index_t k,
                                           std::integer_sequence<int, Fronts...> /*fronts*/) {
    typename evaluation<Job, Body, Lanes>::totals sums;
    // One loop, or the compiler would prepare at length for an inner one that mostly runs once.
    for (index_t from = part.lower, j = rows.lower; j < rows.upper;) {
        const index_t i = least(from, end - Lanes::count);
        (prefetch<Job, Body, Lanes, Fronts>(where, {i, j, k}), ...);
        evaluation<Job, Body, Lanes>(where, {i, j, k})
            .store_some({from - i, least<index_t>(part.upper - i, Lanes::count)}, sums);
        from += Lanes::count;
        if (from >= part.upper) {
            from = part.lower;
            ++j;
        }
    }
    sums.flush(where, k);
}

/// Whether a region of some of these calls ends within the interior's rows.
constexpr bool has_row_ends(const plan& p, int loop, slice<const call> calls) {
    for (const call& c : calls)
        if (const stage_info& stage = p.code.stages[c.stage];
            (stage.plane.i != plane_limits::none || (stage.in_region && p.code.masks_loads())) &&
            plane_limits::spans_middle(stage.plane.j) && !p.stages[c.stage].has_own_loop)
            return !p.loops[loop].guarded;
    return false;
}

/// Goes down the rows for each vector of `part`, so that their regions are tested once.
template <class Job, class Body, class Lanes, int... Ports, int... Stages>
STENCIL_DETAIL_LOOPS void row_ends(const site& given, span part, span rows, index_t k,
                                   std::integer_sequence<int, Ports...> /*ports*/,
                                   std::integer_sequence<int, Stages...> /*stages*/) {
    // Local copies, which the compiler knows that no store changes.
    cursor cursors[std::size_t{Job::slot_count}];
    (copy_cursor(cursors[port_facts<Job, Body, Ports>::slot], given.cursors[port_facts<Job, Body, Ports>::slot]), ...);
    const auto copy_of = [](const span& range) { return span{range.lower, range.upper}; };
    // NOLINTNEXTLINE(misc-const-correctness): g++ would keep it in memory.
    box runs[] = {{copy_of(given.runs[Stages].i), copy_of(given.runs[Stages].j), copy_of(given.runs[Stages].k)}...};
    const site where{cursors, runs, given.size, given.tile, given.call, given.results};
    typename evaluation<Job, Body, Lanes>::totals sums;
    for (index_t from = part.lower; from < part.upper; from += Lanes::count) {
        const index_t i = least(from, part.upper - Lanes::count);
        for (index_t j = rows.lower; j < rows.upper; j += Body::rows)
            evaluation<Job, Body, Lanes>(where, {i, j, k}).store_some({from - i, Lanes::count}, sums);
    }
    sums.flush(where, k);
}

/// In vectors, as far as that is safe.
template <class Job, class Body, class Lanes>
[[gnu::noinline]] void boundary_rows(const site& where, const box& safe, span part, span rows, index_t k) {
    const span middle = intersection(part, safe.i);
    if (middle.size() <= 0 || safe.i.size() < Lanes::count || !safe.k.holds(k) || intersection(rows, safe.j) != rows)
        return boundary_points<Job, Body>(where, part, rows, k);
    if (part.lower < middle.lower) boundary_points<Job, Body>(where, {part.lower, middle.lower}, rows, k);
    boundary_vectors<Job, Body, Lanes>(where, middle, middle.size() >= Lanes::count ? middle.upper : safe.i.upper, rows,
                                       k, indices<Body::value.fronts.size>{});
    if (middle.upper < part.upper) boundary_points<Job, Body>(where, {middle.upper, part.upper}, rows, k);
}

}  // namespace stencil::detail
