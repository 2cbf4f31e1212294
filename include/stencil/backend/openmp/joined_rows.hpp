// Short rows that follow one another in memory are run as one long row, which has only two ragged ends.
#pragma once

#include "stencil/backend/executor.hpp"

namespace stencil::detail {

constexpr bool has_short_rows(const shape& tile, index_t lanes) { return tile.i <= 32 * lanes && tile.j > 1; }

/// Whether a phase does the same at each point of a plane, and nothing beyond its tile.
constexpr bool may_join_rows(const plan& p, const phase_plan& phase) {
    for (int loop = phase.first_loop; loop < phase.last_loop; ++loop)
        if (is_horizontal(p.loops[loop].cover.overlap) || is_horizontal(p.loops[loop].cover.area.plane)) return false;
    for (const phase_use& u : p.uses_of(phase))
        if (p.code.slots[u.what.slot].kind == slot_kind::position ||
            p.code.slots[u.what.slot].gives == summary::located || p.slots[u.what.slot].buffer >= 0)
            return false;
    return !p.code.masked;
}

/// Whether, in each array, the point after a row of this length is the first of the next.
inline bool rows_adjoin(const plan& p, const phase_plan& phase, const invocation& call, const cursor* cursors,
                        index_t length) {
    for (const phase_use& u : p.uses_of(phase)) {
        const bound_slot& slot = call.slots[u.what.slot];
        if (slot.is_array() &&
            cursors[u.what.slot].steps.j != (has_axis(slot.along(), 0) ? length * slot.element() : 0))
            return false;
    }
    return true;
}

}  // namespace stencil::detail
