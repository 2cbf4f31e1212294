// Finite differences and sparse points, and a wave that is made of them.
#include "seismic.hpp"

#include <limits>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stagger;
using field = st::field<double>;

template <int Derivative, int Order, stagger At>
void check_weights() {
    INFO("derivative ", Derivative, " of order ", Order);
    constexpr auto weights = st::difference_weights<Derivative, Order, At>();
    constexpr double at = At == stagger::none ? 0 : At == stagger::above ? 0.5 : -0.5;
    // They are exact for all powers below derivative + order, and not for that one.
    for (int power = 0; power <= Derivative + Order; ++power) {
        double sum = 0, scale = 0;
        for (int n = weights.lower; n <= weights.upper; ++n) {
            const double term = weights[n] * std::pow(n - at, power);
            sum += term;
            scale += std::abs(term);
        }
        const double right = power == Derivative ? std::tgamma(power + 1) : 0;
        CHECK((std::abs(sum - right) <= 1e-14 * scale) == (power < Derivative + Order));
    }
}

TEST_CASE("weights are the textbooks', and have their order") {
    constexpr auto second = st::difference_weights<2, 8>();
    static_assert(decltype(second)::lower == -4 && decltype(second)::upper == 4 && second[5] == 0);
    static_assert(second[0] == -205.0 / 72 && second[1] == 8.0 / 5 && second[-4] == -1.0 / 560);
    constexpr auto staggered = st::difference_weights<1, 4, stagger::above>();
    static_assert(decltype(staggered)::lower == -1 && staggered[1] == 9.0 / 8 && staggered[-1] == 1.0 / 24);

    check_weights<1, 2, stagger::none>();
    check_weights<2, 16, stagger::none>();
    check_weights<3, 6, stagger::none>();
    check_weights<4, 4, stagger::none>();
    check_weights<0, 4, stagger::below>();
    check_weights<1, 12, stagger::above>();
    check_weights<2, 4, stagger::above>();
    check_weights<3, 2, stagger::below>();

    // From exact rational arithmetic.
    constexpr auto wide = st::difference_weights<64, 64>();
    CHECK(wide[0] == doctest::Approx(2.0906350256991184e+26).epsilon(1e-13));
    CHECK(wide[40] / 105733779545919.31 == doctest::Approx(1).epsilon(1e-13));
}

struct slopes {
    STENCIL_FN void operator()(auto out, auto in) const {
        out() = st::derivative<1, 4, st::axes::j, stagger::below>(in) + st::derivative<3, 2, st::axes::k>(in);
    }
};

TEST_CASE("a derivative in a functor has its weights and its extent") {
    constexpr auto sloping = st::computation(st::parallel(st::stage(slopes{}, seismic::next, seismic::now)));
    static_assert(st::halo_of(sloping, seismic::now) == st::halo{0, 2, 2});
    field u({2, 5, 4}, {0, 2, 2}), result(u.size());
    test::set(u, [](index_t, index_t j, index_t k) { return j * j * j + k * k * k * k; });
    st::run(st::backend::reference{}, sloping, seismic::next = result, seismic::now = u);
    const auto right = [](index_t, index_t j, index_t k) {
        return 0.75 * static_cast<double>((2 * j - 1) * (2 * j - 1) + 32 * k);
    };
    CHECK(test::mismatches(result, right, 1e-13) == 0);
}

template <st::axes Axes>
void check_laplacian(double right) {
    const auto curvature = [](auto result, auto u) { result() = st::laplacian<6, Axes>(u); };
    field u({3, 2, 2}, {3, 3, 3}), result(u.size());
    test::set(u, [](index_t i, index_t j, index_t k) { return i * i + 10 * j * j + 100 * k * k + i * j * k; });
    st::run(st::backend::reference{}, only(curvature, out, in), out = result, in = u);
    CHECK(test::mismatches(result, [right](index_t, index_t, index_t) { return right; }, 1e-12) == 0);
}

TEST_CASE("a laplacian sums the second derivatives along its axes") {
    using enum st::axes;
    check_laplacian<i>(2);
    check_laplacian<j>(20);
    check_laplacian<k>(200);
    check_laplacian<ij>(22);
    check_laplacian<ik>(202);
    check_laplacian<jk>(220);
    check_laplacian<ijk>(222);
}

constexpr st::backend::openmp cpu{.threads = 3};

TEST_CASE("1,000 unit sources at the centre of a cell give 250 at each corner") {
    st::field<float, st::axes::ij> u({5, 4});
    st::inject(cpu, u, st::sparse_points(std::vector(1000, st::location{2.5, 1.5})), std::vector{1.0});
    CHECK(test::mismatches(
              u.view(), [](index_t i, index_t j, index_t) { return i / 2 == 1 && (j == 1 || j == 2) ? 250 : 0; }) == 0);
}

