// The grid points around each source or receiver, and their weights.
#pragma once

#include <algorithm>
#include <vector>

#include "stencil/stepping/sparse_rule.hpp"

namespace stencil::detail {

template <class = void>
struct support_table {
    std::vector<double> weights;  ///< Those of the points, and then a 1.
    std::vector<support> supports{};
    int axis;  ///< They are in the order of their lower ends along it, which is that in which sources are added.

    /// For an array of this size, that has the points `memory`. Throws `error` if one with a weight is not among those.
    support_table(const sparse_rule& rule, const shape& size, const box& memory)
        : weights(weights_of(*rule.points).values),
          axis(size.k > 1   ? 2
               : size.j > 1 ? 1
                            : 0) {
        weights.push_back(1);
        box allowed = memory;
        for (int n = 0; n < 3; ++n)
            if (along(size, n) <= 1) along(allowed, n) = {0, along(size, n)};
        for (index_t point = 0; point < rule.points->size(); ++point) add(rule, point, allowed);
        sort();
    }

    /// Stably. Clang warns of libstdc++ 12's `stable_sort`.
    void sort() {
        std::vector<std::pair<index_t, std::size_t>> order(supports.size());
        for (std::size_t n = 0; n < order.size(); ++n) order[n] = {along(supports[n].points, axis).lower, n};
        std::ranges::sort(order);
        const std::vector<support> unsorted = supports;
        for (std::size_t n = 0; n < order.size(); ++n) supports[n] = unsorted[order[n].second];
    }

    /// One grid point with the weight 1.
    support single(const position& at, index_t column) const {
        const index_t one = std::ssize(weights) - 1;
        return {moved(box_of(shape{}), at), position{one, one, one} - at, column};
    }

private:
    void add(const sparse_rule& rule, index_t point, const box& allowed) {
        const location& at = (*rule.points)[point];
        const weighted_locations& all = weights_of(*rule.points);
        support& found = supports.emplace_back(support{{}, {}, rule.series.size.i == 1 ? 0 : point});
        for (int n = 0; n < 3; ++n) {
            const span range = along(allowed, n);
            if (along(at, n) < static_cast<double>(range.lower) || along(at, n) > static_cast<double>(range.upper - 1))
                fail(
                    "%s %td%s is at (%.17g, %.17g, %.17g), outside the array, which spans (%td, %td, %td) to (%td, "
                    "%td, %td). Give locations in grid indices.",
                    rule.noun(), point, rule.whose().c_str(), at.i, at.j, at.k, allowed.i.lower, allowed.j.lower,
                    allowed.k.lower, allowed.i.upper - 1, allowed.j.upper - 1, allowed.k.upper - 1);
            const index_t first = all.first(along(at, n));
            span& points = along(found.points, n) =
                range.size() == 1 ? span{0, 1} : span{first, first + index_t{2} * all.radius};
            const index_t zero = along(found.weights, n) =
                range.size() == 1 ? std::ssize(weights) - 1 : all.start(point, n) - first;
            while (points.size() > 1 && weights.begin()[zero + points.upper - 1] == 0) --points.upper;
            while (points.size() > 1 && weights.begin()[zero + points.lower] == 0) ++points.lower;
            if (!contains(range, points))
                fail(
                    "%s %td%s has weights for %c = %td to %td, outside the array, which spans %td to %td. Move it "
                    "inwards, give the array a wider halo, or make those weights zero.",
                    rule.noun(), point, rule.whose().c_str(), axis_names[n], points.lower, points.upper - 1,
                    range.lower, range.upper - 1);
        }
    }
};

}  // namespace stencil::detail
