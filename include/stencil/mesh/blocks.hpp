// Cuts the items of a loop into coloured blocks, and deals those to the threads.
#pragma once

#include <vector>

#include "stencil/mesh/colouring.hpp"

namespace stencil::mesh::detail {

/// For threads, each colour has a share of the blocks for each thread. For a device, each block is a colour and a
/// launch.
struct schedule {
    sequence<span> blocks{};
    sequence<index_t> shares{1};  ///< Where each starts among the blocks, and where the last ends.
    int threads = 1;
    /// For a device, the elements that the blocks count, if they are not the loop's own items.
    table<int> list{};

    index_t colours() const { return (shares.size() - 1) / threads; }
};

inline index_t size_of(const std::vector<span>& runs) {
    index_t count = 0;
    for (const span& run : runs) count += run.size();
    return count;
}

/// Blocks of one size, dealt to the threads.
struct block_trial {
    sequence<span> blocks{};
    sequence<index_t> shares{1};
    double time = 0;  ///< In items.

    block_trial(const selection& over, const std::vector<span>& runs, const std::vector<conflict>& conflicts,
                index_t size, int threads) {
        // In nodes. At the start of a block, its streams from memory have to get going.
        constexpr double barrier = 200, call = 4, start = 150;
        const auto height = static_cast<double>(greatest<index_t>(over.tallest(), 1));
        sequence<std::vector<span>> colours;
        colour_blocks(over, runs, conflicts, size, [&](int colour, span block) {
            if (colour >= colours.size()) colours.emplace_back();
            colours[colour].push_back(block);
        });
        for (const std::vector<span>& own : colours) {
            const index_t all = size_of(own);
            auto next = own.begin();
            double longest = 0;
            for (index_t thread = 1, done = 0; thread <= threads; ++thread) {
                double spent = 0;
                for (; next != own.end() && (2 * done + next->size()) * threads <= 2 * all * thread;
                     done += next++->size()) {
                    blocks.push_back(*next);
                    const auto items = static_cast<double>(next->size());
                    spent += items + call / height + least(start / height, items / 4);
                }
                shares.push_back(blocks.size());
                longest = greatest(longest, spent);
            }
            time += longest + barrier / height;
        }
    }
};

/// Large blocks keep the order of the mesh, and so its locality. They shrink until the threads can share each colour
/// evenly. If no size gains anything, one thread does it all.
inline schedule* blocks_for(const selection& over, const std::vector<span>& runs,
                            const std::vector<conflict>& conflicts, int threads, index_t wanted_size) {
    constexpr index_t whole_vectors = 16;
    const index_t count = size_of(runs), unit = over.whole->extruded ? 1 : whole_vectors;
    const auto size_for = [&](index_t parts) {
        return rounded_up(greatest<index_t>(divided_up(count, parts), 1), unit);
    };
    const auto keep = [](block_trial trial, int team) {
        return new schedule{std::move(trial.blocks), std::move(trial.shares), team};
    };
    if (wanted_size > 0) return keep({over, runs, conflicts, wanted_size, threads}, threads);
    if (conflicts.empty() || threads == 1) return keep({over, runs, {}, size_for(threads), threads}, threads);

    block_trial best(over, runs, {}, size_for(1), 1);
    int team = 1;
    for (index_t parts = index_t{16} * threads;; parts *= 4) {
        block_trial trial(over, runs, conflicts, size_for(parts), threads);
        if (trial.time < 0.95 * best.time) {
            best = std::move(trial);
            team = threads;
        }
        if (best.time * threads <= 1.06 * static_cast<double>(count) || size_for(parts) == unit)
            return keep(std::move(best), team);
    }
}

}  // namespace stencil::mesh::detail
