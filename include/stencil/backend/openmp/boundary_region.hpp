// The loops for the points of a masked program that lie outside its interior.
#pragma once

#include "stencil/backend/openmp/prefetch.hpp"
#include "stencil/codegen/simd/lanes.hpp"

namespace stencil::detail {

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
