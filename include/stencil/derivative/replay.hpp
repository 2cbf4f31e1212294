// The first half of an adjoint: it computes again the values that the second half reads, and leaves the original's
// arguments as they are.
#pragma once

#include "stencil/derivative/recipe.hpp"

namespace stencil::detail {

class replay_builder : public recipe_builder {
protected:
    constexpr replay_builder(const differentiation& asked, slice<const bool> active, slice<const source_stage> sources)
        : recipe_builder(asked, active, sources), working_(count_, -1) {}

    /// Adds a read to the latest stage, which gives what a stage of the original found by the access `a`.
    constexpr void route_value(int stage, access a, route& own) {
        const int slot = a.slot;
        const bool is_after = sources_[stage].by_hand;
        if (!history_.is_written(slot) || (!is_after && !sees_writes(stage, a))) {
            if (code_.slots[slot].temporary) {
                own.value = route::zero;
                return;
            }
        } else if (!is_after && !history_.overwritten(stage, a, code_.stages.size)) {
            a.slot = working_slot(slot);
        } else {
            const bool in_sweep = code_.stages[stage].in_sweep();
            if (in_sweep && a.any_level) refuse(derivative_fault::column_overwritten, stage, slot);
            own.levels_back = in_sweep ? a.at.k : 0;
            a.at.k -= own.levels_back;
            a.slot = saved_slot(stage, slot, own.levels_back);
        }
        a.read = true, a.written = a.certain = false, a.weak = is_temporary(a.slot);
        own.value = parameter_for(a.slot);
        add_access(a);
    }

    /// Adds the stages that give all the values which have been routed.
    constexpr void add_replay() {
        const buffer<bool> is_replayed(code_.stages.size);
        for (bool changed = true; std::exchange(changed, false);)
            for (int stage = code_.stages.size - 1; stage >= 0; --stage) {
                bool is_needed = false;
                for (const access& a : code_.stages[stage].accesses)
                    is_needed = is_needed || (a.written && working_[a.slot] >= 0);
                if (!is_needed || is_replayed[stage] || asked_.flow.regions[stage].empty()) continue;
                changed = is_replayed.items[stage] = true;
                for (const access& a : code_.stages[stage].accesses) slot_in_replay(stage, a.slot);
            }
        start_pass(order::parallel);
        for (int slot = 0; slot < count_; ++slot)
            if (working_[slot] >= count_) add_first_values(slot);
        for (int stage = 0; stage < code_.stages.size; ++stage) {
            if (code_.pass_begin(stage) == stage) start_pass(code_.stages[stage].direction);
            if (!sources_[stage].by_hand) add_saves(stage);
            if (is_replayed[stage]) {
                start(kind::functor, stage, stage, stage);
                for (const int slot : sources_[stage].parameters)
                    if (slot < count_) add_parameter(slot_in_replay(stage, slot));
            }
            if (sources_[stage].by_hand) add_saves(stage);
        }
    }

private:
    /// A slot as a stage found it, at an offset in k.
    struct saved_values {
        int stage, slot, levels, copy;
    };

    constexpr bool sees_writes(int stage, const access& a) const {
        return history_.sources_of(stage, a, asked_.flow.regions[stage].levels).stages.size() > 0;
    }

    /// What takes the place of a slot that is written.
    constexpr int working_slot(int slot) {
        if (working_[slot] >= 0) return working_[slot];
        const slot_info& info = code_.slots[slot];
        if (info.temporary) return working_[slot] = slot;
        bool has_halo = leaves_domain(asked_.flow.slots[slot].read);
        for (int stage = 0; stage < code_.stages.size; ++stage)
            has_halo = has_halo || (writes(code_.stages[stage], slot) && leaves_domain(asked_.flow.regions[stage]));
        has_halo = has_halo && info.gives == summary::none;
        // Parts exchange the halos of arguments alone.
        const bool is_argument = asked_.in_parts && has_halo && leaves_domain(asked_.flow.slots[slot].read);
        return working_[slot] = add_slot({slot, true, info.flat && info.gives == summary::none, dimensions_in(slot),
                                          has_halo && !is_argument ? confined : home::automatic, is_argument});
    }

    constexpr int saved_slot(int stage, int slot, int levels) {
        for (const saved_values& each : saved_)
            if (each.stage == stage && each.slot == slot && each.levels == levels) return each.copy;
        working_slot(slot);
        return saved_.add({stage, slot, levels, add_slot({slot, true, false, dimensions_in(slot)})}).copy;
    }

    constexpr int slot_in_replay(int stage, int slot) {
        for (const access& a : code_.stages[stage].accesses)
            if (a.slot == slot && (a.written || sees_writes(stage, a))) return working_slot(slot);
        return slot;
    }

    constexpr void add_first_values(int slot) {
        const added_slot own = slots[working_[slot] - 2 * count_];
        recipe_stage& stage = start(kind::linear, recipe_stage::nowhere, recipe_stage::nowhere,
                                    own.flat ? one_level() : recipe_stage::nowhere);
        if (own.is_argument || own.hint == confined) stage.in_halo = halo_write::copies;
        if (own.is_argument) {
            stage.keeps_to = all_points_of(slot);
            if (own.flat) stage.keeps_to.area.levels = recipe_stage::end_level(one_level());
            stage.is_masked = code_.masked;
        }
        add_copy(working_[slot], code_.slots[slot].gives == summary::none ? slot : -1, own.dims);
    }

    constexpr void add_saves(int stage) {
        for (const saved_values& each : saved_) {
            if (each.stage != stage) continue;
            start(kind::linear, stage, recipe_stage::nowhere,
                  code_.stages[stage].in_sweep() ? stage : recipe_stage::nowhere);
            add_copy(each.copy, working_[each.slot], dimensions_in(each.slot), {0, 0, each.levels});
        }
    }

protected:
    /// All that the original touches of an argument.
    constexpr footing all_points_of(int slot) const {
        region area = asked_.flow.slots[slot].read;
        for (const stage_info& stage : code_.stages)
            for (const access& a : stage.accesses)
                if (a.slot == slot && a.written)
                    area =
                        hull(area, {{}, stage.varies() ? whole_column : shifted(stage.interval(), {a.at.k, a.at.k})});
        return {footing::kind::slot, slot, area};
    }

private:
    buffer<int> working_;
    buffer<saved_values> saved_;
};

}  // namespace stencil::detail
