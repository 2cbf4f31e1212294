// Asks for the rows that a loop is about to come to.
#pragma once

#include "stencil/backend/evaluator.hpp"
#include "stencil/backend/openmp/simd_lanes.hpp"

namespace stencil::detail {

/// Whether nothing in a slot's kernel loads it, so that its stores may bypass the cache.
constexpr bool only_written(const plan& p, int loop, int slot) {
    const kernel_plan& kernel = p.kernels[p.stages[p.loops[loop].first].kernel];
    for (const phase_use& u : p.uses_of(kernel))
        if (u.what.slot == slot && (u.what.reads || u.what.keeps || u.what.spans_column)) return false;
    return p.slots[slot].shared() && p.code.slots[slot].kind != slot_kind::reduction && !p.loops[loop].guarded &&
           !kernel.lockstep;
}

/// `Ahead`, in bytes, replaces the cursor's own unless it is zero.
template <class Job, class Body, class Lanes, int Front, index_t Ahead = 0>
STENCIL_DETAIL_SIMD void prefetch([[maybe_unused]] const auto& where, [[maybe_unused]] position point) {
    constexpr front row = Body::value.fronts[Front];
    using facts = port_facts<Job, Body, row.port>;
    // An output that is only written is left to the hardware, which does better, but for the rim, which never streams.
    constexpr bool loaded = Body::rim || !only_written(Job::planned::value, Body::loop, facts::slot);
    if constexpr (facts::has_rows && loaded) {
        const auto* const array = where.template array<facts::slot>();
        const index_t shift =
            component_shift<typename facts::form>(array, row.component) + (Ahead != 0 ? Ahead : array->ahead);
        __builtin_prefetch(reinterpret_cast<const void*>(
            address_of<typename facts::element, Lanes, facts::depth>(array, point, row.at, shift)));
    }
}

}  // namespace stencil::detail
