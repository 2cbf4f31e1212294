// The adjoint of a program. It takes the stages in reverse. For each, one stage finds the adjoints of its reads where it
// ran, and leaves them in temporaries. Linear stages then gather those at the points that were read.
#pragma once

#include "stencil/derivative/replay.hpp"

namespace stencil::detail {

class adjoint_builder : public replay_builder {
public:
    static constexpr bool is_adjoint = true;

    constexpr adjoint_builder(const differentiation& asked, slice<const bool> active, slice<const source_stage> sources)
        : replay_builder(asked, active, sources) {
        add_names();
        find_variables();
        for (int last = code_.stages.size; last > 0;) {
            const int first = code_.stages[last - 1].in_sweep() ? code_.pass_begin(last - 1) : last - 1;
            reverse(first, last);
            start_pass(order::parallel);
            for (variable& each : variables_)
                if (each.in_place && each.first_use >= first && !asked.is_output(each.slot)) gather(each);
            last = first;
        }
        for (variable& each : variables_)
            if (each.in_place) gather(each);
        const int reversed = stages.count;
        add_replay();
        // The replay comes second, after the names.
        buffer<recipe_stage> own;
        for (int n = 1; n < stages.count; ++n) own.add(stages[(reversed - 2 + n) % (stages.count - 1) + 1]);
        for (int n = 0; n < own.count; ++n) stages[n + 1] = own[n];
    }

private:
    /// One component of a slot that has an adjoint.
    struct variable {
        int slot = 0;
        subscripts indices{};
        int first_use = 0;
        bool in_place = false;  ///< Its adjoint is kept in the argument `d`.
        int holder = -1;        ///< The slot that has its adjoint, but for the terms that wait. If there is none, that is zero.
        bool is_seed = false;   ///< That is an argument which is only read.
        int cleared_by = -1;    ///< A stage that wrote it, where the holder must yet be cleared.
    };

    /// What is still to be added to a variable: a temporary from where it was read at an offset.
    struct waiting_term {
        const variable* to;
        int from;
        offset at;
        double weight;
        bool is_sum = false;  ///< The temporary holds sums for this variable alone.
    };

    constexpr variable& variable_for(const access& a) {
        int n = 0;
        while (n < variables_.count && (variables_[n].slot != a.slot % count_ || variables_[n].indices.bits != a.indices.bits)) ++n;
        return n < variables_.count ? variables_[n] : variables_.add({a.slot % count_, a.indices, -1});
    }
    constexpr subscripts indices_in_holder(const variable& own) const {
        return own.holder == derivative_of(own.slot) ? own.indices : subscripts{};
    }
    constexpr bool is_live(int stage) const { return !asked_.flow.regions[stage].empty(); }

    constexpr void find_variables() {
        for (int stage = 0; stage < sources_.size; ++stage)
            for (const access& a : sources_[stage].info.accesses) {
                if (!is_live(stage) || !sources_[stage].is_active(a, active_)) continue;
                variable& own = variable_for(a);
                if (own.first_use < 0) own.first_use = stage;
                own.in_place = asked_.is_input(own.slot);
                own.is_seed = !own.in_place && asked_.is_output(own.slot);
                if (own.in_place || own.is_seed) own.holder = derivative_of(own.slot);
                const region& read = asked_.flow.slots[own.slot].read;
                spreads_ = spreads_ || is_horizontal(read.plane) || a.at.i != 0 || a.at.j != 0;
                climbs_ = climbs_ || a.at.k != 0 || (!read.empty() && read.levels != whole_column) || code_.stages[stage].limited;
            }
        spreads_ = spreads_ || code_.masked;
    }

    /// Whether two writes of a variable may meet, so that the earlier must not see the seed.
    constexpr bool is_overwritten(const variable& own) const {
        if (code_.slots[own.slot].gives != summary::none) return false;
        buffer<levels> written;
        for (const stage_info& stage : code_.stages)
            for (const access& a : stage.accesses) {
                if (a.slot != own.slot || !a.written || (a.indices.bits != own.indices.bits && !a.any_component)) continue;
                const levels to = shifted(stage.interval(), {a.at.k, a.at.k});
                for (const levels& other : written)
                    if (may_meet(to, other, asked_.flow.shortest_column)) return true;
                written.add(to);
            }
        return code_.slots[own.slot].flat;
    }

