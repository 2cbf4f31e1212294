// The parts of the standard library that take a functor's numbers.
#pragma once

#include <type_traits>
#include <utility>

#include "stencil/language/number.hpp"

/// Calls `X(name)` for each function of std::numeric_limits.
#define STENCIL_DETAIL_LIMITS(X) \
    X(min) X(max) X(lowest) X(epsilon) X(round_error) X(infinity) X(quiet_NaN) X(signaling_NaN) X(denorm_min)

namespace stencil::detail {

template <class A, class B>
concept unlike_operands = operand<A> && operand<B> && (number<A> || number<B>) && !std::is_same_v<A, B>;

}  // namespace stencil::detail

// The standard's own would each double the paths of a trace, and libstdc++'s clamp has a side that no constant
// expression may take. These give values, and match only where an operand is one of the library's numbers.
// NOLINTBEGIN(cert-dcl58-cpp)
namespace std {

#define STENCIL_DETAIL_OF_TWO(name, result)             \
    template <class T>                                  \
        requires stencil::detail::number<T>             \
    STENCIL_FN auto name(const T& a, const T& b) {      \
        return result;                                  \
    }                                                   \
    template <class A, class B>                         \
        requires stencil::detail::unlike_operands<A, B> \
    STENCIL_FN auto name(const A& a, const B& b) {      \
        return result;                                  \
    }
STENCIL_DETAIL_OF_TWO(min, perform(stencil::detail::op::minimum{}, a, b))
STENCIL_DETAIL_OF_TWO(max, perform(stencil::detail::op::maximum{}, a, b))
STENCIL_DETAIL_OF_TWO(minmax, make_pair(std::min(a, b), perform(stencil::detail::op::select{}, b < a, a, b)))
#undef STENCIL_DETAIL_OF_TWO

template <class T>
    requires stencil::detail::number<T>
STENCIL_FN auto clamp(const T& x, const T& lowest, const T& highest) {
    return perform(stencil::detail::op::clamp{}, x, lowest, highest);
}
template <class T, class A, class B>
    requires(stencil::detail::unlike_operands<T, A> || stencil::detail::unlike_operands<T, B>)
STENCIL_FN auto clamp(const T& x, const A& lowest, const B& highest) {
    return perform(stencil::detail::op::clamp{}, x, lowest, highest);
}

}  // namespace std
// NOLINTEND(cert-dcl58-cpp)
