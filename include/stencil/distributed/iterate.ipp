// The part of iterate.hpp that is compiled once.
#pragma once

#include "stencil/distributed/iterate.hpp"
#include "stencil/distributed/stepper.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME progress iterate_distributed(const time_loop& loop, const distributed_job& job,
                                                    const std::vector<bound_slot>& slots, const deferred_error& own,
                                                    const char* backend) {
    composite_state* const place = place_among(slots, own);
    if (place == nullptr) {
        loop.check(job.code, {});
        return {loop.count};
    }
    distributed_stepper steps(loop, job, *place, slots, own, signature(backend));
    return run_loop(loop, steps);
}

}  // namespace stencil::detail
