// Which stages are recomputed by their readers, and what each remaining stage then touches.
#pragma once

#include "stencil/analysis/plan/parts.hpp"

namespace stencil::detail {

/// One call of a stage, on behalf of a root stage.
struct instance {
    int root = 0;
    offset at{};
};

/// Even when a hint asks for it, a stage is not inlined more often than this.
inline constexpr int max_instances = 256;
/// Nor over a larger box of offsets, as an unoptimised build keeps the whole box on the stack.
inline constexpr int max_volume = 1000;

/// Whether the stage gives the same values when it is called as late as stage `last_use`, and nothing else.
constexpr bool can_inline(const draft& d, int stage, int last_use) {
    if (d.code.stages[last_use].in_sweep()) last_use = d.code.pass_end(last_use) - 1;
    for (const access& a : d.code.stages[stage].accesses) {
        if (a.written) {
            const slot_info& slot = d.code.slots[a.slot];
            const bool kept = slot.hint != home::automatic && slot.hint != home::inlined;
            if (!slot.temporary || kept || a.at.k != 0 || !d.history.written_once(a.slot)) return false;
        } else if (d.history.overwritten(stage, a.slot, a.at.k, last_use)) {
            return false;
        }
    }
    return true;
}

constexpr bool worth_inlining(const draft& d, int stage, int calls) {
    const stage_info& info = d.code.stages[stage];
    for (const access& a : info.accesses)
        if (a.written && d.code.slots[a.slot].hint == home::inlined) return calls <= max_instances;
    const int cost = info.work.cost * (info.work.paths > 1 ? 2 : 1) + info.accesses.size / 2;
    return (calls - 1) * cost <= d.limits.recomputation;
}

/// Goes from the last stage to the first, so that the calls of a stage's readers are known before its own.
constexpr void choose_inlined(draft& d) {
    const int count = d.code.stages.size;
    buffer<int> latest_edge(count, -1);
    buffer<int> earlier_edge;
    for (const dependence& edge : d.flow.dependences) {
        earlier_edge.add(latest_edge[edge.writer]);
        latest_edge[edge.writer] = earlier_edge.size() - 1;
    }

    buffer<instance> instances;
    buffer<int> first(count);
    buffer<int> last(count);
    for (int stage = count - 1; stage >= 0; --stage) {
        if (d.flow.regions[stage].empty()) continue;
        first[stage] = last[stage] = instances.size();
        bool inlined = d.limits.fuse && latest_edge[stage] >= 0;
        int last_use = stage;
        extent reach{};
        for (int e = latest_edge[stage]; e >= 0 && inlined; e = earlier_edge[e]) {
            const dependence& edge = d.flow.dependences[e];
            inlined = edge.reader > stage;
            for (int n = first[edge.reader]; inlined && n < last[edge.reader]; ++n) {
                const instance call{instances[n].root, instances[n].at + edge.at};
                int same = first[stage];
                while (same < last[stage] && (instances[same].root != call.root || instances[same].at != call.at))
                    ++same;
                if (same < last[stage]) continue;
                instances.add(call);
                last_use = greatest(last_use, call.root);
                reach = hull(reach, extent_at(call.at));
                inlined = worth_inlining(d, stage, ++last[stage] - first[stage]) && volume(reach) <= max_volume;
            }
        }
        inlined = inlined && can_inline(d, stage, last_use);

        d.stages[stage].kind = inlined ? role::inlined : role::root;
        if (inlined) {
            for (const access& a : d.code.stages[stage].accesses)
                if (a.written) d.slots[a.slot] = {.where = home::inlined, .producer = stage};
        } else {
            first[stage] = instances.size();
            instances.add({stage, {}});
            last[stage] = instances.size();
        }
        for (int n = first[stage]; n < last[stage]; ++n) {
            d.stages[instances[n].root].cost += d.code.stages[stage].work.cost;
            d.stages[instances[n].root].operations += d.code.stages[stage].work.operations;
        }
    }
}

constexpr void find_footprints(draft& d) {
    for (int stage = 0; stage < d.code.stages.size; ++stage) {
        const int first = d.footprints.size();
        const auto add = [&d, first](const use& u) {
            int n = first;
            while (n < d.footprints.size() && d.footprints[n].slot != u.slot) ++n;
            if (n == d.footprints.size()) d.footprints.add(u);
            d.footprints[n] = merged(d.footprints[n], u);
        };
        for (const access& a : d.code.stages[stage].accesses) {
            if (d.stages[stage].kind == role::dead) break;
            const int producer = d.slots[a.slot].producer;
            const extent at = extent_at(a.at);
            if (producer < 0) {
                const bool starts_at_zero = d.code.slots[a.slot].temporary && d.history.is_first(stage, a.slot);
                add({a.slot, a.read, a.written, a.written && !a.certain && !starts_at_zero, at, at});
            } else if (producer != stage) {
                for (int n = 0; n < d.footprint(producer).size; ++n) {
                    use inner = d.footprint(producer)[n];
                    inner.from = sum(inner.from, at);
                    add(inner);
                }
            }
        }
        d.footprint_ends.add(d.footprints.size());
        if (!d.is_root(stage)) continue;
        for (const use& u : d.footprint(stage)) {
            if (d.slots[u.slot].first_root < 0) d.slots[u.slot].first_root = stage;
            d.slots[u.slot].last_root = stage;
        }
    }
}

}  // namespace stencil::detail
