// The kernel in which a block takes a tile through all the loops, with a barrier after each.
#pragma once

#include "stencil/backend/gpu/tile_loop.hpp"

namespace stencil::detail {

template <class Unit, class Phases = indices<Unit::value.last_phase - Unit::value.first_phase>>
struct tile_kernel;

template <class Unit, int... Phases>
struct tile_kernel<Unit, std::integer_sequence<int, Phases...>> {
    static constexpr int first_phase = Unit::value.first_phase;
    static constexpr bool lockstep = Unit::value.lockstep;
    static constexpr bool has_private = Unit::value.has_private;
    using tile_type = numbered_tile<lockstep>;

    kernel_arguments<Unit> given;

    STENCIL_DETAIL_DEVICE void operator()(const typename Unit::thread& self) const {
        thread_totals<Unit> totals;
        thread_state<Unit> state(given, self, totals);
        const grid_layout& grid = given.grid;
        STENCIL_DETAIL_NO_UNROLL
        for (index_t n = grid.first_tile + self.block(); n < grid.tile_count; n += self.blocks()) {
            self.drop_arguments();
            const tile_type tile{grid, n};
            if constexpr (has_private)
                if (n != self.block()) self.barrier();
            (run_phase<first_phase + Phases>(state, tile), ...);
            if constexpr (!Unit::value.repeats_tiles) break;
        }
        totals.finish(self, given.bits);
    }

private:
    template <int Phase, class Parts = phase_pieces<typename Unit::planned, Phase>>
    STENCIL_DETAIL_DEVICE static void run_phase(thread_state<Unit>& state, const tile_type& tile) {
        if constexpr (Phase != first_phase) state.self.barrier();
        if constexpr (has_private)
            if (state.template clear<Phase>(indices<Unit::job::slot_count>{})) state.self.barrier();
        if constexpr (Parts::parallel) {
            tile_loop<Unit, Parts::first_loop>::run(state, tile, whole_axis());
        } else if constexpr (lockstep) {
            tile_loop<Unit, Parts::first_loop>::run(state, tile, tile.wide().k);
        } else {
            const index_t levels = state.given.grid.size.k;
            STENCIL_DETAIL_NO_UNROLL
            for (index_t n = 0; n < levels; ++n)
                run_level<Parts::first_loop>(state, tile, Parts::falling ? levels - 1 - n : n, n == 0,
                                             indices<Parts::loops>{});
        }
    }

    template <int First, int... Loops>
    STENCIL_DETAIL_DEVICE static void run_level(thread_state<Unit>& state, const tile_type& tile, index_t k,
                                                bool is_first, std::integer_sequence<int, Loops...> /*loops*/) {
        (((Loops > 0 || !is_first ? state.self.barrier() : void()),
          tile_loop<Unit, First + Loops>::run(state, tile, {k, k + 1})),
         ...);
    }
};

}  // namespace stencil::detail
