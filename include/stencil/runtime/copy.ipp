// The part of copy.hpp that is compiled once.
#pragma once

#include "stencil/runtime/copy.hpp"

namespace stencil::detail {

/// Calls `action(strided_copy)` for each component. `part` may be null.
template <class Action>
void for_each_checked_copy(const bound_array& to, const bound_array& from, const dimensions& dims, const domain* part,
                           Action action) {
    if (part == nullptr && to.size != from.size)
        fail(
            "cannot copy %td x %td x %td points to an array of %td x %td x %td. Give them one size, or pass a "
            "stencil::domain.",
            from.size.i, from.size.j, from.size.k, to.size.i, to.size.j, to.size.k);
    if (to.at.components.count != from.at.components.count)
        fail("cannot copy %td components to an array of %td. Give them the same number.", from.at.components.count,
             to.at.components.count);

    const box common = intersection(to.at.memory, from.at.memory);
    if (part != nullptr && !(all_within(part->origin, -max_index) && all_within(part->size, -max_index)))
        fail("the domain of the copy is out of range. Its origin and size must be below 2^56.");
    const box points = own_points(to, part != nullptr ? moved(box_of(part->size), part->origin) : common);
    if (points.empty()) return;
    for (int axis = 0; axis < 3; ++axis)
        if (const span wanted = along(points, axis), there = along(common, axis); intersection(wanted, there) != wanted)
            fail("cannot copy points %td to %td in %c, as the two arrays share only %td to %td. Pass a smaller domain.",
                 wanted.lower, wanted.upper - 1, axis_names[axis], there.lower, there.upper - 1);

    const byte_array target = bytes_of(to, dims, points);
    if (overlaps_itself(target) || overlap(target, bytes_of(from, dims, points)))
        fail("the target of a copy overlaps its source or itself. Give each of its points an element of its own.");
    for_each_copy(to.at, from.at, dims, points, to.element, action);
}

STENCIL_DETAIL_RUNTIME void copy_and_wait(const bound_array& to, const bound_array& from, const dimensions& dims,
                                          const domain* part) {
    synchronize(from.place);
    if (to.place != from.place) synchronize(to.place);
    for_each_checked_copy(to, from, dims, part,
                          [&](const strided_copy& work) { transfer(work, to.place, from.place); });
}

STENCIL_DETAIL_RUNTIME void copy_on(execution_place place, const bound_array& to, const bound_array& from,
                                    const dimensions& dims, const domain* part) {
    const bound_slot both[] = {{nullptr, to}, {nullptr, from}};
    place = place_for(place, {both, 2});
    for (const data_place memory : {to.place, from.place})
        if (!place.reaches(memory))
            fail(
                "an asynchronous copy on %s cannot reach memory on %s. Use stencil::copy, or go through "
                "data_place::pinned_host().",
                place.name().c_str(), memory.name().c_str());
    for_each_checked_copy(to, from, dims, part, [&](const strided_copy& work) {
        if (place.is_host()) return copy_on_host(in_memory_order(work));
        enqueue_copy(queue_of(place), in_memory_order(work), to.place, from.place);
    });
}

}  // namespace stencil::detail
