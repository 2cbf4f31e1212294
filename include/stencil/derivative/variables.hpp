// Where an adjoint keeps the adjoint of each slot while it takes the stages in reverse, and the linear stages that
// gather what is added to those.
#pragma once

#include "stencil/derivative/replay.hpp"

namespace stencil::detail {

class variable_builder : public replay_builder {
protected:
    /// One component of a slot that has an adjoint.
    struct variable {
        int slot = 0;
        subscripts indices{};
        int first_use = 0;
        bool in_place = false;  ///< Its adjoint is kept in the argument `d`.
        /// The slot that has its adjoint, but for the terms that wait. If there is none, that is zero.
        int holder = -1;
        bool is_seed = false;  ///< That is an argument which is only read.
    };

    /// What is still to be added to a variable: a temporary, from where the variable was read at an offset.
    struct waiting_term {
        const variable* to;
        int from;
        offset at;
        double weight = 1;
        int pass = -1;  ///< If the temporary holds sums for this variable alone, the sweep that adds to them.
    };

    constexpr variable_builder(const differentiation& asked, slice<const bool> active,
                               slice<const source_stage> sources)
        : replay_builder(asked, active, sources) {
        for (int stage = 0; stage < sources.size; ++stage)
            for (const access& a : sources[stage].info.accesses) {
                if (!has_adjoint(stage, a)) continue;
                variable& own = variable_for(a);
                if (own.first_use < 0) own.first_use = stage;
                own.in_place = asked.is_input(own.slot);
                own.is_seed = !own.in_place && asked.is_output(own.slot);
                if (own.in_place || own.is_seed) own.holder = derivative_of(own.slot);
                const region& read = asked.flow.slots[own.slot].read;
                spreads_ = spreads_ || is_horizontal(read.plane) || a.at.i != 0 || a.at.j != 0;
                climbs_ = climbs_ || a.at.k != 0 || (!read.empty() && read.levels != whole_column) ||
                          code_.stages[stage].limited;
            }
    }

    constexpr bool has_adjoint(int stage, const access& a) const {
        return !asked_.flow.regions[stage].empty() && sources_[stage].is_active(a, active_);
    }

    constexpr variable& variable_for(const access& a) {
        for (variable& own : variables_)
            if (own.slot == a.slot % count_ && own.indices.bits == a.indices.bits) return own;
        return variables_.add({a.slot % count_, a.indices, -1});
    }

    constexpr subscripts indices_in(int slot, const variable& own) const {
        return slot == derivative_of(own.slot) ? own.indices : subscripts{};
    }
    constexpr int new_holder(const variable& own) { return add_slot({own.slot, false, code_.slots[own.slot].flat}); }

    /// Has the latest stage add to a point of a slot, or with `clears` replace it. Returns the access for its terms.
    constexpr int add_sum(int slot, offset at, subscripts indices, bool clears = false) {
        bool is_new = true;
        for (const access& a : part_of(accesses.items, latest().accesses))
            if (a.written && parameters.items[latest().parameters.lower + a.slot] == slot && a.at == at &&
                a.indices.bits == indices.bits)
                is_new = false;
        const int sum = add_write(slot, at, indices);
        if (is_new && !clears) add_term(sum, add_read(slot, at, indices));
        return sum;
    }

    /// Makes the holder whole. It is for a parallel pass.
    constexpr void gather(variable& own) {
        if (own.is_seed && is_overwritten(own)) copy_seed(own);
        buffer<waiting_term> all;
        for (waiting_term& term : waiting_)
            if (term.to == &own) all.add(term), term.to = nullptr;
        if (all.count == 0) return;
        if (own.holder < 0 && all.count == 1 && all[0].pass >= 0 && all[0].at == offset{}) {
            own.holder = all[0].from;
            return;
        }
        start(kind::linear, recipe_stage::nowhere);
        const int before = own.holder;
        if (own.in_place)
            write_halo(all_points_of(own.slot));
        else
            own.holder = new_holder(own);
        if (asked_.requests[own.slot].gradient == summary::by_level &&
            leaves_domain({{}, latest().keeps_to.area.levels}))
            refuse(derivative_fault::levels_beyond_column, own.first_use, own.slot);
        const int sum = add_write(own.holder, {}, indices_in(own.holder, own));
        if (before >= 0) add_term(sum, add_read(before, {}, indices_in(before, own)));
        for (const waiting_term& term : all)
            add_term(sum, add_read(term.from, {-term.at.i, -term.at.j, -term.at.k}), term.weight);
    }

