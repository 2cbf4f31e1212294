// The names that stages take: the caller's arguments, and the computation's temporaries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "stencil/language/refusal.hpp"

namespace stencil {
namespace detail {

/// A string literal as a template argument.
template <std::size_t Size>
struct name {
    char text[Size]{};

    constexpr name(const char (&literal)[Size]) {
        for (std::size_t n = 0; n < Size; ++n) text[n] = literal[n];
    }
    /// FNV-1a, so that names compare in one step of constant evaluation.
    constexpr std::uint64_t hash() const {
        std::uint64_t value = 0xcbf29ce484222325;
        for (const char c : text) value = (value ^ static_cast<unsigned char>(c)) * 0x100000001b3;
        return value;
    }
};

/// The types that fields and temporaries may hold.
template <class T>
concept element = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double) && !std::is_same_v<const T, const long double>;

/// Holds a view of a field, or a number.
template <class Argument, class Value>
struct binding {
    using argument = Argument;
    Value value;
};

/// Says what a binding keeps of a `T`; the data layer adds fields and views.
template <class T>
struct bindable {};

template <class T>
    requires std::is_arithmetic_v<T>
struct bindable<T> {
    static constexpr T keep(T number) { return number; }
};

}  // namespace detail

/// An argument of a computation. `name = field`, `name = view` or `name = number` binds it for one run.
template <detail::name Name>
struct arg {
    template <class Value>
    constexpr auto operator=(Value&& value) const {  // NOLINT(misc-unconventional-assign-operator)
        using kind = detail::bindable<std::remove_cvref_t<Value>>;
        if constexpr (requires { kind::keep(value); })
            return detail::binding<arg, decltype(kind::keep(value))>{kind::keep(value)};
        else
            detail::refuse::unbindable<arg, Value>();
    }
};

/// A field that lives only within a run. It holds a `T`, or by default has the precision of the bound fields.
template <detail::name Name, class T = void>
struct temporary {
    static_assert(std::is_void_v<T> || detail::element<T>,
                  "stencil: a temporary holds double, float, an integer or bool.");

    template <class Value>
    constexpr auto operator=(Value&& /*value*/) const {  // NOLINT(misc-unconventional-assign-operator)
        detail::refuse::bound_temporary<temporary, Value>();
    }
};

namespace detail {

template <class T>
struct argument_traits {};

template <auto Name>
struct named {
    static constexpr const char* text = Name.text;
    static constexpr std::uint64_t key = Name.hash();
};

template <name Name>
struct argument_traits<arg<Name>> : named<Name> {
    static constexpr bool is_temporary = false;
    using type = void;
};

template <name Name, class T>
struct argument_traits<temporary<Name, T>> : named<Name> {
    static constexpr bool is_temporary = true;
    using type = T;
};

template <class T>
concept argument = requires { argument_traits<T>::key; };

}  // namespace detail
}  // namespace stencil
