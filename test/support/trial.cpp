#include "trial.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <list>

#include "helpers.hpp"

namespace trial {
namespace {

using st::index_t;

enum class layout { field, dense, j_fastest, k_fastest, reversed, mixed };

/// Arrays in one layout. But for `field`, each has its own allocation of the exact size, for AddressSanitizer.
class array_set {
public:
    views arrays;

    array_set(const subject& what, st::shape size, layout order) {
        for (std::size_t n = 0; n < what.names.size(); ++n) {
            st::extent e = what.extents[n];
            const auto levels = static_cast<int>(what.halos[n].k);
            if (size.k < 8) e.k = {-levels, levels};
            arrays.push_back(make(size, e, order == layout::mixed ? static_cast<layout>(n % 5) : order));
        }
    }

private:
    st::view<double> make(st::shape size, const st::extent& e, layout order) {
        if (order == layout::field)
            return fields_.emplace_back(size, st::halo{oracle::margin, oracle::margin, oracle::margin}).view();
        const st::shape all{size.i + e.i.upper - e.i.lower, size.j + e.j.upper - e.j.lower,
                            size.k + e.k.upper - e.k.lower};
        double* first = vectors_.emplace_back(static_cast<std::size_t>(all.i * all.j * all.k)).data();
        st::strides steps{1, all.i, all.i * all.j};
        if (order == layout::j_fastest) steps = {all.j, 1, all.i * all.j};
        if (order == layout::k_fastest) steps = {all.j * all.k, all.k, 1};
        if (order == layout::reversed) {
            steps = {-1, -all.i, -all.i * all.j};
            first = &vectors_.back().back();
        }
        return st::view(first, all, steps).window({{-e.i.lower, -e.j.lower, -e.k.lower}, size});
    }

    std::list<std::vector<double>> vectors_;
    std::list<st::field<double>> fields_;
};

/// Compares the halos too, which must not change.
void run_and_compare(const subject& what, st::shape size, layout order, oracle::grids& expected,
                     const std::function<void(const views&)>& run) {
    const array_set set(what, size, order);
    for (std::size_t n = 0; n < what.names.size(); ++n)
        if (!what.names[n].empty()) test::randomise(set.arrays[n], n);
    run(set.arrays);

    for (std::size_t n = 0; n < what.names.size(); ++n) {
        if (what.names[n].empty()) continue;
        oracle::grid& right = expected.at(what.names[n]);
        int wrong = 0;
        test::for_each_point(set.arrays[n].bounds(), [&](index_t i, index_t j, index_t k) {
            const double got = set.arrays[n](i, j, k);
            if (std::abs(got - right(i, j, k)) <= 1e-10 * (1 + std::abs(got)) || wrong++ > 0) return;
            FAIL_CHECK(what.names[n] << "(" << i << ", " << j << ", " << k << ") is " << got << ", not "
                                     << right(i, j, k));
        });
        REQUIRE(wrong == 0);
    }
}

void compare_at(const subject& what, st::shape size) {
    INFO("size ", size.i, " x ", size.j, " x ", size.k);
    oracle::grids expected;
    const index_t m = oracle::margin;
    for (std::size_t n = 0; n < what.names.size(); ++n) {
        if (what.names[n].empty()) continue;
        oracle::grid& values = expected.try_emplace(what.names[n], size).first->second;
        test::for_each_point({{-m, -m, -m}, {size.i + 2 * m, size.j + 2 * m, size.k + 2 * m}},
                             [&](index_t i, index_t j, index_t k) { values(i, j, k) = test::noise(n, i, j, k); });
    }
    oracle::run(what.passes, size, expected);

    run_and_compare(what, size, layout::dense, expected, what.on_reference);
    const std::pair<layout, st::backend::openmp> variants[] = {
        {layout::field, {}},
        {layout::field, {.threads = 2, .streaming = st::streaming::on}},
        {layout::dense, {.threads = 3, .streaming = st::streaming::on}},
        {layout::dense, {.threads = 2, .tile = {9, 3, 2}}},
        {layout::dense, {.threads = 1, .tile = {1, 1, 1}}},
        {layout::j_fastest, {.threads = 2}},
        {layout::k_fastest, {.threads = 1}},
        {layout::reversed, {.threads = 2, .tile = {16, 2, 3}}},
        {layout::mixed, {.threads = 3, .tile = {11, 4, 0}}},
    };
    for (const auto& variant : variants) {
        INFO("openmp variant ", &variant - variants);
        run_and_compare(what, size, variant.first, expected,
                        [&](const views& arrays) { what.on_openmp(variant.second, arrays); });
    }
}

}  // namespace

void compare(const subject& what, index_t shortest) {
    for (const st::shape size :
         {st::shape{37, 11, shortest + 8}, {8, 1, shortest}, {1, 5, shortest + 1}, {19, 4, shortest + 2}})
        compare_at(what, size);
}

}  // namespace trial
