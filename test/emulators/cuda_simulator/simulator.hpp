// A model of a machine with CUDA devices. Streams run nothing until they are waited for, new memory is garbage,
// and under AddressSanitizer the host cannot touch a device's memory.
//
// The model has two engines for kernels. With fibres.cpp and this folder's cuda.h and cuda_runtime.h it is the
// simulator, which needs no nvcc. With ../executor and the toolkit's headers it runs the PTX that nvcc has made.
#pragma once

#include <cuda_runtime.h>

#include <string>
#include <vector>

namespace simulator {

/// A test may set it, up to `most_devices`, before its first use of CUDA.
inline int devices = 2;
inline constexpr int most_devices = 8;

// An H100's, but with so few multiprocessors that small tests fill them.
inline int multiprocessors = 2;
inline constexpr int shared_per_multiprocessor = 228 << 10, shared_per_block = 227 << 10, shared_reserved = 1 << 10;
inline constexpr int cache_per_multiprocessor = (50 << 20) / 132;
inline constexpr std::size_t memory_bytes = std::size_t{1} << 33;

struct launch_record {
    int device;
    bool green;
    cudaStream_t stream;
    dim3 grid, block;
    std::size_t shared_bytes;
    bool cooperative;
    int resident_warps = 0;  ///< That a multiprocessor holds at once.
};

struct controls {
    /// On the simulator: what the registers of any kernel allow, from the first time that it is asked about.
    int most_threads = 512;
    /// So many further calls succeed, and then one fails.
    int calls_before_failure = -1;
    /// A launch returns when its kernel has ended, as with CUDA_LAUNCH_BLOCKING=1, which has this effect too.
    bool launches_block = false;
    /// Only one device runs a kernel at a time, as under a profiler.
    bool one_kernel_at_a_time = false;

    // What has happened.
    std::string failed_call{};
    std::vector<launch_record> launches{};
    int most_barriers = 0;  ///< That a thread has met in one launch.
    int occupancy_queries = 0;
    int graph_launches = 0;  ///< Their kernels are among `launches` once, from when the graph was made.
    int waits = 0;           ///< Of the host, for a stream or a device.
    std::size_t largest_scratch = 0;
};

inline controls control;

/// Blocks of memory that have not been freed.
std::size_t allocations();

/// Whether CUDA has been started on a device, which takes some of its memory.
bool is_started(int device);
bool has_peer_access(int device, int peer);

/// After a kernel has faulted, all work on its device fails. This makes the devices usable again, as no real call
/// does, and gives the account of the first fault. That is empty if there was none.
std::string take_fault();

}  // namespace simulator
