// Views of memory that something else owns.
#pragma once

#include <type_traits>

#include "stencil/data/cursor.hpp"
#include "stencil/language/argument.hpp"
#include "stencil/places/addresses.hpp"

namespace stencil {

/// An array that something else owns: an interior, and perhaps a halo around it. Copying a view copies no data.
/// `T` is a number, or an array of them such as `double[3]`, whose first size may be left open.
template <class T, axes Axes = axes::ijk>
class view {
    static_assert(detail::element<detail::element_in<T>> && std::rank_v<T> <= detail::max_rank,
                  "stencil: a field or view holds double, float, an integer or bool, or an array of one of those with "
                  "up to four sizes.");
    template <class Triple>
    using given = detail::given_for<Triple, Axes>;
    static constexpr bool scalar = std::rank_v<T> == 0;

public:
    using element_type = detail::element_in<T>;

    /// A view of nothing.
    constexpr view() = default;

    /// `data` points to element (0, 0, 0). Strides may be negative or zero. Throws `error` on a negative size, a
    /// null pointer, or memory that is not at `place`.
    constexpr view(element_type* data, given<shape> size, given<stencil::strides> steps, data_place place = {})
        requires scalar
        : view(data, size, steps, place, detail::component_layout{}) {
        check_place();
    }

    /// A dense array with i fastest, as in Fortran, and one component after another.
    constexpr view(element_type* data, given<shape> size, data_place place = {})
        requires(!std::is_unbounded_array_v<T>)
        : view(data, size, detail::dense_strides(size), place, detail::component_layout{}) {
        components_ = detail::stacked<T>(size.i * size.j * size.k);
        check_place();
    }

    /// Anything shaped like `std::mdspan`; its dimensions are the view's axes, in the order i, j, k.
    template <detail::mdspan_like Array>
        requires scalar
    constexpr explicit view(const Array& array, data_place place = {})
        : view(array.data_handle(), detail::shape_of<Axes>(array), detail::strides_of<Axes>(array), place, {}) {
        check_place();
    }

    template <class Mutable>
        requires std::is_same_v<const Mutable, T>
    constexpr view(const view<Mutable, Axes>& other) : view(other, other.data_, other.components_, other.padded_) {}

    /// The same memory with `part` as its interior; all the rest is halo, which a copy into the window leaves alone.
    /// Throws `error` if `part` does not fit.
    constexpr view window(domain part) const {
        part = {detail::only_along(Axes, part.origin), detail::only_along(Axes, part.size)};
        detail::check_sizes("size", part.size);
        view result = *this;
        result.size_ = part.size;
        result.target_ = detail::box_of(part.size);
        for (int axis = 0; axis < 3; ++axis) {
            const index_t first = detail::along(part.origin, axis);
            detail::span& all = detail::along(result.memory_, axis);
            if (first < all.lower || first > all.upper - detail::along(part.size, axis))
                detail::fail("a window of %td points from %c = %td does not fit an array that spans %td to %td.",
                             detail::along(part.size, axis), detail::axis_names[axis], first, all.lower, all.upper - 1);
            all = {all.lower - first, all.upper - first};
        }
        if (!memory_.empty()) result.data_ += offset_of(part.origin);
        return result;
    }

    /// The same memory with the outer points of the interior taken as halo. Throws `error` if there are too few.
    constexpr view with_halo(const given<halo>& width) const {
        detail::check_sizes("halo", width);
        if (2 * width.i > size_.i || 2 * width.j > size_.j || 2 * width.k > size_.k)
            detail::fail(
                "a halo of %td x %td x %td does not fit in %td x %td x %td points. Give the view the size of "
                "the whole array.",
                width.i, width.j, width.k, size_.i, size_.j, size_.k);
        view result = window(
            {{width.i, width.j, width.k}, {size_.i - 2 * width.i, size_.j - 2 * width.j, size_.k - 2 * width.k}});
        result.target_ = detail::moved(target_, {-width.i, -width.j, -width.k});
        return result;
    }

