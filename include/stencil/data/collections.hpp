// Bindings of several things at once: a list of arrays, and a struct of parameters.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include "stencil/data/contiguous.hpp"
#include "stencil/data/field.hpp"
#include "stencil/data/reduction.hpp"

namespace stencil::detail {

template <class T>
inline constexpr bool is_array = false;
template <class T, axes Axes>
inline constexpr bool is_array<view<T, Axes>> = true;
template <class T, axes Axes>
inline constexpr bool is_array<field<T, Axes>> = true;

template <class T>
concept any_array = is_array<std::remove_cvref_t<T>>;

template <class T, axes Axes>
view<T, Axes> view_of(const bound_field<T, Axes>& array) {
    return array.points();
}
template <class T, axes Axes>
view<T, Axes> view_of(const view<T, Axes>& array) {
    return array;
}
/// Unlike the field's own `view()`, it is for the library alone, and does not expose the memory.
template <class T, axes Axes>
view<T, Axes> view_of(field<T, Axes>& array) {
    return bound_field<T, Axes>(array).points();
}
template <class T, axes Axes>
view<const T, Axes> view_of(const field<T, Axes>& array) {
    return bound_field<const T, Axes>(array).points();
}

/// Nothing for what is no field.
shared<field_storage> storage_of(const auto& bound) {
    if constexpr (requires { bound.storage(); }) return bound.storage();
    return {};
}

template <class T>
concept array_range = requires(T& range) {
    std::size(range);
    requires is_array<std::remove_cvref_t<decltype(*std::data(range))>>;
};

/// Arrays of any kind that lie one after another.
template <class Array>
struct array_list {
    contiguous<Array> items;

    index_t size() const { return items.size(); }
    auto operator[](index_t n) const { return bindable<std::remove_const_t<Array>>::keep(items.data()[n]); }
};

struct kept_as_list {
    template <class Given>
    static auto keep(Given& range) {
        return array_list<element_of_range<Given>>{contiguous<element_of_range<Given>>(range)};
    }
};

template <array_range Range>
struct bindable<Range> : kept_as_list {};

template <class Struct>
struct parameters {
    Struct values;
};

template <class T>
concept parameter_struct = std::is_class_v<T> && std::is_trivially_copyable_v<T> && !is_array<T> && !mdspan_like<T> &&
                           !requires(T& range) { std::data(range); };

template <parameter_struct Struct>
struct bindable<Struct> {
    static constexpr parameters<Struct> keep(const Struct& values) { return {values}; }
};

}  // namespace stencil::detail
