// Views of memory that something else owns.
#pragma once

#include <type_traits>

#include "stencil/data/shape.hpp"
#include "stencil/language/argument.hpp"
#include "stencil/language/error.hpp"
#include "stencil/places/data_place.hpp"

namespace stencil {
namespace detail {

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

template <class Array>
constexpr shape shape_of(const Array& array) {
    static_assert(Array::rank() >= 1 && Array::rank() <= 3, "stencil: a view has one, two or three dimensions.");
    shape size;
    for (unsigned axis = 0; axis < Array::rank(); ++axis)
        along(size, static_cast<int>(axis)) = static_cast<index_t>(array.extent(axis));
    return size;
}

template <class Array>
constexpr strides strides_of(const Array& array) {
    strides steps;
    for (unsigned axis = 0; axis < Array::rank(); ++axis)
        along(steps, static_cast<int>(axis)) = static_cast<index_t>(array.stride(axis));
    return steps;
}

constexpr strides dense_strides(const shape& size) {
    strides steps{1, size.i};
    if (__builtin_mul_overflow(size.i, size.j, &steps.k))
        fail("no array can have %td x %td points. Check the sizes.", size.i, size.j);
    return steps;
}

}  // namespace detail

/// An array that something else owns: an interior, and perhaps a halo around it. Copying a view copies no data.
template <class T>
class view {
    static_assert(detail::element<T>, "stencil: a field or view holds double, float, an integer or bool.");

public:
    using element_type = T;

    /// A view of nothing.
    constexpr view() = default;

    /// `data` points to element (0, 0, 0). Strides may be negative or zero. Throws `error` on a negative size or a
    /// null pointer.
    constexpr view(T* data, shape size, stencil::strides steps, data_place place = {})
        : data_(data), size_(size), strides_(steps), memory_(detail::box_of(size)), place_(place) {
        detail::check_sizes("size", size);
        if (data == nullptr && !memory_.empty())
            detail::fail("a view was given a null pointer. Allocate the array first.");
    }

    /// A dense array with i fastest, as in Fortran.
    constexpr view(T* data, shape size, data_place place = {}) : view(data, size, detail::dense_strides(size), place) {}

    /// Anything shaped like `std::mdspan`; its dimensions are i, j and k in that order.
    template <detail::mdspan_like Array>
    constexpr explicit view(const Array& array, data_place place = {})
        : view(array.data_handle(), detail::shape_of(array), detail::strides_of(array), place) {}

    template <class Mutable>
        requires std::is_same_v<const Mutable, T>
    constexpr view(const view<Mutable>& other)
        : data_(other.data_),
          size_(other.size_),
          strides_(other.strides_),
          memory_(other.memory_),
          place_(other.place_) {}

    /// The same memory with `part` as its interior; all the rest is halo. Throws `error` if `part` does not fit.
    constexpr view window(const domain& part) const {
        detail::check_sizes("size", part.size);
        view result = *this;
        result.size_ = part.size;
        for (int axis = 0; axis < 3; ++axis) {
            const index_t first = detail::along(part.origin, axis);
            detail::span& all = detail::along(result.memory_, axis);
            if (first < all.lower || first > all.upper - detail::along(part.size, axis))
                detail::fail("a window of %td points from %c = %td does not fit an array that spans %td to %td.",
                             detail::along(part.size, axis), detail::axis_names[axis], first, all.lower, all.upper - 1);
            all = {all.lower - first, all.upper - first};
        }
        if (!memory_.empty()) result.data_ += offset_of(part.origin.i, part.origin.j, part.origin.k);
        return result;
    }

    /// The same memory with the outer points of the interior taken as halo. Throws `error` if there are too few.
    constexpr view with_halo(const halo& width) const {
        detail::check_sizes("halo", width);
        if (2 * width.i > size_.i || 2 * width.j > size_.j || 2 * width.k > size_.k)
            detail::fail(
                "a halo of %td x %td x %td does not fit in %td x %td x %td points. Give the view the size of "
                "the whole array.",
                width.i, width.j, width.k, size_.i, size_.j, size_.k);
        return window(
            {{width.i, width.j, width.k}, {size_.i - 2 * width.i, size_.j - 2 * width.j, size_.k - 2 * width.k}});
    }

    /// An element of the interior or the halo. Throws `error` outside those, or if the memory is not the host's.
    constexpr T& operator()(index_t i, index_t j = 0, index_t k = 0) const {
        if (!memory_.i.holds(i) || !memory_.j.holds(j) || !memory_.k.holds(k) || place_ != data_place::host())
            [[unlikely]]
            refuse_index(i, j, k);
        return data_[offset_of(i, j, k)];
    }

    /// The address of element (0, 0, 0).
    constexpr T* data() const { return data_; }
    /// The size of the interior.
    constexpr shape size() const { return size_; }
    constexpr stencil::strides strides() const { return strides_; }
    constexpr data_place place() const { return place_; }

    /// All the points that there are, the halo included.
    constexpr domain bounds() const {
        return {{memory_.i.lower, memory_.j.lower, memory_.k.lower},
                {memory_.i.size(), memory_.j.size(), memory_.k.size()}};
    }

private:
    template <class Other>
    friend class view;

    constexpr index_t offset_of(index_t i, index_t j, index_t k) const {
        return i * strides_.i + j * strides_.j + k * strides_.k;
    }

    [[noreturn, gnu::cold]] void refuse_index(index_t i, index_t j, index_t k) const {
        if (place_ != data_place::host())
            detail::fail("the host cannot index memory on %s. Copy it to the host first.", place_.name().c_str());
        detail::fail("(%td, %td, %td) is outside an array that spans (%td, %td, %td) to (%td, %td, %td).", i, j, k,
                     memory_.i.lower, memory_.j.lower, memory_.k.lower, memory_.i.upper - 1, memory_.j.upper - 1,
                     memory_.k.upper - 1);
    }

    T* data_ = nullptr;
    shape size_{0, 0, 0};
    stencil::strides strides_{};
    detail::box memory_{};
    data_place place_{};
};

template <detail::mdspan_like Array, class... Place>
view(const Array& array, Place...) -> view<std::remove_pointer_t<std::remove_cvref_t<decltype(array.data_handle())>>>;

template <class T>
struct detail::bindable<view<T>> {
    static constexpr view<T> keep(const view<T>& array) { return array; }
};

}  // namespace stencil
