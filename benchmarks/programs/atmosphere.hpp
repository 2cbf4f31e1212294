// The compressible Euler equations of a dry atmosphere, in a vertical plane whose height is j: finite volumes of order
// 4 with hyperviscosity, and three Runge-Kutta stages along each axis in turn.
#pragma once

#include <cmath>

#include "programs/program.hpp"

namespace programs::atmosphere {

/// The first and the last are departures from a state of rest.
enum variable { density, momentum_x, momentum_z, heat, variables };

constexpr double gravity = 9.8, ratio = 1.4, pressure_factor = 27.56, spacing = 12.5, time_step = 0.02;
constexpr double viscosity = 0.05 * spacing / (16 * time_step), rest_temperature = 300;

/// At rest, the potential temperature is uniform. The height is in cells.
inline double rest_density(double height) {
    const double exner = 1 - gravity * spacing * height / (1004 * rest_temperature);
    return std::pow(1e5 * std::pow(exner, 3.5) / pressure_factor, 1 / ratio) / rest_temperature;
}
inline double rest_pressure(double height) {
    return pressure_factor * std::pow(rest_temperature * rest_density(height), ratio);
}

/// Through the face below a cell, along the axis that `I` and `J` give.
template <int I, int J>
struct face_flux {
    STENCIL_FN void operator()(auto flux, auto q, auto density_at_rest, auto pressure_at_rest) const {
        const auto value = [&](int n) {
            return (7 * (q[n](-I, -J) + q[n]()) - q[n](-2 * I, -2 * J) - q[n](I, J)) / 12;
        };
        const auto third = [&](int n) { return q[n](I, J) - q[n](-2 * I, -2 * J) + 3 * (q[n](-I, -J) - q[n]()); };
        const auto mass = value(density) + density_at_rest();
        const auto warmth = value(heat) + rest_temperature * density_at_rest();
        const auto speed = value(I == 1 ? momentum_x : momentum_z) / mass;
        const auto pressure = pressure_factor * st::pow(warmth, ratio) - pressure_at_rest();
        flux[density]() = speed * mass + viscosity * third(density);
        flux[momentum_x]() = speed * value(momentum_x) + I * pressure + viscosity * third(momentum_x);
        flux[momentum_z]() = speed * value(momentum_z) + J * pressure + viscosity * third(momentum_z);
        flux[heat]() = speed * warmth + viscosity * third(heat);
    }
};

template <int I, int J>
struct advance_cell {
    STENCIL_FN void operator()(auto result, auto start, auto q, auto flux, auto dt) const {
        for (int n = 0; n < variables; ++n) {
            auto tendency = (flux[n]() - flux[n](I, J)) / spacing;
            if (J == 1 && n == momentum_z) tendency -= gravity * q[density]();
            result[n]() = start[n]() + dt() * tendency;
        }
    }
};

constexpr st::arg<"result"> result{};
constexpr st::arg<"start"> start{};
constexpr st::arg<"q"> q{};
constexpr st::arg<"density_at_rest"> density_at_rest{};
constexpr st::arg<"pressure_at_rest"> pressure_at_rest{};
constexpr st::arg<"dt"> dt{};
constexpr st::temporary<"flux", double[variables]> flux{};

template <int I, int J>
constexpr auto substep =
    st::computation(st::parallel(st::stage(face_flux<I, J>{}, flux, q, density_at_rest, pressure_at_rest),
                                 st::stage(advance_cell<I, J>{}, result, start, q, flux, dt)));

/// A warm bubble.
inline double initial_heat(st::shape size, index_t i, index_t j) {
    const double x = static_cast<double>(2 * i - size.i) / static_cast<double>(size.j);
    const double z = static_cast<double>(2 * j - size.j) / static_cast<double>(size.j);
    return 1 + 2 * std::exp(-20 * (x * x + z * z));
}

/// It is periodic in i, and at rest above and below.
struct model {
    using state = st::field<double[variables]>;
    state now, first, second;
    /// For the faces along i, and those along j.
    st::field<double, axes::j> densities[2], pressures[2];

    explicit model(st::shape size) : now(size, {2, 2}), first(now), second(now) {
        for (index_t j = 0; j < size.j; ++j)
            for (index_t i = 0; i < size.i; ++i) now[heat](i, j) = initial_heat(size, i, j);
        for (int axis = 0; axis < 2; ++axis) {
            densities[axis] = pressures[axis] = st::field<double, axes::j>({size.j}, {1});
            for (index_t j = 0; j <= size.j; ++j) {
                densities[axis](j) = rest_density(static_cast<double>(j) + 0.5 * (1 - axis));
                pressures[axis](j) = rest_pressure(static_cast<double>(j) + 0.5 * (1 - axis));
            }
        }
    }

    template <home Home, int I, int J>
    void advance_along(const tuning& how) {
        const auto stage = [&](state& to, state& from, double fraction) {
            if (I == 1) st::fill_halo(how.backend, from, st::side::i = st::boundary::periodic);
            st::run(how.backend, with_homes<Home>(substep<I, J>), result = to, start = now, q = from,
                    density_at_rest = densities[J], pressure_at_rest = pressures[J], dt = fraction * time_step);
        };
        stage(first, now, 1.0 / 3);
        stage(second, first, 0.5);
        stage(first, second, 1);
        std::swap(now, first);
    }

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        for (int n = 0; n < steps; ++n) {
            advance_along<Home, 1, 0>(how);
            advance_along<Home, 0, 1>(how);
        }
    }
};

}  // namespace programs::atmosphere
