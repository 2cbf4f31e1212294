// Which faces, edges and corners of a part's halo a computation reads, and how deep.
#pragma once

#include <initializer_list>
#include <vector>

#include "stencil/analysis/dataflow.hpp"

namespace stencil::detail {

/// Offsets, as a box from zero in each of 27 directions. With a corner, it holds the faces beside it too.
struct reach {
    static constexpr int directions = 27, centre = 13;

    /// Zero along the axes on which a direction has no sign. One that is not reached has all zeros.
    offset depth[directions]{};

    static constexpr int sign(int direction, int axis) {
        return direction / (axis == 0 ? 1 : axis == 1 ? 3 : 9) % 3 - 1;
    }

    constexpr extent box_in(int direction) const {
        extent all;
        for (int axis = 0; axis < 3; ++axis)
            (sign(direction, axis) < 0 ? along(all, axis).lower : along(all, axis).upper) =
                sign(direction, axis) * along(depth[direction], axis);
        return all;
    }

    constexpr extent bounds() const {
        extent all;
        // No corner is deeper than its faces.
        for (const int step : {1, 3, 9}) all = hull(all, hull(box_in(centre - step), box_in(centre + step)));
        return all;
    }

    constexpr void add(const extent& offsets) {
        for (int direction = 0; direction < directions; ++direction) {
            offset wider = depth[direction];
            bool reached = true;
            for (int axis = 0; axis < 3; ++axis) {
                if (sign(direction, axis) == 0) continue;
                const int far = sign(direction, axis) < 0 ? -along(offsets, axis).lower : along(offsets, axis).upper;
                reached = reached && far > 0;
                along(wider, axis) = greatest(along(wider, axis), far);
            }
            if (reached) depth[direction] = wider;
        }
    }

    constexpr void add(const reach& other) {
        for (int direction = 0; direction < directions; ++direction)
            for (int axis = 0; axis < 3; ++axis)
                along(depth[direction], axis) =
                    greatest(along(depth[direction], axis), along(other.depth[direction], axis));
    }

    /// Drops all that is deeper than `limit`.
    constexpr void keep_within(offset limit) {
        for (offset& own : depth) {
            const offset kept{least(own.i, limit.i), least(own.j, limit.j), least(own.k, limit.k)};
            const bool lost =
                (kept.i == 0) != (own.i == 0) || (kept.j == 0) != (own.j == 0) || (kept.k == 0) != (own.k == 0);
            own = lost ? offset{} : kept;
        }
    }

    /// Adds the offsets of `other`, moved on, as far as they lie within `limit`.
    constexpr void add(const reach& other, offset by, const extent& limit) {
        for (int direction = 0; direction < directions; ++direction) {
            if (other.depth[direction] == offset{} && direction != centre) continue;
            extent all = sum(other.box_in(direction), extent_at(by));
            for (int axis = 0; axis < 3; ++axis)
                along(all, axis) = {greatest(along(all, axis).lower, along(limit, axis).lower),
                                    least(along(all, axis).upper, along(limit, axis).upper)};
            add(all);
        }
    }

    friend constexpr bool operator==(const reach&, const reach&) = default;
};

/// How far a region lies beyond the domain. A program that needs whole columns is never cut in k.
constexpr extent beyond_part(const program& code, const region& area) {
    if (area.empty()) return {};
    extent all = hull(area.plane, extent{});
    if (!code.needs_columns())
        all.k = {static_cast<int>(least<index_t>(area.levels.lower(), 0)),
                 static_cast<int>(greatest<index_t>(area.levels.upper() - long_column, 0))};
    return all;
}

/// Whether an adjoint adds to a slot beyond the domain.
constexpr bool returns_halo(const program& code, const dataflow& flow, int slot) {
    return code.has_halo_write(slot, halo_write::adds) && beyond_part(code, flow.slots[slot].written) != extent{};
}

/// Whether one of the caller's fields is both written, and read beyond the domain.
constexpr bool rewrites_halos(const program& code, const dataflow& flow) {
    for (int n = 0; n < code.slots.size; ++n)
        if (!code.slots[n].temporary && !flow.slots[n].written.empty() &&
            (beyond_part(code, flow.slots[n].read) != extent{} || returns_halo(code, flow, n)))
            return true;
    return false;
}

/// Whether a temporary that stands for such a field is read beyond the domain. It has no exchanges.
constexpr bool reads_confined_halo(const program& code, const dataflow& flow) {
    for (int n = 0; n < code.slots.size; ++n)
        if (code.slots[n].hint == confined && beyond_part(code, flow.slots[n].read) != extent{}) return true;
    return false;
}

/// A stage runs on a whole box, also at corners that nothing needs. Stale values there do harm only if they steer a
/// loop or an index.
constexpr bool minds_stale_values(const stage_info& stage) {
    for (const access& a : stage.accesses)
        if (a.any_level || a.any_component) return true;
    return stage.by_lane || stage.work.is_sampled;
}

/// For each slot.
std::vector<reach> reaches_in(const program& code, const dataflow& flow);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/reach.ipp"
#endif
