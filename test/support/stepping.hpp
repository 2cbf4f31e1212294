// A call of `iterate` with every clause, and the same as a loop of runs, with sparse points in plain arithmetic.
#pragma once

#include <vector>

#include "helpers.hpp"
#include "vocabulary.hpp"

namespace test {

constexpr st::arg<"next"> next{};
constexpr st::arg<"now"> now{};
constexpr st::arg<"before"> before{};
constexpr st::arg<"total"> total{};

/// Calls `action(i, j, k, weight)` for the corners of the cell around a location.
void for_each_corner(const st::location& at, auto action) {
    const auto weight = [](double x, index_t n) { return 1 - std::abs(static_cast<double>(n) - x); };
    const st::position first{static_cast<index_t>(at.i), static_cast<index_t>(at.j), static_cast<index_t>(at.k)};
    for_each_point({first, {2, 2, 2}}, [&](index_t i, index_t j, index_t k) {
        if (const double all = weight(at.i, i) * weight(at.j, j) * weight(at.k, k); all > 0) action(i, j, k, all);
    });
}

/// The first two are corners of the domain.
inline std::vector<st::location> scattered(st::shape size, int count, std::size_t seed) {
    std::vector<st::location> all;
    for (int n = 0; n < count; ++n) {
        const auto at = [&](index_t length, int axis) {
            return static_cast<double>(length - 1) * (n < 2 ? n : (1 + noise(seed, n, axis, 0)) / 2);
        };
        all.push_back({at(size.i, 0), at(size.j, 1), at(size.k, 2)});
    }
    return all;
}

/// The number of points that differ, those of the halo too.
template <class Array>
index_t all_mismatches(const Array& got, const Array& right, double tolerance = 1e-12) {
    return mismatches(got.view().window(got.bounds()), right.view().window(right.bounds()), tolerance);
}

struct lopsided_wave {
    STENCIL_FN void operator()(auto result, auto sum, auto u, auto earlier, auto step) const {
        result() = 0.2 * u(1, 0, 0) + 0.1 * u(-2, 1, 0) - 0.3 * u(0, -1, 1) + 0.15 * u(0, 0, -1) - 0.2 * earlier() +
                   0.01 * step();
        sum() = u() * earlier();
    }
};

struct stepping {
    static constexpr index_t first = 3;
    static constexpr st::halo width{2, 1, 1};
    static constexpr auto step = only(lopsided_wave{}, next, total, now, before, st::step_number);
    static constexpr auto mirrored = st::side::all = st::boundary::mirror;
    static constexpr auto held = st::side::i_lower = st::boundary::constant(0.5);

    st::shape size;
    index_t steps;
    std::vector<st::location> sources = scattered(size, 5, 1), receivers = scattered(size, 6, 2);
    st::field<double> newest = random_field(size, width, 3), current = random_field(size, width, 4),
                      oldest = random_field(size, width, 5), amounts = random_field({5, first + steps}, {}, 6),
                      traces{{6, first + steps}};
    double sum = 1;

    void by_hand() {
        for (index_t n = first; n < first + steps; ++n) {
            st::fill_halo(st::backend::reference{}, current, mirrored, held);
            st::run(st::backend::reference{}, only(lopsided_wave{}, next, total, now, before, c), next = newest,
                    now = current, before = oldest, total = st::sum_into(sum), c = n);
            for (index_t point = 0; point < std::ssize(sources); ++point)
                for_each_corner(sources.begin()[point], [&](index_t i, index_t j, index_t k, double weight) {
                    newest(i, j, k) += weight * amounts(point, n);
                });
            for (index_t point = 0; point < std::ssize(receivers); ++point)
                for_each_corner(receivers.begin()[point], [&](index_t i, index_t j, index_t k, double weight) {
                    traces(point, n) += weight * newest(i, j, k);
                });
            std::swap(oldest, current);
            std::swap(current, newest);
        }
    }

    /// The arrays stand for `newest`, `current` and `oldest`.
    index_t iterate(const auto& backend, auto& one, auto& two, auto& three, index_t period,
                    const std::function<bool(index_t)>& observer, st::hint::time_blocks blocks = {}) {
        return st::iterate(backend, step, steps, st::sample(next, st::sparse_points(receivers), traces),
                           st::rotate(next, now, before), next = one, now = two, before = three,
                           total = st::sum_into(sum), st::boundary_conditions(now, mirrored, held),
                           st::inject(next, st::sparse_points(sources), amounts), st::first_step{first},
                           st::every(period, observer), blocks);
    }

    void check_records(const stepping& right) const {
        CHECK(mismatches(traces, right.traces, 1e-12) == 0);
        CHECK(sum == doctest::Approx(right.sum).epsilon(1e-11));
    }

    void check(const stepping& right) const {
        CHECK(all_mismatches(newest, right.newest) == 0);
        CHECK(all_mismatches(current, right.current) == 0);
        CHECK(all_mismatches(oldest, right.oldest) == 0);
        check_records(right);
    }
};

inline bool go_on(index_t /*steps*/) { return true; }

}  // namespace test
