// Errors, devices and contexts.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <map>
#include <utility>

#include "machine.hpp"

struct CUgreenCtx_st : CUctx_st {};

namespace simulator {
namespace {

struct device_state {
    bool started = false;
    unsigned peers = 0;  ///< A bit for each.
    cudaError_t status = cudaSuccess;
};

CUctx_st primaries[most_devices] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};
device_state states[most_devices];

thread_local cudaError_t last_error = cudaSuccess;
thread_local CUctx_st* current = nullptr;
/// The runtime's device while the thread has no context.
thread_local int chosen_device = 0;

std::string& first_fault() {
    static auto* const account = new std::string;
    return *account;
}

bool exists(int device) { return device >= 0 && device < devices; }

CUctx_st* start(int device) {
    states[device].started = true;
    return &primaries[device];
}

CUresult result(cudaError_t status) {
    last_error = cudaSuccess;
    return status == cudaSuccess ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

struct driver_entry {
    unsigned since;
    void* function;
};

template <class Signature>
driver_entry entry(unsigned since, Signature* function) {
    return {since, reinterpret_cast<void*>(function)};
}

#define ENTRY(since, name, parameters, ...) \
    {#name, entry<decltype(name)>(since, [] parameters { return result(call{#name}([&] { __VA_ARGS__; })); })}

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

CUresult enable_peer(CUcontext peer, unsigned /*flags*/) {
    const std::lock_guard lock(machine_mutex());
    if (current == nullptr || current->device == peer->device) misuse("a device is made its own peer");
    if (has_peer_access(current->device, peer->device)) return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    states[current->device].peers |= 1U << peer->device;
    return CUDA_SUCCESS;
}

const std::map<std::string, driver_entry>& driver_entries() {
    static auto* const greens = new std::list<CUgreenCtx_st>;
    // clang-format off
    static const auto* const entries = new std::map<std::string, driver_entry>{
        {"cuGetErrorString", entry<decltype(cuGetErrorString)>(12000, explain)},
        {"cuCtxEnablePeerAccess", entry<decltype(cuCtxEnablePeerAccess)>(12000, enable_peer)},
        ENTRY(12000, cuDeviceGet, (CUdevice* device, int number), *device = number),
        ENTRY(12000, cuDevicePrimaryCtxRetain, (CUcontext* context, CUdevice device), *context = start(device)),
        ENTRY(12000, cuCtxGetCurrent, (CUcontext* context), *context = current),
        ENTRY(12000, cuCtxSetCurrent, (CUcontext context), current = context),
        ENTRY(12000, cuStreamGetCtx, (CUstream stream, CUcontext* context), *context = stream->context),
        {"cuDevSmResourceSplitByCount", entry<decltype(cuDevSmResourceSplitByCount)>(12040, split)},
        ENTRY(12040, cuDeviceGetDevResource, (CUdevice, CUdevResource* all, CUdevResourceType),
              all->sm.smCount = static_cast<unsigned>(multiprocessors)),
        ENTRY(12040, cuDevResourceGenerateDesc, (CUdevResourceDesc* made, CUdevResource*, unsigned), *made = nullptr),
        ENTRY(12040, cuGreenCtxCreate, (CUgreenCtx* green, CUdevResourceDesc, CUdevice device, unsigned flags),
              if (flags != CU_GREEN_CTX_DEFAULT_STREAM) misuse("a green context needs its default stream");
              *green = &greens->emplace_back(CUgreenCtx_st{{start(device)->device, true}})),
        ENTRY(12040, cuCtxFromGreenCtx, (CUcontext* context, CUgreenCtx green), *context = green),
#if CUDART_VERSION >= 12050
        ENTRY(12050, cuGreenCtxStreamCreate, (CUstream* stream, CUgreenCtx green, unsigned flags, int),
              if (flags != CU_STREAM_NON_BLOCKING) misuse("a green context's stream must not block");
              *stream = make_stream(green, false)),
#endif
    };
    // clang-format on
    return *entries;
}

/// The driver is always the oldest that has the function, and refuses a later version than its own.
cudaError_t find_entry(const char* name, void** function, unsigned version) {
    const auto found = driver_entries().find(name);
    *function = nullptr;
    if (found == driver_entries().end()) return cudaSuccess;
    if (version > found->second.since) return cudaErrorInvalidValue;
    *function = found->second.function;
    return cudaSuccess;
}

}  // namespace

std::mutex& machine_mutex() {
    static auto* const mutex = new std::mutex;
    return *mutex;
}

call::call(const char* name) : lock_(machine_mutex()), fails_(control.calls_before_failure == 0) {
    if (control.calls_before_failure >= 0) --control.calls_before_failure;
    if (fails_) control.failed_call = name;
}

cudaError_t call::noted(cudaError_t status) { return status == cudaSuccess ? status : last_error = status; }

void misuse(const std::string& what) {
    std::fprintf(stderr, "simulator: %s\n", what.c_str());
    std::abort();
}

CUctx_st* context_in_use() { return current != nullptr ? current : current = start(chosen_device); }

bool is_started(int device) { return states[device].started; }
bool has_peer_access(int device, int peer) { return (states[device].peers >> peer & 1U) != 0; }

cudaError_t status_of(int device) { return states[device].status; }

void note_fault(int device, const fault& found) {
    std::fprintf(stderr, "device %d has faulted: %s\n", device, found.account.c_str());
    states[device].status = found.status;
    if (first_fault().empty()) first_fault() = found.account;
}

std::string take_fault() {
    const std::lock_guard lock(machine_mutex());
    finish_device(-1);
    for (device_state& state : states) state.status = cudaSuccess;
    return std::exchange(first_fault(), {});
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorName(cudaError_t status) {
#define NAME(code) {code, #code}
    constexpr std::pair<cudaError_t, const char*> names[] = {NAME(cudaSuccess),
                                                             NAME(cudaErrorInvalidValue),
                                                             NAME(cudaErrorMemoryAllocation),
                                                             NAME(cudaErrorInvalidConfiguration),
                                                             NAME(cudaErrorInvalidPitchValue),
                                                             NAME(cudaErrorInvalidDevice),
                                                             NAME(cudaErrorInvalidResourceHandle),
                                                             NAME(cudaErrorIllegalAddress),
                                                             NAME(cudaErrorMisalignedAddress),
                                                             NAME(cudaErrorIllegalInstruction),
                                                             NAME(cudaErrorLaunchFailure),
                                                             NAME(cudaErrorLaunchOutOfResources),
                                                             NAME(cudaErrorStreamCaptureUnsupported),
                                                             NAME(cudaErrorCooperativeLaunchTooLarge)};
#undef NAME
    for (const auto& [code, name] : names)
        if (code == status) return name;
    return "cudaErrorUnknown";
}

const char* cudaGetErrorString(cudaError_t /*status*/) { return "a simulated failure"; }

cudaError_t cudaGetDeviceCount(int* count) {
    if (devices > most_devices) misuse("there cannot be so many devices");
    return SIMULATED([&] { *count = devices; });
}

cudaError_t cudaGetDevice(int* device) {
    return SIMULATED([&] { *device = current != nullptr ? current->device : chosen_device; });
}

cudaError_t cudaSetDevice(int device) {
    return SIMULATED([&] {
        if (!exists(device)) return cudaErrorInvalidDevice;
        current = start(chosen_device = device);
        return cudaSuccess;
    });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
    const std::map<cudaDeviceAttr, int> values{{cudaDevAttrMultiProcessorCount, multiprocessors},
                                               {cudaDevAttrL2CacheSize, multiprocessors * cache_per_multiprocessor},
                                               {cudaDevAttrPageableMemoryAccess, 0},
                                               {cudaDevAttrMaxSharedMemoryPerMultiprocessor, shared_per_multiprocessor},
                                               {cudaDevAttrMaxSharedMemoryPerBlockOptin, shared_per_block},
                                               {cudaDevAttrReservedSharedMemoryPerBlock, shared_reserved}};
    if (!values.contains(which)) misuse("the model lacks an attribute of the device");
    *value = values.at(which);
    return SIMULATED([&] { return exists(device) ? cudaSuccess : cudaErrorInvalidDevice; });
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** entry, unsigned version,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* /*found*/) {
    return SIMULATED([&] { return find_entry(name, entry, version); });
}
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** entry, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* /*found*/) {
    return SIMULATED([&] { return find_entry(name, entry, 0); });
}
#endif
