// What the tests export. expected.py and expected.f90 have the same in their own languages.
#pragma once

#include "weather.hpp"

namespace exported {

namespace st = stencil;

constexpr st::arg<"u"> u{};
constexpr st::arg<"out"> out{};
constexpr st::arg<"next"> next{};
constexpr st::arg<"before"> before{};
constexpr st::arg<"velocity"> velocity{};
constexpr st::arg<"profile"> profile{};
constexpr st::arg<"mask"> mask{};
constexpr st::arg<"table"> table{};
constexpr st::arg<"lambda"> weight{};
constexpr st::arg<"top"> top{};
constexpr st::arg<"total"> total{};
constexpr st::arg<"least"> least{};
constexpr st::arg<"most"> most{};
constexpr st::arg<"source"> source{};
constexpr st::arg<"receivers"> receivers{};
constexpr st::temporary<"drift"> drift{};

// No two axes, and no two sides, are alike in these, so that any exchange shows.

struct drifting {
    STENCIL_FN void operator()(auto result, auto field, auto wind) const {
        result() = wind[0]() * field(1, 0, 0) + wind[1]() * field(0, -2, 0) + wind[2]() * field(0, 0, 1);
    }
};

struct mixing {
    STENCIL_FN void operator()(auto result, auto moved, auto z, auto land, auto w, auto i, auto k, auto nk) const {
        result() = st::select(land() > 0, w() * moved(0, 0, -1) + z(0, 0, 1), i() + 100 * k() + 10000 * nk());
    }
};

/// With components, fewer axes, integers and positions.
constexpr auto mixture = st::computation(
    st::parallel(st::stage(drifting{}, drift, u, velocity),
                 st::stage(mixing{}, out, drift, profile, mask, weight, st::position_i, st::position_k, st::size_k)));

struct measuring {
    STENCIL_FN void operator()(auto sum, auto low, auto high, auto field) const {
        sum() = field() * field();
        low() = field();
        high() = field() > 0.5;
    }
};
constexpr auto statistics = st::computation(st::parallel(st::stage(measuring{}, total, least, most, u)));

struct leaning {
    STENCIL_FN void operator()(auto result, auto field, auto j) const { result() = field(-1) + 2 * field(0, 1) + j(); }
};
struct negating {
    STENCIL_FN void operator()(auto result, auto field) const { result() = -field(); }
};

/// On a plane, with a region.
constexpr auto walled = st::computation(st::parallel(st::stage(leaning{}, out, u, st::position_j),
                                                     st::stage(negating{}, out, u).on(st::interval_i<-1, st::end>)));

struct from_below {
    STENCIL_FN void operator()(auto result, auto field) const { result() = field(-1); }
};

/// It needs a halo only if it has one point in i.
constexpr auto edged = st::computation(st::parallel(st::stage(from_below{}, out, u).on(st::interval_i<-1, st::end>)));

struct scale {
    double factor;
};
struct looking_up {
    STENCIL_FN void operator()(auto result, auto values, auto index, auto given) const {
        result() = given(&scale::factor) * values[index()]();
    }
};

/// With a table, a struct, and a bound that is given at run time.
constexpr auto lookup =
    st::computation(st::parallel(st::stage(looking_up{}, out, table, mask, weight).on(st::interval<0, top>)));

struct adding_one {
    STENCIL_FN void operator()(auto result, auto now) const { result() = now() + 1; }
};
constexpr auto counting = st::computation(st::parallel(st::stage(adding_one{}, next, u)));

struct waving {
    STENCIL_FN void operator()(auto result, auto now, auto old, auto speed, auto step) const {
        result() = now() - 0.5 * old() + speed() * (now(1) - now(-1) + 2 * now(0, -1) + 3 * now(0, 0, 1)) + step();
    }
};
constexpr auto wave = st::computation(st::parallel(st::stage(waving{}, next, u, before, weight, st::step_number)));

}  // namespace exported
