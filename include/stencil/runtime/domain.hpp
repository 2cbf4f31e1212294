// Settles the points of a run: its domain, its place in the global one, and where each stage applies.
#pragma once

#include <cstring>
#include <limits>

#include "stencil/analysis/placement.hpp"
#include "stencil/runtime/invocation.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

/// What the caller has said. Either pointer may be null.
struct request {
    const domain* where = nullptr;
    const part* whole = nullptr;
    execution_place place{};
};

/// A program with its bindings.
struct pending_call {
    const program& code;
    const dataflow& flow;
    slice<bound_slot> slots;

    bool writes_array(int n) const { return slots[n].is_array() && !flow.slots[n].written.empty(); }

    /// The array to name when the domain itself is at fault.
    const char* main_name() const {
        for (int n = 0; n < slots.size; ++n)
            if (!flow.slots[n].written.empty() && !code.slots[n].temporary) return slots[n].name;
        return "";
    }
};

/// The priority of an array in setting the domain's length along an axis; 0 if it has no say.
inline int size_priority(const pending_call& call, int n, int axis) {
    const slot_flow& flow = call.flow.slots[n];
    if (!has_axis(call.slots[n].along(), axis)) return 0;
    if (!flow.written.empty()) return 3;
    if (flow.read.empty()) return 0;
    return axis == 2 && !flow.at_levels ? 1 : 2;
}

[[noreturn, gnu::cold]] inline void refuse_shapes(const bound_slot& a, const bound_slot& b, bool written, int axis) {
    if (written)
        fail(
            "the written fields '%s' (%td x %td x %td) and '%s' (%td x %td x %td) have different shapes. Give them one "
            "shape, or pass a stencil::domain.",
            a.name, a.size().i, a.size().j, a.size().k, b.name, b.size().i, b.size().j, b.size().k);
    fail(
        "no written field gives the domain's size in %c, and the inputs differ: '%s' has %td and '%s' has %td. Pass a "
        "stencil::domain.",
        axis_names[axis], a.name, a.length(axis), b.name, b.length(axis));
}

/// The interior of the written fields. Along an axis that none of them has, that of the inputs.
inline shape common_interior(const pending_call& call) {
    shape size;
    for (int axis = 0; axis < 3; ++axis) {
        int strongest = 0;
        int first = -1;
        int conflicting = -1;
        for (int n = 0; n < call.slots.size; ++n) {
            const int say = size_priority(call, n, axis);
            if (say > strongest) {
                strongest = say;
                first = n;
                conflicting = -1;
                along(size, axis) = call.slots[n].length(axis);
            } else if (say == strongest && say > 0 && call.slots[n].length(axis) != along(size, axis)) {
                conflicting = n;
            }
        }
        if (conflicting >= 0) refuse_shapes(call.slots[first], call.slots[conflicting], strongest == 3, axis);
    }
    return size;
}

inline void check_within(const part& whole, const shape& size) {
    if (!all_within(whole.origin, -max_index) || !all_within(whole.global_size, 0))
        fail("the stencil::part has a negative or absurd size or origin. Check both.");
    for (int axis = 0; axis < 3; ++axis) {
        const index_t first = along(whole.origin, axis);
        if (first < 0 || first + along(size, axis) > along(whole.global_size, axis))
            fail(
                "this run has the points %td to %td in %c, which are not within a global domain of %td. Check the "
                "stencil::part.",
                first, first + along(size, axis) - 1, axis_names[axis], along(whole.global_size, axis));
    }
}

/// Where a domain lies in the global one, given where its arrays do.
[[gnu::cold]] inline part part_for(const pending_call& call, const domain& where, part whole) {
    const shape& size = where.size;
    for (int axis = 0; axis < 3; ++axis)
        along(whole.origin, axis) =
            clamped(along(whole.origin, axis), -2 * max_index, 2 * max_index) + along(where.origin, axis);
    check_within(whole, size);
    if (size.k != whole.global_size.k && call.code.needs_columns())
        fail(
            "a computation with sweeps, intervals or computed levels needs whole columns, but this run has %td of "
            "the %td levels. Divide the global domain in i and j only.",
            size.k, whole.global_size.k);
    return whole;
}

[[gnu::noinline]] inline void set_built_in(bound_slot& slot, slot_kind kind, const part& whole) {
    const auto axis = slot.built_in().axis;
    const index_t length = along(whole.global_size, axis);
    if (length > std::numeric_limits<int>::max())
        fail("'%s' is an int, which cannot count %td points. Bind a field of indices in its place.", slot.name, length);
    slot.built_in().bits =
        kind == slot_kind::size ? word_of(static_cast<int>(length)) : word_of(along(whole.origin, axis));
}

/// Where a domain that is not empty lies in the global one.
inline part locate(const pending_call& call, const domain& where, const part* given) {
    if (!all_within(where.origin, -max_index) || !all_within(where.size, 0))
        fail("the domain lies outside any array. Check its origin and size.");
    const part whole = given != nullptr ? part_for(call, where, *given) : part{{}, where.size};
    if (where.size.k < call.flow.shortest_column)
        fail(
            "the column of '%s' is too short: it has a length of %td, but the computation needs %td levels, or its "
            "bounds from the start would cross its bounds from the end. Use more levels, or narrower intervals.",
            call.main_name(), where.size.k, call.flow.shortest_column);
    for (int n = 0; n < call.slots.size; ++n)
        if (const slot_kind kind = call.code.slots[n].kind; kind == slot_kind::position || kind == slot_kind::size)
            set_built_in(call.slots[n], kind, whole);
    return whole;
}

inline index_t level_of(const pending_call& call, given_bound given, index_t nk) {
    const index_t level = call.slots[given.slot].number().integer;
    if (level < -nk || level > nk)
        fail("'%s' is %td, which is no bound in a column of %td levels. Give it a value from %td to %td.",
             call.slots[given.slot].name, level, nk, -nk, nk);
    return clamped<index_t>(level + (level < 0 ? nk : 0) + given.shift, 0, nk);
}

/// For a masked program. Finds too which points of each slot are read.
[[gnu::noinline]] inline void place_stages(const pending_call& call, const placement& stages, const part& whole,
                                           const shape& size) {
    for (int n = 0; n < call.code.stages.size; ++n) {
        const stage_info& stage = call.code.stages[n];
        box& limits = stages.limits[n] = limits_of(stage, whole);
        if (stage.from.slot >= 0) limits.k.lower = level_of(call, stage.from, size.k);
        if (stage.to.slot >= 0) limits.k.upper = level_of(call, stage.to, size.k);
        if (!stage.varies() || limits.k.size() <= 0) continue;
        for (const access& a : stage.accesses)
            if (a.written && call.slots[a.slot].is_array() &&
                (limits.k.lower + a.at.k < 0 || limits.k.upper + a.at.k > size.k))
                fail(
                    "'%s' is written at an offset of %d in k from the levels %td to %td, which leaves a column of %td. "
                    "Narrow the interval.",
                    call.slots[a.slot].name, a.at.k, limits.k.lower, limits.k.upper - 1, size.k);
    }
    const auto integer_in = [&call](int slot) {
        const auto* const given = call.slots[slot].find<bound_number>();
        return given != nullptr ? given->integer : no_integer;
    };
    stages.solve(call.code, call.flow, size, whole, integer_in);
    for (int n = 0; n < call.slots.size; ++n)
        if (call.slots[n].is_array())
            call.slots[n].array().touched = stages.read_from(call.code, n, size, whole, integer_in);
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
