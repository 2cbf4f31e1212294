// Math for functors. Each function takes what accessors give, plain numbers, or a mix. They are defined beside the
// number types, so that an unqualified call finds them too, and are variadic, so that it prefers a user's own.
#pragma once

#include <concepts>

#include "stencil/language/argument.hpp"
#include "stencil/language/number.hpp"

namespace stencil {
namespace detail {

/// `a` as a `To`. Floating point is truncated to an integer, and stops at the type's limits; NaN gives zero.
template <element To, operand A>
STENCIL_FN auto cast(A a) {
    return perform(op::cast<To>{}, a);
}

template <class Op, class A, class B, class... More>
STENCIL_FN auto extremum(const A& a, const B& b, const More&... more) {
    if constexpr (sizeof...(More) == 0)
        return perform(Op{}, a, b);
    else
        return extremum<Op>(perform(Op{}, a, b), more...);
}

/// A plain whole exponent from 1 to 8 is done by multiplying.
template <class A, class B>
STENCIL_FN auto power(const A& base, const B& exponent) {
    if constexpr (plain<B> && number<A>) {
        if (exponent >= 1 && exponent <= 8 && exponent == static_cast<B>(static_cast<int>(exponent))) {
            const auto n = static_cast<int>(exponent);
            const auto x = perform(op::as_floating{}, base);
            if (n == 1) return x;
            auto result = x * x;
            if (n >= 4) result = n / 2 == 3 ? result * result * result : result * result;
            if (n == 8) result *= result;
            if (n % 2 != 0) result *= x;
            return result;
        }
    }
    return perform(op::pow{}, base, exponent);
}

#define STENCIL_DETAIL_FUNCTION(name, fewest, most, result)          \
    template <operand... A>                                          \
        requires(sizeof...(A) >= (fewest) && sizeof...(A) <= (most)) \
    STENCIL_FN auto name(A... a) {                                   \
        return result;                                               \
    }
#define STENCIL_DETAIL_AS_IN_CMATH(name) STENCIL_DETAIL_FUNCTION(name, 1, 1, perform(op::name{}, a...))

/// `select(condition, a, b)` is `a` where the condition holds, and `b` elsewhere. Both are evaluated.
STENCIL_DETAIL_FUNCTION(select, 3, 3, perform(op::select{}, a...))
STENCIL_DETAIL_FUNCTION(min, 2, 64, extremum<op::minimum>(a...))
STENCIL_DETAIL_FUNCTION(max, 2, 64, extremum<op::maximum>(a...))
STENCIL_DETAIL_FUNCTION(abs, 1, 1, perform(op::absolute{}, a...))
STENCIL_DETAIL_FUNCTION(isnan, 1, 1, perform(op::not_equal{}, a..., a...))
STENCIL_DETAIL_FUNCTION(isfinite, 1, 1, perform(op::is_finite{}, a...))
STENCIL_DETAIL_FUNCTION(isinf, 1, 1, perform(op::equal{}, a..., a...) && !perform(op::is_finite{}, a...))
STENCIL_DETAIL_FUNCTION(fmod, 2, 2, perform(op::remainder{}, a...))
STENCIL_DETAIL_FUNCTION(mod, 2, 2, perform(op::modulo{}, a...))
STENCIL_DETAIL_FUNCTION(atan2, 2, 2, perform(op::atan2{}, a...))
STENCIL_DETAIL_FUNCTION(pow, 2, 2, detail::power(a...))
STENCIL_DETAIL_AS_IN_CMATH(sqrt)
STENCIL_DETAIL_AS_IN_CMATH(floor)
STENCIL_DETAIL_AS_IN_CMATH(ceil)
STENCIL_DETAIL_AS_IN_CMATH(trunc)
STENCIL_DETAIL_AS_IN_CMATH(round)
STENCIL_DETAIL_AS_IN_CMATH(nearbyint)
STENCIL_DETAIL_AS_IN_CMATH(tgamma)
STENCIL_DETAIL_TRANSCENDENTALS(STENCIL_DETAIL_AS_IN_CMATH)

#undef STENCIL_DETAIL_FUNCTION
#undef STENCIL_DETAIL_AS_IN_CMATH

}  // namespace detail

using detail::abs, detail::cast, detail::max, detail::min, detail::select;
using detail::acos, detail::asin, detail::atan, detail::atan2, detail::cos, detail::sin, detail::tan;
using detail::acosh, detail::asinh, detail::atanh, detail::cosh, detail::sinh, detail::tanh;
using detail::cbrt, detail::exp, detail::log, detail::log10, detail::pow, detail::sqrt;
using detail::ceil, detail::floor, detail::fmod, detail::mod, detail::nearbyint, detail::round, detail::trunc;
using detail::erf, detail::erfc, detail::isfinite, detail::isinf, detail::isnan, detail::tgamma;

}  // namespace stencil
