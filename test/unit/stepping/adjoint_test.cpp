// The adjoint of many steps, its checkpoints, and the clauses that it is made of.
#include <cmath>
#include <map>
#include <numbers>

#include "support/inversion.hpp"

namespace {

using namespace test;

constexpr st::backend::openmp cpu{};
constexpr index_t plenty = index_t{1} << 30;

index_t least_budget_in(const std::string& message) { return std::stol(message.substr(message.find("at least ") + 9)); }

/// The fewest segments to advance over, by trying every split.
index_t fewest_advances(index_t segments, index_t checkpoints) {  // NOLINT(misc-no-recursion)
    static std::map<std::pair<index_t, index_t>, index_t> known;
    if (segments == 1 || checkpoints == 1) return segments * (segments - 1) / 2;
    index_t& best = known[{segments, checkpoints}];
    if (best > 0) return best;
    best = segments * segments;
    for (index_t left = 1; left < segments; ++left)
        best = std::min(best,
                        left + fewest_advances(left, checkpoints) + fewest_advances(segments - left, checkpoints - 1));
    return best;
}

}  // namespace

TEST_CASE("the schedule of checkpoints reverses each step once, from the right state, with the fewest advances") {
    for (index_t steps = 1; steps < 60; ++steps)
        for (index_t count = 1; count < 7; ++count) {
            INFO(steps, " steps, ", count, " checkpoints");
            std::vector<index_t> saved(static_cast<std::size_t>(count), -1);
            saved[0] = 0;
            index_t at = 0, furthest = 0, reversed = steps, advances = 0;
            st::detail::for_each_leg({steps, 1, count}, [&](const st::detail::forward_leg& leg) {
                if (leg.from_checkpoint >= 0) at = saved.at(static_cast<std::size_t>(leg.from_checkpoint));
                if (leg.to_checkpoint >= 0) saved.at(static_cast<std::size_t>(leg.to_checkpoint)) = at;
                REQUIRE((leg.steps.lower == at && leg.is_first == (at == furthest)));
                furthest = std::max(furthest, at = leg.steps.upper);
                if (leg.records) REQUIRE(std::exchange(reversed, leg.steps.lower) == std::exchange(at, -1));
                advances += leg.records ? 0 : leg.steps.size();
            });
            REQUIRE((reversed == 0 && saved[0] == 0));
            REQUIRE(advances == fewest_advances(steps, count));
        }
}

TEST_CASE("the gradient of many steps is right, and the same for any budget and blocks") {
    const wave_misfit misfit;
    const wave_inputs x(1);
    const auto [whole, none] = misfit.gradient(cpu, x, plenty, as_it_is, assign, st::hint::time_blocks{1});
    CHECK(none == 0);
    misfit.check(x, whole);

    const auto with = [&](index_t budget) {
        return misfit.gradient(cpu, x, budget, as_it_is, assign, st::hint::time_blocks{});
    };
    const index_t least = least_budget_in(refusal([&] { with(1000); }));
    CHECK(refusal([&] { with(least - 1); }) == says("is too small for this adjoint"));
    index_t most = 11 * 10 / 2;
    for (index_t budget = least; budget < 5 * least; budget += least / 3) {
        const auto [found, repeated] = with(budget);
        CHECK(repeated <= std::exchange(most, repeated));
        for (int n = 0; n < 3; ++n) CHECK(all_mismatches(found.levels[n], whole.levels[n], 0) == 0);
        CHECK(all_mismatches(found.m, whole.m, 0) + all_mismatches(found.amounts, whole.amounts, 0) == 0);
        CHECK(found.dt == doctest::Approx(whole.dt).epsilon(1e-13));
    }
    CHECK(most < 11);
}

