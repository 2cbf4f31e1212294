// The state spaces as a block sees them. Every access is checked and counted here.
#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>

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
    std::unordered_set<std::uint64_t> sectors_loaded{}, sectors_stored{};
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
    pointers access(warp& w, const instruction& in, lane_mask lanes, std::size_t base, std::size_t bytes,
                    access_kind kind);

    std::span<const std::byte> parameters() const { return grid_.parameters; }

private:
    void count_traffic(warp& w, const machine_instruction& in, std::span<const std::uint64_t> sectors, bool writes);
    std::span<std::byte> range_for(const warp& w, state_space space, std::uint64_t address, std::size_t lane);

    grid_memory& grid_;
    std::vector<std::byte> shared_;
    race_detector shared_races_;
    /// The trip with which each sector comes into the multiprocessor's cache. It stays until it is written.
    std::unordered_map<std::uint64_t, unsigned> arrivals_;
};

}  // namespace executor
