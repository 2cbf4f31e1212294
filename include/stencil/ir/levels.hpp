// Sets of levels in a column whose length is not yet known.
#pragma once

#include "stencil/ir/containers.hpp"
#include "stencil/language/interval.hpp"
#include "stencil/language/shape.hpp"

namespace stencil::detail {

/// A half-open range of levels. Each side has a term from the start and one from the end, and the outer one counts,
/// so a hull is exact for every column length.
struct levels {
    static constexpr index_t absent = index_t{1} << 60;

    index_t lower_from_start = absent, lower_from_end = absent;
    index_t upper_from_start = -absent, upper_from_end = -absent;

    STENCIL_FN index_t lower(index_t nk = long_column) const { return least(lower_from_start, nk + lower_from_end); }
    STENCIL_FN index_t upper(index_t nk = long_column) const { return greatest(upper_from_start, nk + upper_from_end); }
    friend constexpr bool operator==(const levels&, const levels&) = default;
};

/// From two levels of the long column.
constexpr levels levels_between(index_t lower, index_t upper) {
    levels result;
    (is_from_end(lower) ? result.lower_from_end : result.lower_from_start) = level_in(lower, 0);
    (is_from_end(upper) ? result.upper_from_end : result.upper_from_start) = level_in(upper, 0);
    return result;
}

inline constexpr levels whole_column = levels_between(0, long_column);

constexpr levels shifted(levels given, extent::range by) {
    if (given.lower_from_start != levels::absent) given.lower_from_start += by.lower;
    if (given.lower_from_end != levels::absent) given.lower_from_end += by.lower;
    if (given.upper_from_start != -levels::absent) given.upper_from_start += by.upper;
    if (given.upper_from_end != -levels::absent) given.upper_from_end += by.upper;
    return given;
}

constexpr levels hull(const levels& a, const levels& b) {
    return {least(a.lower_from_start, b.lower_from_start), least(a.lower_from_end, b.lower_from_end),
            greatest(a.upper_from_start, b.upper_from_start), greatest(a.upper_from_end, b.upper_from_end)};
}

/// Without the terms that count in no column of `shortest` levels or more, so that equal ranges compare equal.
constexpr levels simplified(levels given, index_t shortest) {
    if (shortest + given.lower_from_end >= given.lower_from_start) given.lower_from_end = levels::absent;
    if (shortest + given.upper_from_end >= given.upper_from_start) given.upper_from_start = -levels::absent;
    return given;
}

/// Whether the two share a level in some column of `shortest` levels or more.
constexpr bool may_meet(const levels& a, const levels& b, index_t shortest) {
    // The gap between two ranges is concave in the column's length, so the two extreme lengths decide.
    const auto below = [shortest](const levels& x, const levels& y) {
        return x.upper(shortest) <= y.lower(shortest) && x.upper() <= y.lower();
    };
    return !below(a, b) && !below(b, a);
}

inline constexpr index_t no_column = levels::absent;

/// The shortest column in which the union of `parts` holds all of `wanted`, or `no_column`. The parts are intervals
/// of stages, whose bounds do not cross.
constexpr index_t shortest_to_cover(slice<const levels> parts, const levels& wanted) {
    index_t lower = wanted.lower();
    index_t upper = lower;
    for (bool grown = true; grown;) {
        grown = false;
        for (const levels& part : parts) {
            const bool touches = part.lower() <= upper && part.upper() >= lower;
            if (!touches || (part.lower() >= lower && part.upper() <= upper)) continue;
            lower = least(lower, part.lower());
            upper = greatest(upper, part.upper());
            grown = true;
        }
    }
    if (upper < wanted.upper()) return no_column;
    return greatest(is_from_end(lower) ? 0 : lower - wanted.lower_from_end,
                    is_from_end(upper) ? wanted.upper_from_start - level_in(upper, 0) : 0);
}

/// Points relative to the domain: its plane widened by an extent, on some levels. Empty by default.
struct region {
    extent plane{};
    detail::levels levels{};

    constexpr bool empty() const { return levels.upper_from_start + levels.upper_from_end == -2 * levels::absent; }
    friend constexpr bool operator==(const region&, const region&) = default;
};

/// The points of a region, in a domain of this size.
STENCIL_FN box box_of(const region& area, const shape& size) {
    return {{area.plane.i.lower, size.i + area.plane.i.upper},
            {area.plane.j.lower, size.j + area.plane.j.upper},
            {area.levels.lower(size.k), area.levels.upper(size.k)}};
}

constexpr bool leaves_domain(const region& r) {
    return !r.empty() && (is_horizontal(r.plane) || r.levels.lower() < 0 || r.levels.upper() > long_column);
}

constexpr region shifted(const region& r, const extent& by) {
    return {horizontal(sum(r.plane, by)), shifted(r.levels, by.k)};
}

constexpr region hull(const region& a, const region& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    return {hull(a.plane, b.plane), hull(a.levels, b.levels)};
}

}  // namespace stencil::detail
