// Copies arrays between places and layouts.
#pragma once

#include <type_traits>

#include "stencil/places/transfer.hpp"
#include "stencil/run/values.hpp"
#include "stencil/runtime/checks.hpp"

namespace stencil {
namespace detail {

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

inline void copy_and_wait(const bound_array& to, const bound_array& from, const dimensions& dims, const domain* part) {
    synchronize(from.place);
    if (to.place != from.place) synchronize(to.place);
    for_each_checked_copy(to, from, dims, part,
                          [&](const strided_copy& work) { transfer(work, to.place, from.place); });
}

inline void copy_on(execution_place place, const bound_array& to, const bound_array& from, const dimensions& dims,
                    const domain* part) {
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

/// `place` is null for a copy that waits.
template <class To, axes ToAxes, class From, axes FromAxes>
void copy_views(const execution_place* place, const view<To, ToAxes>& to, const view<From, FromAxes>& from,
                const domain* part) {
    if constexpr (!std::is_same_v<const To, const From> || ToAxes != FromAxes || std::is_const_v<To>)
        refuse::unlike_arrays<view<To, ToAxes>, view<From, FromAxes>>();
    else if (const bound_array target = array_of(part != nullptr ? to : bindable<view<To, ToAxes>>::as_target(to));
             place == nullptr)
        copy_and_wait(target, array_of(from), dimensions_of<To>, part);
    else
        copy_on(*place, target, array_of(from), dimensions_of<To>, part);
}

// A namespace of their own keeps these out of argument-dependent lookup, where they would meet a program's own `copy`.
namespace copying {

/// Copies the interior of `from` to `to`, and as much of the halo as both have, between any places and layouts. It
/// writes nothing outside a window. It first waits for their devices, and returns when it is done. Throws `error`, with
/// nothing written, if the sizes differ or the arrays overlap.
template <detail::any_array To, detail::any_array From>
void copy(To&& to, const From& from) {
    detail::copy_views(nullptr, detail::view_of(to), detail::view_of(from), nullptr);
}

/// Likewise, only the points of `where`, which both must have.
template <detail::any_array To, detail::any_array From>
void copy(To&& to, const From& from, const domain& where) {
    detail::copy_views(nullptr, detail::view_of(to), detail::view_of(from), &where);
}

/// Queues a copy on the stream of `place`, and does not wait. Throws `error` unless the place reaches both arrays.
template <detail::any_array To, detail::any_array From>
void copy_async(const execution_place& place, To&& to, const From& from) {
    detail::copy_views(&place, detail::view_of(to), detail::view_of(from), nullptr);
}

/// Likewise, only the points of `where`.
template <detail::any_array To, detail::any_array From>
void copy_async(const execution_place& place, To&& to, const From& from, const domain& where) {
    detail::copy_views(&place, detail::view_of(to), detail::view_of(from), &where);
}

}  // namespace copying
}  // namespace detail

using namespace detail::copying;

}  // namespace stencil
