// The part of iterate.hpp that is compiled once.
#pragma once

#include "stencil/distributed/iterate.hpp"
#include "stencil/distributed/stepper.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME progress iterate_distributed(const time_loop& loop, const std::vector<distributed_job>& jobs,
                                                    const char* backend) {
    composite_state* const place = place_among(loop.all_slots(), deferred_error(loop.failure));
    if (place == nullptr) {
        loop.check();
        return {loop.count};
    }
    distributed_stepper steps(loop, jobs, *place, signature(backend));
    return run_loop(loop, steps);
}

}  // namespace stencil::detail
