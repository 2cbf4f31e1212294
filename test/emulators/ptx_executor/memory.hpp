// The state spaces as a block sees them. Every access is checked and counted here.
#pragma once

#include <span>

#include "../cuda_simulator/machine.hpp"
#include "executor.hpp"
#include "program.hpp"
#include "races.hpp"

namespace executor {

/// The generic address at which a state space starts. Global memory has the host's own addresses.
constexpr std::uint64_t window_of(state_space space) {
    return space == state_space::shared || space == state_space::local || space == state_space::parameter
               ? static_cast<std::uint64_t>(space) << 56
               : 0;
}

/// What all the blocks of a launch share.
struct grid_memory {
    int device;
    std::vector<std::byte> parameters;
    counts& counted;
    race_detector races{};
    simulator::memory_range recent{};
    /// Whether a thread has done anything that another could be waiting for.
    bool has_changed = false;
};

/// Ends the kernel with an account of what one lane has done.
[[noreturn]] void raise(cudaError_t status, const std::string& what, const warp& w, const instruction& in,
                        std::size_t lane);

class block_memory {
public:
    block_clock clock;

    block_memory(grid_memory& grid, std::uint32_t block, std::size_t shared_bytes)
        : clock{block}, grid_(grid), shared_(shared_bytes, std::byte{0xFF}) {}

    using pointers = std::array<std::byte*, warp_size>;

    /// Where each lane's access is on the host. `base` is the position of the address among the operands.
    pointers access(const warp& w, const instruction& in, lane_mask lanes, std::size_t base, std::size_t bytes,
                    access_kind kind);

private:
    std::span<std::byte> range_for(const warp& w, state_space space, std::uint64_t address, std::size_t lane);

    grid_memory& grid_;
    std::vector<std::byte> shared_;
    race_detector shared_races_;
};

}  // namespace executor
