// Boundary conditions that read further than the outermost part reaches.
#pragma once

#include "places.hpp"

namespace test {

struct free_surface {
    STENCIL_FN auto operator()(auto inner, index_t depth, st::position /*at*/) const { return -inner(depth); }
};

struct antiperiodic {
    STENCIL_FN auto operator()(auto inner, index_t depth, st::position /*at*/) const {
        return -inner(inner.size() - depth);
    }
};

struct line_mean {
    STENCIL_FN double operator()(auto inner, index_t depth, st::position /*at*/) const {
        double sum = 0;
        for (index_t n = 0; n < inner.size(); ++n) sum += inner(n);
        return sum / static_cast<double>(inner.size() + depth + inner.component());
    }
};

/// It relies on finding one.
struct first_above {
    double level;
    STENCIL_FN double operator()(auto inner, index_t /*depth*/, st::position /*at*/) const {
        index_t n = 0;
        while (inner(n) <= level) ++n;
        return static_cast<double>(n);
    }
};

template <class Backend>
void check_far_reads(const Backend& backend, const st::composite_place& place) {
    st::field<double[2]> start(place.size(), {2, 4, 1});
    for (const index_t n : {0, 1}) {
        randomise(start[n], static_cast<std::size_t>(n));
        for_each_point({{-2, place.size().j / 2 + n, -1}, {place.size().i + 4, 1, place.size().k + 2}},
                       [&](index_t i, index_t j, index_t k) { start[n](i, j, k) = 5; });
    }
    const auto check = [&](const auto&... rules) {
        auto right = start, got = start;
        auto parts = spread(place, start);
        st::fill_halo(st::backend::reference{}, right, rules...);
        st::fill_halo(backend, parts, rules...);
        parts.gather(got, st::every_rank);
        for (const index_t n : {0, 1})
            CHECK(mismatches(got[n].window(got.bounds()), right[n].window(got.bounds()), 1e-14) == 0);
    };
    check(st::side::all = free_surface{});
    check(st::side::all = antiperiodic{}, st::side::j_upper = line_mean{});
    check(st::side::j = first_above{2});
}

}  // namespace test
