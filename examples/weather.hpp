// Two operators of the COSMO weather model, as plain functors with no hints.
#pragma once

#include "diffusion.hpp"

namespace weather {

// Vertical advection: an implicit step, which is a tridiagonal system in each column. The Thomas algorithm eliminates
// going up, and substitutes going down.

/// `Below` and `Above` say whether the level has a neighbour on that side.
template <bool Below, bool Above>
struct eliminate {
    STENCIL_FN void operator()(auto upper, auto rhs, auto tendency, auto state, auto wind, auto start, auto slow,
                               auto rate) const {
        auto diagonal = rate();
        auto d = rate() * start() + slow() + tendency();
        if constexpr (Below) {
            auto a = -0.125 * (wind(1, 0, 0) + wind());
            diagonal -= a + a * upper(0, 0, -1);
            d -= a * (state(0, 0, -1) - state() + rhs(0, 0, -1));
        }
        if constexpr (Above) {
            auto c = 0.125 * (wind(1, 0, 1) + wind(0, 0, 1));
            auto inverse = 1 / (diagonal - c);
            upper() = c * inverse;
            rhs() = (d - c * (state(0, 0, 1) - state())) * inverse;
        } else {
            rhs() = d / diagonal;
        }
    }
};

template <bool Above>
struct substitute {
    STENCIL_FN void operator()(auto tendency, auto x, auto upper, auto rhs, auto start, auto rate) const {
        x() = rhs();
        if constexpr (Above) x() -= upper() * x(0, 0, 1);
        tendency() = rate() * (x() - start());
    }
};

constexpr st::arg<"tendency"> tendency{};  // Updated in place.
constexpr st::arg<"state"> state{};        // The field at the present stage of the time step,
constexpr st::arg<"start"> start{};        // and at its start.
constexpr st::arg<"wind"> wind{};          // Vertical, staggered in i and k.
constexpr st::arg<"slow"> slow{};          // The tendency of slow processes.
constexpr st::arg<"rate"> rate{};          // One over the time step.
constexpr st::temporary<"upper"> upper{};
constexpr st::temporary<"rhs"> rhs{};
constexpr st::temporary<"x"> x{};

template <bool Below, bool Above>
constexpr auto elimination = st::stage(eliminate<Below, Above>{}, upper, rhs, tendency, state, wind, start, slow, rate);
template <bool Above>
constexpr auto substitution = st::stage(substitute<Above>{}, tendency, x, upper, rhs, start, rate);

constexpr auto advection = st::computation(                               //
    st::forward(elimination<false, true>.on(st::interval<0, 1>),          //
                elimination<true, true>.on(st::interval<1, -1>),          //
                elimination<true, false>.on(st::interval<-1, st::end>)),  //
    st::backward(substitution<false>.on(st::interval<-1, st::end>),       //
                 substitution<true>.on(st::interval<0, -1>)));

}  // namespace weather
