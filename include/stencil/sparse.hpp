// Injects into an array, or samples it, once.
#pragma once

#include "stencil/stepping/lowering.hpp"
#include "stencil/stepping/sparse_once.hpp"

namespace stencil {
namespace detail {

/// There is a rule for each component.
template <class Backend, class T, axes Axes>
void apply_sparse(const Backend& backend, const view<T, Axes>& target, const std::vector<sparse_rule>& rules) {
    const bound_slot slot = slot_for(target);
    const execution_place place = place_of(backend, {&slot, 1});
    apply_rules_once(slot, dimensions_of<T>, place, rules, presence_on(backend, place));
}

template <class Backend, class T, axes Axes>
void apply_sparse(const Backend& backend, bound_field<T, Axes> target, const std::vector<sparse_rule>& rules) {
    apply_sparse(backend, target.points(), rules);
}

template <bool Injects, class Backend, class Array, class Values>
auto apply_once(const Backend& backend, Array&& array, const sparse_points& points, Values&& values) {
    using given = bindable<std::remove_cvref_t<Array>>;
    std::conditional_t<std::is_reference_v<Array>, Array, const Array&> kept = array;
    if constexpr (requires { requires suits_sparse<value_traits<decltype(given::keep(kept))>, Injects>; })
        apply_sparse(backend, given::keep(kept),
                     sparse_rules_for<Injects, value_traits<decltype(given::keep(kept))>>(
                         queued(backend), {}, points, series_of<0>(std::forward<Values>(values))));
    else
        refuse::not_sparse_target<Array>();
}

}  // namespace detail

/// Adds each amount to a field, view or distributed field, around its point. `amounts` is a contiguous range, a field
/// or a view, with one for each point or one for all. It returns when it is done. Throws `error`, with nothing written,
/// if a point is outside the array and its halo.
template <detail::any_backend Backend, class Array, class Amounts>
void inject(const Backend& backend, Array&& array, const sparse_points& points, Amounts&& amounts) {
    detail::apply_once<true>(backend, std::forward<Array>(array), points, std::forward<Amounts>(amounts));
}

/// Likewise, sets each of `values` to the array's value at its point.
template <detail::any_backend Backend, class Array, class Values>
void sample(const Backend& backend, const Array& array, const sparse_points& points, Values&& values) {
    detail::apply_once<false>(backend, array, points, std::forward<Values>(values));
}

}  // namespace stencil
