// Elastic waves as velocity and stress on a staggered grid, after Virieux (1986), at order 8.
#pragma once

#include "programs/program.hpp"

namespace programs::elastic {

template <axes Axis>
STENCIL_FN auto up(auto f) {
    return st::derivative<1, 8, Axis, stagger::above>(f);
}
template <axes Axis>
STENCIL_FN auto down(auto f) {
    return st::derivative<1, 8, Axis, stagger::below>(f);
}

// nvcc 13.0 takes no more than nine `auto` parameters.

struct accelerate {
    template <class B, class D>
    STENCIL_FN void operator()(auto u, auto v, auto w, auto xx, auto yy, auto zz, auto xy, auto xz, auto yz, B buoyancy,
                               D decay) const {
        u() = decay() * (u() + buoyancy() * (up<axes::i>(xx) + down<axes::j>(xy) + down<axes::k>(xz)));
        v() = decay() * (v() + buoyancy() * (down<axes::i>(xy) + up<axes::j>(yy) + down<axes::k>(yz)));
        w() = decay() * (w() + buoyancy() * (down<axes::i>(xz) + down<axes::j>(yz) + up<axes::k>(zz)));
    }
};

struct strain {
    template <class L, class M, class D>
    STENCIL_FN void operator()(auto xx, auto yy, auto zz, auto xy, auto xz, auto yz, auto u, auto v, auto w, L lambda,
                               M mu, D decay) const {
        const auto x = down<axes::i>(u), y = down<axes::j>(v), z = down<axes::k>(w);
        const auto pressure = lambda() * (x + y + z);
        xx() = decay() * (xx() + pressure + 2 * mu() * x);
        yy() = decay() * (yy() + pressure + 2 * mu() * y);
        zz() = decay() * (zz() + pressure + 2 * mu() * z);
        xy() = decay() * (xy() + mu() * (up<axes::j>(u) + up<axes::i>(v)));
        xz() = decay() * (xz() + mu() * (up<axes::k>(u) + up<axes::i>(w)));
        yz() = decay() * (yz() + mu() * (up<axes::k>(v) + up<axes::j>(w)));
    }
};

constexpr st::arg<"u"> u{};
constexpr st::arg<"v"> v{};
constexpr st::arg<"w"> w{};
constexpr st::arg<"xx"> xx{};
constexpr st::arg<"yy"> yy{};
constexpr st::arg<"zz"> zz{};
constexpr st::arg<"xy"> xy{};
constexpr st::arg<"xz"> xz{};
constexpr st::arg<"yz"> yz{};
constexpr st::arg<"buoyancy"> buoyancy{};
constexpr st::arg<"lambda"> lambda{};
constexpr st::arg<"mu"> mu{};
constexpr st::arg<"decay"> decay{};

constexpr auto step =
    st::computation(st::parallel(st::stage(accelerate{}, u, v, w, xx, yy, zz, xy, xz, yz, buoyancy, decay),
                                 st::stage(strain{}, xx, yy, zz, xy, xz, yz, u, v, w, lambda, mu, decay)));

/// All nine fields start alike.
struct model {
    st::shape size;
    st::field<float> first = noise<float>(size, {4, 4, 4}, 0);
    st::field<float> others[8]{first, first, first, first, first, first, first, first};
    st::field<float> medium[4]{noise<float>(size, {}, 1, 0.15), noise<float>(size, {}, 2, 0.1),
                               noise<float>(size, {}, 3, 0.1), noise<float>(size, {}, 4, 0.9)};

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        st::iterate(how.backend, with_homes<Home>(step), steps, u = first, v = others[0], w = others[1], xx = others[2],
                    yy = others[3], zz = others[4], xy = others[5], xz = others[6], yz = others[7],
                    buoyancy = medium[0], lambda = medium[1], mu = medium[2], decay = medium[3], how.blocks);
    }
};

}  // namespace programs::elastic