namespace {

struct diffuse {
    STENCIL_FN void operator()(auto result, auto u, auto earlier, auto m) const {
        result() = 2 * u() - earlier() + m() * st::laplacian<4>(u);
    }
};
struct push {
    STENCIL_FN void operator()(auto v, auto p, auto m, auto dt) const { v() += dt() * m() * st::tanh(p(1) - p()); }
};

struct wall_up_to_five {
    auto operator()(auto inner, index_t /*depth*/, st::position /*at*/) const {
        if constexpr (std::is_same_v<decltype(inner(0)), double>)
            if (inner(0) > 5) throw std::range_error("too high");
        return inner(0);
    }
};

}  // namespace

TEST_CASE("the adjoint steps may be blocked in time, and derivatives that are not bound start as zeros") {
    constexpr auto step = only(diffuse{}, next, now, before, medium);
    constexpr st::shape size{35, 20, 18};
    const st::sparse_points source({{9.3, 8, 7.5}}, st::windowed_sinc{}), receivers(scattered(size, 5, 3));
    const st::field<double> wavelet = random_field({1, 14}, {}, 1);
    st::field<double> m(size), traces({5, 14}), u(size, {2, 2, 2}), newer = u, older = u;
    set(m, [](index_t i, index_t j, index_t k) { return 0.1 + 0.02 * noise(2, i, j, k); });
    const auto gradient_with = [&](st::hint::time_blocks blocks) {
        st::field<double> gradient(size);
        st::iterate_adjoint(st::backend::openmp{.threads = 2}, step, 14, st::memory_budget{1 << 21}, blocks,
                            st::rotate(next, now, before), next = newer, now = u, before = older, medium = m,
                            st::d(medium) = gradient, st::inject(next, source, wavelet),
                            st::sample(now, receivers, traces).with_d(traces));
        return gradient;
    };
    const st::field<double> gradient = gradient_with({1}), direction = random_field(size, {}, 5);
    CHECK(all_mismatches(gradient_with({3, {16, 5, 4}}), gradient, 0) == 0);
    const auto misfit = [&](double h) {
        st::field<double> own = m, start = u, first = u, second = u;
        set(own, [&](index_t i, index_t j, index_t k) { return m(i, j, k) + h * direction(i, j, k); });
        st::iterate(cpu, step, 14, st::rotate(next, now, before), next = first, now = start, before = second,
                    medium = own, st::inject(next, source, wavelet), st::sample(now, receivers, traces));
        return dot(traces, traces) / 2;
    };
    CHECK((misfit(1e-6) - misfit(-1e-6)) / 2e-6 / dot(gradient, direction) == doctest::Approx(1).epsilon(1e-7));
}

