// `iterate_adjoint` on a composite place, against differences of `iterate` on one.
#pragma once

#include "places.hpp"
#include "support/inversion.hpp"

namespace test {

template <class Backend>
void check_gradient(const Backend& backend, const st::composite_place& place) {
    const wave_misfit misfit;
    const wave_inputs x(1);
    const auto spread_out = [&](const st::field<double>& whole) { return spread(place, whole); };
    const auto gather = [](const auto& parts, st::field<double>& whole) { parts.gather(whole, st::every_rank); };
    const auto [found, repeated] = misfit.gradient(backend, x, 100'000, spread_out, gather);
    misfit.check(x, found);
    check_changed_inputs(backend, spread_out, gather);
}

}  // namespace test
