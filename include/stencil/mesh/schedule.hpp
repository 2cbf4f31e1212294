// The order in which a loop takes its elements. It is worked out on the first call, and kept with the set.
#pragma once

#include "stencil/mesh/call.hpp"

namespace stencil::mesh::detail {

/// For threads, each colour has a share of the blocks for each thread. For a device, each block is a colour and a
/// launch.
struct schedule {
    sequence<span> blocks{};
    sequence<index_t> shares{1};  ///< Where each starts among the blocks, and where the last ends.
    int threads = 1;
    /// For a device, the elements that the blocks count, if they are not the loop's own items.
    table<int> list{};

    index_t colours() const { return (shares.size() - 1) / threads; }
};

/// The items of a phase.
std::vector<span> runs_in(const loop_call& call, phase which);

std::shared_ptr<const schedule> schedule_for_threads(const loop_call& call, phase which, int threads,
                                                     index_t wanted_size);

std::shared_ptr<const schedule> schedule_for_device(const loop_call& call, phase which);

}  // namespace stencil::mesh::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/schedule.ipp"
#endif
