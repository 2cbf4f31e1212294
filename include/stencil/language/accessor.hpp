// What a functor can say besides plain offsets: absolute levels, calls of other functors, and declarations.
#pragma once

#include <type_traits>
#include <utility>

#include "stencil/language/interval.hpp"
#include "stencil/language/number.hpp"

namespace stencil {
namespace detail {

template <class Index>
struct absolute_level {
    Index index;
};

}  // namespace detail

/// In place of the offset in k, a level counted from the domain's first: `u(0, 0, level(n()))`.
template <detail::operand Index>
STENCIL_FN detail::absolute_level<Index> level(Index index) {
    return {index};
}

/// Likewise, counted from either end: `u(0, 0, level(end - 1))`.
STENCIL_FN detail::absolute_level<detail::bound<>> level(detail::bound<> index) { return {index}; }

/// What a functor does with one accessor. A functor with a static constexpr array of these named `accessors`, one for
/// each parameter, is not traced, and sees plain elements.
struct declaration {
    stencil::intent intent = stencil::intent::in;
    /// The offsets at which it may be read.
    stencil::extent extent{};
    /// In place of an extent in k: it may be reached at any of its levels, by an offset or by `level`.
    bool any_level = false;
    /// The offsets in k at which an output may be written.
    stencil::extent::range writes{};
};

namespace detail {

/// Passes lvalues, so that a functor may take its accessors by value or by any reference.
template <class Functor, class... Accessors>
STENCIL_FN void call_functor(Accessors... accessors) {
    Functor{}(accessors...);
}

/// Gives one variable at every offset.
template <class Value>
struct variable_accessor {
    Value* held;

    template <class K = int>
    STENCIL_FN Value& operator()(int /*i*/ = 0, int /*j*/ = 0, K /*k*/ = {}) const {
        return *held;
    }

    template <class T, class Source = Value>
    using variable = typename Source::template variable<T>;
};

/// Gives one plain number at every offset, in the type that it would have if it were bound.
template <class Value>
struct constant_accessor {
    Value constant;

    template <class K = int>
    STENCIL_FN const Value& operator()(int /*i*/ = 0, int /*j*/ = 0, K /*k*/ = {}) const {
        return constant;
    }

    template <class T>
    using variable = typename Value::template variable<T>;
};

template <class Accessor>
struct moved_accessor {
    using wrapped = Accessor;

    Accessor inner;
    offset by;

    STENCIL_FN decltype(auto) operator()(int i = 0, int j = 0, int k = 0) const {
        return inner(by.i + i, by.j + j, by.k + k);
    }
    template <number K>
    STENCIL_FN decltype(auto) operator()(int i, int j, K k) const {
        return inner(by.i + i, by.j + j, by.k + k);
    }
    template <class Index>
    STENCIL_FN decltype(auto) operator()(int i, int j, const absolute_level<Index>& k) const {
        return inner(by.i + i, by.j + j, k);
    }
    template <class Struct, class Member>
    STENCIL_FN decltype(auto) operator()(Member Struct::* member) const {
        return inner(member);
    }
    template <class Index>
    STENCIL_FN auto operator[](Index index) const {
        return moved_accessor<decltype(inner[index])>{inner[index], by};
    }

    template <class T, class Source = Accessor>
    using variable = typename Source::template variable<T>;
};

/// A variable that holds a `T`, of the kind of number that the first accessor or value among these belongs to.
template <class T, class First = void, class... Rest>
constexpr auto variable_among() {
    if constexpr (std::is_void_v<First>)
        return std::type_identity<std::conditional_t<std::is_same_v<T, precision>, double, T>>{};
    else if constexpr (requires { typename First::template variable<T>; })
        return std::type_identity<typename First::template variable<T>>{};
    else
        return variable_among<T, Rest...>();
}

template <class T, class... Given>
using variable_for = typename decltype(variable_among<T, std::remove_cvref_t<Given>...>())::type;

template <class Real, class Given>
STENCIL_FN auto accessor_for(Given& given, [[maybe_unused]] offset by) {
    if constexpr (number<std::remove_const_t<Given>> || (plain<Given> && plain<Real>))
        return variable_accessor<Given>{&given};
    else if constexpr (plain<Given>)
        return constant_accessor<Real>{Real(given)};
    else
        return moved_accessor<std::remove_const_t<Given>>{given, by};
}

/// A value that it returned would be lost.
template <class Functor, class... Accessors>
concept assigns_result = std::is_invocable_v<Functor, Accessors&...> &&
                         !operand<std::remove_cvref_t<std::invoke_result_t<Functor, Accessors&...>>>;

template <class Real, class Given>
using accessor_of = decltype(accessor_for<Real>(std::declval<Given&>(), offset{}));

template <class Functor, class Result, class... Given>
struct callee {
    using real = variable_for<precision, Given...>;
    static constexpr bool suits = assigns_result<Functor, variable_accessor<Result>, accessor_of<real, Given>...>;

    STENCIL_FN static void call(Result& result, [[maybe_unused]] offset at, Given&... given) {
        call_functor<Functor>(variable_accessor<Result>{&result}, accessor_for<real>(given, at)...);
    }
};

template <class T>
concept traced_number = requires { T::traced_type; };

}  // namespace detail

/// Within a functor, calls another, or a lambda without captures, at an offset. Returns what that assigns to its first
/// accessor, as a `T`. Each further argument is an accessor, or a value that is the same at every offset and may be
/// assigned if it is a variable. The callee's branches add to the caller's, and do not multiply them.
template <class T = precision, class Functor, class... Given>
STENCIL_FN auto call(const Functor& /*functor*/, offset at, Given&&... given) {
    using result_type = detail::variable_for<T, Given...>;
    using callee = detail::callee<Functor, result_type, std::remove_reference_t<Given>...>;
    result_type result{};
    if constexpr (!std::is_empty_v<Functor> || !std::is_default_constructible_v<Functor>)
        detail::refuse::callee_with_state<Functor>();
    else if constexpr (!callee::suits)
        detail::refuse::callee_without_result<Functor>();
    else if constexpr (detail::traced_number<result_type>)
        call_traced([&] { callee::call(result, at, given...); }, result, given...);
    else
        callee::call(result, at, given...);
    return result;
}

/// Likewise, at the current point.
template <class T = precision, class Functor, class... Given>
    requires(!(std::is_same_v<std::remove_cvref_t<Given>, offset> || ...))
STENCIL_FN auto call(const Functor& functor, Given&&... given) {
    return stencil::call<T>(functor, offset{}, given...);
}

}  // namespace stencil
