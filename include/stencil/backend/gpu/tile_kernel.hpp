// The kernel in which a block takes a tile through all the loops, with a barrier after each.
#pragma once

#include "stencil/codegen/gpu/windows.hpp"

namespace stencil::detail {

/// Shares one loop's points in a tile among the threads. Each gets a few rows at one i, on some levels.
template <class Unit, int Loop, int Phase = Unit::planned::value.loops[Loop].phase,
          class Parts = phase_pieces<typename Unit::planned, Phase>, class Pieces = indices<Parts::count>>
class tile_loop;

template <class Unit, int Loop, int Phase, class Parts, int... Pieces>
class tile_loop<Unit, Loop, Phase, Parts, std::integer_sequence<int, Pieces...>> {
    using planned = typename Unit::planned;
    static constexpr int rows = Unit::value.rows;
    static constexpr bool has_fast = has_fast_body(planned::value, Unit::value, Loop);
    /// Its points in the plane are never more than the tile's own.
    static constexpr bool snug = !is_horizontal(planned::value.loops[Loop].cover.overlap) &&
                                 !is_horizontal(planned::value.loops[Loop].cover.area.plane);
    static constexpr bool snug_in_k = !is_vertical(planned::value.loops[Loop].cover.overlap) &&
                                      hull(planned::value.loops[Loop].cover.area.levels, whole_column) == whole_column;

public:
    /// Takes just those of its points that are on `only`.
    STENCIL_DETAIL_DEVICE static void run(thread_state<Unit>& state, const box& tile, span only) {
        constexpr extent overlap = planned::value.loops[Loop].cover.overlap;
        const shape& size = state.given.grid.size;
        const span levels = intersection(snug_in_k ? tile.k : widened(tile.k, overlap.k, size.k), only);
        if constexpr (snug) {
            const index_t j = tile.j.lower + index_t{state.self.j()} * rows;
            run_part(state, tile, tile.i.lower + state.self.i(), {j, j + rows}, own_share(state, levels));
        } else {
            // Counted off as one line, as a width such as 34 would leave most of a second warp idle.
            const box points = intersection(widened(tile, overlap, size), state.given.template bounds<Loop>().points);
            if (points.empty()) return;
            const auto width = static_cast<unsigned>(points.i.size());
            const unsigned count = width * ((static_cast<unsigned>(points.j.size()) + rows - 1) / rows);
            STENCIL_DETAIL_NO_UNROLL
            for (unsigned n = state.self.in_layer(); n < count; n += state.self.layer_size()) {
                const index_t j = points.j.lower + index_t{n / width} * rows;
                run_part(state, tile, points.i.lower + n % width, {j, least(j + rows, points.j.upper)},
                         own_share(state, levels));
            }
        }
    }

private:
    STENCIL_DETAIL_DEVICE static span own_share(const thread_state<Unit>& state, span levels) {
        if (!snug_in_k) levels = intersection(levels, state.given.template bounds<Loop>().points.k);
        if (state.self.layers() == 1 || levels.size() <= 0) return levels;
        const index_t each = (levels.size() - 1) / state.self.layers() + 1;
        return intersection(moved({0, each}, levels.lower + state.self.k() * each), levels);
    }

    /// Most threads do all their part with the fast body, so they test as little as they can before it.
    STENCIL_DETAIL_DEVICE static void run_part(thread_state<Unit>& state, const box& tile, index_t i, span lines,
                                               span levels) {
        const loop_bounds& bounds = state.given.template bounds<Loop>();
        span done{};  // NOLINT(misc-const-correctness): changed if there is a fast body.
        if constexpr (has_fast) {
            if (bounds.fast_i.holds(i) && bounds.fast_j.holds(lines.lower) && lines.size() == rows &&
                levels.size() > 0) {
                const int first = greatest(static_cast<int>(levels.lower), bounds.fast_k.lower);
                const int last =
                    least(static_cast<int>(levels.upper), bounds.fast_k.lower + static_cast<int>(bounds.fast_k.count));
                if (first < last) run_fast(state, tile, i, lines.lower, first, last);
                if (first == static_cast<int>(levels.lower) && last == static_cast<int>(levels.upper)) return;
                done = {first, last};
            }
        }
        state.self.drop_arguments();
        if (!bounds.points.i.holds(i)) return;
        lines = intersection(lines, bounds.points.j);
        levels = intersection(levels, bounds.points.k);
        no_windows none;
        const device_site<Unit, false, no_windows> where{state, none, tile, {tile.i.lower, tile.j.lower, tile.k.lower}};
        STENCIL_DETAIL_NO_UNROLL
        for (index_t k = levels.lower; k < levels.upper; ++k) {
            if (done.holds(k)) continue;
            STENCIL_DETAIL_NO_UNROLL
            for (index_t j = lines.lower; j < lines.upper; ++j) (run_piece<Pieces>(where, {i, j, k}), ...);
        }
    }