    constexpr int new_holder(const variable& own) { return add_slot({own.slot, false, code_.slots[own.slot].flat}); }

    /// One stage of a parallel pass, or a whole sweep.
    constexpr void reverse(int first, int last) {
        const order direction = code_.stages[first].direction;
        start_pass(order::parallel);
        for (int stage = first; stage < last; ++stage)
            for (const access& a : sources_[stage].info.accesses)
                if (is_live(stage) && a.written && sources_[stage].is_active(a, active_)) gather(variable_for(a));
        start_pass(direction == order::parallel ? direction : direction == order::forward ? order::backward : order::forward);
        for (int stage = first; stage < last && direction != order::parallel; ++stage)
            for (const access& a : sources_[stage].info.accesses)
                if (is_live(stage) && a.written && sources_[stage].is_active(a, active_))
                    if (variable& own = variable_for(a); own.holder < 0) own.holder = new_holder(own);
        sweep_terms_ = waiting_.count;
        for (int stage = last - 1; stage >= first; --stage)
            if (is_live(stage)) reverse_stage(stage);
    }

    /// Makes the holder whole. It is for a parallel pass.
    constexpr void gather(variable& own) {
        if (own.is_seed && is_overwritten(own)) {
            own.is_seed = false;
            start(kind::linear, recipe_stage::nowhere, recipe_stage::nowhere,
                  code_.slots[own.slot].flat ? recipe_stage::first_level : recipe_stage::nowhere);
            const int seed = add_read(own.holder, {}, own.indices);
            add_term(add_write(own.holder = new_holder(own)), seed);
        }
        if (own.cleared_by >= 0) add_clearing(std::exchange(own.cleared_by, -1), own, {});
        buffer<waiting_term> all;
        for (waiting_term& term : waiting_)
            if (term.to == &own) all.add(term), term.to = nullptr;
        if (all.count == 0) return;
        if (own.holder < 0 && all.count == 1 && all[0].is_sum && all[0].at == offset{}) {
            own.holder = all[0].from;
            return;
        }
        start(kind::linear, recipe_stage::nowhere);
        const int before = own.holder;
        if (own.in_place)
            write_halo(all_points_of(own.slot));
        else
            own.holder = new_holder(own);
        if (asked_.requests[own.slot].gradient == summary::by_level && leaves_domain({{}, latest().keeps_to.area.levels}))
            refuse(derivative_fault::levels_beyond_column, own.first_use, own.slot);
        const int sum = add_write(own.holder, {}, indices_in_holder(own));
        if (before >= 0) add_term(sum, add_read(before, {}, indices_in_holder(own)));
        for (const waiting_term& term : all) add_term(sum, add_read(term.from, {-term.at.i, -term.at.j, -term.at.k}), term.weight);
    }

    constexpr void write_halo(const footing& points) {
        latest().in_halo = halo_write::adds;
        latest().keeps_to = points;
        latest().is_masked = code_.masked;
    }

    /// Where a stage wrote a variable, its earlier value has no part in the result.
    constexpr void add_clearing(int stage, const variable& own, offset at) {
        start(kind::linear, stage, stage, stage);
        add_write(own.holder, at, indices_in_holder(own));
    }

