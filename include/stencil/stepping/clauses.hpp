// What `iterate` does between two runs of its computation.
#pragma once

#include <boost/hana/tuple.hpp>

#include "stencil/analysis/computation.hpp"
#include "stencil/data/collections.hpp"
#include "stencil/data/sparse_points.hpp"
#include "stencil/language/function.hpp"
#include "stencil/stepping/snapshots.hpp"

namespace stencil {

/// The number of the first step, to go on from an earlier call. `step_number`, series and observers count from 0.
struct first_step {
    index_t number = 0;
};

namespace detail {

template <class... Names>
struct rotation_clause {};

template <class Name, class Clause>
inline constexpr int times_rotated = 0;
template <class Name, class... Names>
inline constexpr int times_rotated<Name, rotation_clause<Names...>> = times_among<Name, Names...>;

template <class Name, class... Rules>
struct boundary_clause {
    boost::hana::tuple<Rules...> rules;
};

struct backwards_clause {};

/// Whether a clause of the call is done, and when. The runs have the rank 0, and the lower ranks come first.
struct clause_timing {
    static constexpr int adjoint_of_sample = -5, adjoint_of_inject = -4, checkpoint = -3, fill = -2, snapshot = -1;
    static constexpr int inject = 1, sample = 2, adjoint_of_fill = 3;

    bool is_on = true;
    int rank = 0;  ///< Unless it is 0, it replaces the usual one.
};

template <class Given>
auto reference_to_series(Given& series);

struct no_series {};

/// `Scale` is a name, or void.
template <class Name, bool Injects, class Series, class Scale = void, class Derivative = no_series>
struct sparse_clause {
    sparse_points points;
    Series series;  ///< What a binding would keep of it, or what was given as an rvalue.
    Derivative derivative{};
    clause_timing timing{};

    /// The same, with the weight of each grid point multiplied by this argument's value there.
    template <argument Factor>
    [[nodiscard]] sparse_clause<Name, Injects, Series, Factor, Derivative> scaled_by(const Factor& /*name*/) const {
        return {points, series, derivative};
    }

    /// The same, for `iterate_adjoint`, which reads the seeds of receivers from `values`, or sets the gradient by the
    /// series of sources there. It has a value for each point and step.
    template <class Values>
    [[nodiscard]] auto with_d(Values&& values) const {
        if constexpr (std::is_reference_v<Values>)
            return sparse_clause<Name, Injects, Series, Scale, decltype(reference_to_series(values))>{
                points, series, reference_to_series(values)};
        else
            return sparse_clause<Name, Injects, Series, Scale, Values>{points, series, std::forward<Values>(values)};
    }
};

template <class Name, bool Restores, class Item>
struct snapshot_clause {
    contiguous<Item> items;
    snapshot_times times;
    clause_timing timing{};
};

template <class Name>
struct reset_clause {};

template <class Observer>
struct observer_clause {
    struct holder {
        Observer observer;  ///< A reference to an lvalue.
    };

