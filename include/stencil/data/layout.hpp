// The sizes and strides that fields and views are made from.
#pragma once

#include <concepts>
#include <type_traits>

#include "stencil/language/element.hpp"
#include "stencil/language/error.hpp"
#include "stencil/language/shape.hpp"

namespace stencil::detail {

/// The axis that comes in place `n` among an array's own.
constexpr int nth_axis(axes all, int n) {
    int axis = 0;
    while (axis < 2 && (!has_axis(all, axis) || n-- > 0)) ++axis;
    return axis;
}

/// With the members of the missing axes at their defaults.
template <class Triple>
constexpr Triple only_along(axes all, Triple triple) {
    constexpr Triple defaults{};
    for (int axis = 0; axis < 3; ++axis)
        if (!has_axis(all, axis)) along(triple, axis) = along(defaults, axis);
    return triple;
}

/// For an array that lacks some axes: a number for each of its own, or a whole triple, of which the rest is ignored.
template <class Triple, axes Axes>
struct own_axes : Triple {
    constexpr own_axes() = default;
    constexpr own_axes(const Triple& all) : Triple(only_along(Axes, all)) {
        if constexpr (std::is_same_v<Triple, strides>) {
            constexpr int last = nth_axis(Axes, axis_count(Axes) - 1);
            if (axis_count(Axes) > 0 && along(all, last) == 0 &&
                along(all, axis_count(Axes) - 1) != along(*this, axis_count(Axes) - 1))
                fail(
                    "a stencil::strides is always (i, j, k), and this one has none for %c. For the array's own axes, "
                    "write the numbers in bare braces.",
                    axis_names[last]);
        }
    }
    constexpr own_axes(index_t i, index_t j, index_t k) : own_axes(Triple{i, j, k}) {}

    template <std::integral... Numbers>
        requires(sizeof...(Numbers) == axis_count(Axes))
    constexpr own_axes(Numbers... numbers) {
        int n = 0;
        ((along(*this, nth_axis(Axes, n++)) = static_cast<index_t>(numbers)), ...);
    }
};

template <class Triple, axes Axes>
using given_for = std::conditional_t<Axes == axes::ijk, Triple, own_axes<Triple, Axes>>;

/// Where the components of an array lie.
struct component_layout {
    index_t count = 1;          ///< The size of the first data dimension.
    index_t steps[max_rank]{};  ///< Along each data dimension.
};

/// Components that follow one another, each `step` from the last.
template <class T>
constexpr component_layout stacked(index_t step, index_t count = std::extent_v<T>) {
    constexpr dimensions dims = dimensions_of<T>;
    component_layout layout{dims.rank == 0 ? 1 : count};
    for (int n = 0; n < dims.rank; ++n) layout.steps[n] = step * dims.count(n + 1);
    return layout;
}

template <class T>
concept mdspan_like = requires(const T& array) {
    requires std::is_pointer_v<std::remove_cvref_t<decltype(array.data_handle())>>;
    T::rank();
    array.extent(0);
    array.stride(0);
};

template <class Triple>
constexpr void check_sizes(const char* what, const Triple& sizes) {
    if (!all_within(sizes, 0))
        fail("%td x %td x %td is no valid %s: each must be at least 0 and below 2^56.", sizes.i, sizes.j, sizes.k,
             what);
}

constexpr index_t checked_count(index_t count) {
    if (count < 0 || count > 0x7FFFFFFF)
        fail("%td is no valid number of components: it must be from 0 to 2^31 - 1.", count);
    return count;
}

template <axes Axes, class Array>
constexpr shape shape_of(const Array& array) {
    static_assert(Axes != axes::ijk || (Array::rank() >= 1 && Array::rank() <= 3),
                  "stencil: a view has one, two or three dimensions.");
    static_assert(Axes == axes::ijk || Array::rank() == axis_count(Axes),
                  "stencil: the array must have a dimension for each axis of the view.");
    shape size;
    for (unsigned n = 0; n < Array::rank(); ++n)
        along(size, nth_axis(Axes, static_cast<int>(n))) = static_cast<index_t>(array.extent(n));
    return size;
}

template <axes Axes, class Array>
constexpr strides strides_of(const Array& array) {
    strides steps;
    for (unsigned n = 0; n < Array::rank(); ++n)
        along(steps, nth_axis(Axes, static_cast<int>(n))) = static_cast<index_t>(array.stride(n));
    return steps;
}

constexpr strides dense_strides(const shape& size) {
    strides steps{1, size.i};
    index_t all = 0;
    if (__builtin_mul_overflow(size.i, size.j, &steps.k) || __builtin_mul_overflow(steps.k, size.k, &all))
        fail("no array can have %td x %td x %td points. Check the sizes.", size.i, size.j, size.k);
    return steps;
}

}  // namespace stencil::detail
