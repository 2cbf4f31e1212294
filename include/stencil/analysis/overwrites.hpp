// Whether a computation needs none of the values that one of its arguments had.
#pragma once

#include "stencil/analysis/dataflow.hpp"

namespace stencil::detail {

/// How far from level 0 a component is assigned without a gap, on every path and in the whole plane.
constexpr index_t assigned_levels(const program& code, int slot, index_t component, index_t nk) {
    index_t reach = 0;
    for (index_t before = -1; before != reach;) {
        before = reach;
        for (const stage_info& stage : code.stages) {
            const span own{level_in(stage.lower, nk), level_in(stage.upper, nk)};
            if (stage.in_region || stage.varies() || own.size() <= 0) continue;
            for (const access& a : stage.accesses) {
                if (a.slot != slot || !a.written || !a.certain || a.any_component || a.component != component) continue;
                const span to = code.slots[slot].flat ? span{0, nk} : moved(own, a.at.k);
                if (to.lower <= reach) reach = greatest(reach, to.upper);
            }
        }
    }
    return reach;
}

/// On a domain of `nk` levels, it is never read, and assigned at every point.
constexpr bool overwrites(const program& code, const dataflow& flow, int slot, index_t nk) {
    if (!flow.slots[slot].read.empty() || flow.slots[slot].written.empty()) return false;
    for (index_t component = 0; component < code.slots[slot].dims.count(); ++component)
        if (assigned_levels(code, slot, component, nk) < nk) return false;
    return true;
}

}  // namespace stencil::detail
