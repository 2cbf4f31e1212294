// What the tests of the OpenACC back end itself need. They run on the host fallback, on the model and on a GPU.
#pragma once

#include <openacc.h>

#include <vector>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

using st::index_t;

constexpr st::data_place host = st::data_place::host();
constexpr st::data_place device = st::data_place::openacc(0);
constexpr st::backend::openacc acc{};
constexpr st::backend::openacc queued{.asynchronous = true};

namespace test {

inline int openacc_devices() { return acc_get_num_devices(acc_get_device_type()); }

inline bool is_present(const auto& array) {
    return acc_is_present(const_cast<void*>(static_cast<const void*>(array.data())), 1) != 0;
}

/// A costly temporary that is read at offsets, and so is stored.
constexpr auto stored = in_parallel(st::stage(costly{}, t, in), st::stage(smooth{}, out, t));

/// The sum of the levels below, and then of those sums above.
constexpr auto two_sweeps = st::computation(
    st::forward(st::stage(copy{}, t, in).on(first_level), st::stage(add<0, 0, -1>{}, t, in, t).on(above_first)),
    st::backward(st::stage(copy{}, out, t).on(last_level), st::stage(add<0, 0, 1>{}, out, t, out).on(below_last)));

constexpr auto copying = only(copy{}, out, in);
constexpr auto incrementing = only(increment{}, out);

inline st::field<double> filled(st::shape size, double value, st::halo width = {}, st::data_place place = host) {
    st::field<double> result(size, width, place);
    result.fill(value);
    return result;
}

/// Whether every interior point has the value, wherever the array is.
bool is_all(const auto& array, double value) {
    st::field<double> copy(array.size());
    st::copy(copy, array);
    return mismatches(copy, everywhere(value)) == 0;
}

}  // namespace test
