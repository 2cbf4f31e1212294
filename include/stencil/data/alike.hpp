// New fields that can take the place of what is bound to an argument.
#pragma once

#include "stencil/data/field.hpp"

namespace stencil::detail {

/// On each axis, the wider of its two sides.
template <class T, axes Axes>
halo widest_halo(const view<T, Axes>& array) {
    const box all = moved(box_of(array.bounds().size), array.bounds().origin);
    const auto [i, j, k] = array.size();
    return {greatest(-all.i.lower, all.i.upper - i), greatest(-all.j.lower, all.j.upper - j),
            greatest(-all.k.lower, all.k.upper - k)};
}

/// Zeros with its type, size and place, and at least its halo. Distributed fields add an overload of each of these.
template <class T, axes Axes>
field<std::remove_const_t<T>, Axes> zeros_like(const view<T, Axes>& array) {
    return field<std::remove_const_t<T>, Axes>(array.size(), widest_halo(array), array.place());
}
template <class T, axes Axes>
auto zeros_like(const bound_field<T, Axes>& array) {
    return zeros_like(array.points());
}

/// Whether a field is one that `zeros_like` could have given.
template <class T, axes Axes>
bool is_made_like(const field<std::remove_const_t<T>, Axes>& made, const view<T, Axes>& array) {
    const view<const T, Axes> own = bound_field<const T, Axes>(made).points();
    return own.size() == array.size() && widest_halo(own) == widest_halo(array) && own.place() == array.place();
}

/// The most memory that those take on any process.
template <class T, axes Axes>
index_t bytes_like(const view<T, Axes>& array) {
    return field_bytes(array.size(), widest_halo(array), sizeof(element_in<T>), dimensions_of<T>, array.components(),
                       array.place());
}

}  // namespace stencil::detail
