// Computations on fields of REAL, whose kernels are inspected and never run.
#include "mesh_kernels.hpp"
#include "weather.hpp"

using namespace weather;

struct gas {
    REAL heat;
};

struct physics {
    STENCIL_FN void operator()(auto result, auto u, auto table, auto p, auto i) const {
        result() = 0;
        if (u() > 0 && st::isfinite(u())) result() = st::exp(-0.5 * u(1)) + st::sqrt(u()) + st::abs(u(0, 0, -1));
        result() += table[i()]() * u(0, 0, st::level(i() / 2)) + p(&gas::heat) * st::call(laplacian{}, {1, 0}, u);
    }
};

/// The weights are doubles, and vanish only if the loops are unrolled.
struct looping {
    STENCIL_FN void operator()(auto result, auto star, auto cube) const {
        result() = 0;
        for (int r = 1; r <= 4; ++r) result() += 1.0 / r * (star(r) + star(0, -r) + star(0, 0, r) + star(0, 0, -r));
        STENCIL_UNROLL
        for (int k = -1; k <= 1; ++k)
            for (int j = -1; j <= 1; ++j)
                for (int i = -1; i <= 1; ++i) result() += 1.0 / (4 + i + j + k) * cube(i, j, k);
    }
};

constexpr double gravity = 9.81;
constexpr int second = 1;

/// Device code cannot refer to these constants, so every operation must take them by value.
struct with_constants {
    STENCIL_FN void operator()(auto result, auto u, auto table, auto number) const {
        result() = gravity;
        result() += gravity;
        result() *=
            gravity * u(0, 0, second) / gravity + st::max(u(), gravity) + st::pow(u(), second) + table[second]();
        result() -= st::select(u() > gravity, gravity, number(0, 0, second)) + u(0, 0, st::level(second)) +
                    st::cast<int>(gravity);
    }
};

void use_constants(st::field<REAL>& a, const st::field<REAL>& b, const st::field<REAL[2], st::axes::none>& table) {
    st::run(st::backend::cuda{}, st::computation(st::parallel(st::stage(with_constants{}, out, in, coeff, rate))),
            out = a, in = b, coeff = table, rate = 1);
}

struct upwind {
    STENCIL_FN void operator()(auto result, auto u, auto w) const {
        const int side = w() > 0 ? -1 : 1;
        result() = w() * (3 * u() - 4 * u(0, 0, side) + u(0, 0, 2 * side));
    }
};

void use_windows(st::field<REAL>& a, const st::field<REAL>& b) {
    st::run(st::backend::cuda{}, st::computation(st::parallel(st::stage(looping{}, out, in, coeff))), out = a, in = b,
            coeff = b);
    st::run(st::backend::cuda{}, st::computation(st::parallel(st::stage(upwind{}, out, in, coeff))), out = a, in = b,
            coeff = b);
}

void diffuse(st::field<REAL>& a, const st::field<REAL>& b, const st::field<REAL>& c) {
    st::run(st::backend::cuda{}, diffusion, out = a, in = b, coeff = c);
}

void advect(st::field<REAL>& a, const st::field<REAL>& b) {
    st::run(st::backend::cuda{}, advection, tendency = a, state = b, start = b, wind = b, slow = b, rate = 0.5);
}

void heat(st::field<REAL>& a, const st::field<REAL>& b, const st::field<REAL[], st::axes::none>& table) {
    constexpr auto cached = st::computation(
        st::parallel(st::stage(physics{}, lap, in, coeff, rate, st::position_i), st::stage(laplacian{}, out, lap),
                     st::stage(flux<1, 0>{}, out, in, lap).on(st::interval_j<0, 1>)));
    st::run(st::backend::cuda{}, cached, out = a, in = b, coeff = table, rate = gas{});
}

namespace mesh = stencil::mesh;

void assemble(mesh::matrix<REAL>& a, const mesh::data<REAL[2]>& xy, const mesh::map<3>& corners) {
    mesh::for_each(st::backend::cuda{}, corners.from(), meshes::stiffness{}, mesh::increment(a, corners, corners),
                   mesh::read(xy, corners));
}

struct wall_flux : meshes::upwind {};

void transport(mesh::extruded_data<REAL>& gain, const mesh::extruded_data<REAL>& q,
               const mesh::extruded_data<REAL>& flow, const mesh::partial_map<2>& sides) {
    mesh::for_each(st::backend::cuda{}, flow.on(), wall_flux{}, mesh::increment(gain, sides), mesh::read(q, sides),
                   mesh::read(flow));
}
