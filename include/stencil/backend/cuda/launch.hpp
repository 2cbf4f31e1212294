// Launches a kernel, or adds it to the graph that is being recorded.
#pragma once

#include "stencil/backend/cuda/graph.hpp"
#include "stencil/backend/cuda/thread.hpp"

namespace stencil::detail {

/// The stream's context must be current. Each file has its own copy of a kernel, with attributes of its own, so a
/// caller that has set any passes that very `function`. The blocks of a `cooperative` launch all run at once.
template <class Body>
void launch_kernel(cudaStream_t stream, const launch_shape& size, const Body& body,
                   void (*function)(Body) = kernel<Body>, bool cooperative = false) {
    static_assert(sizeof(Body) <= 32764,
                  "stencil: a kernel's arguments take more than the 32 KB that CUDA allows. Put large tables in fields "
                  "rather than in a struct, or divide the computation.");
    const auto count = [](index_t n) { return static_cast<unsigned>(n); };
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(count(size.blocks));
    config.blockDim = dim3(count(size.block.i), count(size.block.j), count(size.block.k));
    config.dynamicSmemBytes = static_cast<std::size_t>(size.shared_bytes);
    config.stream = stream;
    if (cuda_graph* const graph = cuda_graph::recording_on(stream))
        return graph->add_kernel(config, reinterpret_cast<void*>(function), &body);
    cudaLaunchAttribute together{};
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
    config.attrs = &together;
    config.numAttrs = cooperative ? 1 : 0;
    check(cudaLaunchKernelEx(&config, function, body), "launch a kernel");
}

}  // namespace stencil::detail
