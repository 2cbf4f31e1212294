// Stages, and the passes that put them in order.
#pragma once

#include <boost/hana/concat.hpp>
#include <boost/hana/tuple.hpp>
#include <type_traits>

#include "stencil/language/argument.hpp"
#include "stencil/language/interval.hpp"
#include "stencil/language/refusal.hpp"

namespace stencil {
namespace detail {

namespace hana = boost::hana;

enum class order { parallel, forward, backward };

template <class Name>
constexpr auto names_in() {
    if constexpr (std::is_void_v<Name>)
        return hana::tuple<>{};
    else
        return hana::tuple<Name>{};
}

template <class Interval>
inline constexpr hana::tuple<> bounds_in{};
template <int Axis, index_t Lower, index_t Upper, class From, class To>
inline constexpr auto bounds_in<interval_t<Axis, Lower, Upper, From, To>> =
    hana::concat(names_in<From>(), names_in<To>());

template <class Name>
constexpr bool can_be_bound() {
    if constexpr (std::is_void_v<Name>)
        return true;
    else
        return argument_traits<Name>::kind == slot_kind::argument;
}

/// `I`, `J` and `K` are its intervals, or void.
template <class Functor, class I, class J, class K, class... Arguments>
struct stage_t {
    /// All its names, the bounds that are given at run time included.
    static constexpr auto arguments =
        hana::concat(hana::tuple<Arguments...>{}, hana::concat(bounds_in<K>, hana::concat(bounds_in<I>, bounds_in<J>)));

    /// This stage, limited to an interval along each of up to three axes.
    template <int Axis, index_t Lower, index_t Upper, class From, class To, class... More>
    constexpr auto on(interval_t<Axis, Lower, Upper, From, To> limit, More... more) const {
        constexpr index_t lowest = std::is_void_v<From> ? Lower : 0;
        constexpr index_t highest = std::is_void_v<To> ? Upper : long_column;
        if constexpr (!std::is_void_v<std::conditional_t<Axis == 0, I, std::conditional_t<Axis == 1, J, K>>>)
            refuse::two_intervals<Functor>();
        else if constexpr ((lowest >= highest && (Axis == 2 || (std::is_void_v<From> && std::is_void_v<To>))) ||
                           (Axis == 2 && (lowest < 0 || highest > long_column)))
            refuse::bad_interval<Functor>();
        else if constexpr (!can_be_bound<From>() || !can_be_bound<To>())
            refuse::bad_bound<Functor>();
        using added = decltype(limit);
        constexpr stage_t<Functor, std::conditional_t<Axis == 0, added, I>, std::conditional_t<Axis == 1, added, J>,
                          std::conditional_t<Axis == 2, added, K>, Arguments...>
            limited;
        if constexpr (sizeof...(More) == 0)
            return limited;
        else
            return limited.on(more...);
    }
};

template <class T>
inline constexpr bool is_stage = false;
template <class... Parts>
inline constexpr bool is_stage<stage_t<Parts...>> = true;

template <order Order, class... Stages>
struct pass_t {
    static constexpr order direction = Order;
    static constexpr hana::tuple<Stages...> stages{};
};

template <class T>
inline constexpr bool is_pass = false;
template <order Order, class... Stages>
inline constexpr bool is_pass<pass_t<Order, Stages...>> = true;

template <order Order, class... Stages>
constexpr auto make_pass() {
    if constexpr (greatest_of({0, int{!is_stage<Stages>}...}) == 0)
        return pass_t<Order, Stages...>{};
    else
        refuse::not_a_stage<Stages...>();
}

}  // namespace detail

/// Calls `functor` at every point, with one accessor for each argument.
template <class Functor, class... Arguments>
constexpr auto stage(const Functor& /*functor*/, const Arguments&... /*arguments*/) {
    if constexpr (!std::is_empty_v<Functor> || !std::is_default_constructible_v<Functor>)
        detail::refuse::functor_with_state<Functor>();
    else if constexpr (!(detail::argument<Arguments> && ...))
        detail::refuse::not_an_argument<Functor, Arguments...>();
    else
        return detail::stage_t<Functor, void, void, void, Arguments...>{};
}

/// A pass in which each stage finishes everywhere before the next starts.
template <class... Stages>
constexpr auto parallel(Stages... /*stages*/) {
    return detail::make_pass<detail::order::parallel, Stages...>();
}

/// A sweep with k rising: each level runs the stages in order, each over the whole plane.
template <class... Stages>
constexpr auto forward(Stages... /*stages*/) {
    return detail::make_pass<detail::order::forward, Stages...>();
}

/// A sweep with k falling.
template <class... Stages>
constexpr auto backward(Stages... /*stages*/) {
    return detail::make_pass<detail::order::backward, Stages...>();
}

}  // namespace stencil
