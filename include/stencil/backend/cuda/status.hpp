// Turns CUDA's statuses into errors.
#pragma once

#include <cuda_runtime.h>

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

}  // namespace stencil::detail
