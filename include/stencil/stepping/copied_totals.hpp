// A number is copied when it is bound. So a part of a sequence that is given the variable of a reduction would never
// see what an earlier part has found.
#pragma once

#include <boost/hana/for_each.hpp>

#include "stencil/stepping/sequence.hpp"

namespace stencil::detail {

template <class Binding>
inline constexpr bool binds_reduction = false;
template <class Name, class Op, class T, summary Kind>
inline constexpr bool binds_reduction<binding<Name, reduction<Op, T, Kind>>> = true;

template <class First, class Second>
void check_not_copied(const First& /*first*/, const Second& /*second*/) {}

template <class Reduced, class Op, class T, summary Kind, class Copied>
void check_not_copied(const binding<Reduced, reduction<Op, T, Kind>>& total, const binding<Copied, T>& number) {
    // A `located` starts with its value. The values tell it from a variable that once lay at the same address.
    const auto* const own = reinterpret_cast<const T*>(total.value.variable);
    if (number.source == reinterpret_cast<std::uintptr_t>(own) && *own == number.value)
        fail(
            "'%s' is bound to the variable of the reduction '%s', but a number is copied when it is bound. Bind both "
            "to a "
            "field with stencil::axes::none, or bind '%s' to a copy of the first value.",
            argument_traits<Copied>::text, argument_traits<Reduced>::text, argument_traits<Copied>::text);
}

/// Throws `error` for such a binding, among the sequence's own and the clauses and bindings that are `given`.
template <class... Parts, class... Given>
void check_no_copied_totals(const sequence_t<Parts...>& step, const Given&... given) {
    const auto for_bindings = [&](const auto& action) {
        (action(given), ...);
        hana::for_each(step.parts, [&]([[maybe_unused]] const auto& part) {
            if constexpr (is_applied<std::remove_cvref_t<decltype(part)>>) hana::for_each(part.bindings, action);
        });
    };
    for_bindings([&]([[maybe_unused]] const auto& total) {
        if constexpr (binds_reduction<std::remove_cvref_t<decltype(total)>>)
            for_bindings([&](const auto& other) { check_not_copied(total, other); });
    });
}

}  // namespace stencil::detail
