// `iterate` on a composite place.
#pragma once

#include "stencil/distributed/fill_halo.hpp"
#include "stencil/distributed/sparse.hpp"
#include "stencil/iterate.hpp"

namespace stencil::detail {

/// As `run_distributed`, for the steps of a loop.
progress iterate_distributed(const time_loop& loop, const distributed_job& job, const std::vector<bound_slot>& slots,
                             const deferred_error& own, const char* backend);

template <class Computation, class Backend, class Table>
progress iterate_in_parts(const Backend& backend, const time_loop& loop, const Table& values) {
    using program = distributed_program<Computation, Table, Backend>;
    const Backend queues = queued(backend);

    deferred_error own;
    const std::vector<bound_slot> slots = program::slots_of(values, own);
    return iterate_distributed(loop, program::job(queues), slots, own, executor<Backend>::name);
}

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/iterate.ipp"
#endif
