// What a node of a graph does, and the type in which it does so.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "stencil/ir/containers.hpp"
#include "stencil/language/operations.hpp"

namespace stencil::detail {

// clang-format off
#define STENCIL_DETAIL_OPERATIONS(X) \
    X(identity) X(negate) X(complement) X(logical_not) X(add) X(subtract) X(multiply) X(divide) X(remainder) X(modulo) \
    X(minimum) X(maximum) X(strict_minimum) X(strict_maximum) X(absolute) X(as_floating) X(is_finite) X(bit_and) \
    X(bit_or) X(bit_xor) X(shift_left) X(shift_right) X(logical_and) X(logical_or) X(less) X(less_equal) X(greater) \
    X(greater_equal) X(equal) X(not_equal) X(select) X(multiply_add) X(multiply_subtract) X(subtract_product) \
    STENCIL_DETAIL_MATH_FUNCTIONS(X, X)
// clang-format on

#define STENCIL_DETAIL_ENUMERATOR(name, ...) name,
/// After `convert`, there is one for each operation in `op`, of the same name.
enum class opcode : unsigned char {
    constant,
    load,       ///< Of a point. `a` is its last computed subscript, and `b` its computed level.
    member,     ///< Of a struct.
    subscript,  ///< The index `b`, after the subscripts `a`.
    stray,      ///< As a load, but gives the code of an index that is out of range, or zero.
    store,      ///< Of `a` to a point.
    report,     ///< Of the code `a`, unless it is zero.
    convert,
    STENCIL_DETAIL_OPERATIONS(STENCIL_DETAIL_ENUMERATOR)
};
#undef STENCIL_DETAIL_ENUMERATOR

/// That of a cast, unless it is one of the others.
template <class Op>
inline constexpr opcode opcode_of = opcode::convert;
template <opcode What>
struct operation_with;

#define STENCIL_DETAIL_PAIR(name, ...)                          \
    template <>                                                 \
    inline constexpr opcode opcode_of<op::name> = opcode::name; \
    template <>                                                 \
    struct operation_with<opcode::name> {                       \
        using type = op::name;                                  \
    };
STENCIL_DETAIL_OPERATIONS(STENCIL_DETAIL_PAIR)
#undef STENCIL_DETAIL_PAIR

#define STENCIL_DETAIL_COST(name, ...) op::name::cost,
/// In additions.
inline constexpr int opcode_costs[] = {0, 2, 0, 12, 2, 0, 0, 1, STENCIL_DETAIL_OPERATIONS(STENCIL_DETAIL_COST)};
#undef STENCIL_DETAIL_COST

/// A type by its representation. The graph that the analysis follows has none.
enum class scalar : unsigned char { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, untyped };

using scalar_types = types<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                           std::int64_t, std::uint64_t, float, double>;

template <class T>
inline constexpr scalar scalar_of =
    std::is_same_v<T, bool>       ? scalar::boolean
    : std::is_floating_point_v<T> ? (sizeof(T) == 4 ? scalar::f32 : scalar::f64)
                                  : static_cast<scalar>(2 * std::bit_width(sizeof(T)) - int{std::is_signed_v<T>});

template <scalar Type>
using type_of = scalar_types::at<static_cast<int>(Type)>;

STENCIL_FN int size_of(scalar type) {
    return type >= scalar::f32 ? (type == scalar::f32 ? 4 : 8) : 1 << (static_cast<int>(type) - 1) / 2;
}

/// A constant as a node holds it. Floating point is held as a double, and zero has no bits in any type.
template <class T>
STENCIL_FN std::uint64_t bits_of(T constant) {
    if constexpr (std::is_floating_point_v<T>)
        return __builtin_bit_cast(std::uint64_t, static_cast<double>(constant));
    else
        return static_cast<std::uint64_t>(constant);  // NOLINT(*-signed-char-misuse)
}

template <class T>
STENCIL_FN T from_bits(std::uint64_t bits) {
    if constexpr (std::is_floating_point_v<T>)
        return static_cast<T>(__builtin_bit_cast(double, bits));
    else
        return static_cast<T>(bits);
}

}  // namespace stencil::detail
