// Math for functors. Each function takes what accessors give, plain numbers, or a mix. They are defined beside the
// number types, so that an unqualified call finds them too.
#pragma once

#include <concepts>

#include "stencil/language/argument.hpp"
#include "stencil/language/number.hpp"

namespace stencil {
namespace detail {

/// `a` where `condition` holds, and `b` elsewhere. Both are evaluated.
template <operand Condition, operand A, operand B>
STENCIL_FN auto select(const Condition& condition, const A& a, const B& b) {
    return perform(op::select{}, condition, a, b);
}

/// `a` as a `To`. Floating point is truncated to an integer, and stops at the type's limits; NaN gives zero.
template <element To, operand A>
STENCIL_FN auto cast(const A& a) {
    return perform(op::cast<To>{}, a);
}

#define STENCIL_DETAIL_EXTREMUM(name, operation)                                    \
    template <operand A, operand B>                                                 \
    STENCIL_FN auto name(const A& a, const B& b) {                                  \
        return perform(op::operation{}, a, b);                                      \
    }                                                                               \
    template <operand A, operand B, operand C, operand... More>                     \
    STENCIL_FN auto name(const A& a, const B& b, const C& c, const More&... more) { \
        return detail::name(detail::name(a, b), c, more...);                        \
    }
#define STENCIL_DETAIL_FUNCTION(name, operation) \
    template <operand A>                         \
    STENCIL_FN auto name(const A& a) {           \
        return perform(op::operation{}, a);      \
    }
#define STENCIL_DETAIL_AS_IN_CMATH(name) STENCIL_DETAIL_FUNCTION(name, name)

STENCIL_DETAIL_EXTREMUM(min, minimum)
STENCIL_DETAIL_EXTREMUM(max, maximum)
STENCIL_DETAIL_FUNCTION(abs, absolute)
STENCIL_DETAIL_FUNCTION(isfinite, is_finite)
STENCIL_DETAIL_AS_IN_CMATH(sqrt)
STENCIL_DETAIL_AS_IN_CMATH(floor)
STENCIL_DETAIL_AS_IN_CMATH(ceil)
STENCIL_DETAIL_AS_IN_CMATH(trunc)
STENCIL_DETAIL_TRANSCENDENTALS(STENCIL_DETAIL_AS_IN_CMATH)

#undef STENCIL_DETAIL_EXTREMUM
#undef STENCIL_DETAIL_FUNCTION
#undef STENCIL_DETAIL_AS_IN_CMATH

template <operand A>
STENCIL_FN auto isnan(const A& a) {
    return perform(op::not_equal{}, a, a);
}

template <operand A, operand B>
STENCIL_FN auto fmod(const A& a, const B& b) {
    return perform(op::remainder{}, a, b);
}

template <operand A, operand B>
STENCIL_FN auto atan2(const A& y, const B& x) {
    return perform(op::atan2{}, y, x);
}

/// A plain whole exponent from 1 to 8 is done by multiplying.
template <operand A, operand B>
STENCIL_FN auto pow(const A& base, const B& exponent) {
    if constexpr (plain<B> && number<A>) {
        if (exponent >= 1 && exponent <= 8 && exponent == static_cast<B>(static_cast<int>(exponent))) {
            const auto n = static_cast<int>(exponent);
            const auto x = perform(op::as_floating{}, base);
            if (n == 1) return x;
            auto power = x * x;
            if (n >= 4) power = n / 2 == 3 ? power * power * power : power * power;
            if (n == 8) power *= power;
            if (n % 2 != 0) power *= x;
            return power;
        }
    }
    return perform(op::pow{}, base, exponent);
}

}  // namespace detail

using detail::abs, detail::cast, detail::max, detail::min, detail::select;
using detail::acos, detail::asin, detail::atan, detail::atan2, detail::cos, detail::sin, detail::tan;
using detail::acosh, detail::asinh, detail::atanh, detail::cosh, detail::sinh, detail::tanh;
using detail::cbrt, detail::exp, detail::log, detail::log10, detail::pow, detail::sqrt;
using detail::ceil, detail::floor, detail::fmod, detail::isfinite, detail::isnan, detail::trunc;

}  // namespace stencil
