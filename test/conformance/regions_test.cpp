// Horizontal regions, positions and sizes, and runs on parts of a global domain.
#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage;

constexpr auto west = st::interval_i<0, 1>;
constexpr auto east = st::interval_i<-1, st::end>;
constexpr auto south = st::interval_j<0, 1>;
constexpr auto north = st::interval_j<-1, st::end>;

struct address {
    STENCIL_FN void operator()(auto result, auto i, auto j, auto k, auto ni, auto nj, auto nk) const {
        result() = i(1) + ni() * (j() + nj() * (k() - nk()));
    }
};
constexpr auto numbering =
    only(address{}, out, st::position_i, st::position_j, st::position_k, st::size_i, st::size_j, st::size_k);

struct two_results {
    STENCIL_FN void operator()(auto first, auto second, auto u) const {
        first() = u(1) * u();
        second() = u() - u(-1);
    }
};

/// Differences that are one-sided at both ends of i, and so need no halo there.
constexpr auto one_sided =
    in_parallel(stage(add<1>{}, t, in, in).on(st::interval_i<0, -1>), stage(add<-1>{}, t, in, in).on(east),
                stage(blend<0, 1>{}, out, t), stage(increment{}, out).on(west, north, last_level));
static_assert(st::extent_of(one_sided, in) == st::extent{{0, 0}, {0, 1}, {0, 0}});

}  // namespace

TEST_CASE_TEMPLATE("edges, corners and an interior", Backend, ALL_BACKENDS) {
    constexpr auto program = in_parallel(stage(increment{}, a).on(west), stage(increment{}, a).on(north),
                                         stage(increment{}, a).on(south, east, above_first),
                                         stage(increment{}, a).on(st::interval_i<2, -2>, st::interval_j<1, -1>));
    for (const st::shape size : std::initializer_list<st::shape>{{41, 7, 3}, {3, 2, 1}, {1, 1, 2}}) {
        st::field<float> u(size, {2, 2});
        st::run(Backend{}, program, a = u);
        const auto all = u.view().window(u.bounds());
        CHECK(test::mismatches(all, [size](index_t x, index_t y, index_t k) {
                  const index_t i = x - 2;
                  const index_t j = y - 2;
                  if (i < 0 || j < 0 || i >= size.i || j >= size.j) return 0;
                  return (i == 0) + (j == size.j - 1) + (i == size.i - 1 && j == 0 && k > 0) +
                         (i >= 2 && i < size.i - 2 && j >= 1 && j < size.j - 1);
              }) == 0);
    }
}

TEST_CASE_TEMPLATE("a region that is clipped to nothing reads and writes nothing", Backend, ALL_BACKENDS) {
    const st::field<double> source({5, 4, 2});
    st::field<double> result(source.size());
    result.fill(7);
    st::run(Backend{}, in_parallel(stage(smooth{}, out, in).on(st::interval_i<4, -4>)), out = result, in = source);
    CHECK(test::mismatches(result, test::everywhere(7)) == 0);
}

TEST_CASE("regions mean what the oracle says") {
    trial::matches_oracle(one_sided);
    // A temporary's region may lie beyond the domain.
    trial::matches_oracle(in_parallel(stage(costly{}, t, in),
                                      stage(copy_from<1>{}, t, a).on(st::interval_i<st::begin - 1, 0>),
                                      stage(smooth{}, out, t)));
    trial::matches_oracle(
        st::computation(st::forward(stage(copy{}, t, in), stage(add<0, 0, -1>{}, t, in, t).on(above_first, south),
                                    stage(increment{}, t).on(east), stage(copy{}, out, t))));
}

TEST_CASE_TEMPLATE("the parts of a domain add up to the whole", Backend, ALL_BACKENDS) {
    constexpr st::shape size{23, 9, 4};
    const auto source = test::random_field(size, {0, 1}, 1);
    st::field<double> whole(size);
    st::field<double> pieced(size);
    st::run(Backend{}, one_sided, out = whole, in = source);
    for (const st::domain piece :
         std::initializer_list<st::domain>{{{0, 0, 0}, {1, 9, 4}}, {{1, 0, 0}, {22, 5, 4}}, {{1, 5, 0}, {22, 4, 4}}})
        st::run(Backend{}, one_sided, st::part{piece.origin, size}, out = pieced.view().window(piece),
                in = source.view().window(piece));
    CHECK(test::mismatches(pieced, whole, 1e-15) == 0);

    st::field<double> alone({5, 9, 4}, {0, 1});
    st::field<double> result(alone.size());
    CHECK_REFUSED(st::run(Backend{}, one_sided, st::part{{3, 0, 0}, size}, out = result, in = alone),
                  "'in' needs a halo of 1 above in i");
    CHECK_REFUSED(st::run(Backend{}, one_sided, st::part{{19, 0, 0}, size}, out = result, in = alone),
                  "the points 19 to 23 in i, which are not within a global domain of 23");
    CHECK_REFUSED(st::run(Backend{}, one_sided, st::part{{}, {5, 9, 8}}, out = result, in = alone),
                  "needs whole columns");
}

TEST_CASE_TEMPLATE("positions and sizes are the global domain's", Backend, ALL_BACKENDS) {
    st::field<int> u({35, 3, 2});
    st::run(Backend{}, numbering, out = u);
    CHECK(test::mismatches(u, [](auto i, auto j, auto k) { return i + 1 + 35 * (j + 3 * (k - 2)); }) == 0);
    st::run(Backend{}, numbering, st::part{{10, 20, 3}, {100, 50, 7}}, out = u);
    CHECK(test::mismatches(u, [](auto i, auto j, auto k) { return i + 11 + 100 * (j + 20 + 50 * (k - 4)); }) == 0);
    st::run(Backend{}, numbering, st::domain{{4, 1, 1}, {20, 2, 1}}, out = u);
    CHECK(u(4, 1, 1) == 1 - 20 * 2);
}

TEST_CASE("an edge stage with a second result that nothing reads") {
    trial::matches_oracle(in_parallel(stage(two_results{}, s, t, in).on(st::interval_j<st::begin - 9, 1>),
                                      stage(two_results{}, s, t, a).on(st::interval_j<1, st::end + 9>),
                                      stage(costly{}, r, t), stage(smooth{}, out, r)));
}
