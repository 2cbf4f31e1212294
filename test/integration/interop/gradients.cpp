// The Python module whose functions have gradients.
#include <stencil/python.hpp>

#include "computations.hpp"

namespace {

using namespace exported;

struct straining {
    STENCIL_FN void operator()(auto result, auto sum, auto low, auto field, auto wind, auto z, auto land,
                               auto w) const {
        result() = st::sin(field(1, -1) * wind[0]()) + wind[1]() * z() * land() + w() * w() * field(0, 0, 1);
        sum() = result() * field();
        low() = field();
    }
};
constexpr auto strain =
    st::computation(st::parallel(st::stage(straining{}, out, total, least, u, velocity, profile, mask, weight)));

struct rippling {
    STENCIL_FN void operator()(auto result, auto sum, auto now, auto old, auto speed, auto step) const {
        result() = 0.9 * now() - 0.5 * old() + 0.1 * speed() * st::tanh(now(1) - now(0, -1)) + 0.01 * step();
        sum() = now() * old();
    }
};
constexpr auto ripple =
    st::computation(st::parallel(st::stage(rippling{}, next, total, u, before, weight, st::step_number)));

}  // namespace

NB_MODULE(gradients, m) {
    namespace as = st::as;
    constexpr st::backend::openmp cpu{};

    st::python::def(m, "strain", cpu, strain, velocity = as::array<st::precision[2]>,
                    profile = as::array<st::precision, st::axes::k>, mask = as::array<st::precision, st::axes::ij>,
                    weight = as::number<>, total = as::sum<>, least = as::min<>, st::hint::one_layout,
                    st::python::gradient_by(u, velocity, profile, mask, weight));
    st::python::def_iterate(m, "ripple", cpu, ripple, st::rotate(next, u, before), total = as::sum<>,
                            st::boundary_conditions(u, st::side::all = st::boundary::periodic),
                            source = as::sources(next, st::windowed_sinc{2}).scaled_by(weight),
                            receivers = as::receivers(next), st::hint::one_layout,
                            st::python::gradient_by(weight, u, source));
}
