// Ranges of levels.
#pragma once

#include <concepts>

#include "stencil/language/extent.hpp"

namespace stencil {
namespace detail {

/// A level is held as its index in a column of this length, where bounds from the two ends cannot meet.
inline constexpr index_t long_column = index_t{1} << 40;

STENCIL_FN bool is_from_end(index_t level) { return level > long_column / 2; }

/// Where `level` lies in a column of `nk` levels.
STENCIL_FN index_t level_in(index_t level, index_t nk) { return is_from_end(level) ? level - long_column + nk : level; }

struct bound {
    index_t level;
    friend constexpr bound operator+(bound b, int levels) { return {b.level + levels}; }
    friend constexpr bound operator-(bound b, int levels) { return {b.level - levels}; }
};

constexpr index_t level_of(bound b) { return b.level; }
constexpr index_t level_of(std::integral auto n) {
    const auto level = static_cast<index_t>(n);
    return level < 0 ? long_column + level : level;
}

template <index_t Lower, index_t Upper>
struct interval_t {};

}  // namespace detail

/// The first level, and the one past the last. Both take offsets: `begin + 1`, `end - 2`.
inline constexpr detail::bound begin{0}, end{detail::long_column};

/// The levels from `Lower` up to but not including `Upper`. A negative bound counts from the end.
template <auto Lower, auto Upper>
inline constexpr detail::interval_t<detail::level_of(Lower), detail::level_of(Upper)> interval{};

}  // namespace stencil
