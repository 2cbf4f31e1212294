// The workloads from weather models.
#include "weather.hpp"

#include "microphysics.hpp"
#include "on_fields.hpp"
#include "with_stencil.hpp"

namespace bench {
namespace {

using cuda = st::backend::cuda;

workload copying(grid size, const cuda& on) {
    return on_fields(on, noise<double>(size, {}, {1, 1}), 2, [](const auto& backend, auto& f) {
        st::run(backend, ours::copying, weather::out = f[0], weather::in = f[1]);
    });
}

workload laplacian(grid size, const cuda& on) {
    return on_fields(on, noise<double>(size, {1, 1}, {1, 1}), 2, [](const auto& backend, auto& f) {
        st::run(backend, ours::one_laplacian, weather::out = f[0], weather::in = f[1]);
    });
}

workload diffusion(grid size, const cuda& on) {
    return on_fields(on, noise<double>(size, {2, 2}, {1, 1, 1}), 3, [](const auto& backend, auto& f) {
        st::run(backend, weather::diffusion, weather::out = f[0], weather::in = f[1], weather::coeff = f[2]);
    });
}

workload diffusion_adjoint(grid size, const cuda& on) {
    return on_fields(on, noise<double>(size, {2, 2}, {1, 1, 1, 1, 1}), 5, [](const auto& backend, auto& f) {
        st::run(backend, st::adjoint(weather::diffusion, weather::in), weather::out = f[0], weather::in = f[1],
                weather::coeff = f[2], st::d(weather::in) = f[3], st::d(weather::out) = f[4]);
    });
}

workload advection(grid size, const cuda& on) {
    return on_fields(on, noise<double>(size, {1}, {1, 1, 1, 1, 1}), 6, [](const auto& backend, auto& f) {
        st::run(backend, weather::advection, weather::tendency = f[0], weather::state = f[1], weather::wind = f[2],
                weather::start = f[3], weather::slow = f[4], weather::rate = rate);
    });
}

workload tall_advection(grid size, const cuda& on) { return advection({size.ni, size.nj, size.nk * 137 / 80}, on); }

workload clouds(grid size, const cuda& on) {
    std::vector<st::field<double>> start(7, st::field<double>(shape_of(size)));
    st::detail::for_each_in(st::detail::box_of(shape_of(size)), [&](st::position at) {
        const auto state = microphysics::state(at, size.nk, 0.2);
        for (std::size_t n = 0; n < state.size(); ++n) start[n](at.i, at.j, at.k) = state[n];
    });
    return on_fields(on, std::move(start), 13,
                     [](const auto& backend, auto& f) { microphysics::step<microphysics::unchanged>(backend, f); });
}

}  // namespace

std::vector<workload_maker> weather_workloads() {
    return {{"copy", copying},
            {"laplacian", laplacian},
            {"diffusion", diffusion},
            {"advection", advection},
            {"advection, 137 levels", tall_advection},
            {"microphysics", clouds},
            {"diffusion's adjoint", diffusion_adjoint}};
}

}  // namespace bench
