// What the stepper needs of a computation and its back end.
#pragma once

#include "stencil/backend/openmp/options.hpp"
#include "stencil/backend/openmp/phase.hpp"
#include "stencil/language/function.hpp"
#include "stencil/runtime/checks.hpp"
#include "stencil/runtime/uses.hpp"

namespace stencil::detail {

using call_check = shape (*)(slice<bound_slot>, const request&, const placement&);

/// What depends on the types of one run.
struct step_job {
    const plan* p;
    call_check check;
    /// On a device it only queues the work, unless it `waits`.
    std::function<void(slice<bound_slot>, const invocation&, bool waits)> launch;
    bool asynchronous = false;
    /// Null unless the back end can block this call in time.
    const backend::openmp* host = nullptr;
    const host_code* compiled = nullptr;
};

}  // namespace stencil::detail
