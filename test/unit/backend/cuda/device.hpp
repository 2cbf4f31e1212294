// What the tests of the CUDA back end itself need. They run on the simulator and on a GPU.
#pragma once

#include <vector>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

constexpr st::data_place gpu = st::data_place::device(0);

namespace test {

inline std::vector<st::data_place> all_data_places() {
    std::vector places{st::data_place::host(), st::data_place::pinned_host(), st::data_place::managed()};
    for (int n = 0; n < st::device_count() && n < 2; ++n) places.push_back(st::data_place::device(n));
    return places;
}

/// A costly temporary that is read at offsets, and so is cached.
constexpr auto cached = in_parallel(st::stage(costly{}, t, in), st::stage(smooth{}, out, t));

/// The sum of the levels below, and then of those sums above.
constexpr auto two_sweeps = st::computation(
    st::forward(st::stage(copy{}, t, in).on(first_level), st::stage(add<0, 0, -1>{}, t, in, t).on(above_first)),
    st::backward(st::stage(copy{}, out, t).on(last_level), st::stage(add<0, 0, 1>{}, out, t, out).on(below_last)));

/// Runs a computation from `in` to `out` on a device, and counts the points that differ from the reference back end's.
index_t errors_of(const st::backend::cuda& backend, auto computation, st::shape size) {
    const auto source = random_field(size, st::halo_of(computation, in), 1);
    st::field<double> right(size);
    st::run(st::backend::reference{}, computation, out = right, in = source);
    st::field<double> result(size, {}, gpu);
    const auto on_device = source.copied_to(gpu);
    st::run(backend, computation, out = result, in = on_device);
    return mismatches(result.copied_to(st::data_place::host()), right, 1e-12);
}

}  // namespace test
