// Shares one loop's points in a tile among the threads of a block.
#pragma once

#include "stencil/codegen/gpu/planes.hpp"

namespace stencil::detail {

/// One tile of a launch. In lockstep it has the launch's level alone.
template <bool Lockstep>
struct numbered_tile {
    const grid_layout& grid;
    index_t number;

    STENCIL_FN box wide() const {
        const box whole = grid.tiles.at(grid.tiles.first_point(number), grid.size);
        return {whole.i, whole.j, Lockstep ? span{grid.first.k, grid.first.k + 1} : whole.k};
    }
    STENCIL_FN narrow_box narrow() const {
        narrow_box own = grid.narrow_tiles.at(number, grid.size);
        const int level = static_cast<int>(grid.first.k) & (narrow_reach - 1);
        if (Lockstep) own.k = {level, level + 1};
        return own;
    }
};

/// The fast body takes a box of the points: each thread has a few rows at one i, on some levels. The other points are
/// counted off as one line, so that few warps run their slower body.
template <class Unit, int Loop, int Phase = Unit::planned::value.loops[Loop].phase,
          class Parts = phase_pieces<typename Unit::planned, Phase>, class Pieces = indices<Parts::count>>
class tile_loop;

template <class Unit, int Loop, int Phase, class Parts, int... Pieces>
class tile_loop<Unit, Loop, Phase, Parts, std::integer_sequence<int, Pieces...>> {
    using planned = typename Unit::planned;
    using tile_type = numbered_tile<Unit::value.lockstep>;
    static constexpr int rows = Unit::value.rows;
    static constexpr bool has_fast = has_fast_body(planned::value, Unit::value, Loop);
    /// The fast body keeps to the tile's own plane, so a thread's place in its block gives its points.
    static constexpr bool snug = !is_horizontal(planned::value.loops[Loop].cover.overlap);

public:
    /// Takes just those of its points that are on `only`, which with a fast body are all.
    STENCIL_DETAIL_DEVICE static void run(thread_state<Unit>& state, const tile_type& tile, span only) {
        if constexpr (has_fast) {
            constexpr extent overlap = planned::value.loops[Loop].cover.overlap;
            const loop_bounds& bounds = state.given.template bounds<Loop>();
            const shape& size = state.given.grid.size;
            narrow_box own = tile.narrow();  // NOLINT(misc-const-correctness): g++ keeps a const one in local memory.
            const narrow_box all{own.i.widened(overlap.i, size.i).within(bounds.narrow.i),
                                 own.j.widened(overlap.j, size.j).within(bounds.narrow.j),
                                 own.k.widened(overlap.k, size.k).within(bounds.narrow.k)};
            narrow_box fast{(snug ? own.i : all.i).within(bounds.fast.i), (snug ? own.j : all.j).within(bounds.fast.j),
                            all.k.within(bounds.fast.k)};
            fast.j.upper -= fast.j.size() & (rows - 1);
            if (fast.empty() || !(fast == all)) run_rest(state, tile.wide(), only, fast);
            state.self.drop_arguments();
            if (!fast.empty()) run_fast(state, own, fast);
        } else {
            run_rest(state, tile.wide(), only, {});
        }
    }

private:
    /// Of the threads that differ only in k.
    template <class Span>
    STENCIL_DETAIL_DEVICE static Span own_share(const thread_state<Unit>& state, Span levels) {
        if (state.self.layers() == 1) return levels;
        const auto each = (levels.size() - 1) / state.self.layers() + 1;
        const auto first = levels.lower + state.self.k() * each;
        return {first, least(first + each, levels.upper)};
    }

    STENCIL_DETAIL_DEVICE static void run_fast(thread_state<Unit>& state, const narrow_box& tile,
                                               const narrow_box& points) {
        using caches = phase_k_caches<Unit, Phase>;
        constexpr int copies = caches::value.copies;
        const narrow_span levels = own_share(state, points.k);
        if constexpr (snug) {
            const int i = tile.i.lower + state.self.i(), j = points.j.lower + state.self.j() * rows;
            if constexpr (plane_bytes<Unit> > 0)
                if (state.given.grid.has_planes && points.i.size() == gpu_tuning::plane_block.i &&
                    points.j.size() == gpu_tuning::plane_block.j * rows)
                    return run_rows<windows_with_planes<Unit, caches>, copies>(state, tile, i, j, levels);
            if (points.i.holds(i) && j < points.j.upper && levels.size() > 0)
                run_rows<windows<Unit, caches>, (plane_bytes<Unit> > 0 ? 1 : copies)>(state, tile, i, j, levels);
        } else if (levels.size() > 0) {
            // Counted off as one line, as a width such as 34 would leave most of a second warp idle.
            const auto width = static_cast<unsigned>(points.i.size());
            const unsigned count = width * (static_cast<unsigned>(points.j.size()) / rows);
            STENCIL_DETAIL_NO_UNROLL
            for (unsigned n = state.self.in_layer(); n < count; n += state.self.layer_size())
                run_rows<windows<Unit, caches>, copies>(state, tile, points.i.lower + static_cast<int>(n % width),
                                                        points.j.lower + static_cast<int>(n / width) * rows, levels);
        }
    }

