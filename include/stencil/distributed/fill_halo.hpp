// Boundary conditions for a distributed field.
#pragma once

#include <memory>

#include "stencil/distributed/boundary.hpp"
#include "stencil/distributed/run.hpp"
#include "stencil/fill_halo.hpp"

namespace stencil {
namespace detail {

template <class T, class Backend, class... Rules>
void fill_parts(const Backend& backend, const part_set& field, const Rules&... rules) {
    if constexpr (sizeof...(Rules) == 0 || !(is_side_rule<Rules> && ...)) {
        refuse::not_a_side_rule<Rules...>();
    } else {
        const side_kinds sides = kinds_of(indices<6>{}, rules...);
        const composite_state& place = field.home();
        const std::lock_guard lock(place.in_use);
        signature call("fill_halo");
        std::unique_ptr<distributed_boundary> boundary;
        together(*place.link, add_sides(call.add(field.serial), sides), [&] {
            for (const execution_place& each : place.places) place_of(backend_at(backend, each), {});
            boundary = std::make_unique<distributed_boundary>(field, sides);
        });
        deferred_error own;
        boundary->fill(own, [&](int side, const halo_task& task) {
            fill_one_side<T>(backend_at(backend, task.place), side, task, indices<6>{}, rules...);
        });
        agree(*place.link, own, call);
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

}  // namespace stencil
