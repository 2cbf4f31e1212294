// Colours blocks of elements, so that no two of one colour write the same target.
#pragma once

#include <bit>

#include "stencil/mesh/map.hpp"

namespace stencil::mesh::detail {

/// A way in which a loop writes elements of a set.
struct conflict {
    const elements* targets;
    const links* through;  ///< Null for each element itself.
};

/// Gives each block the lowest colour that none of its targets has had.
class colourer {
public:
    colourer(const selection& over, const std::vector<conflict>& conflicts) : over_(over), conflicts_(conflicts) {
        index_t count = 0;
        for (const conflict& each : conflicts) {
            const auto first = std::ranges::find(conflicts, each.targets, &conflict::targets);
            starts_.push_back(&*first == &each ? std::exchange(count, count + each.targets->held)
                                               : starts_[first - conflicts.begin()]);
        }
        taken_ = sequence<std::uint64_t>(count);
    }

    int next(span block) {
        std::uint64_t taken = 0;
        for_each_target(block, [&](index_t target) { taken |= taken_[target]; });
        int colour = std::countr_one(taken);
        if (colour < bits) {
            for_each_target(block, [&](index_t target) { taken_[target] |= std::uint64_t{1} << colour; });
            return colour;
        }
        // Beyond the bits, a block follows the last one on any of its targets. That keeps the work linear.
        if (free_from_.empty()) free_from_ = sequence<int>(taken_.size(), bits);
        for_each_target(block, [&](index_t target) { colour = greatest(colour, free_from_[target]); });
        for_each_target(block, [&](index_t target) { free_from_[target] = colour + 1; });
        return colour;
    }

private:
    static constexpr int bits = 64;

    template <class Action>
    void for_each_target(span block, Action action) const {
        for (index_t n = 0; n < starts_.size(); ++n) {
            const links* const through = conflicts_.begin()[n].through;
            for (index_t item = block.lower; item < block.upper; ++item)
                for (int entry = 0; entry < entries_of(through); ++entry) {
                    const int target =
                        through != nullptr ? (*through)(over_.element(item), entry) : over_.element(item);
                    if (target >= 0) action(starts_[n] + target);
                }
        }
    }

    const selection& over_;
    const std::vector<conflict>& conflicts_;
    sequence<index_t> starts_;
    sequence<std::uint64_t> taken_;
    sequence<int> free_from_;
};

/// Cuts the runs of items into blocks of at most this size, and calls `action(colour, block)` for each in order.
void colour_blocks(const selection& over, const std::vector<span>& runs, const std::vector<conflict>& conflicts,
                   index_t size, auto action) {
    colourer colours(over, conflicts);
    for (const span& run : runs)
        for (index_t first = run.lower; first < run.upper; first += size) {
            const span block{first, least(first + size, run.upper)};
            action(colours.next(block), block);
        }
}

}  // namespace stencil::mesh::detail
