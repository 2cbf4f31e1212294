// Splits the points of a masked program's loop into an interior and a boundary region. Only the latter tests regions.
#pragma once

#include "stencil/codegen/site.hpp"

namespace stencil::detail {

struct loop_area {
    box points;
    /// Here every region that spans the middle applies, no other does, and no load leaves its array.
    box interior{};
    /// Here no load of any stage leaves its array, unless it is masked.
    box safe{};
    /// Nor does a store.
    box unclipped{};

    /// Whether these levels have no boundary region.
    constexpr bool is_plain(span levels) const {
        return interior.i == points.i && interior.j == points.j && contains(interior.k, levels);
    }
};

/// The points from which a box of offsets stays within `memory`.
constexpr box shrunk(box memory, const extent& by) {
    for (int axis = 0; axis < 3; ++axis) {
        along(memory, axis).lower -= along(by, axis).lower;
        along(memory, axis).upper -= along(by, axis).upper;
    }
    return memory;
}

/// Those of `points` from which no port leaves its array. A body for the boundary region clips its own cells.
inline box within_arrays(box points, const plan& p, slice<const port> ports, const site& at, bool is_boundary) {
    for (const port& each : ports)
        if (!p.code.slots[each.slot].temporary && !(is_boundary && each.held))
            points = intersection(points, shrunk(at.cursors[each.slot].memory, each.box));
    return points;
}

/// Moves one side of `interior` past the points of a stage that keeps to an edge.
constexpr void keep_clear(box& interior, const stage_info& stage, const box& runs) {
    if (runs.empty()) return;
    const int axis = plane_limits::spans_middle(stage.plane.j) ? 0 : 1;
    span& range = along(interior, axis);
    if (is_from_end((axis == 0 ? stage.plane.i : stage.plane.j).lower))
        range.upper = least(range.upper, along(runs, axis).lower);
    else
        range.lower = greatest(range.lower, along(runs, axis).upper);
}

/// The first three lists are those of the loop's body for one row of the interior.
[[gnu::noinline]] inline loop_area area_of(const plan& p, int loop, slice<const port> ports, slice<const cell> cells,
                                           slice<const call> calls, slice<const port> boundary_ports, const site& at,
                                           bool masks_loads) {
    const box all = box_of(p.loops[loop].cover, at.tile, at.size);
    box needed{};
    box interior = all;
    for (const call& c : calls) {
        const stage_info& stage = p.code.stages[c.stage];
        const box runs = moved(at.runs[c.stage], {-c.at.i, -c.at.j, -c.at.k});
        if (p.stages[c.stage].kind == role::root) needed = hull(needed, runs);
        if (!stage.in_region) continue;
        for (const use& u : p.footprint(c.stage))
            if (u.clears) needed = hull(needed, all);
        if (c.skipped)
            keep_clear(interior, stage, runs);
        else
            interior =
                intersection(interior, {runs.i, runs.j, stage.keeps_to.what == footing::kind::none ? all.k : runs.k});
    }
    interior = within_arrays(interior, p, ports, at, false);
    for (const cell& each : cells)
        if (const int slot = ports[each.port].slot;
            each.stored && !p.code.slots[slot].temporary && !p.flow.slots[slot].in_halo)
            interior.k = intersection(interior.k, moved({0, at.size.k}, -each.at.k));
    const box points = intersection(all, needed);
    loop_area area{points, intersection(interior, points), within_arrays(all, p, boundary_ports, at, true),
                   within_arrays(all, p, boundary_ports, at, false)};
    if (!masks_loads) return area;
    area.safe = all;
    area.unclipped.i = all.i;
    for (const port& each : boundary_ports)
        if (each.held) area.unclipped.i = within_arrays(area.unclipped, p, {&each, 1}, at, false).i;
    return area;
}

/// For the loop's body that starts at level `Start`, or for none if that is -1.
template <class Planned, int Loop, index_t Start>
loop_area area_for([[maybe_unused]] const site& at) {
    if constexpr (Start < 0) {
        return {};
    } else if constexpr (Planned::lowered::masked) {
        constexpr const auto& body = body_of<Planned, Loop, Start, 1>::value;
        constexpr bool masks_loads = Planned::lowered::code.masks_loads();
        return area_of(Planned::value, Loop, all_of(body.ports), all_of(body.cells), all_of(body.calls),
                       all_of(body_of<Planned, Loop, Start, 1, zone::boundary>::value.ports), at, masks_loads);
    } else {
        constexpr coverage cover = Planned::value.loops[Loop].cover;
        const box points = box_of(cover, at.tile, at.size);
        return {points, points, points, points};
    }
}

}  // namespace stencil::detail
