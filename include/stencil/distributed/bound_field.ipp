// The part of bound_field.hpp that is compiled once.
#pragma once

#include "stencil/distributed/bound_field.hpp"
#include "stencil/distributed/exchange.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME void exchange_sets(const std::vector<const part_set*>& fields) {
    if (fields.empty()) return;
    composite_state& place = fields[0]->home();
    const std::lock_guard lock(place.in_use);
    halo_needs needs(place);
    deferred_error own;
    own.attempt([&] {
        for (const part_set* field : fields) {
            check_same_place(*field, place, "a field to exchange");
            needs.add(*field, field->whole_halo());
        }
    });
    const signature call("exchange");
    needs.agree_on_plan(own, call, [] {});
    place.halos.deliver(own);
    own.attempt([&] {
        for (const execution_place& each : place.places) each.wait();
    });
    needs.commit(own);
    needs.watch_for_writes();
    agree(*place.link, own, call);
}

}  // namespace stencil::detail
