// A hash of all that the host and a device must both work out about a job's kernels.
#pragma once

#include <cstdint>

#include "stencil/codegen/gpu/arguments.hpp"
#include "stencil/ir/hash.hpp"

namespace stencil::detail {

struct fingerprint {
    std::uint64_t bits = 0;

    constexpr void add(auto... numbers) { bits = hashed(bits, numbers...); }
    constexpr void add_extent(const extent& e) {
        add(e.i.lower, e.i.upper, e.j.lower, e.j.upper, e.k.lower, e.k.upper);
    }
    constexpr void add_coverage(const coverage& c) {
        const levels& k = c.area.levels;
        add_extent(c.overlap);
        add_extent(c.area.plane);
        add(k.lower_from_start, k.lower_from_end, k.upper_from_start, k.upper_from_end);
    }
};

constexpr std::uint64_t fingerprint_of_plan(const plan& p) {
    fingerprint all;
    for (const stage_info& stage : p.code.stages)
        for (const access& a : stage.accesses)
            all.add(a.slot, a.at.i, a.at.j, a.at.k, a.component, a.read, a.written, a.certain, a.any_level);
    for (const stage_plan& stage : p.stages) all.add(stage.kind, stage.kernel, stage.phase, stage.loop);
    for (int n = 0; n < p.slots.size; ++n) {
        all.add(p.slots[n].where, p.slots[n].depth, p.slots[n].buffer, p.is_zeroed(n));
        all.add_coverage(p.slots[n].cover);
    }
    for (const loop_plan& loop : p.loops) {
        all.add(loop.first, loop.last, loop.phase, loop.guarded);
        all.add_coverage(loop.cover);
    }
    for (const phase_plan& phase : p.phases) all.add(phase.direction, phase.first_use, phase.last_use);
    for (const phase_use& u : p.uses) all.add(u.what.slot, u.what.reads, u.what.writes);
    return all.bits;
}

template <class Unit, int... Phases>
constexpr std::uint64_t fingerprint_of_unit(std::integer_sequence<int, Phases...> /*phases*/) {
    constexpr unit_plan own = Unit::value;
    fingerprint all;
    all.add(own.first_phase, own.last_phase, own.lockstep, own.by_columns, own.ragged, own.has_private, own.reduces,
            own.rows, plane_bytes<Unit>, sizeof(kernel_arguments<Unit>));
    for (const int slot : Unit::slots.arrays) all.add(slot);
    if constexpr (own.by_columns)
        for (const k_cache_table* table : {&phase_k_caches<Unit, own.first_phase + Phases>::value...})
            for (const k_cache_column& s : table->k_caches) all.add(s.slot, s.i, s.j, s.k.lower, s.k.upper, s.flushes);
    return all.bits;
}

template <class Job, class Thread, class Units = indices<units<Job, Thread>.size>>
struct job_fingerprint;

template <class Job, class Thread, int... Units>
struct job_fingerprint<Job, Thread, std::integer_sequence<int, Units...>> {
    template <class Unit>
    static constexpr std::uint64_t of_unit =
        fingerprint_of_unit<Unit>(indices<Unit::value.last_phase - Unit::value.first_phase>{});

    static constexpr std::uint64_t value =
        hashed(fingerprint_of_plan(Job::planned::value), of_unit<unit<Job, Units, Thread>>...);
};

}  // namespace stencil::detail