    index_t period;
    mutable holder kept;
};

/// For a caller in another language, who may have to end a long call.
struct interruption_clause {
    const std::function<bool(index_t)>& interrupts;
};

/// An array is taken only to be refused in plain words.
template <class T>
concept name_or_array = argument<T> || any_array<const T&>;

template <class T>
concept real = std::is_same_v<const T, const float> || std::is_same_v<const T, const double>;

/// A view of {points, steps}. A contiguous range runs along `Axis`.
template <int Axis, class Given>
auto series_of(Given&& values) {
    std::conditional_t<std::is_reference_v<Given>, Given, const Given&> kept = values;
    if constexpr (requires { view_of(kept); }) {
        return view_of(kept);
    } else if constexpr (requires { requires real<std::remove_pointer_t<decltype(std::data(kept))>>; }) {
        shape size;
        along(size, Axis) = std::ssize(kept);
        return view(std::data(kept), size);
    } else {
        refuse::not_a_series<Given>();
    }
}

template <class Given>
auto reference_to_series(Given& series) {
    if constexpr (any_array<Given>)
        return bindable<std::remove_const_t<Given>>::keep(series);
    else if constexpr (requires { requires real<element_of_range<Given>>; })
        return contiguous<element_of_range<Given>>(series);
    else
        refuse::not_a_series<Given&>();
}

template <class Name, bool Injects, class Given>
auto sparse_clause_for(sparse_points points, Given&& series) {
    if constexpr (!argument<Name>)
        refuse::not_a_name<Name>();
    else if constexpr (std::is_reference_v<Given>)
        return sparse_clause<Name, Injects, decltype(reference_to_series(series))>{std::move(points),
                                                                                   reference_to_series(series)};
    else
        return sparse_clause<Name, Injects, Given>{std::move(points), std::forward<Given>(series)};
}

template <class Name, bool Restores, class List>
auto snapshot_clause_for(index_t period, List&& list) {
    if constexpr (!argument<Name>)
        refuse::not_a_name<Name>();
    else if constexpr (!requires { typename element_of_range<List>; } ||
                       (!std::is_reference_v<List> && !std::is_trivially_copyable_v<List>))
        refuse::not_snapshots<List>();
    else
        return snapshot_clause<Name, Restores, element_of_range<List>>{contiguous<element_of_range<List>>(list),
                                                                       {period}};
}

}  // namespace detail

/// Takes the steps in falling order of their numbers. It changes nothing else in a step.
inline constexpr detail::backwards_clause backwards{};

/// Before the run of each step whose number is a multiple of `period`, copies an argument to `list[step / period]`.
template <detail::name_or_array Name, class List>
[[nodiscard]] auto snapshots(const Name& /*name*/, index_t period, List&& list) {
    return detail::snapshot_clause_for<Name, false>(period, std::forward<List>(list));
}

/// Likewise, copies `list[step / period]` to the argument.
template <detail::name_or_array Name, class List>
[[nodiscard]] auto restore(const Name& /*name*/, index_t period, List&& list) {
    return detail::snapshot_clause_for<Name, true>(period, std::forward<List>(list));
}

/// Rotates time levels after each step. With `rotate(next, now, before)`, `before` gets `now`, `now` gets `next`, and
/// `next` gets the old `before`. With `rotate(next, now)`, the two swap.
template <detail::name_or_array... Names>
[[nodiscard]] constexpr auto rotate(const Names&... /*names*/) {
    if constexpr (!(detail::argument<Names> && ...)) detail::refuse::not_a_name<Names...>();
    return detail::rotation_clause<Names...>{};
}

/// Before each step, fills an argument's halo as `fill_halo` does with these rules.
template <detail::name_or_array Name, class... Rules>
[[nodiscard]] constexpr auto boundary_conditions(const Name& /*name*/, const Rules&... rules) {
    if constexpr (!detail::argument<Name>) detail::refuse::not_a_name<Name>();
    return detail::boundary_clause<Name, Rules...>{{rules...}};
}

/// After each step's run, adds `series(n, step)` to an argument around each point n. A series of one point, or a
/// contiguous range with a value for each step, serves all the points. The clause keeps an rvalue, and refers to any
/// other series.
template <detail::name_or_array Name, class Series>
[[nodiscard]] auto inject(const Name& /*name*/, sparse_points points, Series&& series) {
    return detail::sparse_clause_for<Name, true>(std::move(points), std::forward<Series>(series));
}

/// After each step's run and injections, sets `series(n, step)` to an argument's value at each point n.
template <detail::name_or_array Name, class Series>
[[nodiscard]] auto sample(const Name& /*name*/, sparse_points points, Series&& series) {
    return detail::sparse_clause_for<Name, false>(std::move(points), std::forward<Series>(series));
}

/// Before each step, drops what a reduction has found so far. A sum starts again from zero, a minimum from the greatest
/// number, and a maximum from the least.
template <detail::name_or_array Name>
[[nodiscard]] constexpr auto reset(const Name& /*name*/) {
    if constexpr (!detail::argument<Name>) detail::refuse::not_a_name<Name>();
    return detail::reset_clause<Name>{};
}

/// Calls `observer(steps)` whenever the steps that are done, counted from step 0, are a multiple of `period`. All is
/// then as if the call had ended. If it returns false, the call does end.
template <class Observer>
[[nodiscard]] detail::observer_clause<Observer> every(index_t period, Observer&& observer) {
    return {period, {std::forward<Observer>(observer)}};
}

}  // namespace stencil
