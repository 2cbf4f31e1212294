// Whether two strided arrays share a byte.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>

#include "stencil/language/element.hpp"
#include "stencil/language/shape.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

/// Some elements of an array: a range along each of its axes and data dimensions.
struct byte_array {
    struct dimension {
        index_t step;  ///< In bytes.
        span range;

        bool operator==(const dimension&) const = default;
    };

    std::uintptr_t origin;
    index_t element;
    int rank = 0;
    dimension dimensions[3 + max_rank];

    // NOLINTNEXTLINE(*-member-init): those beyond the rank are never read.
    byte_array(std::uintptr_t first, const strides& steps, index_t bytes, const box& points)
        : origin(first), element(bytes) {
        for (int axis = 0; axis < 3; ++axis) add(along(steps, axis), along(points, axis));
    }

    void add(index_t step, span range) { dimensions[rank++] = {step, range}; }
    const dimension* begin() const { return dimensions; }
    const dimension* end() const { return dimensions + rank; }

    bool empty() const {
        for (const dimension& d : *this)
            if (d.range.size() <= 0) return true;
        return false;
    }

    bool operator==(const byte_array& other) const {
        if (origin != other.origin || element != other.element || rank != other.rank) return false;
        for (int n = 0; n < rank; ++n)
            if (dimensions[n] != other.dimensions[n]) return false;
        return true;
    }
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
        if (n == count_ || --steps_left_ < 0) return true;
        index_t unit = 0;
        for (int m = n; m < count_; ++m) unit = std::gcd(unit, terms_[m].step);
        if (highest / unit * unit < lowest) return false;

        const auto [step, most] = terms_[n];
        reach -= step * most;
        for (index_t times = least(most, highest / step); times >= 0 && times * step + reach >= lowest; --times)
            if (search(n + 1, lowest - times * step, highest - times * step, reach)) return true;
        return false;
    }

    term terms_[2 * (3 + max_rank)]{};
    int count_ = 0;
    index_t base_ = 0, reach_ = 0;
    int steps_left_ = 1'000'000;
};

/// The bytes from an array's lowest to its highest, counted from its origin.
[[gnu::noinline]] inline span byte_span(const byte_array& a) {
    span bytes{0, a.element};
    for (const auto& [step, range] : a) {
        const index_t first = step * range.lower;
        const index_t last = step * (range.upper - 1);
        bytes = {bytes.lower + least(first, last), bytes.upper + greatest(first, last)};
    }
    return bytes;
}

/// The addresses from an array's lowest byte to its highest.
inline span address_span(const byte_array& a) { return moved(byte_span(a), static_cast<index_t>(a.origin)); }

/// For arrays whose spans meet. The origin of `b` is `distance` bytes after that of `a`.
[[gnu::cold]] inline bool interleaved_overlap(const byte_array& a, const byte_array& b, index_t distance) {
    step_sum difference;
    for (const auto& [step, range] : a) difference.add(step, range);
    for (const auto& [step, range] : b) difference.add(-step, range);
    return difference.can_fall_in(distance - a.element + 1, distance + b.element - 1);
}

[[gnu::noinline]] inline bool overlap(const byte_array& a, const byte_array& b) {
    if (a.empty() || b.empty()) return false;
    const auto distance = static_cast<index_t>(b.origin - a.origin);
    const span first = byte_span(a);
    const span second = byte_span(b);
    if (first.upper <= second.lower + distance || second.upper + distance <= first.lower) return false;

    return interleaved_overlap(a, b, distance);
}

/// Whether two different points of an array share a byte.
inline bool overlaps_itself(byte_array a) {
    if (a.empty()) return false;
    // By symmetry, it is enough to compare the first layer along an axis with the others, and go on within it.
    // Taking the longest stride first lets the plain test of spans decide.
    const auto length = [&a](int n) { return greatest(a.dimensions[n].step, -a.dimensions[n].step); };
    for (int sorted = 1; sorted < a.rank; ++sorted)
        for (int n = sorted; n > 0 && length(n) < length(n - 1); --n) std::swap(a.dimensions[n], a.dimensions[n - 1]);
    for (int n = a.rank - 1; n >= 0; --n) {
        byte_array rest = a;
        a.dimensions[n].range.upper = ++rest.dimensions[n].range.lower;
        if (overlap(a, rest)) return true;
    }
    return false;
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
