// The state that the parts of the model share, and what an engine for kernels gives it and gets of it.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "simulator.hpp"

namespace simulator {

/// Some work cannot end at once, as it waits for another stream, another device or the host.
enum class progress { none, some, done };

/// It is called until it is done. A copy of work that has not started is the same work again.
using work = std::function<progress()>;

/// What work throws to end as a kernel that has faulted.
struct fault {
    cudaError_t status;
    std::string account;
};

}  // namespace simulator

struct CUctx_st {
    int device = 0;
    bool green = false;
};

struct CUgraph_st {
    std::vector<simulator::work> work;
    /// What was allocated during the capture, and lasts as long as any copy of the graph.
    std::vector<std::shared_ptr<void>> memory;
};

struct CUstream_st {
    CUctx_st* context;
    bool blocking;  ///< It keeps its order with the context's default stream.
    std::deque<simulator::work> queued{};
    long finished = 0;
    std::shared_ptr<CUgraph_st> capture{};  ///< Shared by the streams that have joined it.
};

namespace simulator {

std::mutex& machine_mutex();

/// Holds the machine for one call of the API.
class call {
public:
    explicit call(const char* name);
    /// Runs `action`, which returns a status or nothing, unless this is the call that is to fail.
    template <class Action>
    cudaError_t operator()(Action action) const {
        if (fails_) return noted(cudaErrorUnknown);
        if constexpr (std::is_void_v<decltype(action())>) {
            action();
            return cudaSuccess;
        } else {
            return noted(action());
        }
    }

private:
    static cudaError_t noted(cudaError_t status);

    std::lock_guard<std::mutex> lock_;
    bool fails_;
};

#define SIMULATED \
    simulator::call { __func__ }

/// Ends the program, for what a real device would not report, or only by a crash.
[[noreturn]] void misuse(const std::string& what);

/// The calling thread's. If it has none, this starts CUDA on a device, as most calls of the runtime do.
CUctx_st* context_in_use();

/// What all work on a device fails with since a fault.
cudaError_t status_of(int device);
void note_fault(int device, const fault& found);

/// Whether a capture forbids this thread the calls that do not go through a stream.
bool is_restricted();
cudaStream_t stream_for(cudaStream_t handle);
cudaStream_t make_stream(CUctx_st* context, bool blocking);
/// Refuses a stream of another context than the current one.
cudaError_t enqueue(cudaStream_t handle, work next);
/// For work that ends at once.
cudaError_t enqueue_action(cudaStream_t handle, std::function<void()> action);
// These two let other threads use the machine while they wait.
cudaError_t finish_stream(cudaStream_t handle);
void finish_device(int device);

struct memory_range {
    std::uintptr_t first = 0;
    std::size_t bytes = 0;
};

/// The allocation that has an address, if a device reaches it. Otherwise it is empty.
memory_range reachable_memory(int device, std::uintptr_t address);

/// Lets work touch the devices' memory while it lives. For a kernel, `device` is where it runs; otherwise -1.
class memory_access {
public:
    explicit memory_access(int device);
    memory_access(const memory_access&) = delete;
    memory_access& operator=(const memory_access&) = delete;
    ~memory_access();
};

struct kernel_facts {
    int resident_warps;  ///< That the registers of a multiprocessor allow.
    std::size_t static_shared = 0;
};

/// The engine defines this.
kernel_facts facts_of(const void* function);

/// Checks a launch against the device's limits, and queues it. `start` gives the work of its grid, each time it runs.
cudaError_t launch(const cudaLaunchConfig_t& config, const void* function,
                   std::function<work(const launch_record&)> start);

/// The coordinates of a thread in its block, or of a block in its grid.
inline dim3 coordinates_of(std::size_t number, dim3 size) {
    return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
            static_cast<unsigned>(number / size.x / size.y)};
}
inline std::size_t volume_of(dim3 size) { return std::size_t{size.x} * size.y * size.z; }

}  // namespace simulator
