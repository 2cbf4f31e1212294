// Steps with every clause that has an adjoint, and a check of their gradient against differences of `iterate`.
#pragma once

#include <doctest/doctest.h>

#include "stepping.hpp"

namespace test {

constexpr st::arg<"medium"> medium{};
constexpr st::arg<"rate"> rate{};

struct stiffening_wave {
    STENCIL_FN void operator()(auto result, auto energy, auto u, auto earlier, auto m, auto dt, auto step) const {
        result() = u() - 0.3 * earlier() + dt() * m() * (u(1) + 0.5 * u(-2) - u(0, 1) + u(0, -1) - u() * u()) +
                   0.01 * step() * u();
        energy() = u() * earlier();
    }
};

/// Odd about a wall that lies on the outermost point, with an offset.
struct odd_about_edge {
    STENCIL_FN auto operator()(auto inner, index_t depth, st::position /*at*/) const {
        return 2 * inner(0) - inner(depth) + 0.25;
    }
};

// For a back end that takes the host's fields.
constexpr auto as_it_is = [](const st::field<double>& given) { return given; };
constexpr auto assign = [](const st::field<double>& from, st::field<double>& to) { to = from; };

inline double dot(const st::field<double>& x, const st::field<double>& y) {
    double sum = 0;
    for_each_point(x.bounds(), [&](index_t i, index_t j, index_t k) { sum += x(i, j, k) * y(i, j, k); });
    return sum;
}

/// All that the steps depend on, or a derivative of that.
struct wave_inputs {
    static constexpr st::shape size{19, 13, 2};
    static constexpr st::halo width{2, 1, 0};
    static constexpr index_t first = 2, steps = 11;

    st::field<double> levels[3], m, amounts;
    double dt;

    explicit wave_inputs(std::size_t seed)
        : m(random_field(size, {}, seed + 3)),
          amounts(random_field({3, first + steps}, {}, seed + 4)),
          dt(0.05 + 0.01 * noise(seed, 0, 0, 0)) {
        for (std::size_t n = 0; n < 3; ++n) levels[n] = random_field(size, width, seed + n);
    }

    wave_inputs moved(const wave_inputs& direction, double step) const {
        wave_inputs own = *this;
        const auto move = [step](st::field<double>& x, const st::field<double>& by) {
            for_each_point(x.bounds(), [&](index_t i, index_t j, index_t k) { x(i, j, k) += step * by(i, j, k); });
        };
        for (int n = 0; n < 3; ++n) move(own.levels[n], direction.levels[n]);
        move(own.m, direction.m), move(own.amounts, direction.amounts);
        own.dt += step * direction.dt;
        return own;
    }

    double dot(const wave_inputs& other) const {
        double sum = test::dot(m, other.m) + test::dot(amounts, other.amounts) + dt * other.dt;
        for (int n = 0; n < 3; ++n) sum += test::dot(levels[n], other.levels[n]);
        return sum;
    }
};

/// A misfit of the traces, the last states and a sum over the steps.
struct wave_misfit {
    static constexpr auto step = only(stiffening_wave{}, next, total, now, before, medium, rate, st::step_number);
    static constexpr index_t first = wave_inputs::first, steps = wave_inputs::steps;

    st::sparse_points sources{scattered(wave_inputs::size, 3, 1)}, receivers{scattered(wave_inputs::size, 4, 2)};
    wave_inputs weights{40};

    static constexpr auto walls() {
        return st::boundary_conditions(now, st::side::i = st::boundary::periodic,
                                       st::side::j_lower = st::boundary::mirror, st::side::j_upper = odd_about_edge{});
    }

    double operator()(wave_inputs x) const {
        st::field<double> traces({4, first + steps});
        double sum = 0;
        st::iterate(st::backend::reference{}, step, steps, st::first_step{first}, st::rotate(next, now, before),
                    next = x.levels[0], now = x.levels[1], before = x.levels[2], medium = x.m, rate = x.dt,
                    total = st::sum_into(sum), walls(), st::inject(next, sources, x.amounts).scaled_by(medium),
                    st::sample(next, receivers, traces));
        return test::dot(traces, traces) / 2 + 0.5 * sum + test::dot(x.levels[1], weights.levels[1]) +
               test::dot(x.levels[2], weights.levels[2]);
    }

