// Computations that are offloaded, and whose PTX is inspected. It runs on whatever device there is, or on the host.
#include "mesh_kernels.hpp"
#include "weather.hpp"

namespace {

using namespace weather;

STENCIL_FN auto minmod(auto x, auto y) {
    if (x * y <= 0) return 0 * x;
    return st::abs(x) < st::abs(y) ? x : y;
}

struct limited {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = minmod(u(1) - u(), u() - u(0, 0, st::cast<int>(u() > 0)));
    }
};

/// A lambda is not marked, and must reach the device all the same.
struct squared {
    STENCIL_FN void operator()(auto result, auto u) const {
        const auto at = [&](int n) { return u(n); };
        result() = at(0) * at(1);
    }
};

struct wall_flux {
    STENCIL_FN void operator()(auto total, auto gain, auto q, auto flow) const {
        meshes::upwind{}(gain, q, flow);
        total() += q(1);
    }
};

bool transports() {
    namespace mesh = stencil::mesh;
    const mesh::set cells("cells", 2), edges("edges", 1);
    const mesh::map<2> sides(edges, cells, {0, 1});
    mesh::extruded_data<double> q(mesh::extruded_set(cells, 40), st::data_place::openacc(0)), gain = q;
    q.fill(2);
    double total = 0;
    mesh::for_each(st::backend::openacc{}, mesh::extruded_set(edges, 40), wall_flux{}, mesh::increment(total),
                   mesh::increment(gain, sides), mesh::read(q, sides), mesh::read(3.0));
    return total == 80 && gain.copied_to(st::data_place::host())(1, 39) == 6;
}

}  // namespace

int main() try {
    const st::backend::openacc backend;
    st::field<double> a({40, 30, 20}, {3, 3, 1}, st::data_place::openacc(0));
    st::field<double> b = a;
    b.fill(2);
    st::run(backend, advection, tendency = a, state = b, start = b, wind = b, slow = b, rate = 0.5);
    st::run(backend, st::computation(st::parallel(st::stage(limited{}, out, in))), out = a, in = b);
    st::fill_halo(backend, b, st::side::all = st::boundary::periodic);
    st::run(backend, diffusion, out = a, in = b, coeff = b);
    st::inject(backend, b, {{1.5, 2, 3}}, std::vector{0.0});
    double total = 0;
    st::run(backend, st::computation(st::parallel(st::stage(squared{}, out, in))), out = st::sum_into(total), in = b);
    return total == 4 * 40 * 30 * 20 && a.copied_to(st::data_place::host())(5, 5, 5) == 2 && transports() ? 0 : 1;
} catch (const std::exception&) {
    return 2;
}
