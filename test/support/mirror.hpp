// A back end for the shared tests, whose arrays are on the host. It mirrors them on a device, and runs the CUDA back
// end there.
#pragma once

#include <functional>
#include <stencil/backend/cuda/options.hpp>
#include <stencil/backend/executor.hpp>

namespace test {

struct cuda {
    stencil::backend::cuda options{};
    stencil::execution_place place{};
};

/// Each array gets an allocation of its exact size, unless it interleaves with another.
void run_mirrored(const stencil::detail::plan& p, const stencil::detail::invocation& call,
                  const std::function<void(const stencil::detail::invocation&)>& run);

/// For an action that writes one component of an array. It is given the origin of the mirror.
void run_mirrored(const stencil::detail::cursor& array, stencil::index_t element,
                  const std::function<void(std::uintptr_t)>& run);

}  // namespace test
