// The part of checks.hpp that is compiled once.
#pragma once

#include <algorithm>

#include "stencil/mesh/checks.hpp"

namespace stencil::mesh::detail {

inline const char* argument_name(int n) {
    static const auto* const names = [] {
        auto* const all = new std::string[most_arguments];
        for (int each = 0; each < most_arguments; ++each) all[each] = "argument " + std::to_string(each + 1);
        return all;
    }();
    return names[n].c_str();
}

/// Does `check`, unless it has passed for this key.
void check_once(const loop_call& call, const memo_key& key, auto check) {
    call.over.base().passed_checks.find(key, [&] { return check(), std::make_shared<bool>(true); });
}

/// Only a partial map may lead above or below a column.
inline void check_layers(const loop_call& call, const use& argument, const layout& on, const links* through) {
    if (!on.extruded || (through != nullptr ? through->partial : &on == call.over.whole.get())) return;
    memo_key key = call.over.key().add(on.id());
    if (through != nullptr) through->add_to(key);
    check_once(call, key, [&] {
        for (index_t item = call.over.items.lower; item < call.over.items.upper; ++item) {
            const int element = call.over.element(item);
            const span layers = call.over.layers_of(element);
            for (int n = 0; layers.size() > 0 && n < entries_of(through); ++n) {
                const int target = through != nullptr ? (*through)(element, n) : element;
                for (const index_t k : {layers.lower, layers.upper - 1})
                    if (const int layer = static_cast<int>(k) + (through != nullptr ? through->offsets[n] : 0);
                        on.find(target, layer) < 0)
                        fail(
                            "%s needs layer %d in column %d of '%s', which has [%d, %d). Give its set that layer, or "
                            "go through a mesh::partial_map, for which it is then missing.",
                            call.label(argument).c_str(), layer, target, on.name(), on[target].first, on[target].last);
            }
        }
    });
}

inline void check_target(const loop_call& call, const use& argument, const layout& on, const links* through) {
    const layout& loop = *call.over.whole;
    if (through == nullptr && on.base != loop.base)
        fail("%s is on '%s', but the loop is over another set, '%s'. %s", call.label(argument).c_str(), on.name(),
             loop.name(),
             on.base->name == loop.base->name ? "Sets are the same only if one is a copy of the other."
                                              : "Give it a map between the two.");
    if (through != nullptr) check_ends(*through, loop, on, [&] { return call.label(argument); });
    check_layers(call, argument, on, through);
}

inline void check_ranks(const loop_call& call, const use& argument) {
    if (call.over.base().ranks && !argument.on->shared && argument.how != mode::read)
        fail(
            "%s is written, but '%s' is not divided, so each rank would change its own copy. Give that set owners too.",
            call.label(argument).c_str(), argument.on->name());
    if (argument.how == mode::read_write && argument.reaches_ghosts())
        fail(
            "%s is read and written through %s, which reaches ghosts, and ranks cannot take turns. Use increment, min "
            "or max, or two arrays.",
            call.label(argument).c_str(), argument.through->name().c_str());
}

inline void find_slots(const loop_call& call, use& matrix) {
    check_target(call, matrix, *matrix.kept->columns, matrix.columns);
    if (matrix.slot.size().i != matrix.kept->indices.items.size() * matrix.block)
        fail("%s has been moved from. Give it a new matrix first.", call.label(matrix).c_str());
    matrix.slots = matrix.kept->slots_for(call.over.whole, *matrix.through, *matrix.columns);
    if (matrix.slots->keeps_all) return;
    check_once(call, call.over.key().add(matrix.slots->positions.id), [&] {
        const index_t count = index_t{matrix.through->arity} * matrix.columns->arity;
        call.over.for_each_node([&](int element, int layer) {
            const int* const first = &matrix.slots->positions.items[call.over.whole->find(element, layer) * count];
            if (std::count(first, first + count, slot_table::not_kept) > 0)
                fail(
                    "element %d gives %s an entry that its sparsity lacks. Add a coupling with this loop's set and "
                    "maps.",
                    element, call.label(matrix).c_str());
        });
    });
}

/// Several arguments may be the same array only if they all read it, or all combine into it in one way.
inline void check_overlap(const loop_call& call, int earlier, int later) {
    use &a = call.uses[earlier], &b = call.uses[later];
    const auto bytes = [](const use& each) {
        if (each.is_total()) return address_span(bytes_of(each.slot.reduction()));
        return each.on != nullptr ? moved(span{0, each.bytes()}, static_cast<index_t>(each.slot.array().at.origin))
                                  : span{};
    };
    const bool apart = a.place() != b.place() && !(host_reaches(a.place()) && host_reaches(b.place()));
    // Two arguments with the same data must be paired also on a rank that has no elements of it.
    const bool one_data = a.ghosts != nullptr && a.ghosts == b.ghosts;
    if (!one_data && (apart || intersection(bytes(a), bytes(b)).size() <= 0)) return;
    const bool same = a.ghosts == b.ghosts && bytes(a) == bytes(b) && a.on == b.on;
    if (a.how != b.how || (a.how != mode::read && !(same && combines(a.how))))
        fail("%s overlaps %s: one has the access %s, and the other %s. Use two arrays, or one argument.",
             call.label(b).c_str(), a.slot.name, name_of(b.how), name_of(a.how));
    if (same && b.twin < 0) a.twin = b.twin = earlier;
}

/// Whether different layers of a column can reach the same node.
inline bool layers_meet(const loop_call& call, const use& argument) {
    if (!argument.on->extruded || argument.twin >= 0) return true;
    if (argument.through == nullptr && argument.on == call.over.whole.get()) return false;
    if (argument.on->shape.periodic && (!argument.on->each.items.empty() || argument.on->tallest < call.over.tallest()))
        return true;
    return argument.through != nullptr && !argument.through->is_level();
}

STENCIL_DETAIL_RUNTIME void check(loop_call& call) {
    int totals = 0;
    for (int n = 0; n < call.uses.size; ++n) {
        use& argument = call.uses[n];
        argument.slot.name = argument_name(n);
        argument.loop = &call.over.base();
        argument.first_total = totals;
        if (argument.is_total()) {
            check_host_variable(argument.slot.name, argument.slot.reduction().variable);
            totals += argument.dims.count();
        }
        for (int earlier = 0; earlier < n; ++earlier) check_overlap(call, earlier, n);
        if (argument.on == nullptr) continue;
        check_target(call, argument, *argument.on, argument.through);
        check_ranks(call, argument);
        check_reach(argument.slot.name, argument.place(), call.place);
        if (argument.kept != nullptr) find_slots(call, argument);
    }
    for (const use& argument : call.uses) {
        if (argument.on == nullptr || argument.how == mode::read || !layers_meet(call, argument)) continue;
        // A vector's lanes are stored one entry after another, but a device's threads have no order.
        const bool on_host =
            argument.how == mode::read_write || (argument.how == mode::write && !argument.on->extruded);
        call.one_at_a_time = call.one_at_a_time || (call.place.is_host() ? on_host : !argument.is_atomic);
    }
    call.totals = sequence<total_word>(totals);
    call.clear(call.totals.data());
}

}  // namespace stencil::mesh::detail