    template <int Piece>
    STENCIL_DETAIL_DEVICE static void run_piece(const auto& where, const position& point) {
        if (Parts::template levels<Piece>(where.size.k).holds(point.k)) evaluate_piece<Loop, Piece>(where, point);
    }

    STENCIL_DETAIL_DEVICE static void run_fast(thread_state<Unit>& state, const box& tile, index_t i, index_t j,
                                               int first, int last) {
        using body = body_of<planned, Loop, Parts::template start<Loop, Parts::main>, rows>;
        using caches = windows<Unit, phase_k_caches<Unit, Phase>>;
        caches cached;
        const device_site<Unit, true, caches> where{state, cached, tile, {tile.i.lower, tile.j.lower, tile.k.lower}};
        cached.template start<false>(where, {i, j, first});
        STENCIL_DETAIL_NO_UNROLL
        for (int k = first; k < last; ++k) {
            cached.template fetch<false, false>(where, {i, j, k}, 0);
            cached.accept();
            evaluate_at<body>(where, {i, j, k});
            cached.advance(where);
        }
    }
};

template <class Unit, class Phases = indices<Unit::value.last_phase - Unit::value.first_phase>>
struct tile_kernel;

template <class Unit, int... Phases>
struct tile_kernel<Unit, std::integer_sequence<int, Phases...>> {
    static constexpr int first_phase = Unit::value.first_phase;
    static constexpr bool lockstep = Unit::value.lockstep;
    static constexpr bool has_private = Unit::value.has_private;

    kernel_arguments<Unit> given;

    STENCIL_DETAIL_DEVICE void operator()(const typename Unit::thread& self) const {
        thread_totals<Unit> totals;
        thread_state<Unit> state(given, self, totals);
        const grid_layout& grid = given.grid;
        STENCIL_DETAIL_NO_UNROLL
        for (index_t n = self.block(); n < grid.tile_count; n += self.blocks()) {
            self.drop_arguments();
            const box whole = grid.tiles.at(grid.tiles.first_point(n), grid.size);
            const box tile{whole.i, whole.j, lockstep ? span{grid.first.k, grid.first.k + 1} : whole.k};
            if constexpr (has_private)
                if (n != self.block()) self.barrier();
            (run_phase<first_phase + Phases>(state, tile), ...);
        }
        totals.finish(self, given.bits);
    }

private:
    template <int Phase, class Parts = phase_pieces<typename Unit::planned, Phase>>
    STENCIL_DETAIL_DEVICE static void run_phase(thread_state<Unit>& state, const box& tile) {
        if constexpr (Phase != first_phase) state.self.barrier();
        if constexpr (has_private)
            if (state.template clear<Phase>(indices<Unit::job::slot_count>{})) state.self.barrier();
        if constexpr (Parts::parallel) {
            tile_loop<Unit, Parts::first_loop>::run(state, tile, whole_axis());
        } else if constexpr (lockstep) {
            tile_loop<Unit, Parts::first_loop>::run(state, tile, tile.k);
        } else {
            STENCIL_DETAIL_NO_UNROLL
            for (index_t n = 0; n < tile.k.size(); ++n)
                run_level<Parts::first_loop>(state, tile, Parts::falling ? tile.k.upper - 1 - n : tile.k.lower + n,
                                             n == 0, indices<Parts::loops>{});
        }
    }

    template <int First, int... Loops>
    STENCIL_DETAIL_DEVICE static void run_level(thread_state<Unit>& state, const box& tile, index_t k, bool is_first,
                                                std::integer_sequence<int, Loops...> /*loops*/) {
        (((Loops > 0 || !is_first ? state.self.barrier() : void()),
          tile_loop<Unit, First + Loops>::run(state, tile, {k, k + 1})),
         ...);
    }
};

}  // namespace stencil::detail
