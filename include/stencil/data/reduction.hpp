// Arguments whose values at all the points are combined into one variable.
#pragma once

#include <limits>
#include <span>
#include <type_traits>

#include "stencil/data/contiguous.hpp"
#include "stencil/language/argument.hpp"
#include "stencil/language/number.hpp"

namespace stencil {
namespace detail {

template <class Op, class T>
struct reduction {
    using operation = Op;
    /// Floats are combined in double, as a long sum of them would lose most of its digits.
    using type = std::conditional_t<std::is_floating_point_v<T>, double, decltype(+T{})>;

    T* variable;

    STENCIL_FN static type identity() {
        using limits = std::numeric_limits<type>;
        constexpr type highest = limits::has_infinity ? limits::infinity() : limits::max();
        constexpr type lowest = limits::has_infinity ? -limits::infinity() : limits::lowest();
        if constexpr (std::is_same_v<Op, op::add>)
            return -type{};
        else
            return std::is_same_v<Op, op::strict_extremum<true>> ? highest : lowest;
    }
    STENCIL_FN static type combine(type a, type b) { return on_scalars<Op>(a, b); }

    /// Gives a variable the result, which includes its own earlier value.
    STENCIL_FN static void assign(T& target, type all) {
        if constexpr (std::is_integral_v<T> && !std::is_same_v<Op, op::add>)
            all = clamped<type>(all, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
        target = op::cast<T>::on(all);
    }
};

template <class Op, class T>
struct bindable<reduction<Op, T>> {
    static constexpr reduction<Op, T> keep(reduction<Op, T> target) { return target; }
};

/// One for each item of a run over lists.
template <class Op, class T>
struct reduction_list {
    contiguous<T> items;

    index_t size() const { return items.size(); }
};

template <class Op, class T>
struct bindable<reduction_list<Op, T>> {
    static constexpr reduction_list<Op, T> keep(reduction_list<Op, T> targets) { return targets; }
};

template <class T>
concept variable = element<T> && !std::is_const_v<T>;

template <class T>
concept variable_or_list = variable<T> || variable<element_of_range<T>>;

template <class Op, class T>
constexpr auto reduce_into(T& target) {
    if constexpr (variable<T>)
        return reduction<Op, T>{&target};
    else
        return reduction_list<Op, element_of_range<T>>{contiguous<element_of_range<T>>(target)};
}

}  // namespace detail

/// Bound to an argument, adds to `total` what the stages assign to it at all the points of the domain. In a run
/// over lists, `total` is a contiguous range with a number for each item.
template <detail::variable_or_list T>
constexpr auto sum_into(T& total) {
    return detail::reduce_into<detail::op::add>(total);
}

/// Likewise, lowers `least` to the least of those values. A NaN among them is the result.
template <detail::variable_or_list T>
constexpr auto min_into(T& least) {
    return detail::reduce_into<detail::op::strict_extremum<true>>(least);
}

/// Likewise, raises `greatest` to the greatest.
template <detail::variable_or_list T>
constexpr auto max_into(T& greatest) {
    return detail::reduce_into<detail::op::strict_extremum<false>>(greatest);
}

}  // namespace stencil