    /// This array as the first of `Count`, each `stride` elements after the last: a further data dimension, in front.
    template <std::size_t Count>
    constexpr auto with_components(index_t stride) const {
        return view<T[Count], Axes>(*this, data_, repeated(Count, stride));
    }
    /// Likewise, with a count that is known only at run time. Throws `error` if it is negative.
    constexpr auto with_components(index_t count, index_t stride) const {
        return view<T[], Axes>(*this, data_, repeated(detail::checked_count(count), stride));
    }

    /// The part with this index in the first data dimension. Throws `error` if there is none.
    constexpr view<std::remove_extent_t<T>, Axes> operator[](index_t index) const
        requires(!scalar)
    {
        if (index < 0 || index >= components_.count)
            detail::fail("there is no component %td in an array of %td.", index, components_.count);
        detail::component_layout rest{detail::greatest<index_t>(std::extent_v<T, 1>, 1)};
        for (int n = 1; n < detail::max_rank; ++n) rest.steps[n - 1] = components_.steps[n];
        return {*this, memory_.empty() ? data_ : data_ + index * components_.steps[0], rest, padded_};
    }

    /// An element of the interior or the halo. Throws `error` outside those, or if the memory is a device's.
    constexpr T& operator()(index_t i, index_t j = 0, index_t k = 0) const
        requires(scalar && Axes == axes::ijk)
    {
        return at({i, j, k});
    }
    /// Takes an index for each of the array's own axes, or all three.
    template <std::integral... Indices>
        requires(scalar && Axes != axes::ijk &&
                 (sizeof...(Indices) == detail::axis_count(Axes) || sizeof...(Indices) == 3))
    constexpr T& operator()(Indices... indices) const {
        return at(given<position>{indices...});
    }

    /// The address of element (0, 0, 0), in the first component.
    constexpr element_type* data() const { return data_; }
    /// The size of the interior, which is 1 along a missing axis.
    constexpr shape size() const { return size_; }
    constexpr stencil::strides strides() const { return strides_; }
    constexpr data_place place() const { return place_; }
    /// The size of the first data dimension, or 1.
    constexpr index_t components() const { return components_.count; }

    /// All the points that there are, the halo included.
    constexpr domain bounds() const {
        return {{memory_.i.lower, memory_.j.lower, memory_.k.lower},
                {memory_.i.size(), memory_.j.size(), memory_.k.size()}};
    }

private:
    template <class Other, axes OtherAxes>
    friend class view;
    template <class Other, axes OtherAxes>
    friend class field;
    friend struct detail::bindable<view>;

    constexpr view(element_type* data, shape size, stencil::strides steps, data_place place,
                   const detail::component_layout& components)
        : data_(data),
          size_(size),
          strides_(detail::only_along(Axes, steps)),
          memory_(detail::box_of(size)),
          target_(memory_),
          place_(detail::resolved(place)),
          components_(components) {
        detail::check_sizes("size", size);
        if (data == nullptr && !memory_.empty())
            detail::fail("a view was given a null pointer. Allocate the array first.");
    }

    template <class Other>
    constexpr view(const view<Other, Axes>& points, element_type* data, const detail::component_layout& components,
                   bool padded = false)
        : data_(data),
          size_(points.size_),
          strides_(points.strides_),
          memory_(points.memory_),
          target_(points.target_),
          place_(points.place_),
          padded_(padded),
          components_(components) {}

    constexpr void check_place() const {
#if !defined(__CUDA_ARCH__)
        if (!std::is_constant_evaluated() && !memory_.empty()) detail::check_address("the view", data_, place_);
#endif
    }

    constexpr detail::component_layout repeated(index_t count, index_t stride) const {
        return {count, {stride, components_.steps[0], components_.steps[1], components_.steps[2]}};
    }

    constexpr index_t offset_of(position p) const { return p.i * strides_.i + p.j * strides_.j + p.k * strides_.k; }

