// The adjoint of a program. It takes the stages in reverse, and finds the adjoints of each one's reads where it ran.
// Those for the point's own column go straight to their variables, if they can. The others go to temporaries, from
// which the points that were read gather them.
#pragma once

#include "stencil/analysis/computation.hpp"
#include "stencil/derivative/variables.hpp"

namespace stencil::detail {

class adjoint_builder : public variable_builder {
public:
    static constexpr bool is_adjoint = true;

    constexpr adjoint_builder(const differentiation& asked, slice<const bool> active, slice<const source_stage> sources)
        : variable_builder(asked, active, sources) {
        add_names();
        for (int last = code_.stages.size; last > 0;) {
            const int first = code_.stages[last - 1].in_sweep() ? code_.pass_begin(last - 1) : last - 1;
            reverse(first, last);
            start_pass(order::parallel);
            for (variable& each : variables_)
                if (each.in_place && each.first_use >= first && !asked.is_output(each.slot)) gather(each);
            last = first;
        }
        finish_stages(deferred_.count);
        for (variable& each : variables_)
            if (each.in_place) gather(each);
        add_effect();
        const int reversed = stages.count;
        add_replay();
        // The replay comes second, after the names.
        buffer<recipe_stage> own;
        for (int n = 1; n < stages.count; ++n) own.add(stages[(reversed - 2 + n) % (stages.count - 1) + 1]);
        for (int n = 0; n < own.count; ++n) stages[n + 1] = own[n];
    }

private:
    /// What becomes of one access of the stage that is being reversed.
    struct treatment {
        variable* own = nullptr;
        int seed = -1;  ///< The slot that has it.
        offset seed_at{};
        int cleared = -1;  ///< The holder in which the point must be cleared, as its earlier value was lost.
        bool is_added = false;
        int target = -1;  ///< The slot to which its adjoint goes at once.
        int result = -1;  ///< Of a leader: the temporary that takes its adjoint.
    };

    /// A stage whose seeds are yet to be overwritten. The later that is done, the more of the stages that read them can
    /// be fused with their readers.
    struct deferred_stage {
        int stage, first;  ///< And the first of its treatments.
    };

    /// One stage of a parallel pass, or a whole sweep.
    constexpr void reverse(int first, int last) {
        const order direction = code_.stages[first].direction;
        for (int stage = first; stage < last; ++stage)
            for (const access& a : sources_[stage].info.accesses) {
                if (!has_adjoint(stage, a)) continue;
                variable& own = variable_for(a);
                if (a.written || !can_wait(stage)) finish_stages_for(own);
                if (a.written) gather(own);
                if (a.written && direction != order::parallel && own.holder < 0) own.holder = new_holder(own);
            }
        if (direction != order::parallel) start_pass(direction == order::forward ? order::backward : order::forward);
        for (int stage = last - 1; stage >= first; --stage) reverse_stage(stage);
    }

    /// Whether a stage may be deferred. One that may not must first let those finish that share its variables.
    constexpr bool can_wait(int stage) const {
        for (const access& a : sources_[stage].info.accesses)
            if (has_adjoint(stage, a) && code_.slots[a.slot % count_].flat) return false;
        return !code_.stages[stage].in_sweep();
    }

    constexpr void finish_stages_for(const variable& own) {
        for (int n = deferred_.count - 1; n >= finished_; --n)
            for (const treatment& each : treatments_of(deferred_[n]))
                if (each.own == &own && (each.seed >= 0 || each.target >= 0)) return finish_stages(n + 1);
    }

    constexpr void finish_stages(int count) {
        for (; finished_ < count; ++finished_) finish(deferred_[finished_].stage, treatments_of(deferred_[finished_]));
    }

    constexpr slice<treatment> treatments_of(const deferred_stage& own) {
        return {treatments_.items + own.first, sources_[own.stage].info.accesses.size};
    }

