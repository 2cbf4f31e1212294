// The state that the parts of the simulator share.
#pragma once

#include <cuda.h>

#include <deque>
#include <memory>
#include <mutex>

#include "simulator.hpp"

struct CUctx_st {
    int device = 0;
    bool green = false;
};

struct CUgraph_st {
    std::vector<std::function<void()>> work;
    /// What was allocated during the capture, and lasts as long as any copy of the graph.
    std::vector<std::shared_ptr<void>> memory;
};

struct CUstream_st {
    CUctx_st* context;
    std::deque<std::function<void()>> queued{};
    long started = 0;
    bool busy = false;                      ///< With work that has started and not ended.
    std::shared_ptr<CUgraph_st> capture{};  ///< Shared by the streams that have joined it.
};

namespace simulator {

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

    std::lock_guard<std::recursive_mutex> lock_;
    bool fails_;
};

#define SIMULATED \
    simulator::call { __func__ }

/// Ends the program, for what a real device would not report, or only by a crash.
[[noreturn]] void misuse(const char* what);

/// The calling thread's.
CUctx_st*& current_context();
CUctx_st* context_in_use();

/// Whether a capture forbids this thread the calls that do not go through a stream.
bool is_restricted();
cudaStream_t stream_for(cudaStream_t handle);
cudaStream_t make_stream(CUctx_st* context);
/// Refuses a stream of another context than the current one.
cudaError_t enqueue(cudaStream_t handle, std::function<void()> work);
void finish_device(int device);
/// For kernels that wait for another: runs the next work of a device that has none under way. False if there is none.
bool run_idle_device();

/// Runs work that may touch the devices' memory. For a kernel, `device` is where it runs; otherwise -1.
void with_memory(int device, const std::function<void()>& work);
/// Within `with_memory`, passes from one device's kernel to another's.
void switch_memory(int device);

}  // namespace simulator
