// The part of run.hpp that is compiled once.
#pragma once

#include "stencil/distributed/call.hpp"
#include "stencil/distributed/run.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME void run_distributed(const distributed_job& job, std::vector<bound_slot> slots,
                                            const request& asked, const deferred_error& own, const char* backend) {
    if (composite_state* const place = place_among(slots, own))
        distributed_call(job, *place, std::move(slots)).run(asked, own, signature(backend));
}

}  // namespace stencil::detail
