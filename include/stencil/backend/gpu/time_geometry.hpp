// Chooses how many steps a time kernel takes at once, and its tiles.
#pragma once

#include "stencil/backend/gpu/device_job.hpp"
#include "stencil/backend/gpu/time_kernel.hpp"
#include "stencil/runtime/time_steps.hpp"

namespace stencil::detail {

/// A block's result goes to the array that it does not read, so its number of steps is odd.
class time_geometry {
public:
    time_geometry(const time_kernel_facts& kernel, const shape& size) : kernel_(kernel), size_(size) {}

    geometry of(const overlapped_tiling& blocks) const {
        const index_t height = blocks.tile.j + index_t{2} * blocks.steps * kernel_.radius.j;
        const tiling tiles{blocks.tile,
                           {divided_up(size_.i, blocks.tile.i), divided_up(size_.j, blocks.tile.j),
                            divided_up(size_.k, blocks.tile.k)}};
        return {.launch = {tiles.total(),
                           {gpu_tuning::time_tile_width, height / gpu_tuning::time_tile_rows},
                           index_t{blocks.steps} * kernel_.depth() * kernel_.plane_bytes(static_cast<int>(height))},
                .grid = {.size = size_, .tiles = tiles, .tile_count = tiles.total(), .steps = blocks.steps}};
    }

    /// No block has more than `most` steps.
    overlapped_tiling choose(gpu_device& device, const void* function, index_t most,
                             const hint::time_blocks& asked) const {
        const double points = real(size_.i) * real(size_.j) * real(size_.k);
        if (asked.steps == 1 || asked.steps == 2) return {"the hint asks for fewer than the three steps of a block"};
        if (asked.steps > 0) most = least<index_t>(most, asked.steps);
        if (most < 3) return {"a block needs three steps, and one more before an observer or the end"};
        if (!narrow_box::can_hold(box_of(size_)) || points > 1e11) return {"the domain is too large"};
        if (asked.steps == 0 && points * bytes(1, 1) <= device.facts.cache_bytes)
            return {"the arrays stay in the cache"};

        overlapped_tiling best{"it would not pay"};
        double fastest =
            asked.steps > 0 ? 1e30 : gpu_tuning::gain_in_time * greatest(clocks_for(bytes(1, 1)), issuing());
        for (int steps = 3; steps <= least<index_t>(most, gpu_tuning::most_steps_in_time); steps += 2)
            for (int threads = least(device.most_threads(function), 512) / 128 * 128; threads >= 128; threads -= 128) {
                overlapped_tiling own = with(steps, threads);
                if (own.tile.i <= 0 || own.tile.j <= 0 || of(own).launch.shared_bytes > device.facts.shared_per_block)
                    continue;
                const int resident = device.resident_blocks(function, threads, of(own).launch.shared_bytes);
                own.tile.k = asked.tile.k > 0 ? least(asked.tile.k, size_.k)
                                              : levels_for(own, index_t{resident} * device.facts.multiprocessors);
                const double time = estimate(own, resident) - (asked.steps > 0 ? 1e9 * steps : 0);
                if (resident == 0 || of(own).grid.tile_count >= narrow_reach || time >= fastest) continue;
                fastest = time;
                best = own;
            }
        return best;
    }

private:
    static double real(index_t n) { return static_cast<double>(n); }

    overlapped_tiling with(int steps, int threads) const {
        return {nullptr,
                steps,
                {gpu_tuning::time_tile_width - 2 * steps * kernel_.radius.i,
                 threads / gpu_tuning::time_tile_width * gpu_tuning::time_tile_rows - 2 * steps * kernel_.radius.j,
                 size_.k}};
    }

    /// Columns are cut for the sake of more blocks, but stay long beside the levels that fill the rings.
    index_t levels_for(overlapped_tiling own, index_t wave) const {
        while (own.tile.k >= index_t{32} * own.steps && of(own).grid.tile_count < gpu_tuning::fewest_waves * wave)
            own.tile.k = divided_up(own.tile.k, 2);
        return own.tile.k;
    }

    // Times are in the clocks that a multiprocessor takes for one step of one warp's points.

    /// For a point and a step, if each point that is stored needs so many to be computed.
    double bytes(int steps, double overlap) const {
        return (overlap * (kernel_.element + kernel_.other_bytes) + kernel_.element) / steps;
    }
    static double clocks_for(double bytes) { return 32 * bytes / gpu_tuning::bytes_per_clock; }
    /// Addresses, tests and the loop take some sixteen instructions.
    double issuing() const { return (kernel_.cost + kernel_.reads + 16) / gpu_tuning::instructions_per_clock; }

    double estimate(const overlapped_tiling& own, int resident) const {
        const geometry laid = of(own);
        const double held = real(laid.threads() * gpu_tuning::time_tile_rows);
        const double levels = real(own.tile.k + index_t{own.steps} * kernel_.radius.k);
        const double overlap =
            real(laid.grid.tile_count) * held * levels / (real(size_.i) * real(size_.j) * real(size_.k));
        const double in_flight =
            held * resident * (kernel_.element + kernel_.other_bytes) / gpu_tuning::bytes_in_flight;
        // Shared memory gives a warp a word for each lane in a clock, and a thread's rows share some of their reads.
        const double sharing = (0.8 * kernel_.reads + 1) * kernel_.element / 4;
        return greatest(clocks_for(bytes(own.steps, overlap)) / clamped(in_flight, 0.01, 1.0),
                        overlap * greatest(issuing(), sharing));
    }

    time_kernel_facts kernel_;
    shape size_;
};

}  // namespace stencil::detail
