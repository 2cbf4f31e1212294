// The parts and clauses of a step as `iterate_adjoint` needs them: to go forwards again, and transposed.
#pragma once

#include <boost/hana/reverse.hpp>

#include "stencil/run/derivatives.hpp"
#include "stencil/stepping/call.hpp"

namespace stencil::detail {

template <class Callback>
struct end_clause {
    struct holder {
        Callback callback;  ///< A reference to an lvalue.
    };
    mutable holder kept;
};

template <class Given>
inline constexpr bool is_end_clause = false;
template <class Callback>
inline constexpr bool is_end_clause<end_clause<Callback>> = true;

/// An observer, a reset or a restore would change the steps in a way that the adjoint does not see.
template <class Given>
inline constexpr bool is_reversible = !std::is_same_v<Given, backwards_clause>;
template <class Observer>
inline constexpr bool is_reversible<observer_clause<Observer>> = false;
template <class Name>
inline constexpr bool is_reversible<reset_clause<Name>> = false;
template <class Name, class Item>
inline constexpr bool is_reversible<snapshot_clause<Name, true, Item>> = false;
template <class Name, class Value>
inline constexpr bool is_reversible<binding<Name, Value>> = !value_traits<Value>::is_list;
template <class Computation, class... Own>
inline constexpr bool is_reversible<applied<Computation, Own...>> =
    ((is_reversible<Own> && !is_written_by<typename Own::argument, Computation>(typename Computation::arguments{})) &&
     ...);

/// A part or a clause for steps forwards. If they are repeated, it gives the caller no results.
template <class Given>
Given for_leg(const Given& given, bool /*is_first*/) {
    return given;
}
template <class Name, bool Injects, class Series, class Scale, class Derivative>
auto for_leg(const sparse_clause<Name, Injects, Series, Scale, Derivative>& clause, bool is_first) {
    const auto series = series_of<1>(clause.series);
    return sparse_clause<Name, Injects, decltype(series_of<1>(clause.series)), Scale>{
        clause.points, series, {}, {Injects || is_first}};
}
template <class Name, class Item>
auto for_leg(snapshot_clause<Name, false, Item> clause, bool is_first) {
    clause.timing.is_on = is_first;
    return clause;
}

/// `Names` is an `adjoint_names`. Each function gives a tuple of the clauses that undo one.
template <class Names>
struct transposition {
    template <class Name, class... Rules>
    static auto of(const boundary_clause<Name, Rules...>& clause) {
        if constexpr (Names::template has_derivative<Name>())
            return hana::unpack(clause.rules, [](const Rules&... rules) {
                return hana::make_tuple(boundary_conditions(derivative_of<Name>{}, adjoint_rule(rules)...));
            });
        else
            return hana::tuple<>{};
    }

    template <class Name, class Series, class Scale, class Derivative>
    static auto of(const sparse_clause<Name, false, Series, Scale, Derivative>& clause) {
        if constexpr (std::is_same_v<Derivative, no_series> || !Names::template has_derivative<Name>()) {
            return hana::tuple<>{};
        } else {
            if constexpr (Names::template has_derivative<Scale>()) refuse::derivative_of_scale<Scale>();
            return sparse<derivative_of<Name>, true, Scale>(clause.points, clause.derivative,
                                                            clause_timing::adjoint_of_sample);
        }
    }

    template <class Name, class Series, class Scale, class Derivative>
    static auto of(const sparse_clause<Name, true, Series, Scale, Derivative>& clause) {
        if constexpr (Names::template is_state<Scale>()) refuse::derivative_of_scale<Scale>();
        return hana::concat(by_series<Name, Scale>(clause), by_scale<Name, Scale>(clause));
    }

    static hana::tuple<> of(const auto& /*other*/) { return {}; }

private:
    template <class Name, bool Injects, class Scale, class Series>
    static auto sparse(const sparse_points& points, const Series& series, int rank) {
        return hana::make_tuple(sparse_clause<Name, Injects, decltype(series_of<1>(series)), Scale>{
            points, series_of<1>(series), {}, {true, rank}});
    }

    template <class Name, class Scale, class Clause>
    static auto by_series([[maybe_unused]] const Clause& clause) {
        if constexpr (std::is_same_v<decltype(Clause::derivative), no_series>)
            return hana::tuple<>{};
        else
            return sparse<derivative_of<Name>, false, Scale>(clause.points, clause.derivative,
                                                             clause_timing::adjoint_of_inject);
    }

    template <class Name, class Scale, class Clause>
    static auto by_scale([[maybe_unused]] const Clause& clause) {
        if constexpr (Names::template has_derivative<Scale>())
            return sparse<derivative_of<Scale>, true, derivative_of<Name>>(clause.points, clause.series,
                                                                           clause_timing::adjoint_of_inject);
        else
            return hana::tuple<>{};
    }
};

/// The name that gets the contents of `Name` in a rotation, or `Name` itself.
template <class Name, class... Levels>
constexpr auto next_level(rotation_clause<Levels...> /*clause*/) {
    constexpr int count = sizeof...(Levels);
    if constexpr (times_among<Name, Levels...> == 0)
        return types<>{};
    else
        return types<typename types<Levels...>::template at<
            (first_parameter<int{std::is_same_v<Name, Levels>}...>(1) + 1) % count>>{};
}
template <class Name>
constexpr types<> next_level(const auto& /*other*/) {
    return {};
}
template <class Name, class... Given>
using level_after = typename decltype((types<>{} + ... + decltype(next_level<Name>(std::declval<const Given&>())){}) +
                                      types<Name>{})::template at<0>;

template <class Names, class... Levels>
constexpr auto reversed_rotation(rotation_clause<Levels...> /*clause*/) {
    if constexpr ((Names::template has_derivative<Levels>() && ...))
        return hana::make_tuple(hana::unpack(hana::reverse(hana::tuple<derivative_of<Levels>...>{}),
                                             [](auto... names) { return rotation_clause<decltype(names)...>{}; }));
    else
        return hana::tuple<>{};
}
template <class Names>
constexpr hana::tuple<> reversed_rotation(const auto& /*other*/) {
    return {};
}

}  // namespace stencil::detail
