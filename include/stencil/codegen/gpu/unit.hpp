// What one launch runs, and how it is laid over threads. That is a kernel of the plan; or one of its phases, where
// threads lack the barrier that would part those; or, if the kernel goes in lockstep, one level of one phase.
#pragma once

#include "stencil/codegen/evaluator.hpp"
#include "stencil/codegen/gpu/k_caches.hpp"
#include "stencil/codegen/pieces.hpp"

namespace stencil::detail {

/// What the types of a job say of each slot, as in `k_cache_request`.
template <class Entries>
struct slot_sizes;
template <class... Entries>
struct slot_sizes<types<Entries...>> {
    static constexpr int words[sizeof...(Entries)] = {
        (is_array_entry<Entries> ? int{sizeof(element_of<Entries>) + 3} / 4 : 0)...};
    static constexpr bool has_rows[sizeof...(Entries)] = {std::is_arithmetic_v<Entries>...};
};

struct unit_plan {
    int kernel = 0;
    int first_phase = 0, last_phase = 0;
    int first_loop = 0, last_loop = 0;
    bool lockstep = false;
    /// Each thread has one column, and needs nothing of another's. Otherwise a block works together on a tile.
    bool by_columns = false;
    /// Some thread may be at a point that is not every loop's to write.
    bool ragged = false;
    bool has_private = false;  ///< It keeps temporaries in memory that only one block uses.
    bool reduces = false;
    /// A block may take many tiles. Otherwise it has one, and the compiler keeps nothing in registers for the next.
    bool repeats_tiles = false;
    int rows = 1;  ///< That a thread takes at once.

    constexpr unit_plan() = default;
    constexpr unit_plan(const plan& p, int first, int last, const int* words)
        : kernel(p.stages[p.loops[p.phases[first].first_loop].first].kernel),
          first_phase(first),
          last_phase(last),
          first_loop(p.phases[first].first_loop),
          last_loop(p.phases[last - 1].last_loop),
          lockstep(p.kernels[kernel].lockstep),
          by_columns(p.kernels[kernel].columns && !lockstep),
          ragged(p.code.masked),
          rows(p.kernels[kernel].columns ? 1 : gpu_tuning::most_rows) {
        for (const phase_use& u : p.uses_of(*this)) {
            has_private = has_private || (p.slots[u.what.slot].in_memory() && !p.slots[u.what.slot].shared());
            reduces = reduces || p.code.slots[u.what.slot].kind == slot_kind::reduction;
        }
        repeats_tiles = has_private || reduces;
        for (int n = first_loop; n < last_loop; ++n) {
            const loop_plan& loop = p.loops[n];
            by_columns = by_columns && !is_horizontal(loop.cover.overlap);
            ragged = ragged || loop.guarded || loop.cover.area.plane != p.loops[first_loop].cover.area.plane;
            const int arrays = p.uses_of(p.phases[loop.phase]).size;
            int window_words = 0;
            for (const phase_use& u : p.uses_of(p.phases[loop.phase]))
                if (const int levels = width(u.what.from.k); u.what.reads && levels <= gpu_tuning::parallel_window)
                    window_words += words[u.what.slot] * (levels + int{is_horizontal(u.what.from)});
            while (rows > 1 && (rows * window_words + gpu_tuning::address_words * arrays > gpu_tuning::parallel_words ||
                                rows * loop.cost > gpu_tuning::row_work || rows * arrays > gpu_tuning::row_arrays ||
                                p.code.stages[loop.first].by_lane))
                rows /= 2;
        }
    }

    constexpr bool touches(const plan& p, int slot) const {
        for (const phase_use& u : p.uses_of(*this))
            if (u.what.slot == slot) return true;
        return false;
    }
};

template <int Phases>
constexpr list<unit_plan, Phases> units_of(const plan& p, const int* words, bool cooperates) {
    list<unit_plan, Phases> units;
    for (const kernel_plan& kernel : p.kernels) {
        const bool bound_distributed = kernel.lockstep || !(cooperates || kernel.columns);
        for (int phase = kernel.first_phase; phase < kernel.last_phase; phase = units[units.size - 1].last_phase)
            units.add({p, phase, bound_distributed ? phase + 1 : kernel.last_phase, words});
    }
    return units;
}

template <class Job, class Thread>
inline constexpr auto units = units_of<Job::planned::value.phases.size>(
    Job::planned::value, slot_sizes<typename Job::entries>::words, Thread::cooperates);

/// How a unit treats each slot.
template <int Slots>
struct slot_table {
    list<int, Slots> position;  ///< Among the arrays that the kernel is given.
    list<bool, Slots> used, written;
    list<int, Slots> arrays;  ///< The slots of those arrays.

