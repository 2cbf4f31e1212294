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
        walk own{where, {i, j, first}, turns, middle, 0, middle.mask(chunk)};
        cached.template start<true>(where, own.first);
        cached.template fetch<true, false>(where, own.first);
        run_chunks(own, indices<caches::copies>{});
    }

private:
    struct walk {
        const site_type& where;
        position first;
        int turns;
        narrow_span middle;
        int turn;
        unsigned main_levels;  ///< A bit for each level of the next chunk that is in the main piece.

        STENCIL_FN position point_of(int n) const { return {first.i, first.j, static_cast<int>(first.k) + step * n}; }
    };

    /// With several copies of a chunk's code, the windows move by renaming and not by copying.
    template <int... Copies>
    STENCIL_DETAIL_DEVICE static void run_chunks(walk& own, std::integer_sequence<int, Copies...> /*copies*/) {
        STENCIL_DETAIL_NO_UNROLL
        while ((run_chunk<Copies>(own) && ...)) {
        }
    }

    /// Returns whether levels are left. Only the far end is tested: nvcc 12.4 to 13.0 stop `for (k = lower; lower <= k
    /// && k < upper; ++k)` after one turn, for architectures before sm_100.
    template <int Copy>
    STENCIL_DETAIL_DEVICE static bool run_chunk(walk& own) {
        const site_type& where = own.where;
        caches& cached = where.windows;
        const int next = own.turn + chunk;
        const unsigned main_levels = own.main_levels;
        cached.delay(where.state.wait_for(cached.accept(where)));
        // A value stays in its window for some levels, all of which must be the main piece's.
        if (next >= own.middle.lower && next + chunk + caches::widest - 1 <= own.middle.upper) {
            cached.template fetch<ragged, true>(where, own.point_of(next));
            own.main_levels = ~0U;
        } else if (next < own.turns) {
            cached.template fetch<true, false>(where, own.point_of(next));
            own.main_levels = narrow_span{own.middle.lower - next, own.middle.upper - next}.mask(chunk);
        } else {
            cached.drop();
        }
        STENCIL_UNROLL
        for (int n = 0; n < chunk; ++n) {
            run_level(where, own.point_of(own.turn + n), (main_levels >> n & 1) != 0, own.turn + n < own.turns);
            cached.advance(where);
        }
        own.turn = next;
        return next < own.turns;
    }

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
