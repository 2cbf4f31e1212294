// Fuses the root stages of each kernel into loops, and groups the loops into phases.
#pragma once

#include "stencil/plan/parts.hpp"

namespace stencil::detail {

class loop_fuser {
public:
    constexpr explicit loop_fuser(draft& plan) : d_(plan), slots_(plan.code.slots.size) {}

    constexpr void fuse() {
        // Kernels were known by their first stage; those with a root stage move to the front.
        int kernels = 0;
        for (int stage = 0, current = -1; stage < d_.code.stages.size; ++stage) {
            if (!d_.is_root(stage)) continue;
            const bool new_kernel = d_.stages[stage].kernel != current;
            if (new_kernel) {
                current = d_.stages[stage].kernel;
                d_.kernels[kernels] = d_.kernels[current];
                d_.kernels[kernels++].first_phase = d_.phases.size();
            }
            d_.stages[stage].kernel = kernels - 1;
            kernel_plan& kernel = d_.kernels[kernels - 1];
            if (new_kernel || !can_join(stage)) start_loop(stage, new_kernel || kernel.lockstep);
            join(stage);
            kernel.last_phase = d_.phases.size();
            kernel.cost += d_.stages[stage].cost + d_.footprint(stage).size;
        }
        d_.kernels.truncate(kernels);
    }

private:
    /// How the current loop treats a slot.
    struct slot_state {
        int loop = -1;
        bool written = false;
        bool displaced = false;
    };

    constexpr bool is_guarded(int stage) const {
        const region& area = d_.flow.regions[stage];
        for (const use& u : d_.footprint(stage)) {
            if (!u.writes || !d_.slots[u.slot].shared()) continue;
            if (d_.stages[stage].overlap != extent{}) return true;
            if (d_.code.slots[u.slot].is_confined() && !d_.code.stages[stage].writes_halo() &&
                (is_horizontal(area.plane) || !keeps_to_interval(stage)))
                return true;
        }
        return false;
    }

    constexpr bool keeps_to_interval(int stage) const {
        return d_.flow.regions[stage].levels == d_.code.stages[stage].interval();
    }

    /// Whether the order of the points could show, or the slot must be in memory. A sweep keeps the order of the
    /// levels.
    constexpr bool is_displaced(int stage, const use& u) const {
        const bool vertical = is_vertical(u.offsets()) || u.spans_column;
        // One loop would round the sum of two stages' values at a point.
        const summary gives = d_.code.slots[u.slot].gives;
        return gives == summary::exact || gives == summary::by_level || is_horizontal(u.offsets()) || u.gathers ||
               (vertical && !d_.code.stages[stage].in_sweep());
    }

    constexpr bool same_traversal(int a, int b) const {
        const stage_info& first = d_.code.stages[a];
        const stage_info& second = d_.code.stages[b];
        return first.pass == second.pass || (!first.in_sweep() && !second.in_sweep());
    }

    constexpr bool can_join(int stage) const {
        const int current = d_.loops.size() - 1;
        const loop_plan& loop = d_.loops[current];
        const region& area = d_.flow.regions[stage];
        if (!d_.limits.fuse || !same_traversal(loop.first, stage) || loop.guarded || is_guarded(stage)) return false;
        if (d_.limits.vectors && d_.code.stages[stage].by_lane != d_.code.stages[loop.first].by_lane) return false;
        if (d_.stages[stage].has_own_loop != d_.stages[loop.first].has_own_loop ||
            (d_.stages[stage].has_own_loop && !d_.code.stages[stage].has_region_of(d_.code.stages[loop.first])))
            return false;
        bool widens = d_.stages[stage].overlap.k == loop.cover.overlap.k;
        for (int n = loop.first; n <= stage; ++n) widens = widens && (!d_.is_root(n) || d_.can_widen(n));
        if (!widens && (area.plane != loop.cover.area.plane || d_.stages[stage].overlap != loop.cover.overlap))
            return false;
        if (keeps_to_interval(stage) != keeps_to_interval(loop.first)) return false;
        if (!keeps_to_interval(stage) && area.levels != loop.cover.area.levels) return false;

        int slots = slot_count_;
        for (const use& u : d_.footprint(stage)) {
            const slot_state& state = slots_[u.slot];
            if (state.loop != current)
                ++slots;
            else if ((state.written || u.writes) && (state.displaced || is_displaced(stage, u)))
                return false;
        }
        return slots <= d_.limits.loop_slots && cost_beside(stage) + d_.stages[stage].cost <= d_.limits.loop_cost;
    }

