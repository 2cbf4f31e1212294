// What a loop is refused for, before it writes anything.
#pragma once

#include "stencil/backend/executor.hpp"
#include "stencil/mesh/call.hpp"
#include "stencil/places/addresses.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::mesh::detail {

/// Also fills in the members of the call that are found as the loop starts.
void check(loop_call& call);

}  // namespace stencil::mesh::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/checks.ipp"
#endif
