// The tangents and adjoints of waves and clouds.
#include "microphysics.hpp"
#include "seismic.hpp"
#include "support/derivative_trial.hpp"
#include "support/inversion.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::axes, st::stage, st::stagger;

// Elastic waves in a vertical plane, as velocity and stress.

constexpr stagger above = stagger::above, below = stagger::below;

template <axes Axis, stagger Side>
STENCIL_FN auto slope(auto f) {
    return st::derivative<1, 4, Axis, Side>(f);
}

struct accelerate {
    STENCIL_FN void operator()(auto velocity, auto stress, auto buoyancy) const {
        velocity[0]() += buoyancy() * (slope<axes::i, above>(stress[0]) + slope<axes::k, below>(stress[2]));
        velocity[1]() += buoyancy() * (slope<axes::i, below>(stress[2]) + slope<axes::k, above>(stress[1]));
    }
};
struct strain {
    STENCIL_FN void operator()(auto stress, auto velocity, auto lambda, auto mu) const {
        const auto x = slope<axes::i, below>(velocity[0]), z = slope<axes::k, below>(velocity[1]);
        stress[0]() += lambda() * (x + z) + 2 * mu() * x;
        stress[1]() += lambda() * (x + z) + 2 * mu() * z;
        stress[2]() += mu() * (slope<axes::k, above>(velocity[0]) + slope<axes::i, above>(velocity[1]));
    }
};

/// Makes weather of noise. Half of the points have no condensate of each kind.
struct cloudy_air {
    STENCIL_FN void operator()(auto air, auto warmth, auto moisture, auto condensate) const {
        const auto kelvin = air[0]() = 270 + 30 * warmth();
        air[1]() = 380e-5 * st::exp(21.87 * (kelvin - 273.15) / (kelvin - 7.66)) * (1 + 0.2 * moisture());
        air[2]() = 1e-3 * st::max(condensate(), 0.0), air[3]() = 5e-4 * st::max(condensate(1), 0.0);
        air[4]() = 3e-4 * st::max(condensate(0, 1), 0.0), air[5]() = 4e-4 * st::max(condensate(-1), 0.0);
        air[6]() = 1e5;
    }
};
struct cloud_scheme {
    STENCIL_FN void operator()(auto air) const {
        microphysics::in_processes{}(air[0], air[1], air[2], air[3], air[4], air[5], air[6]);
    }
};
struct heat_and_water {
    STENCIL_FN void operator()(auto result, auto air) const {
        result() = 0.01 * air[0]() + 10 * (air[1]() + 2 * air[2]() + 3 * air[3]() + 4 * air[4]() + 5 * air[5]());
    }
};

}  // namespace

TEST_CASE("the derivatives of acoustic waves") {
    trial::has_derivatives<>(seismic::time_step, seismic::now, seismic::before, seismic::m);
}

TEST_CASE("the derivatives of elastic waves") {
    constexpr st::arg<"velocity:2"> velocity{};
    constexpr st::arg<"stress:3"> stress{};
    trial::has_derivatives<>(
        in_parallel(stage(accelerate{}, velocity, stress, a), stage(strain{}, stress, velocity, b, c)));
}

TEST_CASE("the derivatives of a cloud scheme") {
    constexpr st::temporary<"air", st::precision[7]> air{};
    trial::has_derivatives<>(
        in_parallel(stage(cloudy_air{}, air, a, b, c), stage(cloud_scheme{}, air), stage(heat_and_water{}, out, air)));
}

#if defined(__CUDACC__) || defined(_OPENACC)  // The unit tests of stepping have it on the host.
TEST_CASE("the gradient of many steps on a device") {
#if defined(_OPENACC)
    constexpr test::openacc gpu{};
    constexpr auto place = test::as_it_is;
#else
    constexpr st::backend::cuda gpu{};
    constexpr auto place = [](const st::field<double>& given) { return given.copied_to(st::data_place::device(0)); };
#endif
    const auto fetch = [](const st::field<double>& from, st::field<double>& to) {
        to = from.copied_to(st::data_place::host());
    };
    const test::wave_misfit misfit;
    const test::wave_inputs x(1);
    const auto [found, repeated] = misfit.gradient(gpu, x, 100'000, place, fetch);
    CHECK(repeated > 0);
    misfit.check(x, found);
    test::check_changed_inputs(gpu, place, fetch);
}
#endif
