// The kernel in which each thread takes a column through all the phases. It has no barrier.
#pragma once

#include "stencil/codegen/gpu/windows.hpp"

namespace stencil::detail {

/// Takes one column through the levels of one phase, a chunk at a time.
template <class Unit, int Phase, class Parts = phase_pieces<typename Unit::planned, Phase>,
          class Loops = indices<Parts::loops>, class Pieces = indices<Parts::count>>
class column_walk;

template <class Unit, int Phase, class Parts, int... Loops, int... Pieces>
class column_walk<Unit, Phase, Parts, std::integer_sequence<int, Loops...>, std::integer_sequence<int, Pieces...>> {
    using caches = windows<Unit, phase_k_caches<Unit, Phase>>;
    using site_type = device_site<Unit, false, caches>;
    static constexpr bool ragged = Unit::value.ragged;
    static constexpr int chunk = caches::chunk;
    static constexpr int step = Parts::falling ? -1 : 1;

public:
    STENCIL_DETAIL_DEVICE static void run(thread_state<Unit>& state, index_t i, index_t j) {
        state.self.drop_arguments();
        state.template clear<Phase>(indices<Unit::job::slot_count>{});
        box all{};
        ((all = hull(all, state.given.template bounds<Parts::first_loop + Loops>().points)), ...);
        if (all.empty() || !all.i.holds(i) || !all.j.holds(j)) return;

        caches cached;
        const shape size = state.given.grid.size;
        const site_type where{state, cached, box_of(size), {i - state.self.in_block(), j, 0}};
        const span main = intersection(Parts::template levels<Parts::main>(size.k), all.k);
        // The levels are counted in the order of the walk, and those of the main piece are a span of such turns.
        const auto first = static_cast<int>(Parts::falling ? all.k.upper - 1 : all.k.lower);
        const auto turns = static_cast<int>(all.k.size());
        const auto lower = static_cast<int>(main.lower), upper = static_cast<int>(main.upper);
        const narrow_span middle = main.size() <= 0 ? narrow_span{}
                                   : Parts::falling ? narrow_span{first + 1 - upper, first + 1 - lower}
                                                    : narrow_span{lower - first, upper - first};
        const auto point_of = [&](int turn) { return position{i, j, first + step * turn}; };

        cached.template start<true>(where, point_of(0));
        cached.template fetch<true, false>(where, point_of(0));
        // Only the far end of the loop is tested: nvcc 12.4 to 13.0 stop `for (k = lower; lower <= k && k < upper;
        // ++k)` after one turn, for architectures before sm_100.
        STENCIL_DETAIL_NO_UNROLL
        for (int turn = 0;;) {
            // Unrolled, the windows move by renaming and not by copying.
            STENCIL_UNROLL
            for (int copy = 0; copy < caches::copies; ++copy) {
                const int next = turn + chunk;
                cached.accept(where);
                // A value stays in its window for some levels, all of which must be the main piece's.
                if (next >= middle.lower && next + chunk + caches::widest - 1 <= middle.upper)
                    cached.template fetch<ragged, true>(where, point_of(next));
                else  // Also after the last chunk, or the compiler copies what is in flight to keep it.
                    cached.template fetch<true, false>(where, point_of(next));
                STENCIL_UNROLL
                for (int n = 0; n < chunk; ++n) {
                    run_level(where, point_of(turn + n), middle.holds(turn + n), turn + n < turns);
                    cached.advance(where);
                }
                turn = next;
                if (turn >= turns) return;
            }
        }
    }

private:
    STENCIL_DETAIL_DEVICE static void run_level(const site_type& where, const position& point, bool is_main,
                                                bool exists) {
        if (is_main) [[likely]]
            run_piece<Parts::main>(where, point);
        else if (exists)
            static_cast<void>(
                ((Pieces != Parts::main && is_on<Pieces>(where, point) && run_piece<Pieces>(where, point)) || ...));
    }

    template <int Piece>
    STENCIL_DETAIL_DEVICE static bool is_on(const site_type& where, const position& point) {
        return Parts::template levels<Piece>(where.size.k).holds(point.k);
    }

    template <int Piece>
    STENCIL_DETAIL_DEVICE static bool run_piece(const site_type& where, const position& point) {
        (run_loop<Parts::first_loop + Loops, Piece>(where, point), ...);
        return true;
    }

    template <int Loop, int Piece>
    STENCIL_DETAIL_DEVICE static void run_loop(const site_type& where, const position& point) {
        if (!ragged || lanes_in(where.state.given.template bounds<Loop>().points, point, {}, 1).holds(0))
            evaluate_piece<Loop, Piece>(where, point);
    }
};

template <class Unit, class Phases = indices<Unit::value.last_phase - Unit::value.first_phase>>
struct column_kernel;

template <class Unit, int... Phases>
struct column_kernel<Unit, std::integer_sequence<int, Phases...>> {
    static constexpr int first_phase = Unit::value.first_phase;

    kernel_arguments<Unit> given;

    STENCIL_DETAIL_DEVICE void operator()(const typename Unit::thread& self) const {
        thread_totals<Unit> totals;
        thread_state<Unit> state(given, self, totals);
        const grid_layout& grid = given.grid;
        STENCIL_DETAIL_NO_UNROLL
        for (index_t n = grid.first_tile + self.block(); n < grid.tile_count; n += self.blocks()) {
            self.drop_arguments();
            const position tile = grid.tiles.first_point(n);
            const index_t i = grid.first.i + tile.i + self.i();
            const index_t j = grid.first.j + tile.j + self.j();
            (column_walk<Unit, first_phase + Phases>::run(state, i, j), ...);
            if constexpr (!Unit::value.repeats_tiles) break;
        }
        totals.finish(self, given.bits);
    }
};

}  // namespace stencil::detail
