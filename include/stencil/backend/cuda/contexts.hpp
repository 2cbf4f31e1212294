// What is found out or made once for each device and green context, and kept until the program ends.
#pragma once

#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "stencil/backend/cuda/driver_api.hpp"
#include "stencil/backend/gpu/device.hpp"

namespace stencil::detail {

/// Any thread may use it. All but the constructor need the context to be current.
class context_state {
public:
    const green_part part;
    const device_facts facts;

    context_state(int device, const green_part& green)
        : part(green),
          facts{green.green != nullptr ? green.multiprocessors : attribute(cudaDevAttrMultiProcessorCount, device),
                attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, device),
                attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                attribute(cudaDevAttrReservedSharedMemoryPerBlock, device), attribute(cudaDevAttrL2CacheSize, device)},
          device_(device) {}

    /// The context of the whole device. This one needs no current context.
    CUcontext primary() {
        const std::lock_guard lock(mutex_);
        return primary_ != nullptr ? primary_ : primary_ = retain_primary_context(device_);
    }

    /// Null until `make_stream`. This one needs no current context.
    cudaStream_t stream(int number) {
        const std::lock_guard lock(mutex_);
        return streams_[number];
    }

    /// A device's streams keep their order with the default stream, so that a caller's plain CUDA calls do too.
    cudaStream_t make_stream(int number) {
        const std::lock_guard lock(mutex_);
        if (streams_[number] != nullptr) return streams_[number];
        const outside_capture relaxed;
        cudaStream_t made = nullptr;
        if (part.green != nullptr)
            made = make_green_stream(part.green);
        else
            check(cudaStreamCreateWithFlags(&made, cudaStreamDefault), "create a stream");
        return streams_[number] = made;
    }

    /// Unlike the device's default pool, it keeps its memory when a stream is waited for.
    cudaMemPool_t scratch_pool() {
        const std::lock_guard lock(mutex_);
        if (pool_ != nullptr) return pool_;
        const outside_capture relaxed;
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location.type = cudaMemLocationTypeDevice;
        properties.location.id = device_;
        cudaMemPool_t made = nullptr;
        check(cudaMemPoolCreate(&made, &properties), "create a pool for the scratch");
        std::uint64_t keep = UINT64_MAX;
        check(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &keep), "set up the pool for the scratch");
        return pool_ = made;
    }

    static constexpr std::size_t most_answers = 2048;

    /// Where probes run and answer, one at a time.
    struct probe_channel {
        std::unique_lock<std::mutex> turn;
        cudaStream_t stream;
        std::uint64_t* answers;  ///< In pinned memory.
    };

    /// The caller has relaxed the rules of capture.
    probe_channel channel_for_probes() {
        std::unique_lock turn(probe_mutex_);
        if (probe_stream_ == nullptr)
            check(cudaStreamCreateWithFlags(&probe_stream_, cudaStreamNonBlocking), "create a stream");
        if (answers_of_probes_ == nullptr)
            check(cudaHostAlloc(&answers_of_probes_, most_answers * sizeof(std::uint64_t), cudaHostAllocPortable),
                  "allocate memory");
        return {std::move(turn), probe_stream_, static_cast<std::uint64_t*>(answers_of_probes_)};
    }

    /// The most threads that a block of this kernel can have. It also allows the kernel all of a block's shared memory.
    int most_threads(const void* function) {
        return remembered({function, 0, 0}, [&] {
            cudaFuncAttributes attributes{};
            check(cudaFuncGetAttributes(&attributes, function), "load a kernel");
            check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       facts.shared_per_block - static_cast<int>(attributes.sharedSizeBytes)),
                  "give a kernel shared memory");
            return attributes.maxThreadsPerBlock;
        });
    }

    /// How many such blocks a multiprocessor holds at once.
    int resident_blocks(const void* function, int threads, index_t shared_bytes) {
        return remembered({function, threads, shared_bytes}, [&] {
            int blocks = 0;
            check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads,
                                                                static_cast<std::size_t>(shared_bytes)),
                  "find a kernel's occupancy");
            return blocks;
        });
    }

private:
    using question = std::tuple<const void*, int, index_t>;

    static int attribute(cudaDeviceAttr which, int device) {
        int value = 0;
        check(cudaDeviceGetAttribute(&value, which, device), "describe a device");
        return value;
    }

    int remembered(const question& asked, auto find) {
        const std::lock_guard lock(mutex_);
        if (const auto known = answers_.find(asked); known != answers_.end()) return known->second;
        const outside_capture relaxed;
        const int answer = find();
        return answers_[asked] = answer;
    }

    int device_;
    std::mutex mutex_;
    cudaStream_t streams_[2 * pooled_streams]{};
    CUcontext primary_ = nullptr;
    cudaMemPool_t pool_ = nullptr;
    std::map<question, int> answers_;
    std::mutex probe_mutex_;
    cudaStream_t probe_stream_ = nullptr;
    void* answers_of_probes_ = nullptr;
};

class context_registry {
public:
    /// The device must exist. Throws `error` if it has no such part.
    context_state& operator[](const context_id& id) {
        const std::lock_guard lock(mutex_);
        if (const auto known = states_.find(id); known != states_.end()) return known->second;
        return states_.try_emplace(id, id.device, id.multiprocessors > 0 ? make_part(id) : green_part{}).first->second;
    }

    /// Null until it has been made, which for a green context needs its device to be current.
    context_state* find(const context_id& id) {
        const std::lock_guard lock(mutex_);
        const auto known = states_.find(id);
        return known != states_.end() ? &known->second : nullptr;
    }

private:
    green_part make_part(const context_id& id) {
        const outside_capture relaxed;
        std::vector<CUdevResource>& parts = splits_[{id.device, id.multiprocessors}];
        if (parts.empty()) parts = split_device(id.device, id.multiprocessors);
        if (id.part >= std::ssize(parts))
            fail("device %d gives %td green contexts of %d multiprocessors, so there is no part %d. Make them smaller.",
                 id.device, std::ssize(parts), id.multiprocessors, id.part);
        return make_green(id.device, parts[static_cast<std::size_t>(id.part)]);
    }

    std::mutex mutex_;
    std::map<context_id, context_state> states_;
    std::map<std::pair<int, int>, std::vector<CUdevResource>> splits_;
};

}  // namespace stencil::detail
