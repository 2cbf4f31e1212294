// The CUDA back end's policy type.
#pragma once

#include "stencil/backend/gpu/device.hpp"

namespace stencil::backend {

/// Runs fused kernels on a CUDA device. No option changes a result beyond rounding.
struct cuda {
    execution_place place = execution_place::automatic();
    /// The threads of a block; 0 leaves an axis to the back end. A kernel with a sweep has one along k.
    shape block{0, 0, 0};
    /// The levels that a thread takes in a parallel pass; 0 leaves that to the back end.
    int levels = 0;
    stencil::shared_memory shared_memory = stencil::shared_memory::automatic;
    /// Whether a call returns once its work is queued on the place's stream.
    bool asynchronous = false;
    /// Whether `iterate` replays short steps as a CUDA graph.
    bool graphs = true;
};

}  // namespace stencil::backend
