// Which stages are recomputed by their readers.
#pragma once

#include "stencil/plan/parts.hpp"

namespace stencil::detail {

/// Even when a hint asks for it, a stage is not inlined more often than this.
inline constexpr int max_instances = 256;
/// Nor over a larger box of offsets, as an unoptimised build keeps the whole box on the stack.
inline constexpr int max_volume = 1000;

/// A temporary may have several writers, as when a second one corrects an edge. They are then all recomputed, in
/// order, or none is.
class inliner {
public:
    constexpr explicit inliner(draft& plan)
        : d_(plan),
          count_(plan.code.stages.size),
          is_compute_bound_(is_bound_by_arithmetic(plan)),
          latest_edge_(count_, -1),
          first_(count_),
          last_(count_),
          pinned_(plan.code.slots.size) {
        for (const dependence& edge : d_.flow.dependences) {
            earlier_edge_.add(latest_edge_[edge.writer]);
            latest_edge_[edge.writer] = earlier_edge_.size() - 1;
        }
    }

    /// Goes from the last stage to the first, so that the calls of a stage's readers are known before its own.
    constexpr void choose() {
        for (int stage = count_ - 1; stage >= 0; --stage) {
            if (d_.flow.regions[stage].empty() || place(stage)) continue;
            for (stage_plan& each : d_.stages) each = {};
            for (slot_plan& each : d_.slots) each = {};
            instances_.truncate(0);
            stage = count_;
        }
    }

private:
    /// One call of a stage, on behalf of a root stage.
    struct instance {
        int root = 0;
        offset at{};
        bool on_boundary = false;  ///< Only points near an edge make it, so its cost does not count.
    };

    static constexpr bool is_bound_by_arithmetic(const draft& plan) {
        int spare = 0;
        for (const slot_info& slot : plan.code.slots)
            if (slot.kind == slot_kind::argument) spare += plan.limits.balance * greatest(slot.dims.count(), 1);
        for (int stage = 0; stage < plan.code.stages.size; ++stage)
            if (!plan.flow.regions[stage].empty() && !plan.code.stages[stage].on_boundary())
                spare -= plan.code.stages[stage].work.cost + plan.code.stages[stage].accesses.size;
        return plan.limits.balance > 0 && spare < 0;
    }

    /// Returns false if it cannot be inlined although a later writer of the same temporary was.
    constexpr bool place(int stage) {
        const stage_info& info = d_.code.stages[stage];
        first_[stage] = last_[stage] = instances_.size();
        const bool inlined =
            d_.limits.fuse && latest_edge_[stage] >= 0 && !info.by_lane && !info.region_varies() && find_calls(stage);

        d_.stages[stage].kind = inlined ? role::inlined : role::root;
        for (const access& a : info.accesses) {
            if (!a.written) continue;
            slot_plan& slot = d_.slots[a.slot];
            if (!inlined) {
                pinned_[a.slot] = true;
                if (slot.producer >= 0) return false;
                continue;
            }
            d_.stages[stage].earlier = live_writer_before(stage, a.slot);
            slot.where = home::inlined;
            slot.producer = greatest(slot.producer, stage);
            slot.plain = slot.producer == stage && d_.stages[stage].earlier < 0 && !info.in_region &&
                         d_.code.slots[a.slot].dims.rank == 0;
        }
        if (!inlined) {
            first_[stage] = instances_.size();
            instances_.add({stage, {}, info.on_boundary()});
            last_[stage] = instances_.size();
        }
        for (int n = first_[stage]; n < last_[stage]; ++n) {
            if (instances_[n].on_boundary) continue;
            d_.stages[instances_[n].root].cost += info.work.cost;
            d_.stages[instances_[n].root].operations += info.work.operations;
        }
        return true;
    }

