// What a slot holds in one call, as a type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "stencil/language/element.hpp"

namespace stencil::detail {

// A slot's entry is the element of its array, a `reduction`, or one of these four.

/// A number that functors see as a `T`. A `Stored` holds its exact value.
template <class T, class Stored = T>
struct uniform {
    using type = T;
    using stored = Stored;
};

/// An array that lacks the axis i.
template <class T>
struct rowless {
    using type = T;
};

/// A position.
template <int Axis>
struct counter {
    using type = int;
};

/// A struct, whose members are read as numbers that are bound beside fields of this precision.
template <class Struct, class Precision>
struct members {
    using type = bool;
};

template <class Entry>
inline constexpr bool is_array_entry = std::is_arithmetic_v<Entry>;
template <class T>
inline constexpr bool is_array_entry<rowless<T>> = true;

template <class Entry>
inline constexpr bool is_number_entry = false;
template <class T, class Stored>
inline constexpr bool is_number_entry<uniform<T, Stored>> = true;

template <class Entry>
inline constexpr bool is_struct_entry = false;
template <class Struct, class Precision>
inline constexpr bool is_struct_entry<members<Struct, Precision>> = true;

template <class Entry>
using element_of = typename std::conditional_t<std::is_arithmetic_v<Entry>, uniform<Entry>, Entry>::type;

/// Whether it may give an integer that functors see as floating point, or a double that they see as a float.
template <class Entry>
inline constexpr bool has_bound_integer = false;
template <class T, class Stored>
inline constexpr bool has_bound_integer<uniform<T, Stored>> = std::is_floating_point_v<T> && std::is_integral_v<Stored>;
template <class Struct, class Precision>
inline constexpr bool has_bound_integer<members<Struct, Precision>> = std::is_floating_point_v<Precision>;

template <class Entry>
inline constexpr bool has_bound_double = std::is_same_v<Entry, uniform<float, double>>;
template <class Struct>
inline constexpr bool has_bound_double<members<Struct, float>> = true;

/// The type of plain floating-point numbers beside fields of this precision.
template <class Precision>
using real_for = std::conditional_t<std::is_floating_point_v<Precision>, Precision, double>;

/// The entry of a bound number there. It has the type of the fields' values, so that it mixes with them in any
/// template, unless that would lose its sign.
template <class Precision, class Number, class Promoted = decltype(+Number{})>
constexpr auto bound_entry() {
    using real = real_for<Precision>;
    using common = std::common_type_t<Precision, Promoted>;
    if constexpr (std::is_same_v<Number, bool>)
        return uniform<bool>{};
    else if constexpr (std::is_floating_point_v<Number>)
        return uniform<real, std::conditional_t<std::is_same_v<Number, float>, real, double>>{};
    else if constexpr (std::is_floating_point_v<Precision>)
        return uniform<real, Promoted>{};
    else if constexpr (std::is_signed_v<Promoted> && std::is_unsigned_v<common>)
        return uniform<std::make_signed_t<common>>{};
    else
        return uniform<common>{};
}

template <class Precision, class Number>
using entry_for = decltype(bound_entry<Precision, std::remove_cv_t<Number>>());

}  // namespace stencil::detail