    constexpr void reverse_stage(int stage) {
        const source_stage& source = sources_[stage];
        const slice<const access> all = source.info.accesses;
        const bool is_opaque = source.is_opaque(), leaves = leaves_domain(asked_.flow.regions[stage]);
        const buffer<int> seeds(all.size, -1), results(all.size, -1);
        const buffer<bool> is_kept(all.size), is_added(all.size);
        bool has_seeds = false;
        for (int n = 0; n < all.size; ++n)
            if (all[n].written && source.is_active(all[n], active_)) has_seeds = (seeds.items[n] = variable_for(all[n]).holder) >= 0 || has_seeds;
        if ((is_opaque && check_opaque(stage)) || !has_seeds) return;
        for (int n = 0; n < all.size; ++n) {
            const access& a = all[n];
            if (!source.is_active(a, active_)) continue;
            const variable& own = variable_for(a);
            const bool is_argument = !code_.slots[own.slot].temporary;
            // Nothing needs the adjoint of a point before it is first written, unless the point is an input.
            const bool is_new = a.written && !own.in_place && (own.is_seed || history_.is_first(stage, own.slot));
            is_kept.items[n] = is_new || (!is_opaque && source.roles[n].keeps_seed && !(leaves && is_argument));
            is_added.items[n] = !is_kept[n] && !is_opaque && source.roles[n].leader >= 0;
            if (is_added[n] && (a.any_level || a.any_component)) refuse(derivative_fault::computed_index, stage, own.slot);
            if (is_added[n] && results[source.roles[n].leader] < 0) results.items[source.roles[n].leader] = add_slot({own.slot});
            if (a.written && leaves && is_argument) seeds.items[n] = add_seeds_in_domain(stage, a);
        }
        add_adjoint(stage, access_role::at_offsets, seeds, results);
        add_adjoint(stage, access_role::at_point, seeds, results);
        for (int n = 0; n < all.size; ++n)
            if (seeds[n] >= 0 && !is_kept[n]) clear(stage, all[n]);
        for (int n = 0; n < all.size; ++n)
            if (is_added[n]) waiting_.add({&variable_for(all[n]), results[source.roles[n].leader], all[n].at, source.roles[n].ratio});
        scatter_all(stage);
    }

    /// A stage that also computes temporaries beyond the domain writes no argument there.
    constexpr int add_seeds_in_domain(int stage, const access& a) {
        const variable& own = variable_for(a);
        recipe_stage& added = start(kind::linear, stage, stage, stage);
        added.keeps_to = {footing::kind::own_points, stage, {{}, code_.stages[stage].interval()}};
        added.is_masked = true;
        const int seeds = add_slot({own.slot});
        const int seed = add_read(own.holder, a.at, indices_in_holder(own));
        add_term(add_write(seeds), seed);
        return seeds;
    }

    constexpr void add_adjoint(int stage, unsigned part, const buffer<int>& seeds, const buffer<int>& results) {
        const source_stage& source = sources_[stage];
        bool is_wanted = false;
        for (int n = 0; n < results.count; ++n) is_wanted = is_wanted || (results[n] >= 0 && source.roles[n].part == part);
        if (!is_wanted) return;
        start_derived(kind::adjoint, stage);
        latest().keeps_to = {footing::kind::stage, stage, asked_.flow.regions[stage]};
        latest().is_masked = spreads_ || (climbs_ && code_.stages[stage].floats());
        latest().work.cost = latest().work.operations = part == access_role::at_point ? source.cost_at_point : source.cost_at_offsets;
        latest().work.branches = false;
        for (int n = 0; n < results.count; ++n) {
            const access& a = source.info.accesses[n];
            const access_role& role = source.roles[n];
            route own{a};
            own.point.slot = source.parameter_of(a.slot);
            own.leader = role.leader, own.ratio = role.ratio;
            if (const summary gives = code_.slots[a.slot % count_].gives; gives != summary::none)
                own.value = asked_.requests[a.slot % count_].is_real ? route::zero : route::none;
            else if ((role.value_for & part) != 0 && a.slot < count_)
                route_value(stage, a, own);
            if (seeds[n] >= 0 && (role.seed_for & part) != 0) {
                const variable& output = variable_for(a);
                own.derivative = seeds[n] == output.holder ? add_read(seeds[n], a.at, indices_in_holder(output)) : add_read(seeds[n]);
            }
            if (results[n] >= 0 && role.part == part) {
                own.result = parameter_for(results[n]);
                add_write(results[n]);
            }
            add_route(own);
        }
    }

