// The Python module for the host's back ends.
#include <stencil/python.hpp>

#include "computations.hpp"

NB_MODULE(host, m) {
    using namespace exported;
    namespace as = st::as;
    constexpr st::backend::openmp cpu{};
    constexpr st::backend::openmp tiled{.threads = 3, .tile = {24, 5, 4}, .streaming = st::streaming::on};

    st::python::def(m, "diffuse", tiled, weather::diffusion, "Fourth order.");
    st::python::def(m, "advect", cpu, weather::advection, weather::rate = as::number<>);
    st::python::def(m, "mix", cpu, mixture, velocity = as::array<st::precision[3]>, mask = as::array<int, st::axes::ij>,
                    profile = as::array<st::precision, st::axes::k>);
    st::python::def(m, "measure", cpu, statistics, total = as::sum<>, least = as::min<>, most = as::sum<int>,
                    st::precisions<double, float>);
    st::python::def(m, "wall", cpu, walled);
    st::python::def(m, "edge", cpu, edged, st::precisions<float>);
    st::python::def(m, "largest", st::backend::reference{}, walled, out = as::max<>);
    st::python::def(m, "look_up", cpu, lookup, table = as::array<double[], st::axes::none>, mask = as::array<int>,
                    weight = scale{3});
    st::python::def_iterate(m, "count", cpu, counting, st::rotate(next, u), st::hint::one_layout);
    st::python::def_iterate(m, "wave", cpu, wave, st::rotate(next, u, before), st::hint::time_blocks{3, {16, 4, 4}},
                            st::boundary_conditions(u, st::side::all = st::boundary::zero_gradient,
                                                    st::side::i_lower = st::boundary::constant(2)),
                            source = as::sources(next), receivers = as::receivers(next));
}
