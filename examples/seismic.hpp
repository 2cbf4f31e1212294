// Acoustic waves in three dimensions, of order 8 in space and 2 in time. Lengths are in cells and times in steps.
#pragma once

#include <cmath>
#include <numbers>
#include <stencil/stencil.hpp>

namespace seismic {

namespace st = stencil;

/// `m` is the square of the velocity, which must stay below 0.45. The damping is the sum of a profile along each axis.
struct damped_wave {
    STENCIL_FN void operator()(auto next, auto now, auto before, auto m, auto along_i, auto along_j,
                               auto along_k) const {
        auto damping = along_i() + along_j() + along_k();
        next() = (2 * now() - (1 - damping) * before() + m() * st::laplacian<8>(now)) / (1 + damping);
    }
};

constexpr st::arg<"next"> next{};
constexpr st::arg<"now"> now{};
constexpr st::arg<"before"> before{};
constexpr st::arg<"m"> m{};
constexpr st::arg<"sponge_i"> sponge_i{};
constexpr st::arg<"sponge_j"> sponge_j{};
constexpr st::arg<"sponge_k"> sponge_k{};

constexpr auto time_step =
    st::computation(st::parallel(st::stage(damped_wave{}, next, now, before, m, sponge_i, sponge_j, sponge_k)));

/// It peaks one period after time 0.
inline double ricker(double time, double frequency) {
    const double square = std::pow(std::numbers::pi * (frequency * time - 1), 2);
    return (1 - 2 * square) * std::exp(-square);
}

/// What a source that adds `velocity`² x `ricker` in each step gives at some distance, in a uniform medium.
inline double direct_wave(double time, double distance, double velocity, double frequency) {
    return ricker(time - distance / velocity, frequency) / (4 * std::numbers::pi * distance);
}

}  // namespace seismic
