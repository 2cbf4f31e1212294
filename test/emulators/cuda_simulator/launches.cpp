// The limits of a launch, occupancy, and when a kernel may start.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string_view>
#include <utility>

#include "machine.hpp"

namespace simulator {
namespace {

constexpr std::size_t unasked_shared = 48 << 10;

struct function_state : kernel_facts {
    std::size_t most_dynamic_shared = unasked_shared - static_shared;

    int most_threads() const { return 32 * std::min(resident_warps, 32); }

    int blocks_per_multiprocessor(std::size_t threads, std::size_t dynamic_shared) const {
        if (dynamic_shared > most_dynamic_shared || std::cmp_greater(threads, most_threads())) return 0;
        // Shared memory is given out in units of 128 bytes.
        const auto shared = static_cast<int>((static_shared + dynamic_shared + 127) / 128 * 128) + shared_reserved;
        return std::min(
            {32, shared_per_multiprocessor / shared, resident_warps / static_cast<int>((threads + 31) / 32)});
    }
};

function_state& state_of(const void* function) {
    static auto* const states = new std::map<std::pair<CUctx_st*, const void*>, function_state>;
    const std::pair key{context_in_use(), function};
    if (!states->contains(key)) states->emplace(key, function_state{facts_of(function)});
    return states->at(key);
}

cudaError_t check_limits(const launch_record& asked, const function_state& state) {
    const dim3 grid = asked.grid;
    const std::size_t threads = volume_of(asked.block);
    if (volume_of(grid) == 0 || grid.x > 0x7FFFFFFF || std::max(grid.y, grid.z) > 0xFFFF || threads == 0 ||
        threads > 1024 || asked.block.z > 64)
        return cudaErrorInvalidConfiguration;
    if (std::cmp_greater(threads, state.most_threads())) return cudaErrorLaunchOutOfResources;
    if (asked.shared_bytes > state.most_dynamic_shared) return cudaErrorInvalidValue;
    const int resident = multiprocessors * state.blocks_per_multiprocessor(threads, asked.shared_bytes);
    if (asked.cooperative && std::cmp_greater(volume_of(grid), resident)) return cudaErrorCooperativeLaunchTooLarge;
    return cudaSuccess;
}

/// A kernel that has started and not ended. A device has one at most, as CUDA promises no more.
class running_kernel {
public:
    static bool may_start(int device) { return control.one_kernel_at_a_time ? busy == 0 : (busy >> device & 1U) == 0; }

    running_kernel(int device, work grid) : device_(device), grid_(std::move(grid)) { busy |= 1U << device; }
    running_kernel(const running_kernel&) = delete;
    running_kernel& operator=(const running_kernel&) = delete;
    ~running_kernel() { busy &= ~(1U << device_); }

    progress advance() const {
        const memory_access open(device_);
        return grid_();
    }

private:
    static inline unsigned busy = 0;

    int device_;
    work grid_;
};

bool launches_block() {
    const char* const asked = std::getenv("CUDA_LAUNCH_BLOCKING");
    return control.launches_block || (asked != nullptr && std::string_view(asked) == "1");
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t& config, const void* function,
                   std::function<work(const launch_record&)> start) {
    return SIMULATED([&] {
        const bool cooperative =
            std::any_of(config.attrs, config.attrs + config.numAttrs, [](const cudaLaunchAttribute& each) {
                return each.id == cudaLaunchAttributeCooperative && each.val.cooperative != 0;
            });
        const auto [device, green] = *context_in_use();
        launch_record asked{device,     green, config.stream, config.gridDim, config.blockDim, config.dynamicSmemBytes,
                            cooperative};
        if (const cudaError_t refused = check_limits(asked, state_of(function)); refused != cudaSuccess) return refused;
        const std::size_t threads = volume_of(asked.block);
        asked.resident_warps = state_of(function).blocks_per_multiprocessor(threads, asked.shared_bytes) *
                               static_cast<int>((threads + 31) / 32);
        control.launches.push_back(asked);

        const cudaError_t status = enqueue(
            config.stream, [asked, start = std::move(start), kernel = std::shared_ptr<running_kernel>()]() mutable {
                if (kernel == nullptr && !running_kernel::may_start(asked.device)) return progress::none;
                if (kernel == nullptr) kernel = std::make_shared<running_kernel>(asked.device, start(asked));
                return kernel->advance();
            });
        const bool blocks = status == cudaSuccess && launches_block() && stream_for(config.stream)->capture == nullptr;
        return blocks ? finish_stream(config.stream) : status;
    });
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return SIMULATED([&] {
        *attributes = {};
        attributes->sharedSizeBytes = state_of(function).static_shared;
        attributes->maxThreadsPerBlock = state_of(function).most_threads();
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute which, int value) {
    if (which != cudaFuncAttributeMaxDynamicSharedMemorySize) misuse("the model lacks an attribute of a kernel");
    return SIMULATED([&] {
        function_state& state = state_of(function);
        if (static_cast<std::size_t>(value) + state.static_shared > shared_per_block) return cudaErrorInvalidValue;
        state.most_dynamic_shared = static_cast<std::size_t>(value);
        return cudaSuccess;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t shared_bytes) {
    return SIMULATED([&] {
        ++control.occupancy_queries;
        *blocks = state_of(function).blocks_per_multiprocessor(static_cast<std::size_t>(threads), shared_bytes);
    });
}
