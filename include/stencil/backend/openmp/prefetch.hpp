// Software prefetch of the rows that a loop is about to read.
#pragma once

#include "stencil/codegen/evaluator.hpp"
#include "stencil/codegen/simd/lanes.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// Whether nothing in a slot's kernel loads it, so that its stores may bypass the cache.
constexpr bool only_written(const plan& p, int loop, int slot) {
    const kernel_plan& kernel = p.kernels[p.stages[p.loops[loop].first].kernel];
    for (const phase_use& u : p.uses_of(kernel))
        if (u.what.slot == slot && (u.what.reads || u.what.keeps || u.what.spans_column)) return false;
    return p.slots[slot].shared() && p.code.slots[slot].kind != slot_kind::reduction && !p.loops[loop].guarded &&
           !kernel.lockstep;
}

/// Whether a stencil reads more rows than there are registers for their addresses.
constexpr bool is_wide(const extent& offsets) { return width(offsets.j) + width(offsets.k) > 12; }

/// What the prefetch policy needs to know of a loop.
struct access_pattern {
    /// It may interleave so many bands of rows, as some cores read faster from several distant streams.
    int bands = 1;
    /// It prefetches into L2 only, as its own loads saturate L1.
    bool is_busy = false;
    bool is_light = false;  ///< It is memory-bound.
    bool only_reduces = false;
    /// It reads a few plain streams, so slowly that the hardware keeps ahead.
    bool is_compute_bound = false;
};

/// The bounds are from Intel's servers with AVX-512.
constexpr access_pattern pattern_of(const plan& p, int number, bool cached) {
    const loop_plan& loop = p.loops[number];
    access_pattern pattern{.is_light = loop.cost <= 16};
    if (p.phases[loop.phase].direction != order::parallel) return pattern;
    int streams = 0;
    pattern.only_reduces = true;
    bool has_offsets = false, has_private = false, wide = false;
    for (const phase_use& u : p.uses_of(p.phases[loop.phase])) {
        const slot_info& slot = p.code.slots[u.what.slot];
        if (!p.slots[u.what.slot].in_memory()) continue;
        if (u.what.reads) streams += greatest(slot.dims.count(), 1);
        pattern.only_reduces = pattern.only_reduces && (!u.what.writes || slot.kind == slot_kind::reduction);
        has_offsets = has_offsets || u.what.offsets() != extent{};
        wide = wide || is_wide(u.what.offsets());
        has_private = has_private || !p.slots[u.what.slot].shared();
    }
    pattern.is_compute_bound = !has_offsets && streams <= 16 && loop.cost >= 200;
    if (pattern.only_reduces) {
        pattern.bands = p.code.masked ? 1 : 8;
    } else if (!cached && !wide && !has_private && isa::vector_bytes >= cache_line) {
        pattern.is_busy = loop.cost > 40;
        if (pattern.is_light && !p.code.masked && streams <= 3) pattern.bands = has_offsets ? 2 : 4;
    }
    return pattern;
}

template <class Job, int Loop>
inline constexpr access_pattern pattern_in = pattern_of(Job::planned::value, Loop, Job::planned::limits.repeated);

template <class Job, class Body, class Lanes, int Front>
STENCIL_DETAIL_SIMD void prefetch([[maybe_unused]] const auto& where, [[maybe_unused]] position point) {
    constexpr front row = Body::value.fronts[Front];
    using facts = port_facts<Job, Body, row.port>;
    // An output that is only written is left to the hardware, which does better, but for the boundary region, which
    // never streams.
    constexpr bool loaded = Body::is_boundary || !only_written(Job::planned::value, Body::loop, facts::slot);
    if constexpr (facts::has_rows && loaded && !pattern_in<Job, Body::loop>.is_compute_bound) {
        const auto* const array = where.template array<facts::slot>();
        const index_t shift = component_shift<typename facts::form>(array, row.component) + array->ahead;
        __builtin_prefetch(reinterpret_cast<const void*>(
                               address_of<typename facts::element, Lanes, facts::depth>(array, point, row.at, shift)),
                           0, pattern_in<Job, Body::loop>.is_busy ? 2 : 3);
    }
}

}  // namespace stencil::detail
