// The part of addresses.hpp that is compiled once.
#pragma once

#include <sys/uio.h>

#include "stencil/places/addresses.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME std::optional<bool> host_can_read(const void* address) {
    char byte = 0;
    const iovec to{&byte, 1}, from{const_cast<void*>(address), 1};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1) return true;
    return errno == EFAULT ? std::optional(false) : std::nullopt;
}

STENCIL_DETAIL_RUNTIME bool is_beyond_host(const void* address) {
    return has_device_api() && host_can_read(address) == false;
}

STENCIL_DETAIL_RUNTIME void check_address(const char* what, const void* address, data_place place) {
    if (host_reaches(place) && is_beyond_host(address))
        fail("'%s' is said to be on %s, but the host cannot read its memory. Say which device has it.", what,
             place.name().c_str());
    device_runtime* const runtime = place == data_place::host() ? nullptr : runtime_if_any(api_of(place));
    if (runtime != nullptr && greatest(device_of(place), 0) < runtime->count() && !runtime->reaches(place, address))
        fail("'%s' is said to be on %s, but its memory is elsewhere. Say where it was allocated.", what,
             place.name().c_str());
}

STENCIL_DETAIL_RUNTIME void check_host_variable(const char* name, const void* variable) {
    if (is_beyond_host(variable))
        fail("the variable of '%s' is on a device, but this call needs it on the host. Use a plain variable.", name);
}

STENCIL_DETAIL_RUNTIME void check_words(const char* what, std::span<const void* const> words,
                                        const execution_place& place) {
    constexpr span addresses{4096, max_index};
    for (const void* const word : words)
        if (addresses.holds(reinterpret_cast<index_t>(word)) && host_can_read(word) == true &&
            !runtime_for(place).reaches(place.affine_data_place(), word))
            fail("'%s' points to memory of the host, which %s cannot reach. Point to a field that is there.", what,
                 place.name().c_str());
}

}  // namespace stencil::detail