    constexpr void reverse_stage(int stage) {
        const source_stage& source = sources_[stage];
        const deferred_stage own{stage, treatments_.count};
        bool has_seeds = false;
        for (const access& a : source.info.accesses) {
            treatment& each = treatments_.add({has_adjoint(stage, a) ? &variable_for(a) : nullptr});
            if (each.own != nullptr && a.written) each.seed = each.own->holder, each.seed_at = a.at;
            has_seeds = has_seeds || each.seed >= 0;
        }
        if (asked_.flow.regions[stage].empty() || (source.is_opaque() && check_opaque(stage)) || !has_seeds) return;
        const slice<treatment> all = treatments_of(own);
        for (int n = 0; n < all.size; ++n)
            if (all[n].own != nullptr) treat(stage, n, all);
        add_adjoint(stage, access_role::at_offsets, all);
        add_adjoint(stage, access_role::at_point, all);
        can_wait(stage) ? void(deferred_.add(own)) : finish(stage, all);
        for (int n = 0; n < all.size; ++n)
            if (all[n].is_added && all[n].target < 0) pass_on(stage, n, all);
    }

    constexpr void treat(int stage, int n, slice<treatment> all) {
        const source_stage& source = sources_[stage];
        const access& a = source.info.accesses[n];
        const stage_info& info = code_.stages[stage];
        const access_role role = source.is_opaque() ? access_role{} : source.roles[n];
        treatment& each = all[n];
        variable& own = *each.own;
        const bool is_mixed =
            a.written && !code_.slots[own.slot].temporary && leaves_domain(asked_.flow.regions[stage]);
        // Nothing needs the adjoint of a point before it is first written, unless the point is an input.
        const bool is_new = a.written && !own.in_place && (own.is_seed || history_.is_first(stage, own.slot));
        const bool is_kept = is_new || (role.keeps_seed && !is_mixed);
        each.is_added = !is_kept && role.leader >= 0;
        if (!is_kept) each.cleared = each.seed;
        if (is_mixed) take_seeds_in_domain(stage, a, each);
        if (each.cleared >= 0 && !own.in_place && info.floats() && !info.in_region) own.holder = each.cleared = -1;
        if (!each.is_added) return;
        if (a.any_level || a.any_component) refuse(derivative_fault::computed_index, stage, own.slot);
        each.target = info.in_sweep()                    ? target_in_sweep(stage, a, own)
                      : role.part == access_role::direct ? own.holder
                                                         : -1;
        if (each.target < 0 && all[role.leader].result < 0)
            all[role.leader].result =
                add_slot({own.slot, false, false, {}, info.in_sweep() ? home::stored : home::automatic});
    }

    /// A stage that also computes temporaries beyond the domain writes no argument there.
    constexpr void take_seeds_in_domain(int stage, const access& a, treatment& each) {
        recipe_stage& added = start(kind::linear, stage, stage, stage);
        added.keeps_to = {footing::kind::own_points, stage, {{}, code_.stages[stage].interval()}};
        added.is_masked = true;
        const int seed = add_read(each.seed, a.at, indices_in(each.seed, *each.own));
        each.seed = add_slot({each.own->slot});
        each.seed_at = {};
        add_term(add_write(each.seed), seed);
        if (each.cleared < 0) return;
        start(kind::linear, stage, stage, stage);
        add_write(each.cleared, a.at, indices_in(each.cleared, *each.own));
        each.cleared = -1;
    }

    /// -1 if another column must gather it, on the same level of the sweep.
    constexpr int target_in_sweep(int stage, const access& a, variable& own) {
        const bool is_beside = a.at.i != 0 || a.at.j != 0;
        const bool leaves_plane = is_beside || is_horizontal(asked_.flow.regions[stage].plane);
        bool is_needed_now = code_.slots[own.slot].flat;
        for (int n = code_.pass_begin(stage); n < code_.pass_end(stage); ++n)
            for (const access& w : sources_[n].info.accesses)
                is_needed_now = is_needed_now || (w.written && has_adjoint(n, w) && &variable_for(w) == &own);
        if (is_needed_now) {
            if (own.holder < 0) own.holder = new_holder(own);
            return (own.in_place ? leaves_plane : is_beside) ? -1 : own.holder;
        }
        const bool is_plain = own.in_place && asked_.requests[own.slot].gradient == summary::none && a.guards == 0;
        return is_plain && !leaves_plane ? own.holder : sums_for(own, a.at, code_.stages[stage].pass);
    }

