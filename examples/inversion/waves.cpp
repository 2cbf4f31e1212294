// A Python module for acoustic waves in a plane. Its gradient is derived from the one step below.
#include <stencil/python.hpp>

namespace st = stencil;

/// Of order 8 in space and 2 in time. The speed is in cells per step, and the damping absorbs waves near the edges.
struct damped_wave {
    STENCIL_FN void operator()(auto next, auto now, auto before, auto speed, auto damping) const {
        const auto curvature = st::laplacian<8, st::axes::ij>(now);
        next() = (2 * now() - (1 - damping()) * before() + speed() * speed() * curvature) / (1 + damping());
    }
};

constexpr st::arg<"next"> next{};
constexpr st::arg<"now"> now{};
constexpr st::arg<"before"> before{};
constexpr st::arg<"speed"> speed{};
constexpr st::arg<"damping"> damping{};
constexpr st::arg<"source"> source{};
constexpr st::arg<"receivers"> receivers{};
constexpr auto time_step = st::computation(st::parallel(st::stage(damped_wave{}, next, now, before, speed, damping)));
constexpr st::backend::openmp cpu{.denormals = st::denormals::flush};

NB_MODULE(waves, m) {
    st::python::def_iterate(m, "shoot", cpu, time_step, st::rotate(next, now, before),
                            source = st::as::sources(next, st::windowed_sinc{}), receivers = st::as::receivers(next),
                            st::precisions<float>, st::hint::one_layout, st::python::gradient_by(speed));
}