    constexpr slot_table(const plan& p, const unit_plan& unit, const int* words) {
        for (const phase_use& u : p.uses_of(unit)) {
            const int slot = u.what.slot;
            if (!used[slot] && words[slot] > 0 && p.slots[slot].in_memory()) {
                position[slot] = arrays.size;
                arrays.add(slot);
            }
            used[slot] = true;
            written[slot] = written[slot] || u.what.writes;
        }
    }
};

template <class Job, int Number, class Thread>
struct unit {
    using job = Job;
    using thread = Thread;
    using planned = typename Job::planned;
    using sizes = slot_sizes<typename Job::entries>;
    static constexpr unit_plan value = units<Job, Thread>[Number];
    static constexpr slot_table<Job::slot_count> slots{planned::value, value, sizes::words};
};

/// Whether a loop has a body for several rows of arrays with contiguous rows, besides the one that suits any point.
constexpr bool has_fast_body(const plan& p, const unit_plan& unit, int loop) {
    return !unit.by_columns && p.phases[p.loops[loop].phase].direction == order::parallel &&
           !(p.code.masked && p.code.stages[p.loops[loop].first].by_lane);
}

/// Planes need barriers, and the block's shared memory to themselves.
template <class Unit>
inline constexpr bool may_have_planes =
    Unit::thread::cooperates && Unit::value.last_loop == Unit::value.first_loop + 1 && !Unit::value.has_private &&
    !Unit::planned::value.kernels[Unit::value.kernel].columns && !Unit::value.lockstep &&
    !is_horizontal(Unit::planned::value.loops[Unit::value.first_loop].cover.overlap) &&
    has_fast_body(Unit::planned::value, Unit::value, Unit::value.first_loop);

/// The windows of a phase: those of all its bodies if threads have columns, and otherwise those of its fast body.
template <class Unit, int Phase>
struct phase_k_caches {
    using planned = typename Unit::planned;
    using parts = phase_pieces<planned, Phase>;
    static constexpr bool sweeps = Unit::value.by_columns;

    template <int N, int Loop = parts::first_loop + N % parts::loops, int Piece = N / parts::loops>
    static constexpr body_view body() {
        constexpr index_t start = parts::template start<Loop, Piece>;
        if constexpr (start < 0 || (!sweeps && Piece != parts::main))
            return {};
        else
            return view_of_body<
                body_of<planned, Loop, start, Unit::value.rows, widest_zone(sweeps && Unit::job::masked)>>(Piece ==
                                                                                                           parts::main);
    }
    template <int... N>
    static constexpr k_cache_table find(std::integer_sequence<int, N...> /*bodies*/) {
        const body_view bodies[] = {body<N>()...};
        return {planned::value,
                {Phase,
                 {bodies, int{sizeof...(N)}},
                 Unit::sizes::words,
                 Unit::sizes::has_rows,
                 sweeps,
                 sweeps && Unit::value.ragged,
                 planned::limits.no_barriers ? gpu_tuning::chunk_words_without_barriers : gpu_tuning::sweep_words,
                 Unit::value.rows,
                 may_have_planes<Unit>}};
    }
    static constexpr k_cache_table value = find(indices<parts::loops * parts::count>{});
    static constexpr bool falling = parts::falling;
};

/// The shared memory that a unit's planes take.
template <class Unit>
constexpr int find_plane_bytes() {
    if constexpr (may_have_planes<Unit>)
        return 2 * phase_k_caches<Unit, Unit::value.first_phase>::value.plane_bytes;
    else
        return 0;
}
template <class Unit>
inline constexpr int plane_bytes = find_plane_bytes<Unit>();

}  // namespace stencil::detail
