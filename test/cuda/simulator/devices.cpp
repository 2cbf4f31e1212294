// Errors, devices and contexts.
#include <cstdio>
#include <cstdlib>
#include <list>
#include <map>
#include <utility>

#include "machine.hpp"

namespace simulator {
namespace {

thread_local cudaError_t last_error = cudaSuccess;
CUctx_st primaries[most_devices] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};

std::recursive_mutex& machine_mutex() {
    static auto* const mutex = new std::recursive_mutex;
    return *mutex;
}

bool exists(int device) { return device >= 0 && device < devices; }

CUresult result(cudaError_t status) {
    last_error = cudaSuccess;
    return status == cudaSuccess ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

template <class Signature>
void* entry(Signature* function) {
    return reinterpret_cast<void*>(function);
}

#define ENTRY(name, parameters, ...) \
    {#name, entry<decltype(name)>([] parameters { return result(simulator::call{#name}([&] { __VA_ARGS__; })); })}

CUresult split(CUdevResource* parts, unsigned* count, const CUdevResource* whole, CUdevResource* /*rest*/,
               unsigned /*flags*/, unsigned least) {
    if (least == 0 || least > whole->sm.smCount) return CUDA_ERROR_INVALID_VALUE;
    *count = std::min(*count, whole->sm.smCount / least);
    for (unsigned n = 0; n < *count; ++n) parts[n].sm.smCount = least;
    return CUDA_SUCCESS;
}

CUresult explain(CUresult /*status*/, const char** words) {
    *words = "a simulated failure";
    return CUDA_SUCCESS;
}

void* find_entry(const std::string& name) {
    static auto* const greens = new std::list<CUctx_st>;
    static const auto* const entries = new std::map<std::string, void*> {
        {"cuGetErrorString", entry<decltype(cuGetErrorString)>(explain)},
            {"cuDevSmResourceSplitByCount", entry<decltype(cuDevSmResourceSplitByCount)>(split)},
            ENTRY(cuDeviceGet, (CUdevice * device, int number), *device = number),
            ENTRY(cuCtxGetCurrent, (CUcontext * context), *context = current_context()),
            ENTRY(cuCtxSetCurrent, (CUcontext context), current_context() = context),
            ENTRY(cuDeviceGetDevResource, (CUdevice, CUdevResource * all, CUdevResourceType),
                  all->sm.smCount = multiprocessors),
            ENTRY(cuDevResourceGenerateDesc, (CUdevResourceDesc * made, CUdevResource*, unsigned), *made = nullptr),
            ENTRY(cuGreenCtxCreate, (CUgreenCtx * green, CUdevResourceDesc, CUdevice device, unsigned flags),
                  if (flags != CU_GREEN_CTX_DEFAULT_STREAM) misuse("a green context needs its default stream");
                  *green = &greens->emplace_back(CUctx_st{device, true})),
            ENTRY(cuCtxFromGreenCtx, (CUcontext * context, CUgreenCtx green), *context = green),
            ENTRY(cuGreenCtxStreamCreate, (CUstream * stream, CUgreenCtx green, unsigned flags, int),
                  if (flags != CU_STREAM_NON_BLOCKING) misuse("a green context's stream must not block");
                  *stream = make_stream(green))
    };
    return entries->contains(name) ? entries->at(name) : nullptr;
}

}  // namespace

call::call(const char* name) : lock_(machine_mutex()), fails_(control.calls_before_failure == 0) {
    if (control.calls_before_failure >= 0) --control.calls_before_failure;
    if (fails_) control.failed_call = name;
}

cudaError_t call::noted(cudaError_t status) { return status == cudaSuccess ? status : last_error = status; }

void misuse(const char* what) {
    std::fprintf(stderr, "simulator: %s\n", what);
    std::abort();
}

CUctx_st*& current_context() {
    static thread_local CUctx_st* context = nullptr;
    return context;
}

CUctx_st* context_in_use() { return current_context() != nullptr ? current_context() : &primaries[0]; }

}  // namespace simulator

using namespace simulator;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorName(cudaError_t status) {
    constexpr const char* names[] = {"cudaSuccess",
                                     "cudaErrorInvalidValue",
                                     "cudaErrorMemoryAllocation",
                                     "cudaErrorInvalidConfiguration",
                                     "cudaErrorInvalidPitchValue",
                                     "cudaErrorInvalidDevice",
                                     "cudaErrorNoKernelImageForDevice",
                                     "cudaErrorUnsupportedPtxVersion",
                                     "cudaErrorInvalidResourceHandle",
                                     "cudaErrorIllegalAddress",
                                     "cudaErrorIllegalInstruction",
                                     "cudaErrorLaunchFailure",
                                     "cudaErrorLaunchOutOfResources",
                                     "cudaErrorStreamCaptureUnsupported",
                                     "cudaErrorCooperativeLaunchTooLarge",
                                     "cudaErrorUnknown"};
    return names[status];
}

const char* cudaGetErrorString(cudaError_t /*status*/) { return "a simulated failure"; }

cudaError_t cudaGetDeviceCount(int* count) {
    if (devices > most_devices) misuse("there cannot be so many devices");
    return SIMULATED([&] { *count = devices; });
}

cudaError_t cudaGetDevice(int* device) {
    return SIMULATED([&] { *device = context_in_use()->device; });
}

cudaError_t cudaSetDevice(int device) {
    return SIMULATED([&] {
        if (!exists(device)) return cudaErrorInvalidDevice;
        current_context() = &primaries[device];
        return cudaSuccess;
    });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
    constexpr int values[] = {multiprocessors, shared_per_multiprocessor, shared_per_block, shared_reserved};
    *value = values[which];
    return SIMULATED([&] { return exists(device) ? cudaSuccess : cudaErrorInvalidDevice; });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** entry, unsigned /*version*/,
                                             unsigned long long /*flags*/) {
    return SIMULATED([&] { *entry = find_entry(name); });
}