    /// For a term that has gone to a temporary.
    constexpr void pass_on(int stage, int n, slice<treatment> all) {
        const access_role& role = sources_[stage].roles[n];
        variable& own = *all[n].own;
        const waiting_term term{&own, all[role.leader].result, sources_[stage].info.accesses[n].at, role.ratio};
        if (code_.stages[stage].in_sweep()) return scatter(stage, own, term);
        if (!code_.slots[own.slot].flat) return void(waiting_.add(term));
        // All the levels share the element of an ij array.
        start_pass(order::forward);
        scatter(stage, own, term);
        const extent::range beyond = beyond_domain(asked_.flow.regions[stage], asked_.flow.shortest_column).k;
        if (beyond.lower < 0) scatter(stage, own, term, {beyond.lower, -1});
        if (beyond.upper > 0) scatter(stage, own, term, {1, beyond.upper});
    }

    /// Adds the stage that clears the seeds, and adds to the targets.
    constexpr void finish(int stage, slice<treatment> all) {
        bool clears = false;
        for (const treatment& each : all) clears = clears || each.cleared >= 0;
        if (!add_adjoint(stage, access_role::direct, all)) {
            if (!clears) return;
            start(kind::linear, stage, stage, stage);
        }
        const slice<const access> own = sources_[stage].info.accesses;
        for (int n = 0; n < all.size; ++n)
            if (all[n].cleared >= 0) add_sum(all[n].cleared, own[n].at, indices_in(all[n].cleared, *all[n].own), true);
        for (int n = 0; n < all.size; ++n) {
            if (all[n].target < 0) continue;
            const int sum = add_sum(all[n].target, {0, 0, own[n].at.k}, indices_in(all[n].target, *all[n].own));
            add_term(sum, linear_term::adjoint_of(sources_[stage].roles[n].leader), sources_[stage].roles[n].ratio);
        }
    }

    /// Starts the stage for one part, and returns false if that has nothing to do.
    constexpr bool add_adjoint(int stage, unsigned part, slice<treatment> all) {
        const source_stage& source = sources_[stage];
        const stage_info& info = code_.stages[stage];
        const buffer<bool> is_wanted(all.size), is_stored(all.size);
        bool has_work = false;
        for (int n = 0; n < all.size; ++n) {
            if (!all[n].is_added || source.roles[n].part != part) continue;
            has_work = is_wanted.items[source.roles[n].leader] = true;
            if (all[n].target < 0) is_stored.items[source.roles[n].leader] = true;
        }
        if (!has_work) return false;
        start_derived(kind::adjoint, stage);
        recipe_stage& added = latest();
        added.keeps_to = {footing::kind::stage, stage, asked_.flow.regions[stage]};
        if (info.in_sweep()) added.in_halo = halo_write::adds;
        added.is_masked =
            info.in_sweep() ? code_.masked : part != access_role::direct && (spreads_ || (climbs_ && info.floats()));
        added.work.cost = added.work.operations = source.costs.of(part);
        added.work.branches = false;
        for (int n = 0; n < all.size; ++n) {
            const access& a = source.info.accesses[n];
            const access_role& role = source.roles[n];
            route own{a};
            own.point.slot = source.parameter_of(a.slot);
            own.is_wanted = is_wanted[n], own.leader = role.leader, own.ratio = role.ratio;
            if (code_.slots[a.slot % count_].gives != summary::none)
                own.value = asked_.requests[a.slot % count_].is_real ? route::zero : route::none;
            else if ((role.value_for & part) != 0 && a.slot < count_)
                route_value(stage, a, own);
            if (all[n].seed >= 0 && (role.seed_for & part) != 0)
                own.derivative = add_read(all[n].seed, all[n].seed_at, indices_in(all[n].seed, *all[n].own));
            if (is_stored[n]) add_term(add_write(all[n].result), linear_term::adjoint_of(n));
            add_route(own);
        }
        return true;
    }

    buffer<treatment> treatments_;
    buffer<deferred_stage> deferred_;
    int finished_ = 0;
};

}  // namespace stencil::detail
