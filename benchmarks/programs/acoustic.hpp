// Acoustic waves at order 8, in a plane or a box.
#pragma once

#include "programs/program.hpp"

namespace programs::acoustic {

template <axes Axes>
struct wave {
    STENCIL_FN void operator()(auto next, auto now, auto last, auto m) const {
        next() = 2 * now() - last() + m() * st::laplacian<8, Axes>(now);
    }
};

constexpr st::arg<"next"> next{};
constexpr st::arg<"now"> now{};
constexpr st::arg<"last"> last{};
constexpr st::arg<"m"> m{};

template <axes Axes>
constexpr auto step = st::computation(st::parallel(st::stage(wave<Axes>{}, next, now, last, m)));

/// It starts at rest.
template <axes Axes>
struct model {
    st::shape size;
    st::field<float> first = noise<float>(size, st::halo_of(step<Axes>, now), 0);
    st::field<float> others[2]{first, first};
    st::field<float> medium[1]{noise<float>(size, {}, 1, 0.125)};

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        st::iterate(how.backend, step<Axes>, steps, st::rotate(next, now, last), now = first, next = others[0],
                    last = others[1], m = medium[0], how.blocks);
    }
};

}  // namespace programs::acoustic
