// The part of loop.hpp that is compiled once.
#pragma once

#include <numeric>

#include "stencil/stepping/loop.hpp"

namespace stencil::detail {

STENCIL_DETAIL_LAZY_RUNTIME void time_loop::add_action(step_action action) {
    if (leg != nullptr && leg->only_copies && action.what != step_action::kind::snapshot) return;
    auto place = actions.end();
    while (place != actions.begin() && place[-1].rank > action.rank) --place;
    actions.insert(place, action);
}

STENCIL_DETAIL_LAZY_RUNTIME void time_loop::add_run(loop_run run) {
    const int slots = run.code->slots.size;
    for (int n = 0; n < slots; ++n) {
        int& number = run.variables.begin()[n];
        if (number < 0) {
            number = static_cast<int>(variables.size());
            variables.emplace_back();
        }
        loop_variable& own = variables.begin()[number];
        own.dims = run.code->slots[n].dims;
        own.is_written = own.is_written || run.writes(n);
        for (index_t slot = n; slot < std::ssize(run.slots); slot += slots)
            if (run.item_of(slot) == std::ssize(own.items)) own.items.push_back(run.slots.begin()[slot]);
    }
    runs.push_back(std::move(run));
}

STENCIL_DETAIL_LAZY_RUNTIME std::vector<bound_slot> time_loop::slots_after(const loop_run& run, index_t turns) const {
    std::vector<bound_slot> slots = run.slots;
    for (index_t n = 0; n < std::ssize(slots); ++n)
        if (time_levels.period_of(run.variable_of(n)) > 1)
            slots.begin()[n].value = slot_after(run.variable_of(n), run.item_of(n), turns).value;
    return slots;
}

STENCIL_DETAIL_LAZY_RUNTIME std::vector<bound_slot> time_loop::all_slots() const {
    std::vector<bound_slot> all;
    for (const loop_variable& each : variables)
        for (const bound_slot& slot : each.items) all.push_back(slot);
    return all;
}

STENCIL_DETAIL_LAZY_RUNTIME std::vector<bound_slot> time_loop::find_memory() const {
    std::vector<bound_slot> all;
    for (const auto& find : memory_finders) find(all);
    return all;
}

STENCIL_DETAIL_RUNTIME bool time_loop::is_read(const bound_reduction& target) const {
    for (const loop_variable& each : variables)
        for (const bound_slot& slot : each.items)
            if (const auto* const array = slot.find<bound_array>();
                array != nullptr &&
                overlap(bytes_of(target), bytes_of(*array, each.dims, own_points(*array, array->at.memory))))
                return true;
    return false;
}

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

STENCIL_DETAIL_RUNTIME void time_loop::check() const {
    if (failure != nullptr) std::rethrow_exception(failure);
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
    for (const loop_run& run : runs)
        for (const slot_info& slot : run.code->slots)
            if (slot.kind == slot_kind::step && steps().upper - 1 > std::numeric_limits<int>::max())
                fail("'stencil::step_number' is an int, which cannot count to %td. Use fewer steps.",
                     steps().upper - 1);
    check_series(sparse, numbers_of(steps()));
    for (const snapshot_rule& rule : snapshots) rule.check(variable(rule.variable).items[0], numbers_of(steps()));
    for (const sparse_rule& rule : sparse) {
        if (rule.scale < 0) continue;
        const bound_slot &own = variable(rule.variable).items[0], &scale = variable(rule.scale).items[0];
        if (own.size() != scale.size() || own.end(0) != scale.end(0) || own.end(1) != scale.end(1) ||
            own.end(2) != scale.end(2))
            fail("'%s' scales the %ss of '%s', but has other points. Give them one shape.", scale.name, rule.noun(),
                 own.name);
    }
    for (const sparse_rule& rule : sparse)
        for (const bound_slot& slot : all_slots())
            if (slot.is_reduction()) rule.check_apart(bytes_of(slot.reduction()), true, slot.name);
    if (leg != nullptr)
        for (const bound_slot& slot : all_slots())
            if (slot.is_reduction() && is_read(slot.reduction()))
                fail(
                    "the steps read the result of '%s' through an array, and iterate_adjoint cannot follow that. Give "
                    "the reduction a variable of its own.",
                    slot.name);
    for (const std::vector<int>& set : time_levels.sets)
        for (const int n : set) {
            const std::vector<bound_slot>&a = variable(set[0]).items, &b = variable(n).items;
            if (a.size() != b.size())
                fail("stencil::rotate has a list of %zu arrays and one of %zu. Give them one length.", a.size(),
                     b.size());
            for (std::size_t item = 0; item < a.size(); ++item) check_alike(a[item], b[item]);
        }
}

STENCIL_DETAIL_RUNTIME void time_loop::check_alike(const bound_slot& a, const bound_slot& b) {
    if (a.size() != b.size())
        fail(
            "'%s' (%td x %td x %td) and '%s' (%td x %td x %td) rotate, but have different shapes. Give them one "
            "shape.",
            a.name, a.size().i, a.size().j, a.size().k, b.name, b.size().i, b.size().j, b.size().k);
    if (a.parts() != nullptr && a.find<bound_parts>()->origin != b.find<bound_parts>()->origin)
        fail("'%s' and '%s' rotate, but lie on different points of their place. Give them one domain.", a.name, b.name);
    if (a.components() != b.components())
        fail("'%s' and '%s' rotate, but have %td and %td components. Give them the same number.", a.name, b.name,
             a.components(), b.components());
}

}  // namespace stencil::detail
