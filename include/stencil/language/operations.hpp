// What each operation means for one number, and what it costs. Every result is defined: integers wrap, and an integer
// divided by zero is zero.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "stencil/language/attributes.hpp"
#include "stencil/language/constant_math.hpp"

namespace stencil::detail::op {

/// How an operation's types follow from its operands'.
enum class family {
    arithmetic,  ///< In their common type.
    wrapping,    ///< Likewise, but integers are taken as unsigned.
    bitwise,     ///< Likewise, but two bools stay bool.
    shifting,    ///< In the type of the first.
    comparison,  ///< From their common type to bool.
    logical,     ///< From bool to bool.
    floating,    ///< In a floating-point type.
    rounding,    ///< Likewise, but integers stay as they are.
};

/// `Cost` is in additions. `Lanewise` says that `on` may also be given SIMD vectors.
template <family Family, int Cost = 1, bool Lanewise = true>
struct operation {
    static constexpr family kind = Family;
    static constexpr int cost = Cost;
    static constexpr bool lanewise = Lanewise;
    static constexpr bool integers_only = Family == family::bitwise || Family == family::shifting;
    /// The size of its result, if that does not follow from the operands.
    static constexpr int width = 0;
};

#define STENCIL_DETAIL_UNARY(name, kind, result) \
    struct name : operation<family::kind> {      \
        template <class T>                       \
        STENCIL_FN static auto on(T a) {         \
            return result;                       \
        }                                        \
    }
#define STENCIL_DETAIL_BINARY(name, kind, result) \
    struct name : operation<family::kind> {       \
        template <class T>                        \
        STENCIL_FN static auto on(T a, T b) {     \
            return result;                        \
        }                                         \
    }

STENCIL_DETAIL_UNARY(identity, arithmetic, a);
STENCIL_DETAIL_UNARY(negate, wrapping, -a);
STENCIL_DETAIL_UNARY(complement, arithmetic, ~a);
STENCIL_DETAIL_UNARY(logical_not, logical, !a);
STENCIL_DETAIL_BINARY(add, wrapping, a + b);
STENCIL_DETAIL_BINARY(subtract, wrapping, a - b);
STENCIL_DETAIL_BINARY(multiply, wrapping, (a * b));
STENCIL_DETAIL_BINARY(minimum, arithmetic, b < a ? b : a);
STENCIL_DETAIL_BINARY(maximum, arithmetic, a < b ? b : a);
STENCIL_DETAIL_BINARY(bit_and, bitwise, T(a& b));
STENCIL_DETAIL_BINARY(bit_or, bitwise, T(a | b));
STENCIL_DETAIL_BINARY(bit_xor, bitwise, T(a ^ b));
STENCIL_DETAIL_BINARY(logical_and, logical, T(a& b));
STENCIL_DETAIL_BINARY(logical_or, logical, T(a | b));
STENCIL_DETAIL_BINARY(less, comparison, a < b);
STENCIL_DETAIL_BINARY(less_equal, comparison, a <= b);
STENCIL_DETAIL_BINARY(greater, comparison, a > b);
STENCIL_DETAIL_BINARY(greater_equal, comparison, a >= b);
STENCIL_DETAIL_BINARY(equal, comparison, a == b);
STENCIL_DETAIL_BINARY(not_equal, comparison, a != b);

#undef STENCIL_DETAIL_UNARY
#undef STENCIL_DETAIL_BINARY

/// A product of the first two with the third added, either of which may be negated. Only a pass over a graph makes one.
template <bool NegatesProduct, bool NegatesTerm>
struct contraction : operation<family::arithmetic, 2> {
    static constexpr bool negates_product = NegatesProduct, negates_term = NegatesTerm;
};
using multiply_add = contraction<false, false>;
using multiply_subtract = contraction<false, true>;
using subtract_product = contraction<true, false>;

/// The identity of the floating family: a conversion to floating point.
struct as_floating : operation<family::floating, 0> {
    template <class T>
    STENCIL_FN static T on(T a) {
        return a;
    }
};

struct is_finite : operation<family::comparison, 2> {
    template <class T>
    STENCIL_FN static auto on(T a) {
        // Infinity minus itself is not a constant expression.
        if constexpr (std::is_floating_point_v<T>)
            return a >= std::numeric_limits<T>::lowest() && a <= std::numeric_limits<T>::max();
        else
            return a - a == 0;  // NOLINT(misc-redundant-expression)
    }
};

template <class T>
STENCIL_FN T wrapped_negative(T a) {
    return static_cast<T>(-static_cast<std::make_unsigned_t<T>>(a));
}

struct absolute : operation<family::arithmetic, 1, false> {
    template <class T>
    STENCIL_FN static T on(T a) {
        if constexpr (std::is_floating_point_v<T>)
            return std::is_constant_evaluated() ? (a < 0 ? -a : a) : std::fabs(a);
        else
            return a > 0 ? a : (std::is_signed_v<T> ? wrapped_negative(a) : a);
    }
};

struct divide : operation<family::arithmetic, 8, false> {
    template <class T>
    STENCIL_FN static T on(T a, T b) {
        if constexpr (std::is_integral_v<T>) {
            if (b == 0) return 0;
            if (std::is_signed_v<T> && b == T(-1)) return wrapped_negative(a);
        }
        return a / b;
    }
};

/// Both % and fmod.
struct remainder : operation<family::arithmetic, 30, false> {
    template <class T>
    STENCIL_FN static T on(T a, T b) {
        if constexpr (std::is_integral_v<T>)
            return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
        else
            return std::is_constant_evaluated() ? static_cast<T>(constant::fmod(a, b)) : std::fmod(a, b);
    }
};

/// The remainder with the sign of the divisor.
struct modulo : operation<family::arithmetic, 32, false> {
    template <class T>
    STENCIL_FN static T on(T a, T b) {
        const T rest = remainder::on(a, b);
        if constexpr (std::is_unsigned_v<T>)
            return rest;
        else
            return rest == 0 ? (b < 0 ? -T{} : T{}) : (rest < 0) != (b < 0) ? rest + b : rest;
    }
};

/// The count is taken modulo the width of the type.
template <bool Left>
struct shift : operation<family::shifting, 1, false> {
    template <class T>
    STENCIL_FN static T on(T a, T b) {
        const T count = b & T{8 * sizeof(T) - 1};
        return Left ? a << count : a >> count;
    }
};

using shift_left = shift<true>;
using shift_right = shift<false>;

/// As a minimum or maximum, but a NaN on either side is the result, so that the order does not matter.
template <bool Least>
struct strict_extremum : operation<family::arithmetic, 2> {
    template <class T>
    STENCIL_FN static T on(T a, T b) {
        const T chosen = (Least ? b < a : a < b) ? b : a;
        return b == b ? chosen : b;
    }
};

using strict_minimum = strict_extremum<true>;
using strict_maximum = strict_extremum<false>;

/// Operations from this cost on are slow outside their domains.
inline constexpr int transcendental_cost = 60;

/// The functions of <cmath> that the table's lines call at run time.
namespace libm {
using namespace std;

#if !defined(__CUDA_ARCH__)
/// The standard one sets the global `signgam`, on which threads would race.
template <class T>
T lgamma(T a) {
    int sign = 0;
    if constexpr (std::is_same_v<T, float>)
        return ::lgammaf_r(a, &sign);
    else
        return static_cast<T>(::lgamma_r(static_cast<double>(a), &sign));
}
#endif
}  // namespace libm

#define STENCIL_DETAIL_LIBM(name, arity, kind, cost, vector, formula)                                         \
    struct name : operation<family::kind, cost, false> {                                                      \
        template <class T, class... More>                                                                     \
        STENCIL_FN static T on(T a, More... more) {                                                           \
            if (std::is_constant_evaluated()) return static_cast<T>(constant::formula_of_##name(a, more...)); \
            return libm::name(a, more...);                                                                    \
        }                                                                                                     \
    };
#define STENCIL_DETAIL_FORMULA(name, arity, kind, cost, formula)                            \
    struct name : operation<family::kind, cost> {                                           \
        template <class T>                                                                  \
        STENCIL_FN static T on(T x, [[maybe_unused]] T y = {}, [[maybe_unused]] T z = {}) { \
            return formula;                                                                 \
        }                                                                                   \
    };
STENCIL_DETAIL_MATH_FUNCTIONS(STENCIL_DETAIL_LIBM, STENCIL_DETAIL_FORMULA)
#undef STENCIL_DETAIL_LIBM
#undef STENCIL_DETAIL_FORMULA

/// Takes a condition and two values.
struct select : operation<family::arithmetic> {
    template <class T>
    STENCIL_FN static T on(T condition, T a, T b) {
        return condition != 0 ? a : b;
    }
};

/// As static_cast, but a value beyond an integer type's range becomes its nearest limit, and NaN becomes zero.
template <class To>
struct cast : operation<family::arithmetic> {
    static constexpr int width = sizeof(To);

    template <class From>
    STENCIL_FN static To on(From a) {
        if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
            constexpr To lowest = std::numeric_limits<To>::lowest();
            constexpr To highest = std::numeric_limits<To>::max();
            if (a >= static_cast<From>(highest)) return highest;
            if (!(a > static_cast<From>(lowest))) return a < 0 ? lowest : 0;
        }
        if constexpr (std::is_same_v<To, float> && sizeof(From) > sizeof(To) && std::is_floating_point_v<From>) {
            // An overflow is no constant expression.
            using limits = std::numeric_limits<float>;
            if (std::is_constant_evaluated() && (a >= 0x1.ffffffp127 || a <= -0x1.ffffffp127))
                return a > 0 ? limits::infinity() : -limits::infinity();
        }
        return static_cast<To>(a);
    }
};

}  // namespace stencil::detail::op
