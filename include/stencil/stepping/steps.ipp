// The part of steps.hpp that is compiled once.
#pragma once

#include "stencil/stepping/stepper.hpp"
#include "stencil/stepping/steps.hpp"

namespace stencil::detail {

STENCIL_DETAIL_LAZY_RUNTIME progress run_steps(const time_loop& loop, const std::vector<step_job>& jobs,
                                               with_present present, const execution_place& place) {
    stepper<> steps(loop, jobs, present, place);
    return run_loop(loop, steps);
}

STENCIL_DETAIL_LAZY_RUNTIME std::string describe_steps(const time_loop& loop, const std::vector<step_job>& jobs,
                                                       with_present present, const execution_place& place) {
    stepper<> steps(loop, jobs, present, place);
    if (const overlapped_tiling& own = steps.device_blocks(); !place.is_host())
        return own.why_not != nullptr
                   ? std::string("step by step, as ").append(own.why_not)
                   : formatted("blocked in time: %d steps at once, on overlapping tiles of %td x %td x %td", own.steps,
                               own.tile.i, own.tile.j, own.tile.k);
    const time_tiling& blocks = steps.blocks();
    if (blocks.why_not != nullptr) return steps.choices().append("step by step, as ").append(blocks.why_not);
    const auto [i, j, k] = blocks.tile;
    char words[256];
    std::snprintf(words, sizeof words,
                  "blocked in time: %d steps at once, on skewed tiles of %td x %td x %td, in waves along %c",
                  blocks.steps, i, j, k, axis_names[blocks.wave]);
    return steps.choices().append(words);
}

}  // namespace stencil::detail
