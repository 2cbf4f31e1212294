// Turns CUDA's statuses into errors, and launches kernels.
#pragma once

#include <cuda_runtime.h>

#include "stencil/backend/cuda/thread.hpp"
#include "stencil/language/error.hpp"

namespace stencil::detail {

/// Whether a call failed. If so, the status is cleared, so that the caller's own next check does not find it.
inline bool failed(cudaError_t status) noexcept {
    if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
    return status != cudaSuccess;
}

/// `what` completes "CUDA could not".
inline void check(cudaError_t status, const char* what) {
    if (!failed(status)) return;
    const char* cure = "";
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion)
        cure = " Compile for this device's architecture, with -arch or CMAKE_CUDA_ARCHITECTURES.";
    if (status == cudaErrorLaunchFailure || status == cudaErrorIllegalInstruction)
        cure =
            " Mark all that the functors call STENCIL_FN, which makes nvcc report what a device cannot do, such as to "
            "read a table at namespace scope.";
    if (status == cudaErrorIllegalAddress)
        cure = " Check the pointer, the size and the place of each view, and that every helper is STENCIL_FN.";
    fail("CUDA could not %s: %s (%s).%s", what, cudaGetErrorString(status), cudaGetErrorName(status), cure);
}

/// Lets this thread make things that last, such as streams and pools, while a graph is being captured.
class outside_capture {
public:
    outside_capture() { check(cudaThreadExchangeStreamCaptureMode(&mode_), "relax the rules of capture"); }
    outside_capture(const outside_capture&) = delete;
    outside_capture& operator=(const outside_capture&) = delete;
    ~outside_capture() { failed(cudaThreadExchangeStreamCaptureMode(&mode_)); }

private:
    cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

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
    cudaLaunchAttribute together{};
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
    config.attrs = &together;
    config.numAttrs = cooperative ? 1 : 0;
    check(cudaLaunchKernelEx(&config, function, body), "launch a kernel");
}

}  // namespace stencil::detail
