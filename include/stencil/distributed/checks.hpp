// What a run on a composite place refuses, besides what each of its parts does.
#pragma once

#include "stencil/distributed/exchange.hpp"
#include "stencil/runtime/checks.hpp"

namespace stencil::detail {

/// `slots` has those of one item after another.
inline void check_distributed(const program& code, const dataflow& flow, const std::vector<bound_slot>& slots,
                              const composite_state& place) {
    if (code.needs_columns() && place.is_split(2))
        fail(
            "a computation with sweeps, intervals or computed levels needs whole columns, but this composite place is "
            "cut or periodic in k. Divide it in i and j only.");
    const auto flow_of = [&](const bound_slot& slot) -> const slot_flow& {
        return flow.slots[static_cast<int>(&slot - slots.data()) % code.slots.size];
    };
    for (const bound_slot& slot : slots) {
        const part_set* const field = slot.parts();
        if (field != nullptr && field->place.get() != &place)
            check_same_place(*field, place, std::string("'").append(slot.name).append("'").c_str());
        if (slot.is_reduction()) check_host_variable(slot.name, slot.reduction().variable);
        if ((!slot.is_array() && field == nullptr) || flow_of(slot).written.empty()) continue;
        if (field == nullptr)
            fail("'%s' is written, but is not distributed as other fields of the call are. Bind a distributed_field.",
                 slot.name);
        if (field->has_replicas())
            fail("'%s' is written, and has no axis k, along which its place is cut. Divide that in i and j only.",
                 slot.name);
        // A part's own check could miss this overlap: a thin one may write none of the points that it reads.
        for (const bound_slot& other : slots)
            if (&other != &slot && other.parts() == field && !flow_of(other).read.empty())
                fail("'%s' is written, and overlaps '%s'. Give it a field of its own.", slot.name, other.name);
    }
}

/// The points of a run, which are those that it would have on one place.
inline box domain_on(const composite_state& place, const pending_call& call, const request& asked) {
    if (asked.whole != nullptr) fail("distributed fields know their parts. Leave out the stencil::part.");
    const domain where = asked.where != nullptr ? *asked.where : domain{{}, common_interior(call)};
    if (box_of(where.size).empty()) return {};
    for (int axis = 0; axis < 3; ++axis) {
        const index_t origin = along(where.origin, axis), size = along(where.size, axis);
        if (origin < 0 || origin > along(place.size, axis) - size)
            fail(
                "the run has %td points from %c = %td, which leave a composite place of %td. Make the place larger, or "
                "pass a stencil::domain that lies within it.",
                size, axis_names[axis], origin, along(place.size, axis));
    }
    return moved(box_of(where.size), where.origin);
}

}  // namespace stencil::detail
