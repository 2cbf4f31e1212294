// What a thread, a block or a rank has found of a reduction. Each kind has `start()`, `merge(other)`, and
// `with(earlier)`, which gives the result. `exact_sum` is one more.
#pragma once

#include "stencil/data/exact_sum.hpp"
#include "stencil/language/number.hpp"
#include "stencil/language/shape.hpp"

namespace stencil {

/// For `min_into` and `max_into`: a value, and the point that has it.
template <class T>
struct located {
    T value{};
    position at{-1, -1, -1};

    friend constexpr bool operator==(const located&, const located&) = default;
};

namespace detail {

template <class Op, class T>
STENCIL_FN T identity_of() {
    using limits = std::numeric_limits<T>;
    constexpr T highest = limits::has_infinity ? limits::infinity() : limits::max();
    constexpr T lowest = limits::has_infinity ? static_cast<T>(-limits::infinity()) : limits::lowest();
    if constexpr (std::is_same_v<Op, op::add>)
        return static_cast<T>(-T{});
    else
        return std::is_same_v<Op, op::strict_minimum> ? highest : lowest;
}

/// For what does not depend on the order: an extremum, or a sum of integers.
template <class Op, class T>
struct alignas(8) running_value {
    T value;

    STENCIL_FN static running_value start() { return {identity_of<Op, T>()}; }
    STENCIL_FN void add(T more) { value = with(more); }
    STENCIL_FN void merge(const running_value& other) { add(other.value); }
    STENCIL_FN T with(T earlier) const { return on_scalars<Op>(earlier, value); }
};

/// It keeps the rounding errors too, so that the order of the terms seldom shows in the result.
struct compensated_sum {
    double sum, error;

    STENCIL_FN static compensated_sum start() { return {-0.0, 0}; }
    STENCIL_DETAIL_INLINE void add(double term) { error += add_with_error(sum, term); }
    STENCIL_DETAIL_INLINE void merge(const compensated_sum& other) {
        add(other.sum);
        error += other.error;
    }
    STENCIL_DETAIL_INLINE double with(double earlier) const {
        compensated_sum all = *this;
        all.add(earlier);
        return all.error != 0 && op::is_finite::on(all.error) ? all.sum + all.error : all.sum;
    }
};

/// In the order of a field's memory.
STENCIL_FN bool lies_before(const position& a, const position& b) {
    return a.k != b.k ? a.k < b.k : a.j != b.j ? a.j < b.j : a.i < b.i;
}

/// Of equal values, it keeps the one that lies first.
template <class Op, class T>
struct located_extremum {
    T value;
    position at;

    STENCIL_FN static located_extremum start() { return {identity_of<Op, T>(), {}}; }
    /// A NaN beats any number.
    STENCIL_FN static bool beats(T a, T b) {
        return b == b &&
               !(std::is_same_v<Op, op::strict_minimum> ? a >= b : a <= b);  // NOLINT(misc-redundant-expression)
    }
    STENCIL_FN void merge(const located_extremum& other) {
        if (beats(other.value, value) || (!beats(value, other.value) && lies_before(other.at, at))) *this = other;
    }
};

/// A part whose points count from `origin`, as one of the whole domain.
template <class Part>
STENCIL_FN Part counted_from(const Part& part, const position& /*origin*/) {
    return part;
}
template <class Op, class T>
STENCIL_FN located_extremum<Op, T> counted_from(const located_extremum<Op, T>& part, const position& origin) {
    return {part.value, origin + part.at};
}

}  // namespace detail

}  // namespace stencil