TEST_CASE("linear weights sample a linear field exactly, and the caller's do better") {
    field u({9, 8, 7});
    const std::vector<st::location> at{{2.25, 3.5, 1.75}, {4, 1, 5}, {6.5, 5.125, 3}};
    std::vector<double> got(3);
    const auto check = [&](const st::sparse_points& points, auto value) {
        test::set(u, [&](index_t i, index_t j, index_t k) {
            return value(st::location{static_cast<double>(i), static_cast<double>(j), static_cast<double>(k)});
        });
        st::sample(cpu, u, points, got);
        for (std::size_t n = 0; n < at.size(); ++n) CHECK(got[n] == doctest::Approx(value(at[n])).epsilon(1e-13));
    };
    check(st::sparse_points(at), [](st::location x) { return 1 + x.i - 2 * x.j * x.k; });
    const auto cubic = [](double distance) {
        const double d = std::abs(distance);
        return (1 - d) * (2 - d) * (d < 1 ? (1 + d) / 2 : (3 - d) / 6);
    };
    check(st::sparse_points(at, 2, cubic), [](st::location x) { return x.i * x.i * x.i + x.j * x.k * x.k; });
}

TEST_CASE("each component of a vector field has its series, and there may be no points at all") {
    st::field<double[2]> u({4, 3}), amounts({1}), got({2});
    amounts[0](0) = 4;
    amounts[1](0) = -8;
    st::inject(cpu, u, {{1.5, 1}}, amounts);
    st::sample(cpu, u, {{1, 1}, {2.5, 1}}, got);
    CHECK(std::vector{got[0](0), got[1](0), got[0](1), got[1](1)} == std::vector<double>{2, -4, 1, -2});

    std::vector<double> none;
    CHECK_NOTHROW(st::sample(cpu, u[0], std::vector<st::location>{}, none));
}

TEST_CASE("sparse points that cannot be used are refused, with nothing written") {
    field u({5, 4}, {2, 2});
    const std::vector one{1.0};
    std::vector<double> two(2);
    const auto flat = [](double) { return 0.25; };
    CHECK_REFUSED(st::inject(cpu, u, {{1, 1}, {-2.5, 1}}, one), "source 1 is at (-2.5, 1, 0), outside");
    CHECK_REFUSED(st::sample(cpu, u, {{1, 1}, {1, 1, 0.5}}, two), "receiver 1");
    CHECK_REFUSED(st::sample(cpu, u, {{1, 1}}, two), "there are 2 x 1 x 1 values for 1 receivers");
    CHECK_REFUSED(st::inject(cpu, u, st::sparse_points({{0.5, 1.5}}, 4, flat), one), "weights for i = -3 to 4");
    CHECK_REFUSED(st::sparse_points({{1, std::numeric_limits<double>::quiet_NaN()}}, 1, flat), "outside any domain");
    CHECK_REFUSED(st::sparse_points({{1, 1}}, 0, flat), "radius of 0");
    CHECK_REFUSED(st::sparse_points({{1, 1}}, 1, [](double d) { return 1 / d; }), "weight of inf");
    CHECK(test::mismatches(u.view().window(u.bounds()), test::everywhere(0)) == 0);
}

TEST_CASE("traces in a uniform medium are the analytic ones") {
    using namespace seismic;
#if defined(STENCIL_TEST_SANITIZED)
    constexpr index_t side = 32, steps = 70;
#else
    constexpr index_t side = 64, steps = 150;
#endif
    constexpr double velocity = 0.25, frequency = 0.025, middle = side / 2.0;
    const auto sinc = [](double d) {
        const double x = std::numbers::pi * d;
        return d == 0 ? 1
                      : std::sin(x) / x * std::cyl_bessel_i(0, 6.3 * std::sqrt(1 - d * d / 16)) /
                            std::cyl_bessel_i(0, 6.3);
    };
    const st::location source{middle - 2.7, middle + 0.4, middle - 0.5};
    const std::vector<st::location> line{{middle + 3.1, middle, middle}, {middle - 1, middle - 4.5, middle + 3.25}};
    std::vector<double> wavelet;
    wavelet.reserve(steps);
    for (index_t n = 0; n < steps; ++n)
        wavelet.push_back(velocity * velocity * ricker(static_cast<double>(n), frequency));
    st::field<float> u({side, side, side}, {4, 4, 4}), older = u, newer = u, traces({2, steps});
    st::iterate(cpu, time_step, steps, st::rotate(next, now, before), next = newer, now = u, before = older,
                m = velocity * velocity, sponge_i = 0, sponge_j = 0, sponge_k = 0,
                st::inject(next, st::sparse_points({source}, 4, sinc), wavelet),
                st::sample(now, st::sparse_points(line, 4, sinc), traces), st::hint::time_blocks{4, {0, 16, 0}});
    for (const index_t n : {0, 1}) {
        const st::location at = line.begin()[n];
        const double distance = std::hypot(at.i - source.i, at.j - source.j, at.k - source.k);
        double error = 0;
        for (index_t step = 0; step < steps; ++step)
            error = std::max(error, std::abs(static_cast<double>(traces(n, step)) -
                                             direct_wave(static_cast<double>(step), distance, velocity, frequency)));
        CHECK(error * 4 * std::numbers::pi * distance < 0.01);
    }
}

}  // namespace
