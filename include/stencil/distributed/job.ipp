// The part of job.hpp that is compiled once.
#pragma once

#include "stencil/distributed/job.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME std::uint64_t hash_of_accesses(const program& code) {
    signature all("program");
    for (const stage_info& stage : code.stages) {
        all.add(stage.pass, static_cast<int>(stage.direction), stage.lower, stage.upper, stage.by_lane);
        for (const access& a : stage.accesses) all.add(a.slot, a.at.i, a.at.j, a.at.k, a.read, a.written, a.any_level);
    }
    return all.bits;
}

STENCIL_DETAIL_RUNTIME composite_state* place_among(const std::vector<bound_slot>& slots,
                                                    const deferred_error& so_far) {
    for (const bound_slot& slot : slots)
        if (slot.parts() != nullptr && slot.parts()->place != nullptr) return slot.parts()->place.get();
    transport alone;
    if (so_far.failed()) so_far.raise(alone);
    for (const bound_slot& slot : slots)
        if (slot.parts() != nullptr) slot.parts()->home();
    return nullptr;
}

}  // namespace stencil::detail