    /// `place(field)` gives an array for the back end, and `fetch(array, field)` copies it back. Also gives the steps
    /// that were repeated.
    template <class Backend>
    std::pair<wave_inputs, index_t> gradient(const Backend& backend, const wave_inputs& x, index_t budget, auto place,
                                             auto fetch, auto... hints) const {
        wave_inputs found = weights.moved(weights, -1);
        st::field<double> traces({4, first + steps}), residual = traces;
        auto newest = place(x.levels[0]), current = place(x.levels[1]), oldest = place(x.levels[2]), m = place(x.m);
        auto d_newest = place(found.levels[0]), d_current = place(weights.levels[1]),
             d_oldest = place(weights.levels[2]), d_m = place(found.m);
        double sum = 0;
        const index_t repeated = st::iterate_adjoint(
            backend, step, steps, st::memory_budget{budget}, st::first_step{first}, st::rotate(next, now, before),
            next = newest, now = current, before = oldest, medium = m, rate = x.dt, total = st::sum_into(sum), walls(),
            st::d(next) = d_newest, st::d(now) = d_current, st::d(before) = d_oldest, st::d(medium) = d_m,
            st::d(rate) = st::sum_into(found.dt), st::d(total) = 0.5,
            st::inject(next, sources, x.amounts).scaled_by(medium).with_d(found.amounts),
            st::sample(next, receivers, traces).with_d(residual),
            st::at_end([&] { residual = traces, traces.fill(7); }), hints...);
        CHECK(mismatches(traces, everywhere(7)) == 0);
        st::field<double> restored = found.levels[0];
        fetch(current, restored);
        CHECK(all_mismatches(restored, x.levels[1], 0) == 0);
        fetch(d_newest, found.levels[0]), fetch(d_current, found.levels[1]), fetch(d_oldest, found.levels[2]),
            fetch(d_m, found.m);
        return {found, repeated};
    }

    /// Taylor's remainder must fall with the square of the step.
    void check(const wave_inputs& x, const wave_inputs& gradient) const {
        const wave_inputs direction(20);
        const auto remainder = [&](double h) {
            return (*this)(x.moved(direction, h)) - (*this)(x)-h * gradient.dot(direction);
        };
        CHECK(remainder(1e-5) / remainder(5e-6) == doctest::Approx(4).epsilon(0.002));
    }
};

/// The parameters are as in `wave_misfit::gradient`.
template <class Backend>
void check_changed_inputs(const Backend& backend, auto place, auto fetch) {
    const wave_inputs x(1);
    const auto with = [&](std::function<void(st::field<double> & m, st::field<double> & amounts)> change) {
        auto newest = place(x.levels[0]), current = place(x.levels[1]), m = place(x.m), d_m = place(x.m),
             seed = place(x.levels[2]);
        st::field<double> amounts = x.amounts, changed = x.m, state = x.levels[1], gradient = x.m;
        const std::string message = refusal([&] {
            st::iterate_adjoint(backend, only(add<>{}, next, now, medium), 3, st::memory_budget{1 << 20},
                                st::rotate(next, now), next = newest, now = current, medium = m, st::d(now) = seed,
                                st::d(medium) = d_m, st::inject(next, {{1, 1}, {2, 2}, {3, 3}}, amounts),
                                st::at_end([&] { change(changed, amounts), m = place(changed); }));
        });
        fetch(current, state), fetch(d_m, gradient);
        CHECK(all_mismatches(state, x.levels[1], 0) == 0);
        return all_mismatches(gradient, x.m, 0) == 0 ? message : "it has a gradient";
    };
    CHECK(with([](auto& /*m*/, auto& /*amounts*/) {}) == "it has a gradient");
    CHECK(with([](auto& m, auto& /*amounts*/) { m(18, 12, 1) *= 1 + 1e-15; }) == says("at_end has changed 'medium'"));
    CHECK(with([](auto& m, auto& /*amounts*/) { m(0, 0, 0) *= -1, m(1, 0, 0) *= -1; }) == says("'medium'"));
    CHECK(with([](auto& m, auto& /*amounts*/) { std::swap(m(3, 1, 0), m(3, 5, 0)); }) == says("'medium'"));
    CHECK(with([](auto& /*m*/, auto& amounts) { amounts(2, 1) = 0; }) == says("series for the sources of 'next'"));
}

}  // namespace test
