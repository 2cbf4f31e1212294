// Does, or describes, the steps of a call on one place. It is the same code for every computation and back end.
#pragma once

#include <string>
#include <vector>

#include "stencil/stepping/loop.hpp"
#include "stencil/stepping/step_job.hpp"

namespace stencil::detail {

/// There is a job for each run. Throws `error`, with nothing written, if the call is refused.
STENCIL_DETAIL_LAZY progress run_steps(const time_loop& loop, const std::vector<step_job>& jobs, with_present present,
                                       const execution_place& place);

/// Says whether that call would be blocked in time, or why not. It throws likewise.
STENCIL_DETAIL_LAZY std::string describe_steps(const time_loop& loop, const std::vector<step_job>& jobs,
                                               with_present present, const execution_place& place);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/stepping/steps.ipp"
#endif
