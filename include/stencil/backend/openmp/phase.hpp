// Expands one phase of a plan into loops over a tile. This is the only code that is compiled for each computation.
#pragma once

#include "stencil/backend/openmp/rows.hpp"

namespace stencil::detail {

struct tile_task {
    const cursor* cursors;  ///< One for each slot.
    box tile;
    shape size;
    bool may_stream;
};

struct phase_code {
    void (*vector)(const tile_task&);  ///< Needs every slot contiguous in i, and every row as long as a vector.
    void (*scalar)(const tile_task&);
};

/// How many rows a loop does at once. More than one pays if they share calls of inlined stages.
constexpr int rows_at_once(const plan& p, int number) {
    const loop_plan& loop = p.loops[number];
    if (p.phases[loop.phase].direction != order::parallel || loop.guarded) return 1;
    for (const dependence& edge : p.flow.dependences) {
        const bool here = p.stages[edge.reader].loop == number || p.stages[edge.reader].kind == role::inlined;
        if (here && edge.at.j != 0 && p.slots[edge.slot].producer >= 0) return loop.cost <= 200 ? 2 : 1;
    }
    return 1;
}

template <class Job, int Phase, class Lanes>
class phase_loops {
    using planned = typename Job::planned;
    static constexpr phase_plan phase = planned::value.phases[Phase];
    static constexpr int first_stage = planned::value.loops[phase.first_loop].first;
    static constexpr int last_stage = planned::value.loops[phase.last_loop - 1].last;
    static constexpr auto parts = pieces<planned, first_stage, last_stage>;
    static constexpr bool falling = phase.direction == order::backward;

public:
    [[gnu::flatten, gnu::noinline]] static void run(const tile_task& task) {
        run_pieces(task, indices<phase.last_use - phase.first_use>{}, indices<parts.size>{});
    }

private:
    template <int... Uses, int... Pieces>
    STENCIL_DETAIL_SIMD static void run_pieces(const tile_task& given, std::integer_sequence<int, Uses...> /*uses*/,
                                               std::integer_sequence<int, Pieces...> /*pieces*/) {
        // Local copies, which the compiler knows that no store changes.
        cursor cursors[std::size_t{Job::slot_count}];
        ((cursors[slot_of<Uses>] = given.cursors[slot_of<Uses>]), ...);
        const tile_task task{cursors, given.tile, given.size, given.may_stream};
        (run_piece<(falling ? parts.size - 1 - Pieces : Pieces)>(task, indices<phase.last_loop - phase.first_loop>{}),
         ...);
    }

    template <int Use>
    static constexpr int slot_of = planned::value.uses[phase.first_use + Use].what.slot;

    template <int Piece, int... Loops>
    STENCIL_DETAIL_SIMD static void run_piece(const tile_task& task, std::integer_sequence<int, Loops...> /*loops*/) {
        constexpr piece part = parts[Piece];
        // Of several loops, in a sweep, each keeps to its own pieces, and none goes beyond the column.
        const span all = phase.direction == order::parallel ? points_of<phase.first_loop>(task).k : task.tile.k;
        const span levels = intersection(all, span_of(part, task.size.k));
        for (index_t n = 0; n < levels.size(); ++n)
            (run_level<phase.first_loop + Loops, part.lower>(task, falling ? levels.upper - 1 - n : levels.lower + n),
             ...);
    }

    template <int Loop>
    STENCIL_DETAIL_SIMD static box points_of(const tile_task& task) {
        constexpr coverage cover = planned::value.loops[Loop].cover;
        return box_of(cover, task.tile, task.size);
    }

    template <int Loop, index_t Level>
    STENCIL_DETAIL_SIMD static void run_level([[maybe_unused]] const tile_task& task, [[maybe_unused]] index_t k) {
        constexpr index_t start = piece_start(planned::value, Loop, Level);
        if constexpr (start >= 0) {
            using one_row = body_of<planned, Loop, start, 1>;
            box points = points_of<Loop>(task);  // NOLINT(misc-const-correctness): changed for some plans.
            const ownership owned = owned_by(task.tile, task.size);
            if constexpr (Lanes::count == 1) {
                scalar_rows<Job, one_row>(task.cursors, points.i, points.j, k, owned);
            } else {
                constexpr int rows = rows_at_once(planned::value, Loop);
                if constexpr (rows > 1)
                    points.j.lower = vector_rows<Job, body_of<planned, Loop, start, rows>, Lanes>::run(
                        task.cursors, points.i, points.j, k, owned, task.may_stream);
                vector_rows<Job, one_row, Lanes>::run(task.cursors, points.i, points.j, k, owned, task.may_stream);
            }
        }
    }
};

template <class Job, class Phases = indices<Job::planned::value.phases.size>>
struct phase_table;

template <class Job, int... Phases>
struct phase_table<Job, std::integer_sequence<int, Phases...>> {
    static constexpr phase_code code[] = {
        {&phase_loops<Job, Phases, simd_for<Job>>::run, &phase_loops<Job, Phases, one_lane>::run}...};
};

}  // namespace stencil::detail
