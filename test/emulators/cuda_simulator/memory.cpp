// Allocations and copies.
#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>

#include "machine.hpp"

struct CUmemPoolHandle_st {
    int device;
};

namespace simulator {
namespace {

struct allocation {
    std::size_t bytes;
    cudaMemoryType type;
    int device;
};

using allocation_map = std::map<const std::byte*, allocation>;

allocation_map& all_memory() {
    static auto* const memory = new allocation_map;
    return *memory;
}

/// Only so much of a block is made garbage, and guarded from the host.
constexpr std::size_t watched = 1 << 26;

/// Peer access does not count, as the library uses it only for copies.
bool is_within_reach(const allocation& block, int device) {
    return block.type != cudaMemoryTypeDevice || block.device == device;
}

/// Null for the host's own memory.
allocation_map::value_type* holder_of(const void* data, std::size_t bytes) {
    const auto* const first = static_cast<const std::byte*>(data);
    auto found = all_memory().upper_bound(first);
    if (found == all_memory().begin()) return nullptr;
    --found;
    const auto start = static_cast<std::size_t>(first - found->first);
    if (start >= found->second.bytes) return nullptr;
    if (start + bytes > found->second.bytes) misuse("an access goes beyond the end of an allocation");
    return &*found;
}

cudaError_t allocate(void** data, std::size_t bytes, cudaMemoryType type, int device) {
    if (status_of(device) != cudaSuccess) return status_of(device);
    if (bytes > memory_bytes || posix_memalign(data, 256, bytes) != 0) return cudaErrorMemoryAllocation;
    std::memset(*data, 0xFF, std::min(bytes, watched));
    all_memory()[static_cast<std::byte*>(*data)] = {bytes, type, device};
    if (type == cudaMemoryTypeDevice) ASAN_POISON_MEMORY_REGION(*data, std::min(bytes, watched));
    return cudaSuccess;
}

cudaError_t allocate_now(void** data, std::size_t bytes, cudaMemoryType type) {
    return is_restricted() ? cudaErrorStreamCaptureUnsupported : allocate(data, bytes, type, context_in_use()->device);
}

void release(void* data) {
    if (all_memory().erase(static_cast<std::byte*>(data)) == 0) misuse("memory is freed that was not allocated");
    std::free(data);
}

cudaError_t release_now(void* data, bool pinned) {
    if (data == nullptr) return cudaSuccess;
    if (is_restricted()) return cudaErrorStreamCaptureUnsupported;
    if ((all_memory().at(static_cast<std::byte*>(data)).type == cudaMemoryTypeHost) != pinned)
        misuse("memory is freed by the wrong function");
    context_in_use();
    finish_device(-1);
    release(data);
    return cudaSuccess;
}

}  // namespace

std::size_t allocations() { return all_memory().size(); }

memory_range reachable_memory(int device, std::uintptr_t address) {
    const auto* const holder = holder_of(reinterpret_cast<const void*>(address), 1);
    if (holder == nullptr || !is_within_reach(holder->second, device)) return {};
    return {reinterpret_cast<std::uintptr_t>(holder->first), holder->second.bytes};
}

memory_access::memory_access(int device) {
    for (const auto& [data, block] : all_memory())
        if (device < 0 || is_within_reach(block, device))
            ASAN_UNPOISON_MEMORY_REGION(data, std::min(block.bytes, watched));
}

memory_access::~memory_access() {
    for (const auto& [data, block] : all_memory())
        if (block.type == cudaMemoryTypeDevice) ASAN_POISON_MEMORY_REGION(data, std::min(block.bytes, watched));
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
    return SIMULATED([&] { return allocate_now(data, bytes, cudaMemoryTypeDevice); });
}

cudaError_t cudaMallocManaged(void** data, std::size_t bytes, unsigned /*flags*/) {
    return SIMULATED([&] { return allocate_now(data, bytes, cudaMemoryTypeManaged); });
}

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned /*flags*/) {
    return SIMULATED([&] { return allocate_now(data, bytes, cudaMemoryTypeHost); });
}

cudaError_t cudaFree(void* data) {
    return SIMULATED([&] { return release_now(data, false); });
}

cudaError_t cudaFreeHost(void* data) {
    return SIMULATED([&] { return release_now(data, true); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* data) {
    return SIMULATED([&] {
        const auto* const holder = holder_of(data, 1);
        *found = {};
        if (holder == nullptr) return;
        found->type = holder->second.type;
        found->device = holder->second.device;
        found->devicePointer = const_cast<void*>(data);
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    static auto* const pools = new std::list<CUmemPoolHandle_st>;
    return SIMULATED([&] {
        if (is_restricted()) return cudaErrorStreamCaptureUnsupported;
        *pool = &pools->emplace_back(CUmemPoolHandle_st{properties->location.id});
        return cudaSuccess;
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*which*/, void* /*value*/) {
    return SIMULATED([] { return is_restricted() ? cudaErrorStreamCaptureUnsupported : cudaSuccess; });
}

cudaError_t cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return SIMULATED([&] {
        control.largest_scratch = std::max(control.largest_scratch, bytes);
        const cudaError_t status = allocate(data, bytes, cudaMemoryTypeDevice, pool->device);
        if (status == cudaSuccess && stream_for(stream)->capture != nullptr)
            stream_for(stream)->capture->memory.emplace_back(*data, release);
        return status;
    });
}

cudaError_t cudaFreeAsync(void* data, cudaStream_t stream) {
    return SIMULATED([&] {
        if (stream_for(stream)->capture != nullptr) return cudaSuccess;
        // It goes back also if a fault drops the work.
        return enqueue_action(stream, [block = std::shared_ptr<void>(data, release)] {});
    });
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream) {
    return SIMULATED([&] {
        if (holder_of(data, bytes) == nullptr) return cudaErrorInvalidValue;
        return enqueue_action(stream, [=] {
            const memory_access open(-1);
            std::memset(data, value, bytes);
        });
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
    return SIMULATED([&] {
        if (height > 1 && (std::min(to_pitch, from_pitch) < width || std::max(to_pitch, from_pitch) > 0x7FFFFFFF))
            return cudaErrorInvalidPitchValue;
        holder_of(to, (height - 1) * to_pitch + width);
        holder_of(from, (height - 1) * from_pitch + width);
        return enqueue_action(stream, [=] {
            const memory_access open(-1);
            for (std::size_t row = 0; row < height; ++row)
                std::memcpy(static_cast<std::byte*>(to) + row * to_pitch,
                            static_cast<const std::byte*>(from) + row * from_pitch, width);
        });
    });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, 0, from, 0, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    const cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, nullptr);
    return status != cudaSuccess ? status : cudaStreamSynchronize(nullptr);
}
