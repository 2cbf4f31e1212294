// Phases that keep to a small part of the domain, as those of an absorbing layer do.
#pragma once

#include "stencil/plan/parts.hpp"
#include "stencil/runtime/invocation.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

/// The share of the domain's points on which a stage runs. Only a masked program knows of any below 1.
inline double share_of_stage(const plan& p, const invocation& call, int stage) {
    if (!p.code.masked) return 1;
    if (call.runs[stage].empty()) return 0;
    double share = 1;
    for (int axis = 0; axis < 3; ++axis)
        share *=
            static_cast<double>(along(call.runs[stage], axis).size()) / static_cast<double>(along(call.size, axis));
    return least(share, 1.0);
}

inline span stages_of(const plan& p, int phase) {
    return {p.loops[p.phases[phase].first_loop].first, p.loops[p.phases[phase].last_loop - 1].last};
}

inline double share_of_phase(const plan& p, const invocation& call, int phase) {
    double share = 0;
    const auto [first, last] = stages_of(p, phase);
    for (auto n = static_cast<int>(first); n < last; ++n)
        if (p.stages[n].kind == role::root) share += share_of_stage(p, call, n);
    return least(share, 1.0);
}

inline bool is_thin(const plan& p, const invocation& call, int phase) { return share_of_phase(p, call, phase) < 0.25; }

/// The work of a kernel for each point of the domain.
inline double mean_cost(const plan& p, const invocation& call, const kernel_plan& kernel) {
    if (!p.code.masked) return kernel.cost;
    double cost = 0;
    for (int n = 0; n < p.stages.size; ++n)
        if (const int phase = p.stages[n].phase; phase >= kernel.first_phase && phase < kernel.last_phase)
            cost += share_of_stage(p, call, n) * (p.stages[n].cost + p.footprint(n).size);
    return cost;
}

/// Whether all the phases should take a few levels of a tile before any goes on, so that the thin ones find in the
/// cache what the others have loaded. Those with no points there can then be passed over.
inline bool has_layers(const plan& p, const invocation& call, const kernel_plan& kernel) {
    if (!p.code.masked || kernel.columns || kernel.lockstep) return false;
    for (const phase_use& u : p.uses_of(kernel))
        if (p.slots[u.what.slot].buffer >= 0) return false;
    for (int phase = kernel.first_phase; phase < kernel.last_phase; ++phase)
        if (is_thin(p, call, phase)) return true;
    return false;
}

inline bool meets(const plan& p, const invocation& call, int phase, const box& points) {
    const auto [first, last] = stages_of(p, phase);
    for (auto n = static_cast<int>(first); n < last; ++n)
        if (p.stages[n].kind == role::root && !intersection(call.runs[n], points).empty()) return true;
    return false;
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
