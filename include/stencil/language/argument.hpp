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

struct argument_base {};

template <class T>
concept argument = std::is_base_of_v<argument_base, T>;

/// Asks the type itself, as nvcc cannot deduce a name from it.
template <class Argument>
struct argument_traits {
    static constexpr auto label = Argument::label;
    static constexpr const char* text = label.text;
    static constexpr std::uint64_t key = label.hash();
    static constexpr bool is_temporary = Argument::is_temporary;
    using type = typename Argument::type;
};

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
struct arg : detail::argument_base {
    template <class Value>
    constexpr auto operator=(Value&& value) const {  // NOLINT(misc-unconventional-assign-operator)
        using kind = detail::bindable<std::remove_cvref_t<Value>>;
        if constexpr (requires { kind::keep(value); })
            return detail::binding<arg, decltype(kind::keep(value))>{kind::keep(value)};
        else
            detail::refuse::unbindable<arg, Value>();
    }

private:
    friend detail::argument_traits<arg>;
    static constexpr auto label = Name;
    static constexpr bool is_temporary = false;
    using type = void;
};

/// A field that lives only within a run. It holds a `T`, or by default has the precision of the bound fields.
template <detail::name Name, class T = void>
struct temporary : detail::argument_base {
    static_assert(std::is_void_v<T> || detail::element<T>,
                  "stencil: a temporary holds double, float, an integer or bool.");

    template <class Value>
    constexpr auto operator=(Value&& /*value*/) const {  // NOLINT(misc-unconventional-assign-operator)
        detail::refuse::bound_temporary<temporary, Value>();
    }

private:
    friend detail::argument_traits<temporary>;
    static constexpr auto label = Name;
    static constexpr bool is_temporary = true;
    using type = T;
};

}  // namespace stencil
