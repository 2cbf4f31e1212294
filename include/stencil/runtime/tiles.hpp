// A domain that is cut into equal tiles, but for those at its upper edges.
#pragma once

#include "stencil/language/shape.hpp"

namespace stencil::detail {

enum class tile_reason : char { threads, option, cache, estimate };

struct tiling {
    shape tile{};
    shape count{};
    bool has_layers = false;  ///< The phases of a tile take turns every few levels.
    bool in_stacks = false;   ///< A thread takes the tiles above one another first.
    tile_reason why = tile_reason::threads;

    STENCIL_FN index_t total() const { return count.i * count.j * count.k; }

    /// In the order of a field's memory.
    STENCIL_FN position first_point(index_t n) const {
        const index_t row = n / count.i;
        const index_t level = row / count.j;
        return {(n - row * count.i) * tile.i, (row - level * count.j) * tile.j, level * tile.k};
    }

    STENCIL_FN box at(const position& first, const shape& size) const {
        return intersection(moved(box_of(tile), first), {{first.i, size.i}, {first.j, size.j}, {first.k, size.k}});
    }

    box operator()(index_t n, const shape& size) const {
        return total() == 1 ? box_of(size) : at(first_point(n), size);
    }
};

}  // namespace stencil::detail
