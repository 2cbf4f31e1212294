// The adjoint of a boundary condition along one line: the halo's values go to the points that it was filled from.
#pragma once

#include "stencil/language/number.hpp"
#include "stencil/stepping/boundary_fill.hpp"

namespace stencil::detail {

/// Marks a condition whose adjoint is wanted.
template <class Condition>
struct adjoint_boundary {
    Condition condition;
};

template <class Condition>
inline constexpr bool is_adjoint_boundary = false;
template <class Condition>
inline constexpr bool is_adjoint_boundary<adjoint_boundary<Condition>> = true;
template <class Condition>
inline constexpr bool is_custom_condition<adjoint_boundary<Condition>> = is_custom_condition<Condition>;

template <unsigned Sides, class Condition>
constexpr side_rule<Sides, adjoint_boundary<Condition>> adjoint_rule(const side_rule<Sides, Condition>& rule) {
    return {{rule.condition}};
}

// The compiler quotes this name when a condition is not linear, or keeps a point in a `double`.
struct value_that_an_adjoint_needs_to_stay_linear_and_auto;
/// The derivative of a value by one interior point.
using slope = value_that_an_adjoint_needs_to_stay_linear_and_auto;

struct value_that_an_adjoint_needs_to_stay_linear_and_auto {
    double size = 0;

    constexpr value_that_an_adjoint_needs_to_stay_linear_and_auto() = default;
    template <plain T>
    STENCIL_FN value_that_an_adjoint_needs_to_stay_linear_and_auto(T /*constant*/) {}

    STENCIL_FN static slope of(double size) {
        slope result;
        result.size = size;
        return result;
    }

    STENCIL_FN slope operator+() const { return *this; }
    STENCIL_FN slope operator-() const { return of(-size); }
    STENCIL_FN slope& operator+=(slope other) { return size += other.size, *this; }
    STENCIL_FN slope& operator-=(slope other) { return size -= other.size, *this; }
    STENCIL_FN slope& operator*=(double factor) { return size *= factor, *this; }
    STENCIL_FN slope& operator/=(double divisor) { return size /= divisor, *this; }
    friend STENCIL_FN slope operator+(slope a, slope b) { return a += b; }
    friend STENCIL_FN slope operator-(slope a, slope b) { return a -= b; }
    friend STENCIL_FN slope operator*(slope a, double b) { return a *= b; }
    friend STENCIL_FN slope operator*(double a, slope b) { return b *= a; }
    friend STENCIL_FN slope operator/(slope a, double b) { return a /= b; }
};

/// In place of `inner`. It notes which points a condition reads.
struct inner_slopes {
    index_t chosen, length, own_component;
    span* read;

    STENCIL_FN slope operator()(index_t n = 0) const {
        n = clamped<index_t>(n, 0, length - 1);
        *read = hull(*read, {n, n + 1});
        return slope::of(n == chosen ? 1 : 0);
    }
    STENCIL_FN index_t size() const { return length; }
    STENCIL_FN index_t component() const { return own_component; }
};

/// It is called for one point of each line, so no two threads add to one point.
template <class T, int Axis, bool Upper, class Condition, class Thread>
struct side_transposer {
    side_points side;
    Condition condition;
    index_t width;

    STENCIL_DETAIL_INLINE void operator()(position at) const {
        const index_t inwards = Upper ? -along(side.array.steps, Axis) : along(side.array.steps, Axis);
        along(at, Axis) = Upper ? side.thickness - 1 : 0;
        const std::uintptr_t edge = side.array.address(at.i, at.j, at.k);
        position global = side.origin + at;
        along(at, Axis) = 0;
        bool has_missed = false;
        const inner_points<T, Thread> inner(side, Axis, edge, inwards, at, has_missed);
        for (index_t depth = 1; depth <= width; ++depth) {
            along(global, Axis) += Upper ? 1 : -1;
            const std::uintptr_t outer = edge - static_cast<std::uintptr_t>(depth * inwards);
            const auto amount = static_cast<double>(one_lane::load<T>(outer));
            one_lane::store<T>(outer, 0);
            span read{max_index, 0}, again = read;
            static_cast<void>(condition(inner_slopes{-1, inner.size(), side.component, &read}, depth, global));
            for (index_t n = read.lower; n < read.upper; ++n) {
                const slope weight = condition(inner_slopes{n, inner.size(), side.component, &again}, depth, global);
                if (const std::uintptr_t to = weight.size != 0 ? inner.address_of(n) : 0; to != 0)
                    one_lane::store<T>(
                        to, static_cast<T>(static_cast<double>(one_lane::load<T>(to)) + weight.size * amount));
            }
        }
    }
};

}  // namespace stencil::detail
