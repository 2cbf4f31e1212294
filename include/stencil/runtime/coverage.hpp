// Which points of an array the stages touch, where a slab lies, and what is refused of an array that lacks some.
#pragma once

#include "stencil/runtime/domain.hpp"

namespace stencil::detail {

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE

/// What the stages that use one slot do to it, counted from the domain's first point.
struct slot_points {
    box visited{};  ///< Where those stages run.
    box touched{}, written{};
    box limits{};  ///< Their intervals, in the global domain.
    bool counts_from_end[3]{};
    box of_original{};  ///< As `touched`, but in an adjoint by its original, which may need more.
};

/// A call whose domain and stages have been placed.
struct placed_call : pending_call {
    const request& asked;
    domain where;
    part whole;
    const placement& stages;
    slot_points (*points_of)(const placed_call& call, int slot);  ///< One of the two below.
};

/// If all the stages run on the whole domain, and read at constant offsets.
[[gnu::cold]] inline slot_points points_of_domain(const placed_call& call, int slot) {
    const slot_flow& flow = call.flow.slots[slot];
    const box all = box_of(call.where.size),
              written = flow.written.empty() ? box{} : box_of(flow.written, call.where.size);
    return {all, flow.read.empty() ? written : hull(written, box_of(flow.read, call.where.size)),
            intersection(written, all)};
}

/// One level that the array has, if it has any.
inline span levels_in_reach(const bound_slot& slot, const domain& where) {
    const index_t first = slot.find<bound_parts>() != nullptr ? slot.find<bound_parts>()->origin.k : 0;
    return moved({0, 1}, first + clamped<index_t>(where.origin.k - first, 0, greatest<index_t>(slot.size().k - 1, 0)) -
                             where.origin.k);
}

/// Of slot `n` in `own`, which is the call or its original. Without `stages`, each runs on all that its region needs.
[[gnu::cold]] inline slot_points points_in(const placed_call& call, const bound_slot& bound, const pending_call& own,
                                           const placement* stages, int n) {
    const box all = box_of(call.where.size), global = moved(box_of(call.whole.global_size), negated(call.whole.origin));
    slot_points found;
    for (int number = 0; number < own.code.stages.size; ++number) {
        const stage_info& stage = own.code.stages[number];
        if (own.flow.regions[number].empty()) continue;
        const box runs = stages != nullptr ? stages->runs[number] : box_of(own.flow.regions[number], call.where.size);
        for (const access& a : stage.accesses) {
            if (a.slot != n) continue;
            found.limits = hull(found.limits, intersection(global, stages != nullptr ? stages->limits[number]
                                                                                     : limits_of(stage, call.whole)));
            found.visited = hull(found.visited, runs);
            box to = reached(guarded_points(stage, a.guards, runs, call.whole, own.integers()), a.at, false, {});
            // A computed level is checked as it is used.
            if (a.any_level && !to.empty()) to.k = levels_in_reach(bound, call.where);
            if (a.read || stage.writes_halo()) found.touched = hull(found.touched, to);
            if (a.written) found.written = hull(found.written, intersection(to, all));
        }
    }
    found.of_original = found.touched = hull(found.touched, found.written);
    for (int axis = 0; axis < 3; ++axis) found.counts_from_end[axis] = own.depth_from_end(n, axis) > 0;
    return found;
}

[[gnu::cold]] inline slot_points points_of_stages(const placed_call& call, int slot) {
    const slot_points own = points_in(call, call.slots[slot], call, call.code.masked ? &call.stages : nullptr, slot);
    const original_slot source = original_of(call.code, slot);
    if (source.first == nullptr) return own;
    // An adjoint's arrays are slabs just where its original's are.
    const original_call original(call, *source.first);
    original.place(call.whole, call.where.size);
    slot_points found = points_in(call, call.slots[slot], original.call, &original.stages, source.slot);
    found.touched = own.touched;
    found.written = own.written;
    return found;
}

/// `wanted`, and the `points` from which it is, are in the array's indices.
[[noreturn, gnu::cold]] inline void refuse_size(const char* name, const bound_array& array, int axis, span wanted,
                                                span points, index_t layer) {
    const span there = along(array.at.memory, axis);
    const index_t length = along(array.size, axis);
    const bool below = wanted.lower < there.lower;
    if (array.transposed >= 0)
        fail("'%s' needs %td more points %s the domain in %c. Make it larger, or change the origin or the domain.",
             name, below ? there.lower - wanted.lower : wanted.upper - there.upper, below ? "below" : "above",
             axis_names[axis == 0                  ? array.transposed
                        : axis == array.transposed ? 0
                                                   : axis]);
    if (layer > 0 && points.upper > length)
        fail(
            "'%s' has a size of %td in %c, but its stages cover the %td points from %td. Give it just that size, to be "
            "a slab there, or the domain's.",
            name, length, axis_names[axis], layer, points.lower);
    if (below ? points.lower < there.lower : points.upper > length)
        fail(
            "'%s' is too small in %c: it has a size of %td and a halo of %td %s, but points %td to %td are needed. "
            "Make it larger, or pass a smaller stencil::domain.",
            name, axis_names[axis], length, below ? -there.lower : there.upper - length, below ? "below" : "above",
            wanted.lower, wanted.upper - 1);
    fail(
        "'%s' needs a halo of %td %s in %c, but has %td. Allocate it with stencil::halo_of(computation, %s). A view "
        "gets one from with_halo or window.",
        name, below ? -wanted.lower : wanted.upper - length, below ? "below" : "above", axis_names[axis],
        below ? -there.lower : there.upper - length, name);
}

/// `written` is counted from the domain's first point.
[[noreturn, gnu::cold]] inline void refuse_shape(const placed_call& call, int n, int axis, span written) {
    const bound_slot& own = call.slots[n];
    written = moved(written, along(call.where.origin, axis));
    if (!own.is_array())
        fail(
            "'%s' has the points %td to %td of its place in %c, but its stages write points %td to %td. Make it with a "
            "stencil::domain that has those, or limit the stages to its own.",
            own.name, own.end(axis) - own.length(axis), own.end(axis) - 1, axis_names[axis], written.lower,
            written.upper - 1);
    int largest = 0;
    while (size_priority(call, largest, axis) != 3 || call.slots[largest].end(axis) < along(call.where.size, axis))
        ++largest;
    fail(
        "the written fields have different shapes: '%s' has %td points in %c, but its stages write points %td to %td, "
        "as "
        "'%s' has %td. Correct the size of either, limit those stages to its points, or pass a stencil::domain.",
        own.name, own.length(axis), axis_names[axis], written.lower, written.upper - 1, call.slots[largest].name,
        call.slots[largest].length(axis));
}

/// For an array in slot `n` that is not plainly large enough. Returns the index that the domain's first point has in
/// it, and sets what is `touched`. Throws `error` unless it has all that its stages touch.
[[gnu::cold]] inline position fit_array(const placed_call& call, int n, bound_array& array, position start,
                                        bool may_be_slab) {
    const slot_points points = call.points_of(call, n);
    const bool in_halo = call.flow.slots[n].in_halo;
    array.touched = points.touched;
    for (int axis = 0; axis < 3 && !points.touched.empty(); ++axis) {
        if (along(array.at.memory, axis) == whole_axis()) continue;
        const span interior{0, along(array.size, axis)}, limits = along(points.limits, axis);
        const auto in_array = [&](const box& some) { return moved(along(some, axis), along(start, axis)); };
        const index_t layer = may_be_slab && points.counts_from_end[axis] ? limits.size() : 0;
        // A part that ends within the layer may have just its share.
        const index_t share = least(layer, along(call.where.size, axis) - limits.lower);
        if ((layer == interior.size() || share == interior.size()) && !contains(interior, in_array(points.visited)) &&
            !contains(interior, in_array(points.of_original)))
            along(start, axis) = -limits.lower;
        // Only a domain that the caller has given may lie in a halo, and there the parts have no single owner.
        const bool keeps_halo = (call.asked.where == nullptr || !call.slots[n].is_array()) && !in_halo;
        if (keeps_halo && !points.written.empty() && !contains(interior, in_array(points.written)) && layer == 0)
            refuse_shape(call, n, axis, along(points.written, axis));
        if (!contains(along(array.at.memory, axis), in_array(points.touched)) ||
            (keeps_halo && !points.written.empty() && !contains(interior, in_array(points.written))))
            refuse_size(call.slots[n].name, array, axis, in_array(points.touched),
                        in_array(in_halo ? intersection(points.visited, box_of(call.where.size)) : points.visited),
                        layer);
    }
    return start;
}

STENCIL_DETAIL_END_QUICK_TO_COMPILE

}  // namespace stencil::detail
