// Checks the caller's own pointers: a wrong one would otherwise end the program, or leave a device unusable.
#pragma once

#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <optional>

#include "stencil/places/execution_place.hpp"

namespace stencil::detail {

/// Nothing if Linux will not say, as under some containers. It starts no device.
std::optional<bool> host_can_read(const void* address);

/// Only a program with a device's back end pays for the question.
bool is_beyond_host(const void* address);

/// Throws `error` if the memory is not at `place`. A place that does not exist is refused when it is used.
void check_address(const char* what, const void* address, data_place place);

/// For a result that the host delivers.
void check_host_variable(const char* name, const void* variable);

/// `std::bit_cast` is a constant expression unless the type holds a pointer or a union.
template <class T>
concept free_of_pointers = requires {
    typename std::bool_constant<(static_cast<void>(std::bit_cast<T>(std::array<char, sizeof(T)>{})), true)>;
};

void check_words(const char* what, std::span<const void* const> words, const execution_place& place);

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

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/places/addresses.ipp"
#endif
