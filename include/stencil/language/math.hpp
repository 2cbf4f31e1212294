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

template <class Op, class... A>
STENCIL_FN auto apply_function(Op operation, const A&... a) {
    if constexpr (std::is_same_v<Op, op::pow>)
        return power(a...);
    else
        return perform(operation, a...);
}

}  // namespace detail

using detail::cast;

#define STENCIL_DETAIL_FUNCTION(name, fewest, most, result)          \
    namespace detail {                                               \
    template <operand... A>                                          \
        requires(sizeof...(A) >= (fewest) && sizeof...(A) <= (most)) \
    STENCIL_FN auto name(A... a) {                                   \
        return result;                                               \
    }                                                                \
    template <class... A>                                            \
        requires(argument<A> || ...)                                 \
    constexpr auto name(A... /*a*/) {                                \
        refuse::function_of_name<A...>();                            \
    }                                                                \
    }                                                                \
    using detail::name;
#define STENCIL_DETAIL_FROM_TABLE(name, arity, ...) \
    STENCIL_DETAIL_FUNCTION(name, arity, arity, detail::apply_function(op::name{}, a...))

STENCIL_DETAIL_MATH_FUNCTIONS(STENCIL_DETAIL_FROM_TABLE, STENCIL_DETAIL_FROM_TABLE)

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

#undef STENCIL_DETAIL_FUNCTION
#undef STENCIL_DETAIL_FROM_TABLE

}  // namespace stencil
