// Cuts a block into an interior, which needs no halo from elsewhere, and a boundary region.
#pragma once

#include "stencil/distributed/composite_place.hpp"

namespace stencil::detail {

/// The points of `all`, in a block, that read no exchanged halo through these offsets.
inline box interior_of(const composite_state& place, int block, box all, const extent& offsets) {
    constexpr index_t narrowest_row = 16;  // Shorter ones would not be vectorised.
    const box own = place.layout.points(block);
    for (int axis = 0; axis < 3; ++axis) {
        const auto depth = [axis](index_t n) { return axis == 0 && n > 0 ? rounded_up(n, narrowest_row) : n; };
        const auto [lower, upper] = along(own, axis);
        const bool wraps = has_axis(place.periodic, axis);
        const index_t below = wraps || lower > 0 ? depth(-along(offsets, axis).lower) : 0;
        const index_t above = wraps || upper < along(place.size, axis) ? depth(along(offsets, axis).upper) : 0;
        along(all, axis) = intersection(along(all, axis), {lower + below, upper - above});
    }
    return all;
}

/// Calls `action(box)` for boxes that make up `all` without `interior`. Some may be empty.
void for_boundary(box all, const box& interior, auto action) {
    if (interior.empty()) return action(all);
    for (int axis = 2; axis >= 0; --axis) {
        box below = all, above = all;
        along(below, axis).upper = along(interior, axis).lower;
        along(above, axis).lower = along(interior, axis).upper;
        action(below);
        action(above);
        along(all, axis) = along(interior, axis);
    }
}

/// Likewise, for at most `count` slabs that make up `all`. Slabs of whole planes are the faster, where they may be had.
void for_slabs(box all, index_t count, bool needs_columns, auto action) {
    const bool planes = !needs_columns && all.k.size() >= 4 * count;
    const span whole = planes ? all.k : all.j;
    const auto step = greatest<index_t>(divided_up(whole.size(), count), planes ? 1 : 16);
    for (index_t first = whole.lower; first < whole.upper; first += step) {
        (planes ? all.k : all.j) = span{first, least(first + step, whole.upper)};
        action(all);
    }
}

}  // namespace stencil::detail
