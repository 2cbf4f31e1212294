// Runs a plan on a team of threads. It is the same code for every computation.
#pragma once

#include "stencil/backend/openmp/phase.hpp"
#include "stencil/backend/openmp/team.hpp"
#include "stencil/runtime/scratch.hpp"
#include "stencil/runtime/tiles.hpp"

namespace stencil::detail {

/// `tilings` has room for each kernel, and `arrays` for each slot, so that a run need not allocate.
void run_plan(const backend::openmp& options, const host_code& code, const invocation& call, tiling* tilings,
              scratch_array* arrays);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/backend/openmp/driver.ipp"
#endif
