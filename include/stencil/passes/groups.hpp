// Repeats a computation for several items of its lists at once, with what they share left single.
#pragma once

#include "stencil/passes/lowered.hpp"

namespace stencil::detail {

/// `Listed` says of each slot whether it is bound to a list. Those, and all that is computed from them, are repeated.
template <class Lowered, int Copies, bool... Listed>
class group_of {
    static constexpr int slot_count = Lowered::slots::size;
    static constexpr int stage_count = Lowered::stages::size;

    /// A stage or slot of the group, by that of the computation and the number of the item.
    struct origin {
        int original = 0;
        int copy = 0;
    };

    struct tables {
        list<origin, Copies * stage_count> stages;
        list<origin, Copies * slot_count> slots;
        list<int, Copies * slot_count> numbers;  ///< The group's slot for each copy of each slot.
    };

    static constexpr tables find() {
        bool repeated[] = {Listed...};
        const auto is_repeated = [&repeated](const stage_info& stage) {
            for (const access& a : stage.accesses)
                if (repeated[a.slot]) return true;
            return false;
        };
        for (bool changed = true; changed;) {
            changed = false;
            for (const stage_info& stage : Lowered::code.stages)
                for (const access& a : stage.accesses)
                    if (a.written && !repeated[a.slot] && is_repeated(stage)) changed = repeated[a.slot] = true;
        }

        tables found;
        for (int copy = 0; copy < Copies; ++copy)
            for (int slot = 0; slot < slot_count; ++slot) {
                const bool own = copy == 0 || repeated[slot];
                found.numbers.add(own ? found.slots.size : slot);
                if (own) found.slots.add({slot, copy});
            }
        // The copies of a stage stand together, so that they can share a loop.
        for (int stage = 0; stage < stage_count; ++stage)
            for (int copy = 0; copy < (is_repeated(Lowered::code.stages[stage]) ? Copies : 1); ++copy)
                found.stages.add({stage, copy});
        return found;
    }
    static constexpr tables table = find();

    template <int Copy, class Functor, int Pass, order Order, class I, class J, class K, int... Slots>
    static auto copy_of(lowered_stage<Functor, Pass, Order, I, J, K, Slots...>)
        -> lowered_stage<Functor, Pass, Order, I, J, K, table.numbers[Copy * slot_count + Slots]...>;

    template <int... Stages, int... Slots>
    static auto build(std::integer_sequence<int, Stages...>, std::integer_sequence<int, Slots...>)
        -> lowered<types<decltype(copy_of<table.stages[Stages].copy>(
                       typename Lowered::stages::template at<table.stages[Stages].original>{}))...>,
                   types<typename Lowered::slots::template at<table.slots[Slots].original>...>, Lowered::fuse>;

public:
    using type = decltype(build(indices<table.stages.size>{}, indices<table.slots.size>{}));

    static constexpr int original(int slot) { return table.slots[slot].original; }
    static constexpr int original_stage(int stage) { return table.stages[stage].original; }
    static constexpr int copy(int slot) { return table.slots[slot].copy; }
};

}  // namespace stencil::detail
