// Two pieces of cloud physics, joined into one computation. Vapour beyond saturation condenses, by a Newton iteration
// in plain scalar code; then the water falls, and what leaves the lowest level is the rain on the ground.
#include <cmath>
#include <cstdio>
#include <stencil/stencil.hpp>

namespace {

namespace st = stencil;
using st::index_t;

constexpr double heating = 2.5e6 / 1004;  // Kelvin for each kg/kg that condenses.

/// In kg/kg, by Tetens' formula.
double saturation(double temperature, double pressure) {
    return 380 / pressure * std::exp(17.27 * (temperature - 273.15) / (temperature - 35.85));
}

/// A `while` on data cannot be traced, so the functor has typed accessors, which give plain doubles.
struct condense {
    void operator()(st::out_accessor<double> water, st::inout_accessor<double> temperature,
                    st::inout_accessor<double> vapour, st::in_accessor<double> pressure) const {
        water() = 0;
        double limit = saturation(temperature(), pressure());
        if (vapour() <= limit) return;
        while (std::abs(vapour() - limit) > 1e-14) {
            const double slope = limit * 17.27 * 237.3 / std::pow(temperature() - 35.85, 2);
            const double amount = (vapour() - limit) / (1 + heating * slope);
            water() += amount;
            vapour() -= amount;
            temperature() += heating * amount;
            limit = saturation(temperature(), pressure());
        }
    }
};

/// A share of each level's water, with what has just arrived, goes on to the level below.
struct fall {
    STENCIL_FN void operator()(auto water, auto share) const {
        auto leaving = share() * water();
        water() -= leaving;
        water(0, 0, -1) += leaving;
    }
};

struct land {
    STENCIL_FN void operator()(auto rain, auto water, auto share) const {
        rain() += share() * water();
        water() *= 1 - share();
    }
};

constexpr st::arg<"temperature"> temperature{};
constexpr st::arg<"pressure"> pressure{};
constexpr st::arg<"vapour"> vapour{};
constexpr st::arg<"cloud"> cloud{};
constexpr st::arg<"water"> water{};
constexpr st::arg<"rain"> rain{};
constexpr st::arg<"share"> share{};

constexpr auto adjustment = st::computation(st::parallel(st::stage(condense{}, cloud, temperature, vapour, pressure)));
constexpr auto sedimentation =
    st::computation(st::backward(st::stage(fall{}, water, share).on(st::interval<1, st::end>),
                                 st::stage(land{}, rain, water, share).on(st::interval<0, 1>)));
constexpr auto microphysics = st::computation(adjustment, sedimentation.rename(water = cloud));

constexpr st::shape size{50, 20, 30};
constexpr double falling = 0.9;

// The answer comes first: a saturated state, and the water that has condensed on the way to it.
double pressure_at(index_t k) { return 1e5 * std::exp(-0.03 * static_cast<double>(k)); }
double final_temperature(index_t j, index_t k) { return 295 + 0.2 * static_cast<double>(j - 7 * k); }
double condensed(index_t i, index_t k) { return 2e-5 * static_cast<double>(i * (k % 4)); }

}  // namespace

int main() try {
    st::field<double> t(size);
    st::field<double> q(size);
    st::field<double> liquid(size);
    st::field<double, st::axes::k> p({size.k});
    st::field<double, st::axes::ij> ground({size.i, size.j});
    for (index_t k = 0; k < size.k; ++k) {
        p(k) = pressure_at(k);
        for (index_t j = 0; j < size.j; ++j)
            for (index_t i = 0; i < size.i; ++i) {
                t(i, j, k) = final_temperature(j, k) - heating * condensed(i, k);
                q(i, j, k) = saturation(final_temperature(j, k), p(k)) + condensed(i, k);
            }
    }

    st::run(st::backend::openmp{}, microphysics, temperature = t, vapour = q, pressure = p, cloud = liquid,
            rain = ground, share = falling);

    double in_temperature = 0;
    double in_rain = 0;
    double in_budget = 0;
    for (index_t j = 0; j < size.j; ++j)
        for (index_t i = 0; i < size.i; ++i) {
            double expected_rain = 0;
            double missing = -ground(i, j);
            for (index_t k = 0; k < size.k; ++k) {
                in_temperature += std::abs(t(i, j, k) - final_temperature(j, k)) / size.k;
                expected_rain += condensed(i, k) * std::pow(falling, k + 1);
                missing += condensed(i, k) - liquid(i, j, k);
            }
            in_rain += std::abs(ground(i, j) - expected_rain);
            in_budget += std::abs(missing);
        }
    constexpr double columns = size.i * size.j;
    std::printf("Mean errors: %.1e K in temperature, %.1e in rain, %.1e in a column's water.\n",
                in_temperature / columns, in_rain / columns, in_budget / columns);
    return in_temperature / columns < 1e-10 && (in_rain + in_budget) / columns < 1e-12 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
