// The memory of a bound array, and what a call does to it.
#pragma once

#include "stencil/data/overlap.hpp"
#include "stencil/runtime/invocation.hpp"

namespace stencil::detail {

[[gnu::noinline]] inline byte_array bytes_of(const bound_array& array, const dimensions& dims, box points) {
    if (!has_axis(array.along, 2)) points.k = {0, least<index_t>(points.k.size(), 1)};
    byte_array bytes{array.at.origin, array.at.steps, array.element, points};
    for (int d = 0; d < dims.rank; ++d)
        bytes.add(array.at.components.steps[d], {0, d == 0 ? array.at.components.count : dims.size[d]});
    return bytes;
}

inline byte_array bytes_of(const bound_reduction& target) {
    return {reinterpret_cast<std::uintptr_t>(target.variable),
            {0, 0, target.step},
            target.variable_bytes,
            {{0, 1}, {0, 1}, target.levels}};
}

/// The points that a run may store to. It stores what was there to some that no stage assigns.
inline box stored_part(const bound_array& array, const shape& size) {
    return intersection(array.in_halo ? array.touched : box_of(size), array.at.memory);
}

/// With just one of `points` along each axis that the array lacks.
inline box own_points(const bound_array& array, box points) {
    for (int axis = 0; axis < 3; ++axis)
        if (!has_axis(array.along, axis)) along(points, axis) = {0, 1};
    return points;
}

/// An array or a reduction that is to be used on a device.
struct slot_use {
    bound_slot* slot;
    dimensions dims{};
    bool writes = false;
    bool overwrites = false;  ///< None of its values is needed, those of the halo included.
};

}  // namespace stencil::detail
