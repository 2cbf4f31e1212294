// The part of loop.hpp that is compiled once.
#pragma once

#include <numeric>

#include "stencil/stepping/loop.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME bool time_loop::has_open_conditions() const {
    for (const halo_rule& rule : halos)
        if (rule.is_open) return true;
    return false;
}

STENCIL_DETAIL_RUNTIME bool time_loop::exposes_contents() const {
    if (!has_open_conditions()) return false;
    for (const rotating_owners& set : owners)
        if (set.is_exposed(members)) return true;
    return false;
}

STENCIL_DETAIL_RUNTIME index_t time_loop::rotation_period() const {
    index_t period = 1;
    for (const std::vector<int>& set : time_levels.sets) period = std::lcm(period, std::ssize(set));
    return period;
}

STENCIL_DETAIL_RUNTIME void time_loop::check(const program& code, const std::vector<bound_slot>& slots) const {
    if (count < 0 || count >= max_index)
        fail("iterate cannot do %td steps. Give it a number from 0 to 2^56 - 1.", count);
    if (first < 0 || first >= max_index)
        fail("the first step cannot be %td. Give it a number from 0 to 2^56 - 1.", first);
    for (const observer_rule& each : observers)
        if (each.period < 1) fail("stencil::every cannot have a period of %td steps. Use 1 or more.", each.period);
    if (blocks.steps < 0 || !all_within(blocks.tile, 0))
        fail(
            "the steps and tile sizes of stencil::hint::time_blocks cannot be negative, or 2^56 or more. Use 0 for "
            "the default.");
    for (const slot_info& slot : code.slots)
        if (slot.kind == slot_kind::step && steps().upper - 1 > std::numeric_limits<int>::max())
            fail("'stencil::step_number' is an int, which cannot count to %td. Use fewer steps.", steps().upper - 1);
    check_series(sparse, steps());
    for (const sparse_rule& rule : sparse)
        for (const bound_slot& slot : slots)
            if (slot.is_reduction()) rule.check_apart(bytes_of(slot.reduction()), true, slot.name);
    for (index_t item = 0; item < std::ssize(slots); item += code.slots.size)
        for (const std::vector<int>& set : time_levels.sets)
            for (const int slot : set) check_alike(slots.begin()[item + set[0]], slots.begin()[item + slot]);
}

STENCIL_DETAIL_RUNTIME void time_loop::check_alike(const bound_slot& a, const bound_slot& b) {
    if (a.size() != b.size())
        fail(
            "'%s' (%td x %td x %td) and '%s' (%td x %td x %td) rotate, but have different shapes. Give them one "
            "shape.",
            a.name, a.size().i, a.size().j, a.size().k, b.name, b.size().i, b.size().j, b.size().k);
    if (a.components() != b.components())
        fail("'%s' and '%s' rotate, but have %td and %td components. Give them the same number.", a.name, b.name,
             a.components(), b.components());
}

}  // namespace stencil::detail
