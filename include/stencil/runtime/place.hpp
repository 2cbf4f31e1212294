// Settles where a call runs.
#pragma once

#include "stencil/runtime/invocation.hpp"

namespace stencil::detail {

/// With a place that leaves the device open replaced by what it stands for.
inline execution_place place_for(const execution_place& asked, slice<const bound_slot> slots) {
    if (follows_fields(asked))
        for (const bound_slot& slot : slots)
            if (const auto* const array = slot.find<bound_array>();
                array != nullptr && !host_reaches(array->place) && asked.reaches(array->place))
                return settled_on(asked, device_of(array->place));
    return asked.resolved();
}

/// Some devices work on their own copies of the host's arrays.
inline bool can_use(const execution_place& place, data_place memory) {
    return place.reaches(memory) || (api_of(place).maps_host_arrays && host_reaches(memory));
}

inline void check_reach(const char* name, data_place memory, const execution_place& place) {
    if (!can_use(place, memory)) refuse_place(name, memory, place);
}

[[noreturn, gnu::cold]] inline void refuse_backend(const char* name, const char* wanted, const execution_place& place) {
    fail("the %s back end runs on %s, but its place is %s. Leave the place at its default, or choose another back end.",
         name, wanted, place.name().c_str());
}

/// Throws `error` unless the place is on the host, and exists.
inline void check_host_place(const char* backend, const execution_place& place) {
    if (!place.is_host()) refuse_backend(backend, "the host", place);
    if (!cores_of(place).is_whole()) count_of(cores_of(place));
}

/// As `place_for`. Throws `error` unless that is a device of this API, and exists.
inline execution_place checked_device_place(const char* backend, device_api api, const execution_place& asked,
                                            slice<const bound_slot> slots) {
    if (asked.is_host()) refuse_backend(backend, "a device", asked);
    if (api_of(asked) != api) refuse_backend(backend, any_device_in_words(api).c_str(), asked);
    const execution_place place = place_for(asked, slots);
    runtime_for(place).require(device_of(place.affine_data_place()));
    return place;
}

}  // namespace stencil::detail
