// A lattice Boltzmann fluid with 19 directions in three dimensions, and a single relaxation time.
#pragma once

#include "programs/program.hpp"

namespace programs::lattice_boltzmann {

constexpr int directions = 19;
constexpr int c[directions][3] = {{0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},  {0, -1, 0}, {0, 0, 1},   {0, 0, -1},
                                  {1, 1, 0},  {-1, -1, 0}, {1, -1, 0},  {-1, 1, 0}, {1, 0, 1},  {-1, 0, -1}, {1, 0, -1},
                                  {-1, 0, 1}, {0, 1, 1},   {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};
constexpr double weight(int q) { return q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36; }
constexpr double relaxation = 1.7;

/// Pulls each population from upstream, and relaxes it towards equilibrium.
struct stream_and_collide {
    STENCIL_FN void operator()(auto next, auto now) const {
        using real = std::remove_cvref_t<decltype(now[0]())>;
        real f[directions], density = 0, u[3] = {0, 0, 0};
        for (int q = 0; q < directions; ++q) {
            f[q] = now[q](-c[q][0], -c[q][1], -c[q][2]);
            density += f[q];
            for (int axis = 0; axis < 3; ++axis) u[axis] += c[q][axis] * f[q];
        }
        for (real& each : u) each /= density;
        const real square = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
        for (int q = 0; q < directions; ++q) {
            const real along = c[q][0] * u[0] + c[q][1] * u[1] + c[q][2] * u[2];
            const real balance = weight(q) * density * (1 + 3 * along + 4.5 * along * along - 1.5 * square);
            next[q]() = f[q] + relaxation * (balance - f[q]);
        }
    }
};

constexpr st::arg<"next"> next{};
constexpr st::arg<"now"> now{};
constexpr auto step = st::computation(st::parallel(st::stage(stream_and_collide{}, next, now)));

inline double initial_value(int q, int i, int j, int k) {
    return weight(q) * (0.99 + 0.01 * bench::initial_value(static_cast<unsigned>(q), i, j, k));
}

/// The halo keeps its first values.
struct model {
    st::field<double[directions]> first, other;

    explicit model(st::shape size) : first(size, {1, 1, 1}) {
        for (int q = 0; q < directions; ++q) {
            const auto population = first[q];
            for (int k = -1; k <= size.k; ++k)
                for (int j = -1; j <= size.j; ++j)
                    for (int i = -1; i <= size.i; ++i) population(i, j, k) = initial_value(q, i, j, k);
        }
        other = first;
    }

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        st::iterate(how.backend, step, steps, st::rotate(next, now), now = first, next = other, how.blocks);
    }
};

}  // namespace programs::lattice_boltzmann
