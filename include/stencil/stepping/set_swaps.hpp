// Brings the contents of rotated arrays back to the caller's.
#pragma once

#include <vector>

#include "stencil/runtime/slot_bytes.hpp"
#include "stencil/runtime/time_steps.hpp"
#include "stencil/stepping/swap.hpp"

namespace stencil::detail {

/// The swaps that leave each array of a set with what its slot has after some turns. They take the points that all
/// the arrays have.
template <class = void>
struct set_swaps {
    std::vector<array_pair> pairs{};
    box points{whole_axis(), whole_axis(), whole_axis()};

    set_swaps(const std::vector<bound_array>& arrays, const dimensions& dims, index_t turns) {
        for (const bound_array& array : arrays) points = intersection(points, own_points(array, array.at.memory));
        const index_t size = std::ssize(arrays);
        std::vector<index_t> held(arrays.size());  // Whose contents each array has.
        for (index_t n = 0; n < size; ++n) held.begin()[n] = n;
        for (index_t n = 0; n < size; ++n) {
            auto wanted = held.begin() + n;
            while (*wanted != (n + size - turns % size) % size) ++wanted;
            if (wanted == held.begin() + n) continue;
            const bound_array &a = arrays.begin()[n], &b = arrays.begin()[wanted - held.begin()];
            for (index_t component = 0; component < a.at.components.count * dims.count(1); ++component)
                pairs.push_back({component_of(a.at, dims, component), component_of(b.at, dims, component), a.element});
            std::swap(*wanted, held.begin()[n]);
        }
    }
};

}  // namespace stencil::detail
