// Pseudo-acoustic waves in a tilted, transversely isotropic medium, after Zhang, Zhang and Zhang (2011). The Laplacian
// is of order 8, and each of the two nested derivatives along the axis of symmetry is of order 4.
#pragma once

#include "programs/program.hpp"

namespace programs::tti {

template <axes Axis, stagger At>
STENCIL_FN auto d(auto f) {
    return st::derivative<1, 4, Axis, At>(f);
}

/// The derivative of each field along the axis of symmetry, as a vector along that axis.
struct along_axis {
    template <class Phi>  // nvcc 13.0 takes no more than nine `auto` parameters.
    STENCIL_FN void operator()(auto ux, auto uy, auto uz, auto vx, auto vy, auto vz, auto u, auto v, auto theta,
                               Phi phi) const {
        const auto x = st::sin(theta()) * st::cos(phi()), y = st::sin(theta()) * st::sin(phi()), z = st::cos(theta());
        const auto slope = [&](auto f) {
            return x * d<axes::i, stagger::above>(f) + y * d<axes::j, stagger::above>(f) +
                   z * d<axes::k, stagger::above>(f);
        };
        const auto du = slope(u), dv = slope(v);
        ux() = du * x, uy() = du * y, uz() = du * z;
        vx() = dv * x, vy() = dv * y, vz() = dv * z;
    }
};

struct divergence {
    STENCIL_FN void operator()(auto result, auto x, auto y, auto z) const {
        result() = d<axes::i, stagger::below>(x) + d<axes::j, stagger::below>(y) + d<axes::k, stagger::below>(z);
    }
};

/// `m` is the square of the slowness.
struct update {
    template <class Damping, class Epsilon, class Delta>
    STENCIL_FN void operator()(auto next_u, auto next_v, auto u, auto v, auto last_u, auto last_v, auto uzz, auto vzz,
                               auto m, Damping damping, Epsilon epsilon, Delta delta) const {
        const auto across = st::laplacian<8>(u) - uzz(), coupling = st::sqrt(1 + 2 * delta());
        const auto advanced = [&](auto now, auto last, auto force) {
            return (force + m() * (2 * now - last) + damping() * now) / (m() + damping());
        };
        next_u() = advanced(u(), last_u(), (1 + 2 * epsilon()) * across + coupling * vzz());
        next_v() = advanced(v(), last_v(), coupling * across + vzz());
    }
};

constexpr st::arg<"next_u"> next_u{};
constexpr st::arg<"next_v"> next_v{};
constexpr st::arg<"u"> u{};
constexpr st::arg<"v"> v{};
constexpr st::arg<"last_u"> last_u{};
constexpr st::arg<"last_v"> last_v{};
constexpr st::arg<"m"> m{};
constexpr st::arg<"damping"> damping{};
constexpr st::arg<"epsilon"> epsilon{};
constexpr st::arg<"delta"> delta{};
constexpr st::arg<"theta"> theta{};
constexpr st::arg<"phi"> phi{};
constexpr st::temporary<"ux"> ux{};
constexpr st::temporary<"uy"> uy{};
constexpr st::temporary<"uz"> uz{};
constexpr st::temporary<"vx"> vx{};
constexpr st::temporary<"vy"> vy{};
constexpr st::temporary<"vz"> vz{};
constexpr st::temporary<"uzz"> uzz{};
constexpr st::temporary<"vzz"> vzz{};

constexpr auto step = st::computation(
    st::parallel(st::stage(along_axis{}, ux, uy, uz, vx, vy, vz, u, v, theta, phi),
                 st::stage(divergence{}, uzz, ux, uy, uz), st::stage(divergence{}, vzz, vx, vy, vz),
                 st::stage(update{}, next_u, next_v, u, v, last_u, last_v, uzz, vzz, m, damping, epsilon, delta)));

/// It starts at rest.
struct model {
    static constexpr st::halo width{4, 4, 4};
    st::shape size;
    st::field<float> first = noise<float>(size, width, 0);
    st::field<float> others[5]{first, first, first, first, first};
    st::field<float> medium[6]{noise<float>(size, {}, 1, 40),     noise<float>(size, {}, 2, 0.1),
                               noise<float>(size, {}, 3, 0.3),    noise<float>(size, {}, 4, 0.05),
                               noise<float>(size, width, 5, 0.6), noise<float>(size, width, 6, 0.3)};

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        st::iterate(how.backend, with_homes<Home>(step), steps, st::rotate(next_u, u, last_u),
                    st::rotate(next_v, v, last_v), u = first, next_u = others[0], last_u = others[1], v = others[2],
                    next_v = others[3], last_v = others[4], m = medium[0], damping = medium[1], epsilon = medium[2],
                    delta = medium[3], theta = medium[4], phi = medium[5], how.blocks);
    }
};

}  // namespace programs::tti
