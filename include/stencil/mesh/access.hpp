// What a loop may do to an argument, and how it combines what several elements give.
#pragma once

#include <cstring>

#include "stencil/data/reduction.hpp"
#include "stencil/mesh/table.hpp"

namespace stencil::mesh::detail {

enum class mode { read, write, read_write, increment, min, max };

STENCIL_FN bool combines(mode how) { return how >= mode::increment; }

inline const char* name_of(mode how) {
    constexpr const char* names[] = {"read", "write", "read_write", "increment", "min", "max"};
    return names[static_cast<int>(how)];
}

template <mode Mode>
using operation_for = std::conditional_t<Mode == mode::increment, op::add, op::strict_extremum<Mode == mode::min>>;

template <mode Mode, class T>
using reduction_for = reduction<operation_for<Mode>, T, summary::none>;

/// The identity of the operation, as a `T`.
template <mode Mode, class T>
STENCIL_FN T identity() {
    T result{};
    reduction_for<Mode, T>::assign(result, reduction_for<Mode, T>::identity());
    return result;
}

template <mode Mode, class T>
STENCIL_FN T combined(T a, T b) {
    return static_cast<T>(perform(operation_for<Mode>{}, a, b));
}

/// A device adds to these atomically.
template <mode Mode, class T>
inline constexpr bool is_atomic =
    Mode == mode::increment && (std::is_floating_point_v<T> || std::is_same_v<T, int> || std::is_same_v<T, unsigned>);

/// Combines numbers whose type is known only at run time.
struct combiner {
    void (*clear)(void* number) = nullptr;
    void (*merge)(void* into, const void* from) = nullptr;
};

template <mode Mode, class T>
inline constexpr combiner combiner_for{[](void* number) {
                                           const T none = identity<Mode, T>();
                                           std::memcpy(number, &none, sizeof none);
                                       },
                                       [](void* into, const void* from) {
                                           T a{}, b{};
                                           std::memcpy(&a, into, sizeof a);
                                           std::memcpy(&b, from, sizeof b);
                                           a = combined<Mode>(a, b);
                                           std::memcpy(into, &a, sizeof a);
                                       }};

/// For writes to ghosts of floating point, which start as a NaN that no arithmetic makes.
template <class T>
inline constexpr auto unwritten =
    static_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(0x7FFD5713'7FD5713C);

template <class T>
inline constexpr combiner overwriter_for{[](void* number) { std::memcpy(number, &unwritten<T>, sizeof(T)); },
                                         [](void* into, const void* from) {
                                             if (std::memcmp(from, &unwritten<T>, sizeof(T)) != 0)
                                                 std::memcpy(into, from, sizeof(T));
                                         }};

template <class T>
inline constexpr int component_count = dimensions_of<T>.count();

}  // namespace stencil::mesh::detail
