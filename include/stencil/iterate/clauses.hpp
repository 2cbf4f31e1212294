// What `iterate` does between two runs of its computation.
#pragma once

#include <boost/hana/tuple.hpp>

#include "stencil/data/collections.hpp"
#include "stencil/data/sparse_points.hpp"

namespace stencil {

/// The number of the first step, to go on from an earlier call. `step_number`, series and observers count from 0.
struct first_step {
    index_t number = 0;
};

namespace detail {

template <class... Names>
struct rotation_clause {};

template <class Name, class... Rules>
struct boundary_clause {
    boost::hana::tuple<Rules...> rules;
};

template <class Name, bool Injects, class Series>
struct sparse_clause {
    const sparse_points* points;
    Series series;
};

template <class Observer>
struct observer_clause {
    struct holder {
        Observer observer;  ///< A reference to an lvalue.
    };

    index_t period;
    mutable holder kept;
};

template <class T>
concept real = std::is_same_v<const T, const float> || std::is_same_v<const T, const double>;

/// A view of {points, steps}. A contiguous range runs along `Axis`.
template <int Axis, class Given>
auto series_of(Given&& values) {
    if constexpr (any_array<Given>) {
        using kept = std::conditional_t<std::is_reference_v<Given>, Given, const Given&>;
        return view_of(static_cast<kept>(values));
    } else if constexpr (requires { requires real<std::remove_pointer_t<decltype(std::data(values))>>; }) {
        shape size;
        along(size, Axis) = std::ssize(values);
        return view(std::data(values), size);
    } else {
        refuse::not_a_series<Given>();
    }
}

}  // namespace detail

/// After each step, each of these arguments gets the contents of the one before it, and the first gets the last's:
/// `rotate(next, now)`, or `rotate(next, now, before)`.
template <detail::argument... Names>
constexpr detail::rotation_clause<Names...> rotate(Names... /*names*/) {
    return {};
}

/// Before each step, fills an argument's halo as `fill_halo` does with these rules.
template <detail::argument Name, class... Rules>
constexpr detail::boundary_clause<Name, Rules...> boundary_conditions(Name /*name*/, const Rules&... rules) {
    return {{rules...}};
}

/// After each step's run, adds `series(n, step)` to an argument around each point n. A series of one point, or a
/// contiguous range with a value for each step, serves all the points. The clause refers to `points` and `series`.
template <detail::argument Name, class Series>
auto inject(Name /*name*/, const sparse_points& points, Series&& series) {
    const auto values = detail::series_of<1>(std::forward<Series>(series));
    return detail::sparse_clause<Name, true, std::remove_const_t<decltype(values)>>{&points, values};
}

/// After each step's run and injections, sets `series(n, step)` to an argument's value at each point n.
template <detail::argument Name, class Series>
auto sample(Name /*name*/, const sparse_points& points, Series&& series) {
    const auto values = detail::series_of<1>(std::forward<Series>(series));
    return detail::sparse_clause<Name, false, std::remove_const_t<decltype(values)>>{&points, values};
}

/// Calls `observer(steps)` whenever the steps that are done, counted from step 0, are a multiple of `period`. All is
/// then as if the call had ended. If it returns false, the call does end.
template <class Observer>
detail::observer_clause<Observer> every(index_t period, Observer&& observer) {
    return {period, {std::forward<Observer>(observer)}};
}

}  // namespace stencil
