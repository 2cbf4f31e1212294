// Who owns each point of a domain.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "stencil/data/layout.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil {

/// A domain that is cut into blocks along each axis.
struct partition {
    /// The widths of the blocks, which add up to the axis. A block may be empty. No widths leave the axis whole.
    std::vector<index_t> i{}, j{}, k{};
    /// The number of the place, or the rank, that has a block, given which it is along each axis. Without one, the
    /// blocks of each axis are dealt to its places in turn.
    std::function<int(position block)> owner{};
};

/// It is given the size of the domain, and how many places there are along each axis.
using partitioner = std::function<partition(shape size, shape places)>;

namespace detail {

inline constexpr index_t most_blocks = index_t{1} << 22;

inline void check_block_count(index_t count) {
    if (count > most_blocks) fail("a domain can be cut into at most %td blocks. Use larger ones.", most_blocks);
}

}  // namespace detail

namespace partitioners {

/// One block for each place. Their widths differ by at most one.
inline partitioner blocked() {
    return [](shape size, shape places) {
        partition cut;
        for (int axis = 0; axis < 3; ++axis)
            for (index_t n = 0, all = detail::along(size, axis), count = detail::along(places, axis); n < count; ++n)
                detail::along(cut, axis).push_back(all / count + (n < all % count ? 1 : 0));
        return cut;
    };
}

/// Tiles of this size, dealt to the places in turn. An axis with one place stays whole.
inline partitioner tiled(shape tile) {
    if (!detail::all_within(tile, 1))
        detail::fail("a tile cannot have %td x %td x %td points. Give it at least one.", tile.i, tile.j, tile.k);
    return [tile](shape size, shape places) {
        partition cut;
        for (int axis = 0; axis < 3; ++axis) {
            const index_t all = detail::along(size, axis), width = detail::along(tile, axis);
            if (detail::along(places, axis) == 1) continue;
            detail::check_block_count(all / width);
            for (index_t first = 0; first < all; first += width)
                detail::along(cut, axis).push_back(detail::least(width, all - first));
        }
        return cut;
    };
}

/// Tiles that are one point wide.
inline partitioner cyclic() { return tiled({1, 1, 1}); }

}  // namespace partitioners

namespace detail {

/// Fills the zeros of `wanted` so that it holds `count` places: with as few idle as can be, and then the least halo.
inline shape places_for(const shape& size, const shape& wanted, index_t count) {
    constexpr double cost_in_i = 4;  // That halo is strided, and its boundary region is not vectorised well.
    shape best{0, 0, 0};
    std::pair<index_t, double> lowest{};
    const auto suits = [](index_t asked, index_t n, index_t all) { return all % n == 0 && (asked == 0 || asked == n); };
    for (index_t k = 1; k <= count; ++k)
        for (index_t i = 1; suits(wanted.k, k, count) && i <= count / k; ++i) {
            const index_t j = count / k / i;
            if (!suits(wanted.i, i, count / k) || !suits(wanted.j, j, j)) continue;
            const auto cuts = [](index_t n, index_t all) {
                return static_cast<double>(n - 1) / static_cast<double>(all);
            };
            const std::pair own{-least(i, size.i) * least(j, size.j) * least(k, size.k),
                                cost_in_i * cuts(i, size.i) + cuts(j, size.j) + cuts(k, size.k)};
            if (best.i != 0 && own >= lowest) continue;
            best = {i, j, k};
            lowest = own;
        }
    if (best.i == 0)
        fail("%td places cannot be arranged as %td x %td x %td. Give numbers with that product, or 0 for an open one.",
             count, wanted.i, wanted.j, wanted.k);
    return best;
}

/// A partition that has been checked, without its empty blocks. Blocks are numbered with i fastest.
class block_layout {
public:
    block_layout() = default;

    block_layout(const shape& size, const shape& places, const partition& cut) {
        std::vector<index_t> kept[3];
        for (int axis = 0; axis < 3; ++axis) kept[axis] = take_widths(axis, along(cut, axis), along(size, axis));
        check_block_count(capped_product(capped_product(counts_.i, counts_.j), counts_.k));
        for_each_in(box_of(counts_), [&](position at) {
            for (int axis = 0; axis < 3; ++axis) along(at, axis) = kept[axis].begin()[along(at, axis)];
            const index_t in_turn = at.i % places.i + places.i * (at.j % places.j + places.j * (at.k % places.k));
            const int owner = cut.owner ? cut.owner(at) : static_cast<int>(in_turn);
            if (owner < 0 || owner >= places.i * places.j * places.k)
                fail("the partitioner gives block (%td, %td, %td) to place %d, but there are only 0 to %td.", at.i,
                     at.j, at.k, owner, places.i * places.j * places.k - 1);
            owners_.push_back(owner);
        });
    }

    const shape& counts() const { return counts_; }
    int size() const { return static_cast<int>(owners_.size()); }
    int owner(int block) const { return owners_.begin()[block]; }

    int number_of(position at) const { return static_cast<int>(at.i + counts_.i * (at.j + counts_.j * at.k)); }
    position position_of(int block) const {
        return {block % counts_.i, block / counts_.i % counts_.j, block / counts_.i / counts_.j};
    }

    span points(int axis, index_t n) const { return {starts_[axis].begin()[n], starts_[axis].begin()[n + 1]}; }
    box points(int block) const {
        const position at = position_of(block);
        return {points(0, at.i), points(1, at.j), points(2, at.k)};
    }

    /// Which block along an axis has a point. The outermost ones have all that lies beyond them.
    index_t block_at(int axis, index_t point) const {
        const std::vector<index_t>& starts = starts_[axis];
        return std::upper_bound(starts.begin() + 1, starts.end() - 1, point) - starts.begin() - 1;
    }

private:
    /// Returns the numbers of those that are not empty.
    std::vector<index_t> take_widths(int axis, std::vector<index_t> widths, index_t length) {
        if (widths.empty()) widths = {length};
        std::vector<index_t> kept;
        std::vector<index_t>& starts = starts_[axis] = {0};
        bool fits = true;
        for (index_t n = 0; n < std::ssize(widths) && fits; ++n) {
            const index_t width = widths.begin()[n];
            fits = width >= 0 && width <= length - starts.back();
            if (!fits || width == 0) continue;
            starts.push_back(starts.back() + width);
            kept.push_back(n);
        }
        if (!fits || starts.back() != length)
            fail("the partitioner's widths in %c must add up to %td, and none may be negative.", axis_names[axis],
                 length);
        along(counts_, axis) = std::ssize(kept);
        return kept;
    }

    std::vector<index_t> starts_[3];  ///< With the end of the axis last.
    shape counts_;
    std::vector<int> owners_;
};

}  // namespace detail
}  // namespace stencil
