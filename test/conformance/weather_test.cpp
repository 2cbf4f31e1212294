// The weather kernels against their definitions.
#include "weather.hpp"

#include <limits>

#include "support/helpers.hpp"
#include "support/trial.hpp"

namespace {

using st::index_t;
constexpr st::shape size{67, 21, 7};

template <class Backend, class T>
void check_diffusion(double tolerance) {
    const auto u = test::random_field<T>(size, st::halo_of(weather::diffusion, weather::in), 1);
    const auto c = test::random_field<T>(size, {}, 2);
    st::field<T> result(size);
    result.fill(std::numeric_limits<T>::quiet_NaN());
    st::run(Backend{}, weather::diffusion, weather::out = result, weather::in = u, weather::coeff = c);

    const auto right = [&](index_t i, index_t j, index_t k) {
        const auto at = [&](int di, int dj) { return double{u(i + di, j + dj, k)}; };
        const auto lap = [&](int x, int y) {
            return 4 * at(x, y) - at(x + 1, y) - at(x - 1, y) - at(x, y + 1) - at(x, y - 1);
        };
        const auto flux = [&](int x, int y, int dx, int dy) {
            const double f = lap(x + dx, y + dy) - lap(x, y);
            return f * (at(x + dx, y + dy) - at(x, y)) > 0 ? 0 : f;
        };
        return at(0, 0) -
               double{c(i, j, k)} * (flux(0, 0, 1, 0) - flux(-1, 0, 1, 0) + flux(0, 0, 0, 1) - flux(0, -1, 0, 1));
    };
    CHECK(test::mismatches(result, right, tolerance) == 0);
}

}  // namespace

TEST_CASE_TEMPLATE("horizontal diffusion", Backend, ALL_BACKENDS) {
    check_diffusion<Backend, double>(1e-14);
    check_diffusion<Backend, float>(1e-5);
}

TEST_CASE_TEMPLATE("vertical advection solves its tridiagonal system", Backend, ALL_BACKENDS) {
    using namespace weather;
    const auto before = test::random_field(size, {}, 1);
    const auto s = test::random_field(size, {}, 2);
    const auto w = test::random_field(size, {1}, 3);
    const auto u = test::random_field(size, {}, 4);
    const auto q = test::random_field(size, {}, 5);
    const double r = 3;
    auto after = before;
    st::run(Backend{}, advection, tendency = after, state = s, wind = w, start = u, slow = q, rate = r);

    st::field<double> residual(size);
    test::set(residual, [&](index_t i, index_t j, index_t k) {
        const auto solution = [&](index_t level) { return after(i, j, level) / r + u(i, j, level); };
        const auto coupling = [&](index_t level, double weight) {
            return weight * (solution(level) - solution(k) + s(i, j, level) - s(i, j, k));
        };
        double sum = r * solution(k) - (r * u(i, j, k) + q(i, j, k) + before(i, j, k));
        if (k > 0) sum += coupling(k - 1, -(w(i + 1, j, k) + w(i, j, k)) / 8);
        if (k < size.k - 1) sum += coupling(k + 1, (w(i + 1, j, k + 1) + w(i, j, k + 1)) / 8);
        return sum;
    });
    CHECK(test::mismatches(residual, test::everywhere(0), 1e-13) == 0);
}

TEST_CASE("diffusion is right in every layout") { trial::matches_oracle(weather::diffusion); }

TEST_CASE("each is one kernel that stores no temporary") {
    CHECK(plan_of(weather::diffusion) == says("1 kernel"));
    CHECK(plan_of(weather::advection) == says("1 kernel"));
    CHECK(plan_of(weather::diffusion) != says("stored"));
    CHECK(plan_of(weather::advection) != says("stored"));
}
