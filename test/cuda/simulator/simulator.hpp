// A model of a machine with CUDA devices. Streams run nothing until they are waited for, new memory is garbage,
// and under AddressSanitizer the host cannot touch a device's memory, nor a block more shared memory than it asked for.
#pragma once

#include <cuda_runtime.h>

#include <string>
#include <vector>

namespace simulator {

/// A test may set it, up to `most_devices`, before its first use of CUDA.
inline int devices = 2;
inline constexpr int most_devices = 8;

// An H100's, but with so few multiprocessors that small tests fill them.
inline constexpr int multiprocessors = 2;
inline constexpr int shared_per_multiprocessor = 228 << 10, shared_per_block = 227 << 10, shared_reserved = 1 << 10;
inline constexpr std::size_t memory_bytes = std::size_t{1} << 33;

struct launch_record {
    int device;
    bool green;
    cudaStream_t stream;
    dim3 grid, block;
    std::size_t shared_bytes;
    bool cooperative;
};

struct controls {
    /// Blocks run one after another until they end or sleep, and so do the threads of a block between barriers. This
    /// reverses both orders.
    bool reversed = false;
    /// Each thread goes straight through its barrier of this number, counted from 0.
    int skipped_barrier = -1;
    /// What the registers of any kernel allow, from the first time that it is asked about.
    int most_threads = 512;
    /// So many further calls succeed, and then one fails.
    int calls_before_failure = -1;

    // What has happened.
    std::string failed_call{};
    std::vector<launch_record> launches{};
    int most_barriers = 0;  ///< That a thread has met in one launch.
    int occupancy_queries = 0;
    int waits = 0;  ///< Of the host, for a stream or a device.
    std::size_t largest_scratch = 0;
};

inline controls control;

/// Blocks of memory that have not been freed.
std::size_t allocations();

}  // namespace simulator
