// Boundary conditions for a distributed field.
#pragma once

#include "stencil/distributed/run.hpp"
#include "stencil/fill_halo.hpp"

namespace stencil {
namespace detail {

void fill_distributed(const part_set& field, const side_kinds& sides, place_check check, side_action fill,
                      bool on_device, const point_addition& add);

void return_halos(const part_set& field, place_check check, const point_addition& add);

template <class T, class Backend, class... Rules>
void fill_parts(const Backend& backend, const part_set& field, const Rules&... rules) {
    if constexpr (sizeof...(Rules) == 0 || !(is_side_rule<Rules> && ...)) {
        refuse::not_a_side_rule<Rules...>();
    } else {
        fill_distributed(
            field, kinds_of(indices<6>{}, rules...), place_check_for(backend),
            [&](int side, const halo_task& task) {
                fill_one_side<T>(backend_at(backend, task.place), side, task, rules...);
            },
            executor<Backend>::on_device,
            addition_on<(is_adjoint_boundary<decltype(Rules::condition)> && ...)>(queued(backend)));
    }
}

}  // namespace detail

/// Fills the halo beyond the whole domain, as for a field on one place. All ranks call it. Throws `error` if
/// an axis on which the place is periodic has any other condition.
template <detail::any_backend Backend, class T, axes Axes, class... Rules>
void fill_halo(const Backend& backend, distributed_field<T, Axes>& field, const Rules&... rules) {
    detail::fill_parts<detail::element_in<T>>(backend, *detail::bindable<distributed_field<T, Axes>>::keep(field).set,
                                              rules...);
}

/// Likewise, for each field of a list in turn.
template <detail::any_backend Backend, detail::distributed_range List, class... Rules>
void fill_halo(const Backend& backend, List&& fields, const Rules&... rules) {
    for (auto& field : fields) stencil::fill_halo(backend, field, rules...);
}

/// The adjoint of `exchange_halos`: adds what each part has in its halo to the points of which those are copies, and
/// clears the copies. All ranks call it.
template <detail::any_backend Backend, class T, axes Axes>
    requires std::is_floating_point_v<detail::element_in<T>>
void exchange_halos_adjoint(const Backend& backend, distributed_field<T, Axes>& field) {
    detail::return_halos(*detail::bindable<distributed_field<T, Axes>>::keep(field).set,
                         detail::place_check_for(backend), detail::addition_on<true>(backend));
}

}  // namespace stencil

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/fill_halo.ipp"
#endif
