// Sums, minima and maxima as arguments.
#include <cmath>
#include <limits>
#include <vector>

#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage;

struct statistics {
    STENCIL_FN void operator()(auto least, auto greatest, auto positives, auto u) const {
        least() = u();
        greatest() = u();
        if (u() > 0) positives() = 1;
    }
};

constexpr st::arg<"total:sum"> total{};
constexpr st::arg<"lowest:min"> lowest{};
constexpr st::arg<"highest:max"> highest{};

}  // namespace

TEST_CASE_TEMPLATE("a reduction starts from its variable's value", Backend, ALL_BACKENDS) {
    const auto least_of = [](index_t count) {
        st::field<double> eights({count, 1, 1});
        eights.fill(8);
        double least = 9;
        st::run(Backend{}, only(copy{}, out, in), out = st::min_into(least), in = eights);
        return least;
    };
    CHECK(least_of(1000) == 8);
    CHECK(least_of(0) == 9);
}

TEST_CASE_TEMPLATE("several reductions of several types, and NaN", Backend, ALL_BACKENDS) {
    st::field<float> u({45, 7, 3}, {1, 1});
    u.fill(1e9);
    test::set(u.view().window({{}, u.size()}), [](auto i, auto j, auto k) { return i - 40 + j * k; });
    float least = 0;
    double greatest = -100;
    long positives = 0;
    const auto measure = [&] {
        st::run(Backend{}, only(statistics{}, a, b, c, in), a = st::min_into(least), b = st::max_into(greatest),
                c = st::sum_into(positives), in = u);
    };
    measure();
    CHECK(least == -40);
    CHECK(greatest == 16);
    CHECK(positives == 7 * 3 * 4 + 21 * 3);
    u(44, 3, 1) = std::numeric_limits<float>::quiet_NaN();
    measure();
    CHECK(std::isnan(least));
    CHECK(std::isnan(greatest));
}

TEST_CASE_TEMPLATE("a list of reductions has one for each item", Backend, ALL_BACKENDS) {
    std::vector<st::field<float>> tracers(11, st::field<float>({19, 3, 2}));
    for (std::size_t n = 0; n < tracers.size(); ++n) tracers[n].fill(static_cast<float>(n));
    std::vector<double> masses(11, 1);
    st::run(Backend{}, only(copy{}, out, in), out = st::sum_into(masses), in = tracers);
    for (std::size_t n = 0; n < masses.size(); ++n) CHECK(masses[n] == static_cast<double>(1 + 114 * n));
    masses.pop_back();
    CHECK_REFUSED(st::run(Backend{}, only(copy{}, out, in), out = st::sum_into(masses), in = tracers),
                  "differ in length");
}

TEST_CASE_TEMPLATE("a maximum that its variable cannot hold is the greatest that it can", Backend, ALL_BACKENDS) {
    st::field<int> u({9});
    u(3) = 40000;
    short greatest = 0;
    st::run(Backend{}, only(copy{}, out, in), out = st::max_into(greatest), in = u);
    CHECK(greatest == 32767);
}

TEST_CASE("each point counts once, though stages overlap and temporaries are wider") {
    trial::matches_oracle(in_parallel(stage(statistics{}, lowest, t, total, a), stage(smooth{}, a, t),
                                      stage(copy{}, highest, a),
                                      stage(copy{}, total, t).on(st::interval_i<-2, st::end>)));
    trial::matches_oracle(st::computation(st::backward(stage(copy{}, t, in).on(last_level),
                                                       stage(add<0, 0, 1>{}, t, in, t).on(below_last),
                                                       stage(smooth{}, total, t).on(above_first))),
                          2);
}

TEST_CASE("a sum is the same in every run, and floats do not lose its digits") {
    const auto u = test::random_field<float>({301, 99, 40}, {}, 1);
    const auto sum_with = [&](auto backend) {
        double sum = 1e4;
        st::run(backend, only(copy{}, out, in), out = st::sum_into(sum), in = u);
        return sum;
    };
    for (const int threads : {1, 3, 8}) {
        const double first = sum_with(st::backend::openmp{.threads = threads});
        CHECK(std::abs(first - sum_with(st::backend::reference{})) < 1e-7);
        for (int again = 0; again < 3; ++again) CHECK(sum_with(st::backend::openmp{.threads = threads}) == first);
    }
}
