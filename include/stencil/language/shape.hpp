// Sizes, positions and boxes on the grid.
#pragma once

#include "stencil/language/extent.hpp"

namespace stencil {

/// The number of points along each axis. Axes that are left out have one: `{512, 512}` is a plane.
struct shape {
    index_t i = 1, j = 1, k = 1;
    friend constexpr bool operator==(const shape&, const shape&) = default;
};

/// A point of the grid. (0, 0, 0) is the first interior point.
struct position {
    index_t i = 0, j = 0, k = 0;
    friend constexpr bool operator==(const position&, const position&) = default;
};

/// The distance, in elements, between neighbours along each axis.
struct strides {
    index_t i = 0, j = 0, k = 0;
    friend constexpr bool operator==(const strides&, const strides&) = default;
};

/// A box of points.
struct domain {
    position origin{};
    shape size{};
    friend constexpr bool operator==(const domain&, const domain&) = default;
};

/// Says that the fields of a call are part of a global domain, with their (0, 0, 0) at its `origin`.
struct part {
    position origin{};
    shape global_size{};
    friend constexpr bool operator==(const part&, const part&) = default;
};

namespace detail {

inline constexpr char axis_names[] = "ijk";

/// The member for axis 0, 1 or 2.
template <class Triple>
STENCIL_FN auto& along(Triple& triple, int axis) {
    return axis == 0 ? triple.i : axis == 1 ? triple.j : triple.k;
}

/// Half-open.
struct span {
    index_t lower = 0, upper = 0;
    STENCIL_FN index_t size() const { return upper - lower; }
    STENCIL_FN bool holds(index_t n) const { return lower <= n && n < upper; }
    friend constexpr bool operator==(span, span) = default;
};

struct box {
    span i{}, j{}, k{};
    STENCIL_FN bool empty() const { return i.size() <= 0 || j.size() <= 0 || k.size() <= 0; }
    friend constexpr bool operator==(const box&, const box&) = default;
};

STENCIL_FN span intersection(span a, span b) { return {greatest(a.lower, b.lower), least(a.upper, b.upper)}; }
STENCIL_FN box intersection(const box& a, const box& b) {
    return {intersection(a.i, b.i), intersection(a.j, b.j), intersection(a.k, b.k)};
}

STENCIL_FN span hull(span a, span b) { return {least(a.lower, b.lower), greatest(a.upper, b.upper)}; }
STENCIL_FN box hull(const box& a, const box& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    return {hull(a.i, b.i), hull(a.j, b.j), hull(a.k, b.k)};
}

STENCIL_FN span moved(span s, index_t by) { return {s.lower + by, s.upper + by}; }
STENCIL_FN box moved(const box& b, position by) { return {moved(b.i, by.i), moved(b.j, by.j), moved(b.k, by.k)}; }

STENCIL_FN box box_of(const shape& size) { return {{0, size.i}, {0, size.j}, {0, size.k}}; }

/// Calls `action(position)` for each point, with i fastest.
void for_each_in(const box& points, auto action) {
    for (index_t k = points.k.lower; k < points.k.upper; ++k)
        for (index_t j = points.j.lower; j < points.j.upper; ++j)
            for (index_t i = points.i.lower; i < points.i.upper; ++i) action(position{i, j, k});
}

constexpr position corner_of(const box& points) { return {points.i.lower, points.j.lower, points.k.lower}; }
constexpr shape size_of(const box& points) { return {points.i.size(), points.j.size(), points.k.size()}; }
constexpr position negated(position at) { return {-at.i, -at.j, -at.k}; }

STENCIL_FN position operator+(position a, position b) { return {a.i + b.i, a.j + b.j, a.k + b.k}; }
constexpr position operator-(position a, position b) { return a + negated(b); }
constexpr bool contains(span outer, span inner) { return outer.lower <= inner.lower && inner.upper <= outer.upper; }

/// No size, halo or origin may reach this, so that sums of them cannot overflow.
inline constexpr index_t max_index = index_t{1} << 56;

STENCIL_FN span whole_axis() { return {-max_index, max_index}; }

template <class Triple>
constexpr bool all_within(const Triple& triple, index_t lowest) {
    return least(triple.i, least(triple.j, triple.k)) >= lowest &&
           greatest(triple.i, greatest(triple.j, triple.k)) < max_index;
}

}  // namespace detail
}  // namespace stencil