    constexpr void clear(int stage, const access& a) {
        variable& own = variable_for(a);
        const stage_info& info = code_.stages[stage];
        if (info.in_sweep() || code_.slots[own.slot].flat)
            add_clearing(stage, own, a.at);
        else if (!own.in_place && info.floats() && !info.in_region)
            own.holder = -1;
        else  // The later the better, as the stages that read the seed can then be fused with their readers.
            own.cleared_by = stage;
    }

    /// The terms of a sweep go to other levels as they arise. So do those of an ij array, which all levels share.
    constexpr void scatter_all(int stage) {
        const bool in_sweep = code_.stages[stage].in_sweep();
        for (int n = sweep_terms_; n < waiting_.count; ++n) {
            if (waiting_[n].to == nullptr || waiting_[n].is_sum) continue;
            variable& own = variables_[static_cast<int>(waiting_[n].to - variables_.items)];
            const bool is_flat = code_.slots[own.slot].flat;
            if (!in_sweep && !is_flat) continue;
            if (!in_sweep) start_pass(order::forward);
            if (!in_sweep && leaves_domain({{}, asked_.flow.regions[stage].levels}))
                refuse(derivative_fault::levels_beyond_column, stage, own.slot);
            scatter(stage, own, is_flat || is_written_in_pass(own, stage));
        }
    }

    constexpr bool is_written_in_pass(const variable& own, int stage) const {
        for (int n = code_.pass_begin(stage); n < code_.pass_end(stage); ++n)
            if (writes(code_.stages[n], own.slot)) return own.holder >= 0 && own.cleared_by < 0;
        return false;
    }

    /// Adds the stage that takes a variable's new terms, to its holder if the sweep needs them `at_once`.
    constexpr void scatter(int stage, variable& own, bool at_once) {
        buffer<waiting_term> all;
        bool is_direct = own.in_place && own.cleared_by < 0 && asked_.requests[own.slot].gradient == summary::none &&
                         sources_[stage].info.tests.size == 0;
        for (int n = sweep_terms_; n < waiting_.count; ++n)
            if (waiting_term& term = waiting_[n]; term.to == &own && !term.is_sum) {
                all.add(term), term.to = nullptr;
                is_direct = is_direct && term.at.i == 0 && term.at.j == 0;
            }
        is_direct = at_once || (is_direct && !is_horizontal(asked_.flow.regions[stage].plane));
        if (at_once && own.holder < 0) own.holder = new_holder(own);
        start(kind::linear, stage, recipe_stage::nowhere, stage);
        if (is_direct && own.in_place) {
            footing points = all_points_of(own.slot);
            points.area = {at_once ? points.area.plane : extent{}, code_.stages[stage].interval()};
            write_halo(points);
        }
        buffer<int> sums;
        for (const waiting_term& term : all) {
            const int slot = is_direct ? own.holder : sums_for(own, term.at);
            const subscripts indices = is_direct ? indices_in_holder(own) : subscripts{};
            const int sum = add_write(slot, {0, 0, term.at.k}, indices);
            bool is_first = true;
            for (const int other : sums) is_first = is_first && other != sum;
            if (is_first) add_term(sums.add(sum), add_read(slot, {0, 0, term.at.k}, indices));
            add_term(sum, add_read(term.from, is_direct ? offset{-term.at.i, -term.at.j, 0} : offset{}), term.weight);
        }
    }

    /// The temporary in which a sweep sums the terms that are for another column.
    constexpr int sums_for(const variable& own, offset at) {
        at.k = 0;
        for (int n = sweep_terms_; n < waiting_.count; ++n)
            if (waiting_[n].to == &own && waiting_[n].is_sum && waiting_[n].at == at) return waiting_[n].from;
        // A tile that also computed its neighbours' columns would have to wait for them on each level.
        const home hint = at == offset{} ? home::automatic : home::stored;
        return waiting_.add({&own, add_slot({own.slot, false, false, {}, hint}), at, 1, true}).from;
    }

    buffer<variable> variables_;
    buffer<waiting_term> waiting_;
    int sweep_terms_ = 0;  ///< The first that the current stage or sweep has added.
    /// Whether an adjoint may be wanted beside the points where its original ran, or above or below them.
    bool spreads_ = false, climbs_ = false;
};

}  // namespace stencil::detail
