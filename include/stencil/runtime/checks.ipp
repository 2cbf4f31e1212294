// The part of checks.hpp that is compiled once.
#pragma once

#include "stencil/runtime/checks.hpp"
#include "stencil/runtime/coverage.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

/// For an array whose first data dimension is known only now.
[[gnu::cold]] inline void check_components(const pending_call& call, int n) {
    int needed = 1;
    for (const stage_info& stage : call.code.stages)
        for (const access& a : stage.accesses)
            if (a.slot == n && a.indices[0] != subscripts::unknown) needed = greatest(needed, a.indices[0] + 1);
    if (call.slots[n].components() < needed)
        fail("'%s' has %td components, but at least %d are needed. Give it more.", call.slots[n].name,
             call.slots[n].components(), needed);
}

/// Completes `touched`, and moves the array's origin to the domain's.
inline void check_array(const placed_call& call, int n) {
    bound_array& array = call.slots[n].array();
    const slot_flow& flow = call.flow.slots[n];
    const auto [origin, size] = call.where;
    check_reach(call.slots[n].name, array.place, call.asked.place);
    if (!call.code.masked && !flow.read.empty()) array.touched = box_of(flow.read, size);
    if (!flow.written.empty()) {
        array.in_halo = flow.in_halo;
        array.touched = hull(array.touched, box_of(flow.written, size));
        if (!has_axis(array.along, 2) && !call.code.slots[n].flat) array.at.memory.k = {0, 1};
    }
    array.start = origin;
    bool fits = true;
    for (int axis = 0; axis < 3 && !array.touched.empty(); ++axis)
        fits =
            fits && (along(array.at.memory, axis) == whole_axis() ||
                     (contains(along(array.at.memory, axis), moved(along(array.touched, axis), along(origin, axis))) &&
                      (call.asked.is_piece || along(origin, axis) + along(size, axis) <= along(array.size, axis))));
    if (!fits) array.start = fit_array(call, n, array, origin, !call.asked.is_piece);
    move_origin(array, array.start);
    if (!flow.written.empty()) array.touched = hull(array.touched, stored_part(array, size));
    if (array.touched.empty()) return;

    const dimensions& dims = call.code.slots[n].dims;
    if (dims.rank > 0 && dims.size[0] == 0) check_components(call, n);
    // A computed level may be any that the array has.
    if (flow.any_level && has_axis(array.along, 2)) array.touched.k = array.at.memory.k;
}

/// A distributed field that is smaller than its place. Each part would find its faults in its own indices, if at all.
[[gnu::cold]] inline void check_parts(const placed_call& call, int n, const bound_parts& field) {
    bound_array whole{.along = field.along, .size = field.size};
    for (int axis = 0; axis < 3; ++axis)
        if (has_axis(field.along, axis))
            along(whole.at.memory, axis) = {-along(field.width, axis),
                                            along(field.size, axis) + along(field.width, axis)};
    fit_array(call, n, whole, call.where.origin - field.origin, false);
}

[[gnu::noinline]] inline void check_reduction(const placed_call& call, int n) {
    bound_reduction& target = call.slots[n].reduction();
    if (call.asked.place.is_host()) check_host_variable(call.slots[n].name, target.variable);
    target.origin = call.whole.origin;
    if (!target.by_level) return;
    target.count = call.where.size.k;
    target.move_origin(call.where.origin.k);
    if (const box written = call.points_of(call, n).written; !written.empty() && !contains(target.levels, written.k))
        fail("'%s' goes to an array of %td levels, but levels %td to %td are needed. Make it larger.",
             call.slots[n].name, target.levels.size(), written.k.lower + call.where.origin.k,
             written.k.upper - 1 + call.where.origin.k);
}

/// Another array that lies where slot `n` is written, or -1.
inline int overlapping_slot(const pending_call& call, int n, const shape& size) {
    const byte_array written =
        bytes_of(call.slots[n].array(), call.code.slots[n].dims, stored_part(call.slots[n].array(), size));
    for (int m = 0; m < call.slots.size; ++m)
        if (m != n && call.slots[m].is_array() &&
            overlap(written, bytes_of(call.slots[m].array(), call.code.slots[m].dims, call.slots[m].array().touched)))
            return m;
    return -1;
}

[[gnu::noinline]] inline void check_arrays(const placed_call& call) {
    const domain& where = call.where;
    for (int n = 0; n < call.slots.size; ++n)
        if (call.slots[n].is_array())
            check_array(call, n);
        else if (call.slots[n].is_reduction())
            check_reduction(call, n);
        else if (const auto* const field = call.slots[n].find<bound_parts>(); field != nullptr && field->is_smaller)
            check_parts(call, n, *field);

    for (int n = 0; n < call.slots.size; ++n) {
        if (!call.writes_array(n)) continue;
        // A field lays out its own points apart.
        if (!call.slots[n].array().padded && overlaps_itself(bytes_of(call.slots[n].array(), call.code.slots[n].dims,
                                                                      stored_part(call.slots[n].array(), where.size))))
            fail("'%s' is written, but its strides make different points overlap. Give each point its own element.",
                 call.slots[n].name);
        if (const int other = overlapping_slot(call, n, where.size); other >= 0)
            fail(
                "'%s' is written, and overlaps '%s'. Give it memory of its own, or use one argument for both and go "
                "through a temporary.",
                call.slots[n].name, call.slots[other].name);
    }
}

/// The last two are null where a program does not need them.
inline shape check_with(const pending_call& call, const request& asked, const placement& stages,
                        decltype(placed_call::points_of) points_of, decltype(&check_not_slabs) check_slabs,
                        decltype(&place_stages) place) {
    const domain where = asked.where != nullptr ? *asked.where : domain{{}, common_interior(call, check_slabs)};
    if (box_of(where.size).empty()) return {0, 0, 0};
    const part whole = locate(call, where, asked.whole);
    if (place != nullptr) place(call, stages, whole, where.size);
    check_arrays({call, asked, where, whole, stages, points_of});
    return where.size;
}

STENCIL_DETAIL_RUNTIME shape check_plain_call(const pending_call& call, const request& asked, const placement& stages) {
    return check_with(call, asked, stages, points_of_domain, nullptr, nullptr);
}

STENCIL_DETAIL_RUNTIME shape check_column_call(const pending_call& call, const request& asked,
                                               const placement& stages) {
    return check_with(call, asked, stages, points_of_stages, check_not_slabs, nullptr);
}

STENCIL_DETAIL_RUNTIME shape check_masked_call(const pending_call& call, const request& asked,
                                               const placement& stages) {
    return check_with(call, asked, stages, points_of_stages, check_not_slabs, place_stages);
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
