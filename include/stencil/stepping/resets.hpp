// Gives the target of a reduction the value that it has before any point has counted.
#pragma once

#include "stencil/places/transfer.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::detail {

/// Sets some elements to the first bytes of `bits`. A device does so behind its earlier work.
template <class = void>
void set_elements(const execution_place& place, const cursor& array, const box& points, index_t element,
                  std::uint64_t bits) {
    if (points.empty()) return;
    const auto [i, j, k] = corner_of(points);
    if (!place.is_host())
        return runtime_for(place).copy_by_kernel(
            queue_of(place), {array.address(i, j, k), 0, array.steps, {}, size_of(points), element, bits});
    for_each_in(points, [&](position at) {
        std::memcpy(reinterpret_cast<void*>(array.address(at.i, at.j, at.k)), &bits, static_cast<std::size_t>(element));
    });
}

template <class = void>
void reset_columns(const execution_place& place, const bound_array& array, std::uint64_t bits) {
    set_elements(place, array.at, box_of(array.size), array.element, bits);
}

template <class = void>
void reset_variable(const execution_place& place, const bound_reduction& target) {
    std::uint64_t words[sizeof(located<double>) / 8]{};
    target.code->reset(words);
    for (index_t n = 0; 8 * n < target.variable_bytes; ++n)
        set_elements(place, {target.address(0) + static_cast<std::uintptr_t>(8 * n), {target.step}},
                     {target.levels, {0, 1}, {0, 1}}, least<index_t>(target.variable_bytes, 8), words[n]);
}

}  // namespace stencil::detail
