// Exact sums, reductions for each level or column, and the places of extrema.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage;
using limits = std::numeric_limits<double>;

template <class Backend>
double exact_sum_of(std::vector<double> terms, double earlier = 0, const Backend& backend = {}) {
    st::run(backend, only(copy{}, out, in), out = st::exact_sum_into(earlier),
            in = st::view(terms.data(), {std::ssize(terms)}));
    return earlier;
}

struct halves {
    STENCIL_FN void operator()(auto least, auto greatest, auto u) const {
        least() = u();
        if (u() != 5) greatest() = u();
    }
};

}  // namespace

TEST_CASE_TEMPLATE("an exact sum is rounded once, to the nearest", Backend, ALL_BACKENDS) {
    const auto sum = [](std::vector<double> terms, double earlier = 0) {
        return exact_sum_of<Backend>(std::move(terms), earlier);
    };
    CHECK(sum({1e300, 1, -1e300}) == 1);
    CHECK(sum({limits::max(), limits::max(), -limits::max()}) == limits::max());
    CHECK(sum({limits::max(), limits::max()}) == limits::infinity());
    CHECK(sum({limits::denorm_min(), 1, limits::denorm_min(), -1}) == 2 * limits::denorm_min());
    CHECK(sum({1, 0x1p-53}) == 1);
    CHECK(sum({1 + 0x1p-52, 0x1p-53}) == 1 + 0x1p-51);
    CHECK(sum({-1, -0x1p-53, -0x1p-900}) == -1 - 0x1p-52);
    CHECK(sum({0x1p-53, 0x1p-700}, 1) == 1 + 0x1p-52);
    CHECK(sum({1, -limits::infinity(), 2}) == -limits::infinity());
    CHECK(std::isnan(sum({limits::infinity(), 3, -limits::infinity()})));
    CHECK(std::isnan(sum({1, limits::quiet_NaN()})));
}

TEST_CASE_TEMPLATE("terms of all sizes that cancel leave just the rest", Backend, ALL_BACKENDS) {
    for (std::size_t seed = 0; seed < 6; ++seed) {
        const double rest = std::ldexp(test::noise(seed, 0, 0, 1), static_cast<int>(900 * test::noise(seed, 0, 0, 2)));
        std::vector<double> terms{rest};
        for (index_t n = 0; n < 700; ++n) {
            const double term = std::ldexp(test::noise(seed, n, 0, 0),
                                           static_cast<int>((seed < 3 ? 1000 : 40) * test::noise(seed, n, 1, 0)));
            for (const double each : {term, -term / 2, -term / 2})
                terms.insert(terms.begin() + (n * 7919 + std::ssize(terms) * 31) % std::ssize(terms), each);
        }
        CHECK(exact_sum_of<Backend>(terms) == rest);
    }
}

TEST_CASE_TEMPLATE("two stages that add to one exact sum are not rounded together", Backend, ALL_BACKENDS) {
    st::field<double> large({9}), small({9});
    large(2) = 1e30, large(7) = -1e30, small(2) = 3;
    double sum = 0;
    st::run(Backend{}, in_parallel(stage(copy{}, out, a), stage(copy{}, out, b)), out = st::exact_sum_into(sum),
            a = large, b = small);
    CHECK(sum == 3);
}

TEST_CASE_TEMPLATE("a plain sum keeps its rounding errors, and an infinity", Backend, ALL_BACKENDS) {
    st::field<double> u({50, 3});
    u.fill(1), u(0) = 1e20, u(49, 2) = -1e20;
    const auto sum = [&] {
        double all = 0;
        st::run(Backend{}, only(copy{}, out, in), out = st::sum_into(all), in = u);
        return all;
    };
    CHECK(sum() == 148);
    u(5, 1) = limits::infinity();
    CHECK(sum() == limits::infinity());
}

TEST_CASE_TEMPLATE("an extremum lies at the first point that has it", Backend, ALL_BACKENDS) {
    st::field<float> u({37, 6, 5});
    const auto find = [&](st::located<float> least, st::located<double> greatest) {
        st::run(Backend{}, only(halves{}, a, b, in), st::part{{100, 0, 0}, {200, 6, 5}}, a = st::min_into(least),
                b = st::max_into(greatest), in = u);
        return std::pair{least, greatest};
    };
    CHECK(find({1}, {0}) == std::pair{st::located<float>{0, {100, 0, 0}}, st::located<double>{0, {-1, -1, -1}}});
    u(3, 0, 4) = u(36, 2, 1) = u(0, 3, 1) = -2;
    u(1, 1, 0) = 5;
    u(20, 5, 3) = u(19, 5, 3) = u(0, 0, 4) = 4;
    CHECK(find({}, {}) == std::pair{st::located<float>{-2, {136, 2, 1}}, st::located<double>{4, {119, 5, 3}}});
    u(8, 1, 2) = u(9, 1, 2) = u(0, 0, 3) = std::numeric_limits<float>::quiet_NaN();
    const auto [least, greatest] = find({}, {});
    CHECK((std::isnan(least.value) && std::isnan(greatest.value)));
    CHECK((least.at == st::position{108, 1, 2} && greatest.at == least.at));
}

TEST_CASE_TEMPLATE("each level has a value of its own type, in a domain that starts above the first", Backend,
                   ALL_BACKENDS) {
    st::field<int> u({19, 3, 6});
    test::set(u, [](index_t i, index_t j, index_t k) { return (i - 4 * j) * (k - 2); });
    st::field<int, st::axes::k> sums({6});
    st::field<short, st::axes::k> least({5});
    sums.fill(1);
    constexpr auto profiles = in_parallel(stage(copy{}, a, in), stage(copy{}, b, in).on(below_last));
    st::run(Backend{}, profiles, st::domain{{0, 0, 1}, {19, 3, 5}}, a = st::sum_into(sums), b = st::min_into(least),
            in = u);
    CHECK(test::mismatches(sums, [](index_t, index_t, index_t k) { return k == 0 ? 1 : 1 + 285 * (k - 2); }) == 0);
    CHECK(test::mismatches(least, [](index_t, index_t, index_t k) {
              return k == 0 ? 0 : std::min(18 * (k - 2), -8 * (k - 2));
          }) == 0);
    CHECK_REFUSED(st::run(Backend{}, profiles, a = st::sum_into(least), b = st::min_into(sums), in = u),
                  "'a' goes to an array of 5 levels, but levels 0 to 5 are needed");
}

TEST_CASE("reductions for each level and each column, beside temporaries, in regions and in sweeps") {
    constexpr st::arg<"exact:exact"> exact{};
    constexpr st::arg<"profile:sum_k"> profile{};
    constexpr st::arg<"peaks:max_k"> peaks{};
    constexpr st::arg<"path:sum_ij"> path{};
    constexpr st::arg<"least:min_ij"> least{};
    trial::matches_oracle(st::computation(
        st::parallel(stage(halves{}, path, t, in), stage(smooth{}, profile, t), stage(copy_if_positive{}, least, t),
                     stage(blend<1>{}, exact, t), stage(copy{}, path, in).on(st::interval_i<1, -1>)),
        st::backward(stage(halves{}, peaks, path, in).on(below_last))));
}