TEST_CASE("a sequence has an adjoint, with fills and bindings of its own") {
    constexpr st::shape size{21, 3};
    constexpr auto half = only(push{}, out, in, medium, rate);
    const auto wall = [](auto name) {
        return st::boundary_conditions(name, st::side::i = st::boundary::zero_gradient);
    };
    const auto step = st::sequence(wall(a), st::apply(half, out = b, in = a, rate = 0.3), wall(b),
                                   st::apply(half, out = a, in = b, rate = -0.2));
    const auto field = [&](std::size_t seed) { return random_field(size, {1}, seed); };
    const st::field<double> seed = field(1), by_start = field(2), by_medium = field(3);
    const auto misfit = [&](double h) {
        st::field<double> p = field(4), v = field(5), m = field(6);
        for_each_point(p.bounds(), [&](index_t i, index_t j, index_t /*k*/) {
            p(i, j) += h * by_start(i, j), m(i, j) += h * by_medium(i, j);
        });
        st::iterate(cpu, step, 9, a = p, b = v, medium = m);
        return dot(p, seed);
    };
    st::field<double> p = field(4), v = field(5), m = field(6), d_p = seed, d_m(size, {1});
    CHECK(st::iterate_adjoint(cpu, step, 9, st::memory_budget{12'000}, a = p, b = v, medium = m, st::d(a) = d_p,
                              st::d(medium) = d_m) > 0);
    CHECK((misfit(1e-6) - misfit(-1e-6)) / 2e-6 ==
          doctest::Approx(dot(d_p, by_start) + dot(d_m, by_medium)).epsilon(1e-8));
}

TEST_CASE("a part of a sequence need not depend on any derivative") {
    st::field<double> u({3}), m({3}), seed({3});
    st::field<int> mask({3});
    u.fill(4), m.fill(2), seed.fill(1);
    double sum = 0;
    st::iterate_adjoint(cpu, st::sequence(only(copy{}, total, medium), only(copy{}, b, medium), only(add<>{}, a, a, b)),
                        2, st::memory_budget{plenty}, total = st::sum_into(sum), medium = m, b = mask, a = u,
                        st::d(a) = seed);
    CHECK((sum == 12 && seed(1) == 0.25 && mask(1) == 0));
}

TEST_CASE("steps that change no array have a gradient, and the seed of their sum may come at the end") {
    st::field<double> u({3}), gradient = u;
    st::field<double, st::axes::none> seed;
    double sum = 0;
    st::iterate_adjoint(cpu, only(costly{}, out, in), 2, st::memory_budget{0}, out = st::sum_into(sum), in = u,
                        st::d(out) = seed, st::d(in) = gradient, st::at_end([&] { seed() = sum; }));
    CHECK((sum == 6 && gradient(1) == 12));
}

TEST_CASE("if at_end throws, the state is put back, and the sums keep what the steps gave") {
    constexpr auto step = only(stiffening_wave{}, next, total, now, before, medium, rate, st::step_number);
    const wave_inputs x(1);
    const auto sum_from = [&](auto call) {
        wave_inputs own = x;
        double sum = 0;
        call(st::rotate(next, now, before), next = own.levels[0], now = own.levels[1], before = own.levels[2],
             medium = x.m, rate = x.dt, total = st::sum_into(sum));
        return std::pair{sum,
                         all_mismatches(own.levels[1], x.levels[1], 0) + all_mismatches(own.levels[2], x.levels[2], 0)};
    };
    const auto [sum, changed] = sum_from([&](const auto&... given) {
        CHECK_THROWS_AS(st::iterate_adjoint(cpu, step, 4, st::memory_budget{plenty}, given..., st::d(total) = 1.0,
                                            st::at_end([] { throw std::range_error("no data"); })),
                        std::range_error);
    });
    CHECK(changed == 0);
    CHECK(sum == doctest::Approx(sum_from([&](const auto&... given) { st::iterate(cpu, step, 4, given...); }).first));
}

TEST_CASE("an input that at_end changes is refused, with the state put back and no gradient") {
    check_changed_inputs(cpu, as_it_is, assign);
}

TEST_CASE("at_end may change what lies beside an input, and the state") {
    st::field<double> both({4, 1, 2}), u({4}), gradient({4}), seed({4});
    both.fill(3);
    st::iterate_adjoint(cpu, only(add<>{}, a, a, in), 2, st::memory_budget{plenty}, a = u,
                        in = both.view().window({{}, {4, 1, 1}}), st::d(a) = seed, st::d(in) = gradient,
                        st::at_end([&] {
                            both(0, 0, 1) = 7;
                            seed = u, u.fill(9);
                        }));
    CHECK((gradient(1) == 4.5 * 1.5 && u(1) == 0));
}

TEST_CASE("steps may not change an input under another name") {
    st::field<double> u({4}), v({4}), seed({4});
    const auto step = st::sequence(only(costly{}, out, in), only(costly{}, a, b));
    CHECK(refusal([&] {
              st::iterate_adjoint(cpu, step, 2, st::memory_budget{plenty}, out = u, in = v, a = v, b = u,
                                  st::d(a) = seed);
          }) == says("overlaps"));
    st::field<double, st::axes::none> sum;
    CHECK(refusal([&] {
              st::iterate_adjoint(cpu, step, 2, st::memory_budget{plenty}, out = st::sum_into(sum()), in = u, a = u,
                                  b = sum, st::d(out) = 1.0, st::d(a) = seed);
          }) == says("read the result of 'out'"));
}

TEST_CASE("if a step throws, the state is put back") {
    st::field<double> u({4}, {1}), seed = u;
    u.fill(2);
    CHECK_THROWS_AS(st::iterate_adjoint(cpu, only(add<>{}, a, a, in), 9, st::memory_budget{plenty}, a = u, in = 3.0,
                                        st::d(a) = seed, st::boundary_conditions(a, st::side::i = wall_up_to_five{})),
                    std::range_error);
    CHECK((mismatches(u, everywhere(2)) == 0 && u(-1) == 2));
}

TEST_CASE("snapshots are taken and restored, forwards and backwards") {
    constexpr auto counting = only(add<>{}, a, a, st::step_number);
    st::field<double> u({4}), traces({1, 9});
    std::vector<st::field<double>> kept(3, u);
    st::iterate(cpu, counting, 7, a = u, st::snapshots(a, 3, kept));
    CHECK((kept[0](1) == 0 && kept[1](1) == 2.5 && kept[2](1) == 8.0625));

    std::vector<index_t> seen;
    const std::vector<double> amounts{0, 0, 0, 0, 0, 100, 0, 0, 0};
    st::iterate(cpu, counting, 5, st::first_step{2}, st::backwards, a = u, st::restore(a, 3, kept),
                st::inject(a, {{1}}, amounts), st::sample(a, {{1}}, traces),
                st::every(2, [&](index_t time) { seen.push_back(time); }));
    CHECK(seen == std::vector<index_t>{6, 4, 2});
    CHECK((traces(0, 6) == 8.0625 / 2 + 6 && traces(0, 5) == traces(0, 6) / 2 + 105 && traces(0, 3) == 2.5 / 2 + 3 &&
           traces(0, 1) == 0));
    CHECK(u(1) == traces(0, 3) / 2 + 2);

    CHECK(refusal([&] { st::iterate(cpu, counting, 10, a = u, st::snapshots(a, 3, kept)); }) ==
          says("there are 3 snapshots of 'a', but step 9 needs number 3"));
    CHECK(refusal([&] { st::iterate(cpu, counting, 1, a = u, st::snapshots(a, 0, kept)); }) == says("period of 0"));
    CHECK(refusal([&] { st::iterate(cpu, counting, 1, a = kept[0], st::snapshots(a, 3, kept)); }) ==
          says("snapshot 0 of 'a' overlaps 'a'"));
    kept[1] = st::field<double>({5});
    CHECK(refusal([&] { st::iterate(cpu, counting, 4, a = u, st::restore(a, 3, kept)); }) ==
          says("snapshot 1 of 'a' has 5 x 1 x 1 points"));
}

TEST_CASE("a source is scaled at each of its grid points") {
    st::field<double> u({4}), m({4});
    m(1) = 2, m(2) = 10;
    st::iterate(cpu, only(add<>{}, a, a, in), 1, a = u, in = m,
                st::inject(a, {{1.25}}, std::vector{4.0}).scaled_by(in));
    CHECK((u(1) == 2 + 0.75 * 4 * 2 && u(2) == 10 + 0.25 * 4 * 10));
}

TEST_CASE("a windowed sinc samples a wave of four points within a fifth of a percent") {
    st::field<double> u({32});
    const auto wave = [](double x) { return std::cos(std::numbers::pi / 2 * x + 0.3); };
    set(u, [&](index_t i, index_t /*j*/, index_t /*k*/) { return wave(static_cast<double>(i)); });
    for (int n = 0; n <= 20; ++n) {
        std::vector<double> value(1);
        st::sample(cpu, u, st::sparse_points({{15 + n / 20.0}}, st::windowed_sinc{}), value);
        CHECK(std::abs(value[0] - wave(15 + n / 20.0)) < 2e-3);
    }
}
