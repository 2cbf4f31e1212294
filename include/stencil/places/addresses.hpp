// Checks the caller's own pointers: a wrong one would otherwise end the program, or leave a device unusable.
#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <optional>

#include "stencil/places/execution_place.hpp"

namespace stencil::detail {

/// Nothing if Linux will not say, as under some containers. It starts no device.
inline std::optional<bool> host_can_read(const void* address) {
    char byte = 0;
    const iovec to{&byte, 1}, from{const_cast<void*>(address), 1};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1) return true;
    return errno == EFAULT ? std::optional(false) : std::nullopt;
}

/// Only a program with a device's back end pays for the question.
inline bool is_beyond_host(const void* address) { return has_device_api() && host_can_read(address) == false; }

/// Throws `error` if the memory is not at `place`. A place that does not exist is refused when it is used.
[[gnu::noinline]] inline void check_address(const char* what, const void* address, data_place place) {
    if (host_reaches(place) && is_beyond_host(address))
        fail("'%s' is said to be on %s, but the host cannot read its memory. Say which device has it.", what,
             place.name().c_str());
    device_runtime* const runtime = place == data_place::host() ? nullptr : runtime_if_any(api_of(place));
    if (runtime != nullptr && greatest(device_of(place), 0) < runtime->count() && !runtime->reaches(place, address))
        fail("'%s' is said to be on %s, but its memory is elsewhere. Say where it was allocated.", what,
             place.name().c_str());
}

/// For a result that the host delivers.
inline void check_host_variable(const char* name, const void* variable) {
    if (is_beyond_host(variable))
        fail("the variable of '%s' is on a device, but this call needs it on the host. Use a plain variable.", name);
}

/// `std::bit_cast` is a constant expression unless the type holds a pointer or a union.
template <class T>
concept free_of_pointers = requires {
    typename std::bool_constant<(static_cast<void>(std::bit_cast<T>(std::array<char, sizeof(T)>{})), true)>;
};

[[gnu::noinline]] inline void check_words(const char* what, std::span<const void* const> words,
                                          const execution_place& place) {
    constexpr span addresses{4096, max_index};
    for (const void* const word : words)
        if (addresses.holds(reinterpret_cast<index_t>(word)) && host_can_read(word) == true &&
            !runtime_for(place).reaches(place.affine_data_place(), word))
            fail("'%s' points to memory of the host, which %s cannot reach. Point to a field that is there.", what,
                 place.name().c_str());
}

/// Throws `error` if something that is copied to a device points to memory that only the host reaches. Its padding may
/// hold any bits, so this needs a compiler that can clear that.
template <class T>
void check_pointers([[maybe_unused]] const char* what, [[maybe_unused]] const T& given,
                    [[maybe_unused]] const execution_place& place) {
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDA_ARCH__)
    if constexpr (alignof(T) >= alignof(void*) && std::is_trivially_copyable_v<T> && !free_of_pointers<T>) {
        T copy = given;
        __builtin_clear_padding(&copy);
        const void* words[sizeof(T) / sizeof(void*)];
        std::memcpy(static_cast<void*>(words), static_cast<const void*>(&copy), sizeof words);
        check_words(what, words, place);
    }
#endif
}

}  // namespace stencil::detail
