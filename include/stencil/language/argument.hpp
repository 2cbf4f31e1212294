// The names that stages take: the caller's arguments, the computation's temporaries, and those that are built in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "stencil/language/element.hpp"
#include "stencil/language/refusal.hpp"

namespace stencil {
namespace detail {

/// A string literal as a template argument.
template <std::size_t Size>
struct name {
    char text[Size]{};

    constexpr name() = default;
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

/// What a name stands for. An argument becomes a reduction by its binding.
enum class slot_kind { argument, temporary, reduction, position, size, step };

/// What is made of the values that the stages assign to an argument. From `column_sum` on, it is an ij array.
enum class summary { none, plain, exact, located, by_level, column_sum, column_min, column_max };

constexpr bool is_built_in(slot_kind kind) { return kind >= slot_kind::position; }

struct argument_base {};

template <class T>
concept argument = std::is_base_of_v<argument_base, T>;

/// Asks the type itself, as nvcc cannot deduce a name from it.
template <class Argument>
struct argument_traits {
    static constexpr auto label = Argument::label;
    static constexpr const char* text = label.text;
    static constexpr std::uint64_t key = label.hash();
    static constexpr slot_kind kind = Argument::kind;
    static constexpr bool is_temporary = kind == slot_kind::temporary;
    /// Of a position or size, its one axis.
    static constexpr axes along = Argument::along;
    using type = typename Argument::type;
};

/// Holds a view of a field, a number, or whatever else an argument can be bound to.
template <class Argument, class Value>
struct binding {
    using argument = Argument;
    Value value;
    std::uintptr_t source =
        0;  ///< Of a number: the address of the variable that it was copied from, which may be gone.
};

template <class From, class To>
struct renaming {};

/// Says what a binding keeps of a `T`; the data layer adds its own types.
template <class T>
struct bindable {};

template <class T>
    requires std::is_arithmetic_v<T>
struct bindable<T> {
    static constexpr T keep(T number) { return number; }
};

/// A position, a size or the step's number, which the library binds.
template <name Name, slot_kind Kind, axes Axis>
struct built_in : argument_base {
private:
    friend argument_traits<built_in>;
    static constexpr auto label = Name;
    static constexpr slot_kind kind = Kind;
    static constexpr axes along = Axis;
    using type = int;
};

}  // namespace detail

/// An argument of a computation. `name = field`, `name = view` or `name = number` binds it for one run.
template <detail::name Name>
struct arg : detail::argument_base {
    template <class Value>
    constexpr auto operator=(Value&& value) const {  // NOLINT(misc-unconventional-assign-operator)
        if constexpr (detail::argument<std::remove_cvref_t<Value>>)
            return detail::renaming<arg, std::remove_cvref_t<Value>>{};
        else if constexpr (std::is_reference_v<Value>)
            return bind(value);
        else
            return bind<const Value>(value);  // What is written to a temporary would be lost.
    }
    /// A list of views, in braces.
    template <class Array>
    constexpr auto operator=(std::initializer_list<Array> list) const {  // NOLINT(misc-unconventional-assign-operator)
        return bind(list);
    }

private:
    template <class Value>
    static constexpr auto bind(Value& value) {
        using rule = detail::bindable<std::remove_cv_t<Value>>;
        if constexpr (std::is_arithmetic_v<Value> && std::is_same_v<Value, std::remove_cv_t<Value>>)
            return detail::binding<arg, Value>{
                value, std::is_constant_evaluated() ? 0 : reinterpret_cast<std::uintptr_t>(&value)};
        else if constexpr (requires { rule::keep(value); })
            return detail::binding<arg, decltype(rule::keep(value))>{rule::keep(value)};
        else
            detail::refuse::unbindable<arg, Value>();
    }

    friend detail::argument_traits<arg>;
    static constexpr auto label = Name;
    static constexpr detail::slot_kind kind = detail::slot_kind::argument;
    static constexpr axes along = axes::ijk;
    using type = precision;
};

/// A field that lives only within a run. It holds a `T`, which may be an array such as `double[3]`.
template <detail::name Name, class T = precision, axes Axes = axes::ijk>
struct temporary : detail::argument_base {
    static_assert((std::is_same_v<detail::element_in<T>, precision> || detail::element<detail::element_in<T>>) &&
                      std::rank_v<T> <= detail::max_rank && !std::is_unbounded_array_v<T>,
                  "stencil: a temporary holds stencil::precision, double, float, an integer or bool, or an array of "
                  "one of those with up to four constant sizes.");
    static_assert(Axes == axes::ijk || Axes == axes::ij, "stencil: a temporary has the axes ijk or ij.");

    template <class Value>
    constexpr auto operator=(Value&& /*value*/) const {  // NOLINT(misc-unconventional-assign-operator)
        if constexpr (detail::argument<std::remove_cvref_t<Value>>)
            return detail::renaming<temporary, std::remove_cvref_t<Value>>{};
        else
            detail::refuse::bound_temporary<temporary, Value>();
    }

private:
    friend detail::argument_traits<temporary>;
    static constexpr auto label = Name;
    static constexpr detail::slot_kind kind = detail::slot_kind::temporary;
    static constexpr axes along = Axes;
    using type = T;
};

/// Arguments for a stage that need no binding: the point's index in the global domain, as an `int`.
inline constexpr detail::built_in<"stencil::position_i", detail::slot_kind::position, axes::i> position_i{};
inline constexpr detail::built_in<"stencil::position_j", detail::slot_kind::position, axes::j> position_j{};
inline constexpr detail::built_in<"stencil::position_k", detail::slot_kind::position, axes::k> position_k{};

/// Likewise, the length of an axis of the global domain.
inline constexpr detail::built_in<"stencil::size_i", detail::slot_kind::size, axes::i> size_i{};
inline constexpr detail::built_in<"stencil::size_j", detail::slot_kind::size, axes::j> size_j{};
inline constexpr detail::built_in<"stencil::size_k", detail::slot_kind::size, axes::k> size_k{};

/// Likewise, the number of the step in `iterate`. In `run` it is 0.
inline constexpr detail::built_in<"stencil::step_number", detail::slot_kind::step, axes::none> step_number{};

}  // namespace stencil