    /// The work of the current loop's stages that share a level with `stage`.
    constexpr int cost_beside(int stage) const {
        const stage_info& own = d_.code.stages[stage];
        int cost = 0;
        for (int n = d_.loops[d_.loops.size() - 1].first; n < stage; ++n)
            if (d_.code.stages[n].lower < own.upper && own.lower < d_.code.stages[n].upper) cost += d_.stages[n].cost;
        return cost;
    }

    constexpr void start_loop(int stage, bool new_phase) {
        const stage_info& info = d_.code.stages[stage];
        const int number = d_.loops.size();
        if (new_phase || !info.in_sweep() || !same_traversal(d_.loops[number - 1].first, stage))
            d_.phases.add({.direction = info.direction, .first_loop = number});
        d_.phases[d_.phases.size() - 1].last_loop = number + 1;
        d_.loops.add({.first = stage, .phase = d_.phases.size() - 1}).guarded = is_guarded(stage);
        slot_count_ = 0;
    }

    constexpr void join(int stage) {
        const int current = d_.loops.size() - 1;
        loop_plan& loop = d_.loops[current];
        loop.cost = greatest(loop.cost, cost_beside(stage) + d_.stages[stage].cost);
        loop.last = stage + 1;
        loop.cover = hull(loop.cover, {d_.stages[stage].overlap, d_.flow.regions[stage]});
        d_.stages[stage].phase = loop.phase;
        d_.stages[stage].loop = current;
        for (const use& u : d_.footprint(stage)) {
            slot_state& state = slots_[u.slot];
            if (state.loop != current) {
                state = {.loop = current};
                ++slot_count_;
            }
            state.written = state.written || u.writes;
            state.displaced = state.displaced || is_displaced(stage, u);
        }
    }

    draft& d_;
    buffer<slot_state> slots_;
    int slot_count_ = 0;
};

/// Sums up what each phase does to each slot.
constexpr void collect_uses(draft& d) {
    buffer<int> entry(d.code.slots.size, -1);
    for (phase_plan& phase : d.phases) {
        phase.first_use = d.uses.size();
        for (int stage = d.loops[phase.first_loop].first; stage < d.loops[phase.last_loop - 1].last; ++stage) {
            if (!d.is_root(stage)) continue;
            const coverage cover = d.can_widen(stage) ? d.loops[d.stages[stage].loop].cover
                                                      : coverage{d.stages[stage].overlap, d.flow.regions[stage]};
            for (const use& u : d.footprint(stage)) {
                coverage touched = shifted(cover, u.offsets());
                if (u.spans_column) touched.area.levels = hull(touched.area.levels, whole_column);
                const coverage written = u.writes ? shifted(cover, u.to) : coverage{};
                d.slots[u.slot].cover = hull(d.slots[u.slot].cover, touched);
                if (entry[u.slot] < phase.first_use) {
                    entry[u.slot] = d.uses.size();
                    d.uses.add({u, touched, written, !u.reads && !u.keeps && !u.leaves_gaps && u.to == extent{}});
                } else {
                    phase_use& all = d.uses[entry[u.slot]];
                    all = {merged(all.what, u), hull(all.touched, touched), hull(all.written, written), false};
                }
            }
        }
        phase.last_use = d.uses.size();
    }
}

}  // namespace stencil::detail
