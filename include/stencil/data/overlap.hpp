// Whether two strided arrays share a byte.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <utility>

#include "stencil/data/shape.hpp"

namespace stencil::detail {

/// The elements of `points` in an array whose strides are in bytes.
struct byte_array {
    std::uintptr_t origin = 0;
    strides steps{};
    index_t element = 0;
    box points{};
};

/// Looks for whole numbers of steps whose sum lies in a range. The search is exact, and quick for the layouts that
/// programs use; if it takes too long, it reports a sum.
class step_sum {
public:
    /// Adds `step` times any one number in `times`.
    [[gnu::cold]] void add(index_t step, span times) {
        base_ += step * (step > 0 ? times.lower : times.upper - 1);
        const term added{step > 0 ? step : -step, times.size() - 1};
        if (added.step == 0 || added.most == 0) return;
        reach_ += added.step * added.most;
        int n = 0;
        while (n < count_ && terms_[n].step != added.step) ++n;
        if (n < count_) {
            terms_[n].most += added.most;
            return;
        }
        for (terms_[count_++] = added; n > 0 && terms_[n - 1].step < terms_[n].step; --n)
            std::swap(terms_[n - 1], terms_[n]);
    }

    bool can_fall_in(index_t lowest, index_t highest) { return search(0, lowest - base_, highest - base_, reach_); }

private:
    struct term {
        index_t step, most;
    };

    [[gnu::cold]] bool search(int n, index_t lowest, index_t highest, index_t reach) {
        if (highest < 0 || lowest > reach) return false;
        if (n == count_ || --patience_ < 0) return true;
        index_t unit = 0;
        for (int m = n; m < count_; ++m) unit = std::gcd(unit, terms_[m].step);
        if (highest / unit * unit < lowest) return false;

        const auto [step, most] = terms_[n];
        reach -= step * most;
        for (index_t times = least(most, highest / step); times >= 0 && times * step + reach >= lowest; --times)
            if (search(n + 1, lowest - times * step, highest - times * step, reach)) return true;
        return false;
    }

    term terms_[6]{};
    int count_ = 0;
    index_t base_ = 0, reach_ = 0;
    int patience_ = 1'000'000;
};

/// The bytes from an array's lowest to its highest, counted from its origin.
inline span byte_span(const byte_array& a) {
    span bytes{0, a.element};
    for (int axis = 0; axis < 3; ++axis) {
        const index_t first = along(a.steps, axis) * along(a.points, axis).lower;
        const index_t last = along(a.steps, axis) * (along(a.points, axis).upper - 1);
        bytes = {bytes.lower + least(first, last), bytes.upper + greatest(first, last)};
    }
    return bytes;
}

inline bool overlap(const byte_array& a, const byte_array& b) {
    if (a.points.empty() || b.points.empty()) return false;
    const auto distance = static_cast<index_t>(b.origin - a.origin);
    const span first = byte_span(a);
    const span second = byte_span(b);
    if (first.upper <= second.lower + distance || second.upper + distance <= first.lower) return false;

    step_sum difference;
    for (int axis = 0; axis < 3; ++axis) {
        difference.add(along(a.steps, axis), along(a.points, axis));
        difference.add(-along(b.steps, axis), along(b.points, axis));
    }
    return difference.can_fall_in(distance - a.element + 1, distance + b.element - 1);
}

/// Whether two different points of an array share a byte.
inline bool overlaps_itself(byte_array a) {
    // By symmetry, it is enough to compare the first layer along an axis with the others, and go on within it.
    // Taking the longest stride first lets the plain test of spans decide.
    int axes[] = {2, 1, 0};
    const auto length = [&a](int axis) { return greatest(along(a.steps, axis), -along(a.steps, axis)); };
    for (const int n : {0, 1, 0})
        if (length(axes[n]) < length(axes[n + 1])) std::swap(axes[n], axes[n + 1]);
    for (const int axis : axes) {
        byte_array rest = a;
        along(a.points, axis).upper = ++along(rest.points, axis).lower;
        if (overlap(a, rest)) return true;
    }
    return false;
}

}  // namespace stencil::detail
