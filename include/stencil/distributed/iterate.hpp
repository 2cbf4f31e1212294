// `iterate` on a composite place.
#pragma once

#include "stencil/distributed/fill_halo.hpp"
#include "stencil/distributed/sparse.hpp"
#include "stencil/iterate.hpp"

namespace stencil::detail {

/// As `run_distributed`, for the steps of a loop. There is a job for each of its runs.
progress iterate_distributed(const time_loop& loop, const std::vector<distributed_job>& jobs, const char* backend);

template <class Backend, class... Runs>
progress iterate_in_parts(const Backend& backend, const time_loop& loop, types<Runs...> /*runs*/) {
    const Backend queues = queued(backend);
    return iterate_distributed(
        loop, {distributed_program<typename Runs::computation, typename Runs::table, Backend>::job(queues)...},
        executor<Backend>::name);
}

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/iterate.ipp"
#endif
