// The points from which a read is made, if tests of the position guard it.
#pragma once

#include "stencil/ir/program.hpp"

namespace stencil::detail {

/// The smallest span that holds those of some points on which a test holds, if it compares them with `bound`.
constexpr span passing(span points, position_test::relation is, index_t bound) {
    using relation = position_test::relation;
    if (is == relation::not_at)
        return {points.lower + (points.lower == bound ? 1 : 0), points.upper - (points.upper == bound + 1 ? 1 : 0)};
    return intersection(points, {is == relation::below ? points.lower : bound, is == relation::from ? points.upper
                                                                               : is == relation::at ? bound + 1
                                                                                                    : bound});
}

/// A value of an argument that no test can use.
inline constexpr index_t no_integer = max_index;

/// Of the points `from`, counted from a run's first, those on which these guards of a stage hold.
/// `integer_in(slot)` is the integer that is bound to a slot, or `no_integer`.
template <class Integers>
constexpr box guarded_points(const stage_info& stage, unsigned guards, box from, const part& where,
                             const Integers& integer_in) {
    for (box before{}; guards != 0 && !from.empty() && before != from;) {
        before = from;
        for (int n = 0; n < stage.tests.size; ++n) {
            const position_test& test = stage.tests[n];
            const index_t base = test.slot >= 0  ? integer_in(test.slot)
                                 : test.from_end ? along(where.global_size, test.axis)
                                                 : 0;
            if ((guards >> n & 1) != 0 && base != no_integer)
                along(from, test.axis) =
                    passing(along(from, test.axis), test.is, base + test.shift - along(where.origin, test.axis));
        }
    }
    return from;
}

constexpr index_t no_integers(int /*slot*/) { return no_integer; }

/// Likewise for an interval of levels, in a long column.
constexpr levels guarded_levels(const stage_info& stage, const access& a, const levels& on) {
    const span left = guarded_points(stage, a.guards, {whole_axis(), whole_axis(), {on.lower(), on.upper()}},
                                     {{}, {long_column, long_column, long_column}}, no_integers)
                          .k;
    return a.guards == 0 || left.size() <= 0 ? on : levels_between(left.lower, left.upper);
}

}  // namespace stencil::detail
