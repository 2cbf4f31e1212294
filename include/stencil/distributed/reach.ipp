// The part of reach.hpp that is compiled once.
#pragma once

#include "stencil/distributed/reach.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME std::vector<reach> reaches_in(const program& code, const dataflow& flow) {
    buffer<reach> stages(code.stages.size);
    for (int n = 0; n < code.stages.size; ++n)
        if (const stage_info& stage = code.stages[n]; stage.is_generated && !stage.only_adds())
            stages[n].add(beyond_part(code, stage.keeps_to.area));
        else if (minds_stale_values(stage))
            stages[n].add(beyond_part(code, flow.regions[n]));
    for (bool changed = true; changed;) {
        changed = false;
        for (const dependence& edge : flow.dependences) {
            const reach before = stages[edge.writer];
            stages[edge.writer].add(reach(stages[edge.reader]), edge.at, beyond_part(code, flow.regions[edge.writer]));
            changed = changed || stages[edge.writer] != before;
        }
    }
    std::vector<reach> slots(static_cast<std::size_t>(code.slots.size));
    for (int n = 0; n < code.stages.size; ++n)
        for (const access& a : code.stages[n].accesses)
            if (a.read && !flow.regions[n].empty() && !code.has_halo_write(a.slot, halo_write::adds))
                slots.begin()[a.slot].add(stages[n], a.at, beyond_part(code, flow.slots[a.slot].read));
    return slots;
}

}  // namespace stencil::detail
