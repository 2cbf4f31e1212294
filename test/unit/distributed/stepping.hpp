// `iterate` on a composite place, beside a loop of runs on one.
#pragma once

#include "places.hpp"
#include "support/stepping.hpp"

namespace test {

/// The observer of the last rank alone stops it, after 7 steps.
template <class Backend>
void check_stepping(const Backend& backend, const st::composite_place& place) {
    stepping got{place.size(), 20}, right = got;
    right.steps = 7;
    right.by_hand();
    auto newest = spread(place, got.newest), current = spread(place, got.current), oldest = spread(place, got.oldest);
    const auto observe = [&](index_t done) { return done < 10 || place.rank() + 1 < place.ranks(); };
    CHECK(got.iterate(backend, newest, current, oldest, 5, observe) == 7);
    CHECK(differences(newest, right.newest) == 0);
    CHECK(differences(current, right.current) == 0);
    CHECK(differences(oldest, right.oldest) == 0);
    got.check_records(right);
}

}  // namespace test
