// The calls that only CUDA's driver has. They are looked up through the runtime, as a program that is linked with the
// driver's library does not start on a machine without one.
#pragma once

#include <cuda.h>

#include <vector>

#include "stencil/backend/cuda/status.hpp"
#include "stencil/places/device_runtime.hpp"

namespace stencil::detail {

// The versions of CUDA since which the calls have had their signatures. A driver refuses a version above its own, and
// may be older than the toolkit, so each call asks for no more than it needs.
inline constexpr unsigned any_driver = 12000, green_driver = 12040, green_stream_driver = 12050;

/// Null if the driver lacks it.
template <class Function>
Function* find_driver_entry(const char* name, [[maybe_unused]] unsigned version) {
    void* entry = nullptr;
#if CUDART_VERSION >= 12050
    const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &entry, version, cudaEnableDefault);
#else
    const cudaError_t status = cudaGetDriverEntryPoint(name, &entry, cudaEnableDefault);
#endif
    if (failed(status) && status != cudaErrorInvalidValue) check(status, "look into its driver");
    return reinterpret_cast<Function*>(entry);
}

template <class Function>
Function* driver_entry(const char* name, unsigned version) {
    auto* const entry = find_driver_entry<Function>(name, version);
    if (entry == nullptr)
        fail("the CUDA driver lacks %s. Install one for CUDA %u.%u or later.", name, version / 1000,
             version / 10 % 100);
    return entry;
}

#define STENCIL_DETAIL_DRIVER_CALL(version, name, ...)                                                        \
    do {                                                                                                      \
        static auto* const entry = driver_entry<decltype(name)>(#name, version);                              \
        if (const CUresult status = entry(__VA_ARGS__); status != CUDA_SUCCESS) refuse_driver(#name, status); \
    } while (false)

[[noreturn, gnu::cold]] inline void refuse_driver(const char* call, CUresult status) {
    const char* words = nullptr;
    if (driver_entry<decltype(cuGetErrorString)>("cuGetErrorString", any_driver)(status, &words) != CUDA_SUCCESS)
        words = "unknown error";
    fail("CUDA failed in %s: %s.", call, words);
}

/// Null in a thread that has not used a device.
inline CUcontext current_context() {
    CUcontext context = nullptr;
    STENCIL_DETAIL_DRIVER_CALL(any_driver, cuCtxGetCurrent, &context);
    return context;
}

inline void make_current(CUcontext context) { STENCIL_DETAIL_DRIVER_CALL(any_driver, cuCtxSetCurrent, context); }

inline CUdevice driver_device(int number) {
    CUdevice device = 0;
    STENCIL_DETAIL_DRIVER_CALL(any_driver, cuDeviceGet, &device, number);
    return device;
}

/// Starts CUDA on a device, and gives the context that the runtime uses for it.
inline CUcontext retain_primary_context(int number) {
    CUcontext context = nullptr;
    STENCIL_DETAIL_DRIVER_CALL(any_driver, cuDevicePrimaryCtxRetain, &context, driver_device(number));
    return context;
}

/// It may not be one of the default streams.
inline int device_of_stream(cudaStream_t stream) {
    int device = 0;
#if CUDART_VERSION >= 13000
    check(cudaStreamGetDevice(stream, &device), "find the device of the stream");
#else
    // That call came with 12.8, and needs a driver as new.
    CUcontext own = nullptr;
    STENCIL_DETAIL_DRIVER_CALL(any_driver, cuStreamGetCtx, stream, &own);
    CUcontext earlier = current_context();
    make_current(own);
    const cudaError_t status = cudaGetDevice(&device);
    make_current(earlier);
    check(status, "find the device of the stream");
#endif
    return device;
}

/// Lets the current context reach another's memory. CUDA declines if the two have no link, if it has too many peers,
/// or if that is already so. Copies between them are right in any case, so none of those is an error.
inline void try_peer_access(CUcontext peer) {
    if (auto* const enable = find_driver_entry<decltype(cuCtxEnablePeerAccess)>("cuCtxEnablePeerAccess", any_driver))
        enable(peer, 0);
}

struct green_part {
    CUgreenCtx green = nullptr;
    CUcontext context = nullptr;
    int multiprocessors = 0;
};

/// Cuts a device into as many parts of that size as it gives. They come from one split, and so are disjoint.
inline std::vector<CUdevResource> split_device(int number, int multiprocessors) {
    CUdevResource whole{};
    STENCIL_DETAIL_DRIVER_CALL(green_driver, cuDeviceGetDevResource, driver_device(number), &whole,
                               CU_DEV_RESOURCE_TYPE_SM);
    const auto wanted = static_cast<unsigned>(multiprocessors);
    if (wanted > whole.sm.smCount)
        fail("device %d has %u multiprocessors, so a green context cannot have %u. Ask for fewer.", number,
             whole.sm.smCount, wanted);
    unsigned count = whole.sm.smCount / wanted;
    std::vector<CUdevResource> parts(count);
    STENCIL_DETAIL_DRIVER_CALL(green_driver, cuDevSmResourceSplitByCount, parts.data(), &count, &whole, nullptr, 0,
                               wanted);
    parts.resize(count);
    return parts;
}

inline green_part make_green(int number, CUdevResource resource) {
    CUdevResourceDesc description = nullptr;
    STENCIL_DETAIL_DRIVER_CALL(green_driver, cuDevResourceGenerateDesc, &description, &resource, 1);
    green_part part{.multiprocessors = static_cast<int>(resource.sm.smCount)};
    STENCIL_DETAIL_DRIVER_CALL(green_driver, cuGreenCtxCreate, &part.green, description, driver_device(number),
                               CU_GREEN_CTX_DEFAULT_STREAM);
    STENCIL_DETAIL_DRIVER_CALL(green_driver, cuCtxFromGreenCtx, &part.context, part.green);
    return part;
}

/// The green context must be current.
inline cudaStream_t make_green_stream([[maybe_unused]] CUgreenCtx green) {
    CUstream stream = nullptr;
#if CUDART_VERSION >= 12050
    STENCIL_DETAIL_DRIVER_CALL(green_stream_driver, cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
#else
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
#endif
    return stream;
}

#undef STENCIL_DETAIL_DRIVER_CALL

}  // namespace stencil::detail
