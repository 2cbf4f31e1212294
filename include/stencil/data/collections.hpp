// Bindings of several things at once: a list of arrays, and a struct of parameters.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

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

template <any_array Array>
auto view_of(Array& array) {
    return bindable<std::remove_const_t<Array>>::keep(array);
}

template <class T>
concept array_range = requires(T& range) {
    std::size(range);
    requires is_array<std::remove_cvref_t<decltype(*std::data(range))>>;
};

/// Arrays of any kind that lie one after another.
template <class Array>
struct array_list {
    Array* first;
    index_t size;

    auto operator[](index_t n) const { return bindable<std::remove_const_t<Array>>::keep(first[n]); }
};

struct kept_as_list {
    template <class Given>
    static auto keep(Given& range) {
        return array_list<std::remove_reference_t<decltype(*std::data(range))>>{std::data(range), std::ssize(range)};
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
