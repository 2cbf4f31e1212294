// Finds the `rotating_owners` of a set from the types of its bindings.
#pragma once

#include <algorithm>

#include "stencil/run/items.hpp"
#include "stencil/stepping/loop.hpp"

namespace stencil::detail {

// Other kinds of binding have overloads of their own.

template <class T, axes Axes>
bool is_exposed(const view<T, Axes>& /*array*/, const word_list& /*members*/) {
    return true;
}
template <class T, axes Axes>
bool is_exposed(bound_field<T, Axes> array, const word_list& members) {
    return array.is_exposed() ||
           std::ranges::any_of(members, [array](std::uintptr_t word) { return array.holds(word); });
}
template <class Array>
bool is_exposed(const array_list<Array>& list, const word_list& members) {
    for (index_t n = 0; n < list.size(); ++n)
        if (is_exposed(list[n], members)) return true;
    return false;
}

template <class Array>
    requires requires(const array_list<Array>& list) { swap_memory(list[0], list[0]); }
void swap_memory(const array_list<Array>& a, const array_list<Array>& b) noexcept {
    for (index_t n = 0; n < a.size(); ++n) swap_memory(a[n], b[n]);
}

template <class First, class... Rest>
concept swap_their_memory = requires(const First& first, const Rest&... rest) { (swap_memory(first, rest), ...); };

template <class First, class... Rest>
rotating_owners owners_of(const First& first, const Rest&... rest) {
    if constexpr (!(value_traits<First>::is_array && ... && value_traits<Rest>::is_array)) {
        return {};
    } else {
        return {
            [=](const word_list& members) { return (is_exposed(first, members) || ... || is_exposed(rest, members)); },
            [=] {
                if constexpr (swap_their_memory<First, Rest...>) (swap_memory(first, rest), ...);
            }};
    }
}

}  // namespace stencil::detail
