// Gives each temporary that is not recomputed its home, and a buffer if that is in memory.
#pragma once

#include "stencil/plan/parts.hpp"

namespace stencil::detail {

/// All the offsets at which a phase touches a slot.
constexpr extent offsets_in(const draft& d, int phase, int slot) {
    int n = d.phases[phase].first_use;
    while (d.uses[n].what.slot != slot) ++n;
    return d.uses[n].what.offsets();
}

constexpr void choose_home(draft& d, int n) {
    slot_plan& slot = d.slots[n];
    const home hint = d.code.slots[n].hint;
    const int phase = d.stages[slot.first_root].phase;
    const bool one_phase = phase == d.stages[slot.last_root].phase;
    const extent offsets = offsets_in(d, phase, n);

    const bool spans_column = d.code.slots[n].flat || d.flow.slots[n].any_level;
    if (d.code.slots[n].flat) slot.depth = 1;
    const bool pointwise =
        d.stages[slot.first_root].loop == d.stages[slot.last_root].loop && offsets == extent{} && !spans_column;
    const bool may_inline = d.limits.fuse && (hint == home::automatic || hint == home::inlined);
    if (may_inline && (pointwise || d.flow.slots[n].read.empty())) {
        slot.where = home::inlined;
    } else if (slot.shared()) {
        return;
    } else if (!d.kernels[d.stages[slot.first_root].kernel].columns) {
        slot.where = home::ij_cache;
    } else if (one_phase && d.phases[phase].direction != order::parallel && !d.flow.slots[n].zeroed && !spans_column &&
               hint != home::column && width(offsets.k) <= d.limits.window) {
        slot.where = width(offsets.k) == 1 ? home::ij_cache : home::k_cache;
        for (slot.depth = 1; slot.depth < width(offsets.k);) slot.depth *= 2;
    }
}

/// Whether tiles of a kernel overlap in k.
constexpr bool overlaps_levels(const draft& d, const kernel_plan& kernel) {
    for (int phase = kernel.first_phase; phase < kernel.last_phase; ++phase)
        if (width(d.loops[d.phases[phase].first_loop].cover.overlap.k) > 1) return true;
    return false;
}

/// A shared buffer is free again after a kernel, and a private one after a phase, unless tiles carry levels in it.
constexpr void assign_buffers(draft& d) {
    struct lease {
        bool shared = false;
        int until = 0;
    };
    buffer<lease> leases;
    for (const phase_use& u : d.uses) {
        slot_plan& slot = d.slots[u.what.slot];
        if (!d.code.slots[u.what.slot].temporary || !slot.in_memory() || slot.buffer >= 0) continue;
        const auto time = [&](int root) { return slot.shared() ? d.stages[root].kernel : d.stages[root].phase; };
        const kernel_plan& kernel = d.kernels[d.stages[slot.first_root].kernel];
        const bool carried = !slot.shared() && d.limits.carries_levels && overlaps_levels(d, kernel);
        slot.buffer = 0;
        while (slot.buffer < leases.size() &&
               (leases[slot.buffer].shared != slot.shared() || leases[slot.buffer].until >= time(slot.first_root)))
            ++slot.buffer;
        if (slot.buffer == leases.size()) leases.add({});
        leases[slot.buffer] = {slot.shared(), carried ? kernel.last_phase - 1 : time(slot.last_root)};
    }
}

constexpr void choose_homes(draft& d) {
    for (int n = 0; n < d.code.slots.size; ++n)
        if (d.code.slots[n].temporary && d.slots[n].first_root >= 0) choose_home(d, n);
    assign_buffers(d);
}

}  // namespace stencil::detail
