// Tiles and bounds in 32 bits, where a device takes a quarter of the instructions to compare and to multiply.
#pragma once

#include <bit>

#include "stencil/runtime/invocation.hpp"
#include "stencil/runtime/tiles.hpp"

namespace stencil::detail {

/// A narrow coordinate stays within this, so the sum of two fits too.
inline constexpr int narrow_reach = 1 << 29;

struct narrow_span {
    int lower = 0, upper = 0;

    /// The part of it that is within reach.
    static narrow_span of(span all) {
        const auto nearest = [](index_t n) {
            return static_cast<int>(clamped<index_t>(n, -narrow_reach, narrow_reach));
        };
        return {nearest(all.lower), nearest(all.upper)};
    }
    STENCIL_FN span wide() const { return {lower, upper}; }
    STENCIL_FN int size() const { return upper - lower; }
    STENCIL_FN bool holds(int n) const { return lower <= n && n < upper; }
    STENCIL_FN bool operator==(narrow_span other) const { return lower == other.lower && upper == other.upper; }
    STENCIL_FN narrow_span within(narrow_span other) const {
        return {greatest(lower, other.lower), least(upper, other.upper)};
    }
    /// A bit for each of the first `count` numbers from 0 that it holds.
    STENCIL_FN unsigned mask(int count) const {
        return ((1U << clamped(upper, 0, count)) - 1) & ~((1U << clamped(lower, 0, count)) - 1);
    }
    /// As for a `span`.
    STENCIL_FN narrow_span widened(extent::range overlap, index_t length) const {
        return {lower == 0 ? -narrow_reach : lower + overlap.lower,
                upper == static_cast<int>(length) ? narrow_reach : upper + overlap.upper};
    }
};

struct narrow_box {
    narrow_span i{}, j{}, k{};

    static bool can_hold(const box& all) {
        constexpr span most{-narrow_reach, narrow_reach};
        return contains(most, all.i) && contains(most, all.j) && contains(most, all.k);
    }
    static narrow_box of(const box& all) {
        return {narrow_span::of(all.i), narrow_span::of(all.j), narrow_span::of(all.k)};
    }
    STENCIL_FN box wide() const { return {i.wide(), j.wide(), k.wide()}; }
    STENCIL_FN bool empty() const { return i.size() <= 0 || j.size() <= 0 || k.size() <= 0; }
    STENCIL_FN bool operator==(const narrow_box& other) const { return i == other.i && j == other.j && k == other.k; }
};

/// Divides numbers below 2 to the power of 31 by a product and a shift, after Granlund and Montgomery (1994).
struct divisor {
    unsigned value = 1, factor = 0, shift = 0;

    static divisor of(index_t number) {
        const auto own = static_cast<std::uint64_t>(number);
        const auto shift = static_cast<unsigned>(31 + std::bit_width(own - 1));
        return {static_cast<unsigned>(own), static_cast<unsigned>(((std::uint64_t{1} << shift) + own - 1) / own),
                shift};
    }
    STENCIL_FN unsigned quotient(unsigned n) const { return static_cast<unsigned>(std::uint64_t{n} * factor >> shift); }
};

/// A `tiling`. By default all its tiles are empty, which stands for one that is too large.
struct narrow_tiling {
    divisor count_i{}, count_j{};
    int tile_i = 0, tile_j = 0, tile_k = 0;

    static narrow_tiling of(const tiling& tiles) {
        return {divisor::of(tiles.count.i), divisor::of(tiles.count.j), static_cast<int>(tiles.tile.i),
                static_cast<int>(tiles.tile.j), static_cast<int>(tiles.tile.k)};
    }

    STENCIL_FN narrow_box at(index_t number, const shape& size) const {
        const auto n = static_cast<unsigned>(number);
        const unsigned row = count_i.quotient(n), level = count_j.quotient(row);
        return {part(n - row * count_i.value, tile_i, size.i), part(row - level * count_j.value, tile_j, size.j),
                part(level, tile_k, size.k)};
    }

private:
    STENCIL_FN static narrow_span part(unsigned n, int each, index_t length) {
        const int first = static_cast<int>(n) * each;
        return {first, least(first + each, static_cast<int>(length) & (2 * narrow_reach - 1))};
    }
};

}  // namespace stencil::detail
