// The executor stands in for libcudart, and interprets the PTX that nvcc has put in a program. A program that is linked
// with `-cudart shared` takes it through LD_PRELOAD. One that is linked with it directly can use this header too.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "../cuda_simulator/simulator.hpp"

namespace executor {

/// Of one kernel, over all its launches.
struct counts {
    std::uint64_t launches = 0;
    /// For each thread and for each warp. Of PTX, ptxas will merge some, and expand others.
    std::uint64_t instructions = 0, warp_instructions = 0;
    /// That threads load from global memory, and store to it. An atomic operation does both.
    std::uint64_t bytes_loaded = 0, bytes_stored = 0;
    /// The different sectors of 32 bytes that each access of a warp touches, summed. No cache is modelled.
    std::uint64_t sectors_loaded = 0, sectors_stored = 0;
    /// The passes that accesses to shared memory take beyond the fewest for their width.
    std::uint64_t bank_conflicts = 0;
    std::uint64_t barriers = 0;  ///< For each block.

    // Of its last launch.
    int registers = 0, stack_bytes = 0;  ///< That ptxas has given each thread.
    std::size_t shared_bytes = 0;
    int resident_warps = 0;

    // Of machine code only.
    /// The different sectors in each launch, summed: what memory moves if the L2 cache loses nothing within a launch.
    std::uint64_t sectors_from_memory = 0, sectors_to_memory = 0;
    /// Those that are stored, and those that a block loads for the first time, or again after a store.
    std::uint64_t sectors_past_l1 = 0;
    /// How often a warp waits for such loads one after another, summed over the warps.
    std::uint64_t round_trips = 0;
};

/// By the kernels' demangled names. A test may clear it while no kernel runs. When the program ends, it is added as a
/// table to the file that STENCIL_EXECUTOR_COUNTS names.
std::map<std::string, counts>& kernel_counts();

/// Each kernel's body goes through `edit` before it runs, until this is called again. Null ends that.
void edit_kernels(std::function<std::string(std::string)> edit);

/// Whether kernels run from their machine code for sm_90, unless they call other functions. That needs cuobjdump.
void run_machine_code(bool wanted);

}  // namespace executor
