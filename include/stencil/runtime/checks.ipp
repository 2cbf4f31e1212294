// The part of checks.hpp that is compiled once.
#pragma once

#include "stencil/runtime/checks.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

[[noreturn, gnu::cold]] inline void refuse_size(const char* name, const bound_array& array, int axis, span wanted,
                                                const domain& where) {
    const span there = along(array.at.memory, axis);
    const index_t length = along(array.size, axis);
    const span points{along(where.origin, axis), along(where.origin, axis) + along(where.size, axis)};
    const bool below = wanted.lower < there.lower;
    if (array.transposed >= 0)
        fail("'%s' needs %td more points %s the domain in %c. Make it larger, or change the origin or the domain.",
             name, below ? there.lower - wanted.lower : wanted.upper - there.upper, below ? "below" : "above",
             axis_names[axis == 0                  ? array.transposed
                        : axis == array.transposed ? 0
                                                   : axis]);
    if (below ? points.lower < there.lower : points.upper > length)
        fail(
            "'%s' is too small in %c: it has a size of %td and a halo of %td %s, but points %td to %td are needed. "
            "Make it larger, or pass a smaller stencil::domain.",
            name, axis_names[axis], length, below ? -there.lower : there.upper - length, below ? "below" : "above",
            wanted.lower, wanted.upper - 1);
    fail("'%s' needs a halo of %td %s in %c, but has %td. Allocate it with stencil::halo_of(computation, %s).", name,
         below ? -wanted.lower : wanted.upper - length, below ? "below" : "above", axis_names[axis],
         below ? -there.lower : there.upper - length, name);
}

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
inline void check_array(const pending_call& call, int n, const domain& where, const execution_place& place) {
    bound_array& array = call.slots[n].array();
    const slot_flow& flow = call.flow.slots[n];
    check_reach(call.slots[n].name, array.place, place);
    if (!call.code.masked && !flow.read.empty()) array.touched = box_of(flow.read, where.size);
    if (!flow.written.empty()) {
        array.touched = hull(array.touched, box_of(where.size));
        if (!has_axis(array.along, 2) && !call.code.slots[n].flat) array.at.memory.k = {0, 1};
    }

    if (!array.touched.empty()) {
        const dimensions& dims = call.code.slots[n].dims;
        if (dims.rank > 0 && dims.size[0] == 0) check_components(call, n);
        // A computed level may be any that the array has.
        const bool any_level = flow.any_level && has_axis(array.along, 2);
        const span levels = moved(array.at.memory.k, -where.origin.k);
        if (any_level && !flow.at_levels && levels.size() > 0) array.touched.k = levels;
        for (int axis = 0; axis < 3; ++axis) {
            const span wanted = moved(along(array.touched, axis), along(where.origin, axis));
            const span there = along(array.at.memory, axis);
            if (there != whole_axis() && (wanted.lower < there.lower || wanted.upper > there.upper))
                refuse_size(call.slots[n].name, array, axis, wanted, where);
        }
        if (any_level) array.touched.k = levels;
    }
    move_origin(array, where.origin);
}

/// Another array that lies where slot `n` is written, or -1.
inline int overlapping_slot(const pending_call& call, int n, const shape& size) {
    const byte_array written = bytes_of(call.slots[n].array(), call.code.slots[n].dims, box_of(size));
    for (int m = 0; m < call.slots.size; ++m)
        if (m != n && call.slots[m].is_array() &&
            overlap(written, bytes_of(call.slots[m].array(), call.code.slots[m].dims, call.slots[m].array().touched)))
            return m;
    return -1;
}

[[gnu::noinline]] inline void check_arrays(const pending_call& call, const domain& where,
                                           const execution_place& place) {
    for (int n = 0; n < call.slots.size; ++n)
        if (call.slots[n].is_array())
            check_array(call, n, where, place);
        else if (call.slots[n].is_reduction() && place.is_host())
            check_host_variable(call.slots[n].name, call.slots[n].reduction().variable);
    for (int n = 0; n < call.slots.size; ++n) {
        if (!call.writes_array(n)) continue;
        // A field lays out its own points apart.
        if (!call.slots[n].array().padded &&
            overlaps_itself(bytes_of(call.slots[n].array(), call.code.slots[n].dims, box_of(where.size))))
            fail("'%s' is written, but its strides make different points overlap. Give each point its own element.",
                 call.slots[n].name);
        if (const int other = overlapping_slot(call, n, where.size); other >= 0)
            fail(
                "'%s' is written, and overlaps '%s'. Give it memory of its own, or use one argument for both and go "
                "through a temporary.",
                call.slots[n].name, call.slots[other].name);
    }
}

/// Without `place`, the program is not masked.
inline shape check_with(const pending_call& call, const request& asked, const placement& stages,
                        decltype(&place_stages) place) {
    const domain where = asked.where != nullptr ? *asked.where : domain{{}, common_interior(call)};
    if (box_of(where.size).empty()) return {0, 0, 0};
    const part whole = locate(call, where, asked.whole);
    if (place != nullptr) place(call, stages, whole, where.size);
    check_arrays(call, where, asked.place);
    return where.size;
}

STENCIL_DETAIL_RUNTIME shape check_plain_call(const pending_call& call, const request& asked, const placement& stages) {
    return check_with(call, asked, stages, nullptr);
}

STENCIL_DETAIL_RUNTIME shape check_masked_call(const pending_call& call, const request& asked,
                                               const placement& stages) {
    return check_with(call, asked, stages, place_stages);
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
