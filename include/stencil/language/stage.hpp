// Stages, and the passes that put them in order.
#pragma once

#include <boost/hana/tuple.hpp>
#include <type_traits>

#include "stencil/language/argument.hpp"
#include "stencil/language/interval.hpp"
#include "stencil/language/refusal.hpp"

namespace stencil {
namespace detail {

namespace hana = boost::hana;

enum class order { parallel, forward, backward };

template <class Functor, bool Limited, index_t Lower, index_t Upper, class... Arguments>
struct stage_t {
    static constexpr hana::tuple<Arguments...> arguments{};

    /// This stage, limited to an interval of levels.
    template <index_t From, index_t To>
    constexpr auto on(interval_t<From, To> /*levels*/) const {
        if constexpr (Limited)
            refuse::two_intervals<Functor>();
        else if constexpr (From < 0 || From >= To || To > long_column)
            refuse::bad_interval<Functor>();
        return stage_t<Functor, true, From, To, Arguments...>{};
    }
};

template <class T>
inline constexpr bool is_stage = false;
template <class Functor, bool Limited, index_t Lower, index_t Upper, class... Arguments>
inline constexpr bool is_stage<stage_t<Functor, Limited, Lower, Upper, Arguments...>> = true;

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
    if constexpr ((is_stage<Stages> && ...))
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
        return detail::stage_t<Functor, false, 0, detail::long_column, Arguments...>{};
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
