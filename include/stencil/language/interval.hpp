// Ranges of levels, and of points along i and j.
#pragma once

#include <concepts>

#include "stencil/language/argument.hpp"
#include "stencil/language/extent.hpp"

namespace stencil {
namespace detail {

/// A bound is held as its index in a column of this length, where bounds from the two ends cannot meet.
inline constexpr index_t long_column = index_t{1} << 40;

STENCIL_FN bool is_from_end(index_t level) { return level > long_column / 2; }

/// Where `level` lies in a column of `nk` levels.
STENCIL_FN index_t level_in(index_t level, index_t nk) { return is_from_end(level) ? level - long_column + nk : level; }

/// If `Argument` is not void, `level` counts from the number that is bound to it. If it is from the end, that
/// number counts back from there.
template <class Argument = void>
struct bound {
    using argument = Argument;
    index_t level;
    friend STENCIL_FN bound operator+(bound b, int levels) { return {b.level + levels}; }
    friend STENCIL_FN bound operator-(bound b, int levels) { return {b.level - levels}; }
};

// With an `int` as the second parameter, clang would try these on a double and a `bound_integer`, and stop.
template <argument Argument, std::convertible_to<int> Levels>
constexpr bound<Argument> operator+(Argument /*name*/, Levels levels) {
    return {static_cast<int>(levels)};
}
template <argument Argument, std::convertible_to<int> Levels>
constexpr bound<Argument> operator-(Argument /*name*/, Levels levels) {
    return {-static_cast<int>(levels)};
}

// Not constexpr, so that reaching it stops the compilation with its name.
inline void an_argument_can_be_subtracted_only_from_stencil_end() {}

/// As in `end - n`.
template <argument Argument>
constexpr auto operator-(bound<> from, Argument /*name*/) {
    if (!is_from_end(from.level)) an_argument_can_be_subtracted_only_from_stencil_end();
    return bound<Argument>{from.level};
}

template <class Argument>
constexpr bound<Argument> bound_of(bound<Argument> b) {
    return b;
}
template <argument Argument>
constexpr bound<Argument> bound_of(Argument /*name*/) {
    return {0};
}
constexpr bound<> bound_of(std::integral auto n) {
    const auto level = static_cast<index_t>(n);
    return {level < 0 ? long_column + level : level};
}

template <int Axis, index_t Lower, index_t Upper, class From = void, class To = void>
struct interval_t {
    static constexpr int axis = Axis;
};

template <int Axis, auto Lower, auto Upper>
using interval_for =
    interval_t<Axis, bound_of(Lower).level, bound_of(Upper).level, typename decltype(bound_of(Lower))::argument,
               typename decltype(bound_of(Upper))::argument>;

}  // namespace detail

/// The first point of an axis, and the one past its last. Both take offsets: `begin + 1`, `end - 2`.
inline constexpr detail::bound<> begin{0}, end{detail::long_column};

/// The levels from `Lower` up to but not including `Upper`. A negative bound counts from the end. A bound may be an
/// `arg`, or `end` less one, with an offset. Each run binds that to an integer.
template <auto Lower, auto Upper>
inline constexpr detail::interval_for<2, Lower, Upper> interval{};

/// Likewise along i and along j of the global domain.
template <auto Lower, auto Upper>
inline constexpr detail::interval_for<0, Lower, Upper> interval_i{};
template <auto Lower, auto Upper>
inline constexpr detail::interval_for<1, Lower, Upper> interval_j{};

}  // namespace stencil