    /// Adds a term to the level that was read, on the levels of `stage`, in a sweep. For an ij array, it may instead
    /// add the term from `beyond` the first level or the last.
    constexpr void scatter(int stage, variable& own, const waiting_term& term, extent::range beyond = {}) {
        const int levels = beyond.lower < 0   ? recipe_stage::first_level
                           : beyond.upper > 0 ? recipe_stage::last_level
                                              : stage;
        if (own.holder < 0) own.holder = new_holder(own);
        start(kind::linear, stage, recipe_stage::nowhere, levels);
        if (own.in_place) {
            footing points = all_points_of(own.slot);
            points.area.levels = levels == stage ? code_.stages[stage].interval() : recipe_stage::end_level(levels);
            write_halo(points);
        }
        const int sum = add_sum(own.holder, {0, 0, term.at.k}, indices_in(own.holder, own));
        for (int k = beyond.lower; k <= beyond.upper; ++k)
            add_term(sum, add_read(term.from, {-term.at.i, -term.at.j, k}), term.weight);
    }

    /// The temporary in which a sweep sums what is for a column of a variable that it does not write.
    constexpr int sums_for(const variable& own, offset at, int pass) {
        at.k = 0;
        for (const waiting_term& term : waiting_)
            if (term.to == &own && term.pass == pass && term.at == at) return term.from;
        // A tile that also computed its neighbours' columns would have to wait for them on each level.
        bool is_shared = at != offset{};
        for (const stage_info& stage : code_.stages)
            is_shared = is_shared || (spreads_ && !stage.in_sweep() && writes(stage, own.slot));
        return waiting_
            .add(
                {&own, add_slot({own.slot, false, false, {}, is_shared ? home::stored : home::automatic}), at, 1, pass})
            .from;
    }

    /// A computation must write an argument, even if the gradient is zero everywhere.
    constexpr void add_effect() {
        for (const recipe_stage& stage : stages)
            for (const access& a : part_of(accesses.items, stage.accesses))
                if (a.written && !is_temporary(parameters.items[stage.parameters.lower + a.slot])) return;
        for (const variable& own : variables_) {
            if (!own.in_place) continue;
            start(kind::linear, recipe_stage::nowhere);
            write_halo(all_points_of(own.slot));
            add_sum(own.holder, {}, own.indices);
            return;
        }
    }

    buffer<variable> variables_;
    buffer<waiting_term> waiting_;
    /// Whether an adjoint may be wanted beside the points where its original ran, or above or below them.
    bool spreads_ = code_.masked, climbs_ = false;

private:
    /// Whether two writes of a variable may meet, so that the earlier must not see the seed.
    constexpr bool is_overwritten(const variable& own) const {
        if (code_.slots[own.slot].gives != summary::none) return false;
        buffer<levels> written;
        for (const stage_info& stage : code_.stages)
            for (const access& a : stage.accesses) {
                if (a.slot != own.slot || !a.written || (a.indices.bits != own.indices.bits && !a.any_component))
                    continue;
                const levels to = shifted(stage.interval(), {a.at.k, a.at.k});
                for (const levels& other : written)
                    if (may_meet(to, other, asked_.flow.shortest_column)) return true;
                written.add(to);
            }
        return code_.slots[own.slot].flat;
    }

    constexpr void copy_seed(variable& own) {
        start(kind::linear, recipe_stage::nowhere, recipe_stage::nowhere,
              code_.slots[own.slot].flat ? one_level() : recipe_stage::nowhere);
        const int seed = add_read(own.holder, {}, own.indices);
        own.is_seed = false;
        own.holder = new_holder(own);
        add_term(add_write(own.holder), seed);
    }

    constexpr void write_halo(const footing& points) {
        latest().in_halo = halo_write::adds;
        latest().keeps_to = points;
        latest().is_masked = code_.masked;
    }
};

}  // namespace stencil::detail
