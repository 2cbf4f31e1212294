// The part of halo_task.hpp that is compiled once.
#pragma once

#include "stencil/stepping/halo_task.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME halo_task check_halo(const bound_array& array, const dimensions& dims, const part* given,
                                            const side_kinds& sides, execution_place place) {
    halo_task task{array, dims, given != nullptr ? *given : part{{}, array.size}, array.at.memory, place};
    check_reach("the array", array.place, place);
    for (int axis = 0; axis < 3; ++axis) {
        if (!has_axis(array.along, axis)) {
            along(task.points, axis) = {0, 1};
            along(task.whole.origin, axis) = 0;
            along(task.whole.global_size, axis) = 1;
        }
    }
    check_within(task.whole, array.size);
    for (int axis = 0; axis < 3; ++axis)
        if (sides.wraps(axis) && along(array.size, axis) != along(task.whole.global_size, axis) &&
            along(task.points, axis).size() > along(array.size, axis))
            fail(
                "a periodic halo in %c needs the whole axis, but this part has %td of its %td points. Take that halo "
                "from the other parts.",
                axis_names[axis], along(array.size, axis), along(task.whole.global_size, axis));
    if (overlaps_itself(bytes_of(array, dims, task.points)))
        fail(
            "the array's strides make different points overlap, so its halo cannot be filled. Give each point its own "
            "element.");
    if (given == nullptr) return task;
    task.widen_to_edges();
    for (int side = 0; side < 6; ++side)
        if (const box halo = task.beyond(side / 2, side % 2 != 0);
            sides.mirror[side] && task.lacks(side, along(halo, side / 2).size()))
            refuse_missed_point();
    return task;
}

}  // namespace stencil::detail
