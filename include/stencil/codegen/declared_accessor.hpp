// What a functor that declares its accessors is given: plain elements of one point, within what it declared.
#pragma once

#include <type_traits>

#include "stencil/codegen/indices.hpp"
#include "stencil/ir/declarations.hpp"

namespace stencil::detail {

/// `Rank` indices are still to be given in [].
template <class Functor, int Parameter, class Context, int Rank, class Inner>
struct declared_accessor {
    template <class T>
    using variable = typename value<bool, Context>::template variable<T>::type;

    Inner inner;
    int slot;

    STENCIL_FN decltype(auto) operator()(index_t i = 0, index_t j = 0, index_t k = 0) const {
        if constexpr (Rank != 0) refuse::wrong_components<Functor>();
        if constexpr (requires { inner.whole; })
            return *inner.whole;
        else if constexpr (any_level)
            return element(inner(kept<0>(i), kept<1>(j), value<index_t, Context>(k)));
        else
            return element(inner(kept<0>(i), kept<1>(j), kept<2>(k)));
    }
    template <class Index>
    STENCIL_FN auto operator()(index_t i, index_t j, const absolute_level<Index>& k) const {
        if constexpr (Rank != 0) refuse::wrong_components<Functor>();
        if constexpr (!any_level) refuse::level_not_declared<Functor>();
        return inner(kept<0>(i), kept<1>(j), k).data;
    }
    template <class Struct, class Member>
    STENCIL_FN auto operator()(Member Struct::* member) const {
        return inner(member).data;
    }

    template <plain Index>
    STENCIL_FN auto operator[](Index index) const {
        return declared_accessor<Functor, Parameter, Context, Rank - 1, decltype(inner[index])>{inner[index], slot};
    }

private:
    static constexpr bool any_level = Functor::accessors[Parameter].any_level;
    static constexpr bool input = Functor::accessors[Parameter].intent == intent::in;
    static constexpr extent reach = reach_of(Functor::accessors[Parameter]);

    template <int Axis>
    STENCIL_FN int kept(index_t given) const {
        constexpr extent::range allowed = along(reach, Axis);
        return static_cast<int>(
            kept_to<typename Context::lanes>({allowed.lower, allowed.upper + 1}, given, stray{Axis}, slot));
    }

    template <class Value>
    STENCIL_FN static std::conditional_t<input, typename std::remove_cvref_t<Value>::type,
                                         typename std::remove_cvref_t<Value>::type&>
    element(Value&& found) {
        return found.data;
    }
};

}  // namespace stencil::detail
