// The pieces of the k axis in one phase, on each of which its loops have one body.
#pragma once

#include "stencil/codegen/evaluator.hpp"

namespace stencil::detail {

template <class Planned, int Phase>
struct phase_pieces {
    static constexpr phase_plan phase = Planned::value.phases[Phase];
    static constexpr auto all =
        pieces<Planned, Planned::value.loops[phase.first_loop].first, Planned::value.loops[phase.last_loop - 1].last>;
    static constexpr int count = all.size;
    static constexpr int first_loop = phase.first_loop, loops = phase.last_loop - phase.first_loop;
    static constexpr bool parallel = phase.direction == order::parallel, falling = phase.direction == order::backward;

    static constexpr int find_main() {
        int longest = 0;
        for (int n = 0; n < count; ++n)
            if (all[n].upper - all[n].lower > all[longest].upper - all[longest].lower) longest = n;
        return longest;
    }
    static constexpr int main = find_main();

    /// The level that names a loop's body on a piece, or -1 if it has none there.
    template <int Loop, int Piece>
    static constexpr index_t start = piece_start(Planned::value, Loop, all[Piece].lower);

    template <int Piece>
    STENCIL_FN static span levels(index_t nk) {
        constexpr piece part = all[Piece];
        return span_of(part, nk);
    }
};

}  // namespace stencil::detail