    /// A level starts all the loads of its windows at once. Those that planes need are for the next level, if there is
    /// one.
    template <class Caches, int Copies>
    STENCIL_DETAIL_DEVICE static void run_rows(thread_state<Unit>& state, const narrow_box& tile, int i, int j,
                                               narrow_span levels) {
        using body = body_of<planned, Loop, Parts::template start<Loop, Parts::main>, rows>;
        Caches cached;
        const device_site<Unit, true, Caches> where{
            state, cached, tile.wide(), {tile.i.lower, tile.j.lower, tile.k.lower}};
        cached.template start<false>(where, {i, j, levels.lower});
        cached.template fetch<false, false>(where, {i, j, levels.lower});
        STENCIL_DETAIL_NO_UNROLL
        for (int k = levels.lower;;) {
            // Unrolled, the windows move by renaming and not by copying.
            STENCIL_UNROLL
            for (int n = 0; n < Copies; ++n) {
                const int level = k + state.wait_for(cached.accept(where));
                cached.fill(where, {i, j, level});
                cached.template fetch<false, false>(where, {i, j, least(level + 1, levels.upper - 1)});
                cached.share(where);
                evaluate_at<body>(where, {i, j, k});
                if (++k >= levels.upper) return;
                cached.advance(where);
            }
        }
    }

    /// A thread that has had some levels of a point has the others too, as they may all add to one element.
    STENCIL_DETAIL_DEVICE static void run_rest(thread_state<Unit>& state, const box& tile, span only,
                                               const narrow_box& fast) {
        constexpr extent overlap = planned::value.loops[Loop].cover.overlap;
        box all =
            intersection(widened(tile, overlap, state.given.grid.size), state.given.template bounds<Loop>().points);
        all.k = intersection(all.k, only);
        if (all.empty()) return;
        const box done = fast.empty() ? box{moved({}, all.i.lower), moved({}, all.j.lower), all.k} : fast.wide();
        const auto count = [](span some) { return static_cast<unsigned>(some.size()); };
        const unsigned width = count(all.i), sides = width - count(done.i);
        const unsigned lattice = snug ? state.self.width() : count(done.i);
        const unsigned inside = done.k == all.k ? 0 : lattice * (count(done.j) / rows);
        const unsigned beside = inside + sides * count(done.j);
        const unsigned total = beside + width * (count(all.j) - count(done.j));
        const span levels = own_share(state, all.k);

        no_windows none;
        const device_site<Unit, false, no_windows> where{state, none, tile, {tile.i.lower, tile.j.lower, tile.k.lower}};
        STENCIL_DETAIL_NO_UNROLL
        for (unsigned n = state.self.in_layer(); n < total; n += state.self.layer_size()) {
            const bool is_inside = n < inside, is_beside = !is_inside && n < beside;
            const unsigned number = n - (is_inside ? 0 : is_beside ? inside : beside);
            const unsigned across = is_inside ? lattice : is_beside ? sides : width;
            index_t i = (is_inside && snug ? tile.i.lower : is_inside ? done.i.lower : all.i.lower) + number % across;
            const unsigned line = number / across * (is_inside ? rows : 1);
            index_t j = (n < beside ? done.j.lower : all.j.lower) + line;
            if (is_beside && i >= done.i.lower) i += done.i.size();
            if (n >= beside && j >= done.j.lower) j += done.j.size();
            if (!is_inside || done.i.holds(i))
                run_points(where, i, {j, j + (is_inside ? rows : 1)}, levels, is_inside ? done.k : span{});
        }
    }

    STENCIL_DETAIL_DEVICE static void run_points(const auto& where, index_t i, span lines, span levels, span skipped) {
        STENCIL_DETAIL_NO_UNROLL
        for (index_t k = levels.lower; k < levels.upper; ++k) {
            if (skipped.holds(k)) continue;
            STENCIL_DETAIL_NO_UNROLL
            for (index_t j = lines.lower; j < lines.upper; ++j) (run_piece<Pieces>(where, {i, j, k}), ...);
        }
    }

    template <int Piece>
    STENCIL_DETAIL_DEVICE static void run_piece(const auto& where, const position& point) {
        if (Parts::template levels<Piece>(where.size.k).holds(point.k)) evaluate_piece<Loop, Piece>(where, point);
    }
};

}  // namespace stencil::detail
