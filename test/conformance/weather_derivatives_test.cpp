// The tangents and adjoints of the weather computations.
#include "support/derivative_trial.hpp"
#include "weather.hpp"

TEST_CASE("the derivatives of horizontal diffusion") { trial::has_derivatives<>(weather::diffusion); }

TEST_CASE("the derivatives of vertical advection, which solves a tridiagonal system") {
    trial::has_derivatives<>(weather::advection);
}
