// The part of place.hpp that is compiled once.
#pragma once

#include "stencil/runtime/place.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME execution_place place_for(const execution_place& asked, slice<const bound_slot> slots) {
    if (follows_fields(asked))
        for (const bound_slot& slot : slots)
            if (const auto* const array = slot.find<bound_array>();
                array != nullptr && !host_reaches(array->place) && asked.reaches(array->place))
                return settled_on(asked, device_of(array->place));
    return asked.resolved();
}

[[noreturn, gnu::cold]] inline void refuse_backend(const char* name, const char* wanted, const execution_place& place) {
    fail("the %s back end runs on %s, but its place is %s. Leave the place at its default, or choose another back end.",
         name, wanted, place.name().c_str());
}

STENCIL_DETAIL_RUNTIME void check_host_place(const char* backend, const execution_place& place) {
    if (!place.is_host()) refuse_backend(backend, "the host", place);
    if (!cores_of(place).is_whole()) count_of(cores_of(place));
}

STENCIL_DETAIL_RUNTIME execution_place checked_device_place(const char* backend, device_api api,
                                                            const execution_place& asked,
                                                            slice<const bound_slot> slots) {
    if (asked.is_host()) refuse_backend(backend, "a device", asked);
    if (api_of(asked) != api) refuse_backend(backend, any_device_in_words(api).c_str(), asked);
    const execution_place place = place_for(asked, slots);
    runtime_for(place).require(device_of(place.affine_data_place()));
    return place;
}

}  // namespace stencil::detail
