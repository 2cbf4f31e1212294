// A sequence on a composite place.
#pragma once

#include "places.hpp"
#include "support/sequence_model.hpp"

namespace test {

inline auto spread(const st::composite_place& place, const plain_sequence_model& whole, st::data_place shared = {}) {
    using field = st::distributed_field<double>;
    const field state = spread(place, whole.state);
    sequence_model<field, st::distributed_field<double, st::axes::ij>> parts{
        state,
        state,
        state,
        field(place, plain_sequence_model::layer, {}),
        spread(place, whole.columns),
        whole.limit.copied_to(shared)};
    parts.memory.scatter(whole.memory, st::every_rank);
    return parts;
}

/// `right` has done its steps.
void check_sequence(const auto& backend, const st::composite_place& place, const plain_sequence_model& right,
                    double tolerance, st::data_place shared = {}) {
    auto got = spread(place, sequence_model_at(), shared);
    got.iterate(backend);
    CHECK(mismatches(got.state.gathered(st::every_rank), right.state, tolerance) == 0);
    CHECK(mismatches(got.memory.gathered(st::every_rank), right.memory, tolerance) == 0);
    CHECK(mismatches(got.columns.gathered(st::every_rank), right.columns, tolerance) == 0);
    got.check_records(right, tolerance);
}

}  // namespace test
