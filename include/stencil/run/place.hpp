// Settles where a call runs.
#pragma once

#include "stencil/runtime/invocation.hpp"

namespace stencil::detail {

/// With a place that leaves the device open replaced by what it stands for.
inline execution_place place_for(const execution_place& asked, slice<const bound_slot> slots) {
    if (follows_fields(asked))
        for (const bound_slot& slot : slots)
            if (slot.is_array && !host_reaches(slot.place) && asked.reaches(slot.place))
                return settled_on(asked, device_of(slot.place));
    return asked.resolved();
}

/// An OpenACC device works on its own copies of the host's arrays.
inline bool can_use(const execution_place& place, data_place memory) {
    return place.reaches(memory) || (api_of(place) == device_api::openacc && host_reaches(memory));
}

inline void check_reach(const char* name, data_place memory, const execution_place& place) {
    if (!can_use(place, memory)) refuse_place(name, memory, place);
}

[[noreturn, gnu::cold]] inline void refuse_backend(const char* name, const char* wanted, const execution_place& place) {
    fail("the %s back end runs on %s, but its place is %s. Leave the place at its default, or choose another back end.",
         name, wanted, place.name().c_str());
}

/// Throws `error` if the back end cannot run there, or the place does not exist.
template <class Backend>
execution_place place_of(const Backend& backend, [[maybe_unused]] slice<const bound_slot> slots) {
    using own = executor<Backend>;
    if (backend.place.is_host() == own::on_device)
        refuse_backend(own::name, own::on_device ? "a device" : "the host", backend.place);
    if constexpr (own::on_device) {
        if (api_of(backend.place) != own::api)
            refuse_backend(own::name, own::api == device_api::cuda ? "a CUDA device" : "execution_place::openacc()",
                           backend.place);
        const execution_place place = place_for(backend.place, slots);
        runtime_for(place).require(device_of(place.affine_data_place()));
        return place;
    } else {
        if (!cores_of(backend.place).is_whole()) count_of(cores_of(backend.place));
        return backend.place;
    }
}

/// The back end's options, at another place, and perhaps made to wait.
template <class Backend>
Backend backend_at(Backend backend, const execution_place& place, [[maybe_unused]] bool waits = false) {
    backend.place = place;
    if constexpr (requires { backend.asynchronous; }) backend.asynchronous = backend.asynchronous && !waits;
    return backend;
}

/// Likewise, at its own place, and made not to wait.
template <class Backend>
Backend queued(Backend backend) {
    if constexpr (requires { backend.asynchronous; }) backend.asynchronous = true;
    return backend;
}

}  // namespace stencil::detail
