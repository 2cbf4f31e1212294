// The order in which a loop takes its elements. It is worked out on the first call, and kept with the set.
#pragma once

#include <memory>

#include "stencil/mesh/blocks.hpp"
#include "stencil/mesh/call.hpp"

namespace stencil::mesh::detail {

/// The items of a phase.
std::vector<span> runs_in(const loop_call& call, phase which);

std::shared_ptr<const schedule> schedule_for_threads(const loop_call& call, phase which, int threads,
                                                     index_t wanted_size);

std::shared_ptr<const schedule> schedule_for_device(const loop_call& call, phase which);

}  // namespace stencil::mesh::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/schedule.ipp"
#endif