    constexpr element_type& at(position p) const {
        if (!memory_.i.holds(p.i) || !memory_.j.holds(p.j) || !memory_.k.holds(p.k) || !detail::host_reaches(place_))
            [[unlikely]]
            refuse_index(p);
        return data_[offset_of(p)];
    }

    [[noreturn, gnu::cold]] void refuse_index(position p) const {
        if (!detail::host_reaches(place_))
            detail::fail("the host cannot index memory on %s. Copy it to the host first, with stencil::copy.",
                         place_.name().c_str());
        detail::fail("(%td, %td, %td) is outside an array that spans (%td, %td, %td) to (%td, %td, %td).", p.i, p.j,
                     p.k, memory_.i.lower, memory_.j.lower, memory_.k.lower, memory_.i.upper - 1, memory_.j.upper - 1,
                     memory_.k.upper - 1);
    }

    element_type* data_ = nullptr;
    shape size_{0, 0, 0};
    stencil::strides strides_{};
    detail::box memory_{};
    detail::box target_{};  ///< What a copy into it may write.
    data_place place_{};
    bool padded_ = false;  ///< It is a field's, so nothing else lies between its elements.
    detail::component_layout components_ = detail::stacked<T>(0);
};

template <class T>
view(T*, shape, strides, data_place = {}) -> view<T>;
template <class T>
view(T*, shape, data_place = {}) -> view<T>;
template <detail::mdspan_like Array, class... Place>
view(const Array& array, Place...) -> view<std::remove_pointer_t<std::remove_cvref_t<decltype(array.data_handle())>>>;

template <class T, axes Axes>
struct detail::bindable<view<T, Axes>> {
    static constexpr view<T, Axes> keep(const view<T, Axes>& array) { return array; }
    static constexpr const component_layout& components(const view<T, Axes>& array) { return array.components_; }
    static constexpr bool is_padded(const view<T, Axes>& array) { return array.padded_; }

    /// The inverse of `cursor_of`.
    static view<T, Axes> made_from(const cursor& at, shape size, data_place place) {
        constexpr index_t bytes = sizeof(element_in<T>);
        component_layout own = at.components;
        for (index_t& step : own.steps) step /= bytes;
        view<T, Axes> array(reinterpret_cast<element_in<T>*>(at.origin), size,
                            {at.steps.i / bytes, at.steps.j / bytes, at.steps.k / bytes}, place, own);
        for (int axis = 0; axis < 3; ++axis)
            if (has_axis(Axes, axis)) along(array.memory_, axis) = along(at.memory, axis);
        array.target_ = array.memory_;
        return array;
    }

    /// Without the part of a window's halo that lies outside the window.
    static constexpr view<T, Axes> as_target(view<T, Axes> array) {
        array.memory_ = array.target_;
        return array;
    }

    /// Turns it into a view of a copy of the same memory.
    static void relocate(view<T, Axes>& array, std::uintptr_t origin, data_place place) {
        array.data_ = reinterpret_cast<element_in<T>*>(origin);
        array.place_ = place;
    }
};

namespace detail {

/// Along an axis that it lacks, an array has every point.
template <class T, axes Axes>
cursor cursor_of(const view<T, Axes>& array) {
    constexpr index_t size = sizeof(element_in<T>);
    const auto [first, count] = array.bounds();
    const strides given = array.strides();
    // The stride along an axis of one point is arbitrary, so it is made that of a contiguous row.
    const strides steps{count.i == 1 && has_axis(Axes, 0) ? size : given.i * size, count.j == 1 ? 0 : given.j * size,
                        count.k == 1 ? 0 : given.k * size};
    const auto range = [](int axis, index_t from, index_t length) {
        return has_axis(Axes, axis) ? span{from, from + length} : whole_axis();
    };
    component_layout components = bindable<view<T, Axes>>::components(array);
    for (index_t& step : components.steps) step *= size;
    return {.origin = reinterpret_cast<std::uintptr_t>(array.data()),
            .steps = steps,
            .memory = {range(0, first.i, count.i), range(1, first.j, count.j), range(2, first.k, count.k)},
            .components = components};
}

}  // namespace detail

}  // namespace stencil
