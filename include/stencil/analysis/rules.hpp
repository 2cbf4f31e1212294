// Why a program may be refused, and the rules that concern one stage alone.
#pragma once

#include "stencil/ir/program.hpp"

namespace stencil::detail {

// Calls `X(name)` for each fault that has a stage and a slot to blame, and a refusal of the same name.
// clang-format off
#define STENCIL_DETAIL_FAULTS(X) \
    X(writes_at_offset) X(writes_outside_column) X(writes_any_level) X(writes_built_in) X(levels_race) \
    X(wrong_components) X(reads_own_output) X(reads_reduction) X(reads_unwritten_temporary) X(reads_outside_region) \
    X(extent_grows) X(column_beyond_domain)
// clang-format on

#define STENCIL_DETAIL_ENUMERATOR(name) name,
enum class fault { none, writes_nothing, writes_no_field, STENCIL_DETAIL_FAULTS(STENCIL_DETAIL_ENUMERATOR) };
#undef STENCIL_DETAIL_ENUMERATOR

/// Why a program is refused, and where.
struct verdict {
    fault what = fault::none;
    int stage = 0;
    int slot = 0;
};

constexpr fault check_write(const stage_info& stage, const access& w, const slot_info& slot) {
    if (is_built_in(slot.kind)) return fault::writes_built_in;
    if (w.at.i != 0 || w.at.j != 0 || (w.at.k != 0 && (!stage.in_sweep() || slot.gives != summary::none)))
        return fault::writes_at_offset;
    const bool below = stage.lower + w.at.k < 0 && stage.from[2].slot < 0;
    const bool above = stage.upper + w.at.k > long_column && stage.to[2].slot < 0;
    if (!slot.temporary && !stage.writes_halo() && (below || above)) return fault::writes_outside_column;
    const bool one_level =
        stage.upper - stage.lower <= 1 ||
        (stage.from[2].slot >= 0 && stage.from[2].slot == stage.to[2].slot &&
         stage.from[2].from_end == stage.to[2].from_end && stage.to[2].shift - stage.from[2].shift <= 1);
    if (slot.flat && !slot.accumulates() && !stage.in_sweep() && !one_level) return fault::levels_race;
    for (const access& r : stage.accesses) {
        if (r.slot != w.slot) continue;
        if (r.any_level && (!stage.in_sweep() || slot.gives != summary::none)) return fault::writes_any_level;
        if (!r.written && (r.at.i != 0 || r.at.j != 0 || (r.at.k != 0 && !stage.in_sweep())))
            return fault::reads_own_output;
    }
    return fault::none;
}

constexpr verdict check_stage(const program& code, int n) {
    const stage_info& stage = code.stages[n];
    bool writes = false;
    for (const access& a : stage.accesses) {
        if (a.component < 0) return {fault::wrong_components, n, a.slot};
        if (!a.written && code.slots[a.slot].gives != summary::none) return {fault::reads_reduction, n, a.slot};
        if (!a.written) continue;
        writes = true;
        const fault found = check_write(stage, a, code.slots[a.slot]);
        if (found != fault::none) return {found, n, a.slot};
    }
    return {writes ? fault::none : fault::writes_nothing, n};
}

}  // namespace stencil::detail
