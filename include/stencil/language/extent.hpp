// Offsets from a point, and how far a set of them reaches.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "stencil/language/attributes.hpp"

namespace stencil {

/// Sizes, indices and strides: signed, and 64 bits wide.
using index_t = std::ptrdiff_t;

/// A step from one point to another.
struct offset {
    int i = 0, j = 0, k = 0;
    friend constexpr bool operator==(offset, offset) = default;
    friend STENCIL_FN offset operator+(offset a, offset b) { return {a.i + b.i, a.j + b.j, a.k + b.k}; }
};

/// The least and greatest offset along each axis, both included.
struct extent {
    struct range {
        int lower = 0;
        int upper = 0;
        friend constexpr bool operator==(range, range) = default;
    };
    range i{}, j{}, k{};
    friend constexpr bool operator==(const extent&, const extent&) = default;
};

/// How many points a field has beyond its interior, on both sides of each axis.
struct halo {
    index_t i = 0, j = 0, k = 0;
    friend constexpr bool operator==(const halo&, const halo&) = default;
};

/// Whether a computation only reads an argument, only writes it, or does both.
enum class intent { in, out, inout };

namespace detail {

// By value, and usable on a device, unlike std::min and std::max.
template <class T>
STENCIL_FN T least(T a, T b) {
    return b < a ? b : a;
}
template <class T>
STENCIL_FN T greatest(T a, T b) {
    return a < b ? b : a;
}

template <class T>
STENCIL_FN T clamped(T n, T lowest, T highest) {
    return greatest(least(n, highest), lowest);
}

constexpr int greatest_of(std::initializer_list<int> numbers) {
    int result = *numbers.begin();
    for (const int n : numbers) result = greatest(result, n);
    return result;
}

constexpr extent extent_at(offset at) { return {{at.i, at.i}, {at.j, at.j}, {at.k, at.k}}; }

/// Every offset of `a` added to every offset of `b`.
constexpr extent sum(const extent& a, const extent& b) {
    return {{a.i.lower + b.i.lower, a.i.upper + b.i.upper},
            {a.j.lower + b.j.lower, a.j.upper + b.j.upper},
            {a.k.lower + b.k.lower, a.k.upper + b.k.upper}};
}

constexpr extent::range hull(extent::range a, extent::range b) {
    return {a.lower < b.lower ? a.lower : b.lower, a.upper > b.upper ? a.upper : b.upper};
}
constexpr extent hull(const extent& a, const extent& b) { return {hull(a.i, b.i), hull(a.j, b.j), hull(a.k, b.k)}; }

constexpr extent horizontal(const extent& e) { return {e.i, e.j, {}}; }
constexpr bool is_horizontal(const extent& e) { return (e.i.lower | e.i.upper | e.j.lower | e.j.upper) != 0; }
constexpr bool is_vertical(const extent& e) { return (e.k.lower | e.k.upper) != 0; }
STENCIL_FN int width(extent::range r) { return r.upper - r.lower + 1; }
STENCIL_FN int volume(const extent& e) { return width(e.i) * width(e.j) * width(e.k); }

}  // namespace detail
}  // namespace stencil
