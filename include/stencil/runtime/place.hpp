// Settles where a call runs.
#pragma once

#include "stencil/runtime/invocation.hpp"

namespace stencil::detail {

/// With a place that leaves the device open replaced by what it stands for.
execution_place place_for(const execution_place& asked, slice<const bound_slot> slots);

/// Some devices work on their own copies of the host's arrays.
inline bool can_use(const execution_place& place, data_place memory) {
    return place.reaches(memory) || (api_of(place).maps_host_arrays && host_reaches(memory));
}

inline void check_reach(const char* name, data_place memory, const execution_place& place) {
    if (!can_use(place, memory)) refuse_place(name, memory, place);
}

/// Throws `error` unless the place is on the host, and exists.
void check_host_place(const char* backend, const execution_place& place);

/// As `place_for`. Throws `error` unless that is a device of this API, and exists.
execution_place checked_device_place(const char* backend, device_api api, const execution_place& asked,
                                     slice<const bound_slot> slots);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/runtime/place.ipp"
#endif
