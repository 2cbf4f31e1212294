// Boundary conditions, and the sides of an array to which they apply.
#pragma once

#include <type_traits>

#include "stencil/language/shape.hpp"

namespace stencil {
namespace detail {

/// `Sides` has two bits for each axis, the lower side first.
template <unsigned Sides, class Condition>
struct side_rule {
    Condition condition;
};

template <unsigned Sides>
struct sides {
    template <class Condition>
    constexpr side_rule<Sides, Condition> operator=(Condition condition) const {  // NOLINT(*-assign-operator)
        return {condition};
    }
};

struct periodic_boundary {
    STENCIL_FN auto operator()(auto inner, index_t depth, position /*at*/) const {
        return inner(inner.size() - 1 - (depth <= inner.size() ? depth - 1 : (depth - 1) % inner.size()));
    }
};

struct zero_gradient_boundary {
    STENCIL_FN auto operator()(auto inner, index_t /*depth*/, position /*at*/) const { return inner(0); }
};

struct mirror_boundary {
    STENCIL_FN auto operator()(auto inner, index_t depth, position /*at*/) const {
        const index_t n = depth <= inner.size() ? depth - 1 : (depth - 1) % (2 * inner.size());
        return inner(least(n, 2 * inner.size() - 1 - n));
    }
};

template <class T>
struct constant_boundary {
    T value;
    STENCIL_FN T operator()(auto /*inner*/, index_t /*depth*/, position /*at*/) const { return value; }
};

template <class Condition>
inline constexpr bool is_custom_condition =
    !std::is_null_pointer_v<Condition> && !std::is_same_v<Condition, periodic_boundary> &&
    !std::is_same_v<Condition, mirror_boundary> && !std::is_same_v<Condition, zero_gradient_boundary>;
template <class T>
inline constexpr bool is_custom_condition<constant_boundary<T>> = false;

template <class Condition>
struct local_boundary {
    Condition condition;
    index_t depth = 0;

    template <class Inner>
        requires std::is_invocable_v<const Condition&, Inner, index_t, position>
    STENCIL_FN auto operator()(Inner inner, index_t out, position at) const {
        return condition(inner, out, at);
    }
};

}  // namespace detail

/// `side = condition` is a rule for `fill_halo`.
namespace side {

inline constexpr detail::sides<1> i_lower{};
inline constexpr detail::sides<2> i_upper{};
inline constexpr detail::sides<4> j_lower{};
inline constexpr detail::sides<8> j_upper{};
inline constexpr detail::sides<16> k_lower{};
inline constexpr detail::sides<32> k_upper{};
inline constexpr detail::sides<3> i{};
inline constexpr detail::sides<12> j{};
inline constexpr detail::sides<48> k{};
inline constexpr detail::sides<63> all{};

}  // namespace side

/// A condition is called as `condition(inner, depth, at)`, and returns the value of the halo point `at`, which lies
/// `depth` points out, counting from 1. `inner(n)` is the interior point `n` in from that side, counting from 0, and
/// `inner.component()` the number of the component.
namespace boundary {

/// Repeats the interior.
inline constexpr detail::periodic_boundary periodic{};
/// Repeats the outermost interior point.
inline constexpr detail::zero_gradient_boundary zero_gradient{};
/// Reflects the interior about its outer face: the first halo point is the first interior point, and so on.
inline constexpr detail::mirror_boundary mirror{};

template <class T>
    requires std::is_arithmetic_v<T>
constexpr detail::constant_boundary<T> constant(T value) {
    return {value};
}

/// Promises that a condition reads nothing that the steps of `iterate` change, but through `inner`. Steps may then be
/// blocked in time. With a `depth`, it also reads only `inner(0)` to `inner(depth - 1)`, so ranks need not ask each
/// other whether it has missed a point.
template <class Condition>
constexpr detail::local_boundary<Condition> local(Condition condition, index_t depth = 0) {
    return {condition, depth};
}

}  // namespace boundary
}  // namespace stencil
