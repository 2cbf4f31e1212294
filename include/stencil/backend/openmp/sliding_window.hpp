// A sliding window in k. A thread takes a stack of tiles from the bottom up, and reuses the top levels of each private
// temporary in the next tile, rather than computing them again. Tiles can then be thin in k, and so large in the plane.
#pragma once

#include <cstring>

#include "stencil/runtime/scratch.hpp"

namespace stencil::detail {

/// The levels that a phase on tiles computes besides a tile's own.
constexpr extent::range levels_beyond(const plan& p, int phase) {
    return p.loops[p.phases[phase].first_loop].cover.overlap.k;
}

/// Whether a kernel has levels to carry, and each private temporary is written once, and whole.
constexpr bool may_slide(const plan& p, const kernel_plan& kernel) {
    if (kernel.columns || kernel.lockstep || p.code.masked) return false;
    bool gains = false;
    for (int phase = kernel.first_phase; phase < kernel.last_phase; ++phase) {
        if (p.loops[p.phases[phase].first_loop].guarded) return false;
        gains = gains || width(levels_beyond(p, phase)) > 1;
        for (const phase_use& u : p.uses_of(p.phases[phase])) {
            const slot_plan& slot = p.slots[u.what.slot];
            if (slot.shared() || slot.buffer < 0) continue;
            if (p.is_zeroed(u.what.slot) || (u.what.writes && p.stages[slot.first_root].phase != phase)) return false;
        }
    }
    return gains;
}

/// The tile to give a phase, so that it leaves out the levels that it computed for the tile below.
constexpr box without_carried(const plan& p, int phase, box tile) {
    tile.k.lower += width(levels_beyond(p, phase)) - 1;
    return tile;
}

/// Moves down the levels of a temporary that the next tile reads and does not compute. The tile below had `thickness`.
inline void carry_levels(const plan& p, int n, const scratch_array& array, std::byte* scratch, index_t thickness) {
    const int writer = p.stages[p.slots[n].first_root].phase;
    const int top = levels_beyond(p, writer).upper;
    int bottom = top;
    for (int phase = writer + 1; phase <= p.stages[p.slots[n].last_root].phase; ++phase)
        for (const phase_use& u : p.uses_of(p.phases[phase]))
            if (u.what.slot == n) bottom = least(bottom, levels_beyond(p, phase).upper + u.what.from.k.lower);

    const index_t plane = array.layout.steps.k;
    const int components = greatest(p.code.slots[n].dims.count(), 1);
    for (int each = 0; each < components && bottom < top; ++each) {
        std::byte* const to =
            scratch + array.start + array.bytes / components * each + (bottom - array.corner.k) * plane;
        std::memmove(to, to + thickness * plane, static_cast<std::size_t>((top - bottom) * plane));
    }
}

}  // namespace stencil::detail
