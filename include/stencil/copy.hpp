// Copies arrays between places and layouts.
#pragma once

#include <type_traits>

#include "stencil/run/values.hpp"
#include "stencil/runtime/copy.hpp"

namespace stencil {
namespace detail {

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
