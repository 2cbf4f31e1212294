// Dry compressible flow in a vertical slice, periodic in x and between two walls in z. The scheme is that of Norman's
// miniWeather: finite volumes of order 4 with hyperviscosity, three Runge-Kutta stages, and a split by axis. x lies
// along i, and z along j.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stencil/distributed.hpp>

namespace atmosphere {

namespace st = stencil;
using st::index_t;

constexpr double width = 2e4, height = 1e4;  // In metres.
constexpr double gravity = 9.8, heat_capacity = 1004, gas_constant = 287, surface_pressure = 1e5, resting_theta = 300;
constexpr double heat_ratio = heat_capacity / (heat_capacity - gas_constant);
/// The pressure is this times (density x potential temperature) to the power of `heat_ratio`.
constexpr double pressure_factor = 27.5629410929725921;

/// The components of the state. The density and the heat are departures from hydrostatic balance.
enum component { density, momentum_x, momentum_z, heat, components };

/// The flux through the lower face of a cell along x or z. `rest` is the density in balance there.
template <bool Vertical>
struct face_flux {
    STENCIL_FN void operator()(auto flux, auto q, auto rest, auto rest_pressure, auto viscosity, auto z,
                               auto nz) const {
        using real = std::remove_cvref_t<decltype(rest())>;
        real face[components], roughness[components];
        for (int n = 0; n < components; ++n) {
            const auto at = [&](int cell) { return Vertical ? q[n](0, cell) : q[n](cell); };
            face[n] = 7.0 / 12 * (at(-1) + at(0)) - 1.0 / 12 * (at(-2) + at(1));
            roughness[n] = viscosity() * (at(1) - at(-2) - 3 * (at(0) - at(-1)));
        }
        const real mass = face[density] + rest(), warmth = face[heat] + resting_theta * rest();
        const real pressure = pressure_factor * st::pow(warmth, heat_ratio) - rest_pressure();
        const auto is_wall = Vertical && (z() == 0 || z() == nz());
        const real speed = st::select(is_wall, 0, face[Vertical ? momentum_z : momentum_x] / mass);
        roughness[density] = st::select(is_wall, 0, roughness[density]);
        flux[density]() = speed * mass + roughness[density];
        flux[heat]() = speed * warmth + roughness[heat];
        for (const int n : {momentum_x, momentum_z})
            flux[n]() = speed * face[n] + roughness[n] + ((n == momentum_z) == Vertical ? pressure : 0);
    }
};

template <bool Vertical>
struct advance {
    STENCIL_FN void operator()(auto result, auto start, auto q, auto flux, auto dt, auto per_spacing) const {
        for (int n = 0; n < components; ++n) {
            auto tendency = (flux[n]() - (Vertical ? flux[n](0, 1) : flux[n](1))) * per_spacing();
            if (Vertical && n == momentum_z) tendency -= gravity * q[density]();
            result[n]() = start[n]() + dt() * tendency;
        }
    }
};

/// No air goes through a wall, and it slides freely along one.
struct wall {
    STENCIL_FN double operator()(auto inner, index_t depth, st::position /*at*/) const {
        return inner.component() == momentum_z ? -inner(depth - 1) : inner(depth - 1);
    }
};

constexpr st::arg<"state"> state{};
constexpr st::arg<"first"> first{};
constexpr st::arg<"second"> second{};
constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr st::arg<"rest"> rest{};
constexpr st::arg<"rest_pressure"> rest_pressure{};
constexpr st::arg<"viscosity"> viscosity{};
constexpr st::arg<"dt"> dt{};
constexpr st::arg<"per_spacing"> per_spacing{};
constexpr st::temporary<"flux", double[components]> flux{};

template <bool Vertical>
constexpr auto runge_kutta_stage = st::computation(
    st::parallel(st::stage(face_flux<Vertical>{}, flux, in, rest, rest_pressure, viscosity, st::position_j, st::size_j),
                 st::stage(advance<Vertical>{}, out, state, in, flux, dt, per_spacing)));

struct diagnose {
    STENCIL_FN void operator()(auto mass, auto updraught, auto q, auto rest) const {
        mass() = q[density]() + rest();
        updraught() = q[momentum_z]() / (q[density]() + rest());
    }
};

/// The air at rest, on the cells or on the faces between them.
struct balance {
    st::field<double, st::axes::j> density, pressure;

    balance(index_t count, double spacing, double offset) : density({count}), pressure({count}) {
        for (index_t j = 0; j < count; ++j) {
            const double exner =
                1 - gravity * (static_cast<double>(j) + offset) * spacing / (heat_capacity * resting_theta);
            pressure(j) = surface_pressure * std::pow(exner, heat_capacity / gas_constant);
            density(j) = std::pow(pressure(j) / pressure_factor, 1 / heat_ratio) / resting_theta;
        }
    }
};

class model {
    template <bool Vertical>
    auto stage(auto from, auto to, double span) const {
        const balance& air = Vertical ? faces_ : cells_;
        const double spacing = Vertical ? dz : dx;
        const auto update =
            st::apply(runge_kutta_stage<Vertical>, in = from, out = to, dt = span, per_spacing = 1 / spacing,
                      rest = air.density, rest_pressure = air.pressure, viscosity = 0.05 * spacing / (16 * time_step));
        if constexpr (Vertical)
            return st::sequence(st::boundary_conditions(from, st::side::j = st::boundary::local(wall{}, 2)), update);
        else
            return update;
    }

    /// One time step along one axis.
    template <bool Vertical>
    auto sweep() const {
        return st::sequence(stage<Vertical>(state, first, time_step / 3), stage<Vertical>(first, second, time_step / 2),
                            stage<Vertical>(second, state, time_step));
    }

public:
    using field = st::distributed_field<double[components]>;

    const double dx, dz, time_step = 1.5 * std::min(dx, dz) / 450;
    field now;

    /// It starts with a warm bubble. The place must be periodic in i.
    explicit model(const st::composite_place& place)
        : dx(width / static_cast<double>(place.size().i)),
          dz(height / static_cast<double>(place.size().j)),
          now(place, {2, 2}),
          cells_(place.size().j, dz, 0.5),
          faces_(place.size().j + 1, dz, 0) {
        now.generate([this](index_t i, index_t j, index_t /*k*/, index_t n) {
            const double distance = std::hypot((static_cast<double>(i) + 0.5) * dx - width / 2,
                                               (static_cast<double>(j) + 0.5) * dz - 2000) /
                                    2000;
            return n == heat && distance < 1
                       ? 3 * cells_.density(j) * std::pow(std::cos(std::numbers::pi / 2 * distance), 2)
                       : 0;
        });
    }

    /// Each is two time steps, with the axes in opposite orders.
    void take_pairs(const auto& backend, index_t pairs) {
        const auto x = sweep<false>();
        const auto z = sweep<true>();
        st::iterate(backend, st::sequence(x, z, z, x), pairs, state = now, first = stages_[0], second = stages_[1]);
    }

    struct report {
        double mass = 0;  ///< For each metre of y.
        st::located<double> updraught{};
    };

    report diagnosed(const auto& backend) const {
        report found;
        st::run(backend, st::computation(st::parallel(st::stage(diagnose{}, first, second, state, rest))),
                first = st::exact_sum_into(found.mass), second = st::max_into(found.updraught), state = now,
                rest = cells_.density);
        found.mass *= dx * dz;
        return found;
    }

private:
    field stages_[2]{now, now};
    balance cells_, faces_;
};

}  // namespace atmosphere
