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
    static constexpr index_t step = Parts::falling ? -1 : 1;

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
        const auto within = [main](index_t first, int count) {
            return main.holds(first) && main.holds(first + step * (count - 1));
        };
        // Only the far end is tested. nvcc 12.4 to 13.0 stop `for (k = lower; lower <= k && k < upper; ++k)` after one
        // turn, for architectures before sm_100.
        const auto is_left = [&all](index_t k) { return Parts::falling ? k >= all.k.lower : k < all.k.upper; };

        index_t k = Parts::falling ? all.k.upper - 1 : all.k.lower;
        cached.template start<true>(where, {i, j, k});
        cached.template fetch<true, false>(where, {i, j, k}, 0);
        STENCIL_DETAIL_NO_UNROLL
        for (; is_left(k); k += step * chunk) {
            cached.accept();
            const index_t ahead = k + step * chunk;
            // A value stays in its window for some levels, all of which must be the main piece's.
            if (within(ahead, chunk + caches::widest - 1))
                cached.template fetch<ragged, true>(where, {i, j, k}, chunk);
            else if (is_left(ahead))
                cached.template fetch<true, false>(where, {i, j, k}, chunk);

            if (chunk > 1 && within(k, chunk)) {
                // Unrolled, the windows move by renaming and not by copying.
                STENCIL_UNROLL
                for (int n = 0; n < chunk; ++n) {
                    run_piece<Parts::main>(where, {i, j, k + step * n});
                    cached.advance(where);
                }
            } else {
                STENCIL_DETAIL_NO_UNROLL
                for (int n = 0; n < chunk && is_left(k + step * n); ++n) {
                    const position point{i, j, k + step * n};
                    static_cast<void>(
                        ((Parts::template levels<Pieces>(size.k).holds(point.k) && run_piece<Pieces>(where, point)) ||
                         ...));
                    cached.advance(where);
                }
            }
        }
    }

private:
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
        for (index_t n = self.block(); n < grid.tile_count; n += self.blocks()) {
            self.drop_arguments();
            const position tile = grid.tiles.first_point(n);
            const index_t i = grid.first.i + tile.i + self.i();
            const index_t j = grid.first.j + tile.j + self.j();
            (column_walk<Unit, first_phase + Phases>::run(state, i, j), ...);
        }
        totals.finish(self, given.bits);
    }
};

}  // namespace stencil::detail