    /// Lists the calls that inlining the stage would take, and returns whether to do so.
    constexpr bool find_calls(int stage) {
        const bool on_boundary = d_.code.stages[stage].on_boundary();
        int last_use = stage;
        int paid = 0;
        extent reach{};
        for (int e = latest_edge_[stage]; e >= 0; e = earlier_edge_[e]) {
            const dependence& edge = d_.flow.dependences[e];
            if (edge.reader <= stage || edge.any_level || edge.any_component || !sees_last_value(edge)) return false;
            if (d_.limits.vectors && d_.code.stages[edge.reader].by_lane) return false;
            for (int n = first_[edge.reader]; n < last_[edge.reader]; ++n) {
                const instance call{instances_[n].root, instances_[n].at + edge.at,
                                    on_boundary || instances_[n].on_boundary};
                int same = first_[stage];
                while (same < last_[stage] && (instances_[same].root != call.root || instances_[same].at != call.at))
                    ++same;
                if (same == last_[stage]) {
                    instances_.add({call.root, call.at, true});
                    ++last_[stage];
                }
                if (!call.on_boundary && std::exchange(instances_[same].on_boundary, false)) ++paid;
                last_use = greatest(last_use, call.root);
                reach = hull(reach, extent_at(call.at));
                if (!is_worth_it(stage, paid) || last_[stage] - first_[stage] > max_instances ||
                    volume(reach) > max_volume)
                    return false;
            }
        }
        return is_legal(stage, last_use);
    }

    constexpr int live_writer_before(int stage, int slot) const {
        do stage = d_.history.writer_before(stage, slot);
        while (stage >= 0 && d_.flow.regions[stage].empty());
        return stage;
    }

    /// Whether the reader comes after all the temporary's writers, or is one of them.
    constexpr bool sees_last_value(const dependence& edge) const {
        return edge.reader > live_writer_before(count_, edge.slot) ||
               d_.history.writer_before(edge.reader + 1, edge.slot) == edge.reader;
    }

    /// Whether the stage gives the same values when it is called as late as stage `last_use`, and nothing else.
    constexpr bool is_legal(int stage, int last_use) const {
        const stage_info& info = d_.code.stages[stage];
        if (d_.code.stages[last_use].in_sweep()) last_use = d_.code.pass_end(last_use) - 1;
        int outputs = 0;
        for (const access& a : info.accesses) outputs += int{a.written};
        for (const access& a : info.accesses) {
            if (!a.written) {
                if (d_.history.overwritten(stage, a, last_use)) return false;
                continue;
            }
            const slot_info& slot = d_.code.slots[a.slot];
            const bool kept = slot.hint != home::automatic && slot.hint != home::inlined;
            if (!slot.temporary || slot.flat || kept || pinned_[a.slot] || a.at.k != 0) return false;
            // A call on a level where the stage does not run would not give the zero that is read there.
            if (!info.floats() && d_.flow.slots[a.slot].zeroed) return false;

            const int last = live_writer_before(count_, a.slot);
            if (last == stage && live_writer_before(stage, a.slot) < 0) continue;
            const bool same_levels =
                info.floats() ? d_.code.stages[last].floats() : d_.code.stages[last].pass == info.pass;
            if (info.limited || !same_levels || outputs > 1 || slot.dims.rank > 0) return false;
        }
        return true;
    }

    constexpr bool is_worth_it(int stage, int calls) const {
        const stage_info& info = d_.code.stages[stage];
        for (const access& a : info.accesses)
            if (a.written && d_.code.slots[a.slot].hint == home::inlined) return true;
        const int cost = info.work.cost * (info.work.branches ? 2 : 1) + info.accesses.size / 2;
        // Two calls, as for a cell's two faces, cost less than a further loop even where no wait for memory hides them.
        const bool is_exposed = is_compute_bound_ && calls > 2;
        return (calls - 1) * cost <= (is_exposed ? d_.limits.exposed_recomputation : d_.limits.recomputation);
    }

    draft& d_;
    int count_;
    bool is_compute_bound_;
    buffer<int> latest_edge_;  ///< Of each writer; the others follow by `earlier_edge_`.
    buffer<int> earlier_edge_;
    buffer<instance> instances_;
    buffer<int> first_, last_;  ///< Each stage's instances.
    buffer<bool> pinned_;       ///< Of each slot: one of its writers is a root stage.
};

}  // namespace stencil::detail
