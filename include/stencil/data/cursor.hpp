// The address arithmetic of an array, without its type.
#pragma once

#include <cstdint>
#include <cstring>

#include "stencil/data/layout.hpp"
#include "stencil/places/device_runtime.hpp"

namespace stencil::detail {

/// The bytes of a number, at the start of a word.
template <class T>
std::uintptr_t word_of(T number) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &number, sizeof number);
    return word;
}

/// How to find a slot's elements. The origin may lie outside the memory, so it is an integer and not a pointer.
struct cursor {
    /// The address of the domain's first point, of a struct, or of a thread's part of a reduction. Of a bound number,
    /// its bits, and of a position, that of the first point.
    std::uintptr_t origin = 0;
    strides steps{};    ///< In bytes.
    index_t ahead = 0;  ///< How far on, in bytes, to prefetch.
    /// The points that may be loaded.
    box memory{whole_axis(), whole_axis(), whole_axis()};
    component_layout components{};  ///< Its steps are in bytes.

    STENCIL_FN std::uintptr_t address(index_t i, index_t j, index_t k) const {
        return origin + static_cast<std::uintptr_t>(i * steps.i + j * steps.j + k * steps.k);
    }
};

/// The component with this number in the order of an array's elements.
inline cursor component_of(cursor array, const dimensions& dims, index_t n) {
    for (int d = dims.rank - 1; d >= 0; n /= greatest(dims.size[d--], 1))
        array.origin += static_cast<std::uintptr_t>((d == 0 ? n : n % dims.size[d]) * array.components.steps[d]);
    return array;
}

/// Calls `action(strided_copy)` for each component, to copy some points between two arrays.
template <class Action>
void for_each_copy(const cursor& to, const cursor& from, const dimensions& dims, const box& points, index_t element,
                   Action action) {
    for (index_t n = 0; n < to.components.count * dims.count(1) && !points.empty(); ++n) {
        const auto first = [&](const cursor& array) {
            return component_of(array, dims, n).address(points.i.lower, points.j.lower, points.k.lower);
        };
        action(strided_copy{first(to), first(from), to.steps, from.steps, size_of(points), element});
    }
}

}  // namespace stencil::detail
