// What `iterate` computes once for all its steps. Plain runs give the bits that it must have.
#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t;

constexpr st::backend::openmp cpu{};
constexpr st::shape size{37, 11, 6};
constexpr st::halo width{2, 2, 2};
constexpr int steps = 10;

struct turned {
    STENCIL_FN void operator()(auto result, auto u, auto angle, auto other) const {
        result() = 0.25 * (u(1) + u(0, -1)) * st::sin(angle(-1) + other()) + st::cos(angle()) * st::exp(other());
    }
};

struct damped {
    STENCIL_FN void operator()(auto u, auto rate) const { u() = u() * st::exp(-rate() * rate()) + 1; }
};

struct damped_from_below {
    STENCIL_FN void operator()(auto u, auto rate) const { u() = u(0, 0, -1) * st::tanh(rate(0, 0, -1)) + 0.5 * u(); }
};

struct damped_if_positive {
    STENCIL_FN void operator()(auto u, auto rate) const {
        if (u() > 0) u() *= st::exp(rate());
    }
};

struct sponge {
    STENCIL_FN void operator()(auto result, auto u, auto rate) const {
        const auto x = st::exp(rate());
        result() = u() * (1 - x) / (1 + x);
    }
};

struct waved {
    STENCIL_FN void operator()(auto result, auto u, auto i, auto k) const {
        result() = u() * st::sin(0.125 * i() + 0.25 * k());
    }
};

bool hoists(const auto&... call) { return st::describe(cpu, call...).find("hoisted out of") != std::string::npos; }

/// For a computation from `in` to `out`.
template <class T>
void check_steps(auto program, const auto&... rest) {
    const auto start = test::random_field<T>(size, width, 1);
    st::field<T> right = start, spare = start;
    for (int n = 0; n < steps; ++n, swap(right, spare)) st::run(cpu, program, out = spare, in = right, rest...);
    for (const int block : {1, 4}) {
        const st::hint::time_blocks blocks{block, {0, 4, 0}};
        st::field<T> now = start, next = start;
        CHECK(hoists(program, steps, st::rotate(out, in), out = next, in = now, rest..., blocks));
        st::iterate(st::backend::openmp{.threads = 2}, program, steps, st::rotate(out, in), out = next, in = now,
                    rest..., blocks);
        CHECK(test::mismatches(now, right) == 0);
    }
}

}  // namespace

TEST_CASE_TEMPLATE("a stage that is read at offsets has its values hoisted beyond the domain", T, double, float) {
    const auto angle = test::random_field<T>(size, width, 2), other = test::random_field<T>(size, width, 3);
    check_steps<T>(in_parallel(st::stage(turned{}, t, in, a, b), st::stage(add<-1, 1, 1>{}, out, t, t)), a = angle,
                   b = other);
}

TEST_CASE("a function is hoisted alone where the values that follow from it would not pay") {
    const auto rate = test::random_field(size, width, 2);
    check_steps<double>(only(sponge{}, out, in, a), a = rate);
}

TEST_CASE("hoisted values lack the axes that their arguments lack") {
    st::field<double, st::axes::ij> angle({size.i, size.j}, {2, 2});
    for (index_t j = -2; j < size.j + 2; ++j)
        for (index_t i = -2; i < size.i + 2; ++i) angle(i, j) = test::noise(4, i, j, 0);
    constexpr auto program = only(turned{}, out, in, a, b);
    check_steps<double>(program, a = angle, b = 0.5);
    st::field<double> now(size, width), next = now;
    CHECK(st::describe(cpu, program, steps, st::rotate(out, in), out = next, in = now, a = angle, b = 0.5)
              .find("2 values for each point, in 8 KiB") != std::string::npos);
}

TEST_CASE("positions are constant over the steps, and regions keep their stages") {
    check_steps<double>(in_parallel(st::stage(waved{}, t, in, st::position_i, st::position_k),
                                    st::stage(copy{}, t, in).on(st::interval_i<0, 1>),
                                    st::stage(add<-1, 1, -1>{}, out, t, t)));
}

TEST_CASE("a stage that leaves out the edges reads its arguments nowhere else") {
    const auto angle = test::random_field<double>(size, {}, 2);
    check_steps<double>(in_parallel(st::stage(turned{}, out, in, a, b).on(st::interval_i<1, -1>)), a = angle, b = 0.5);
}

TEST_CASE("a sweep on some levels of a box") {
    constexpr auto program = st::computation(st::forward(st::stage(damped_from_below{}, out, a).on(above_first)));
    const auto rate = test::random_field<double>(size, {}, 2);
    auto u = test::random_field<double>(size, {}, 1), right = u;
    const st::domain box{{3, 2, 0}, {30, 7, 5}};
    CHECK(hoists(program, steps, box, out = u, a = rate));
    st::iterate(cpu, program, steps, box, out = u, a = rate);
    for (int n = 0; n < steps; ++n) st::run(cpu, program, box, out = right, a = rate);
    CHECK(test::mismatches(u, right) == 0);
}

TEST_CASE("an observer may change an argument, and the last steps may be too few") {
    constexpr auto program = only(damped{}, out, a);
    auto rate = test::random_field<double>(size, {}, 2), own_rate = rate;
    auto u = test::random_field<double>(size, {}, 1), right = u;
    st::iterate(cpu, program, 20, out = u, a = rate,
                st::every(8, [&](index_t done) { test::randomise(rate, static_cast<std::size_t>(done)); }));
    for (std::size_t done = 1; done <= 20; ++done) {
        st::run(cpu, program, out = right, a = own_rate);
        if (done % 8 == 0) test::randomise(own_rate, done);
    }
    CHECK(test::mismatches(u, right) == 0);
}

TEST_CASE("a sequence hoists unless one of its parts writes the argument, by any name") {
    constexpr auto damping = only(damped{}, out, a);
    auto rate = test::random_field<double>(size, {}, 2), own_rate = rate, other = rate;
    auto u = test::random_field<double>(size, {}, 1), right = u;
    const auto step_on = [&](st::field<double>& written) {
        return st::sequence(damping, st::apply(only(damped{}, b, c), b = written, c = 0.5));
    };
    CHECK(hoists(step_on(other), steps, out = u, a = rate));
    CHECK(!hoists(step_on(rate), steps, out = u, a = rate));
    st::iterate(cpu, step_on(other), steps, out = u, a = rate);
    st::iterate(cpu, step_on(rate), steps, out = u, a = rate);
    for (int n = 0; n < 2 * steps; ++n) {
        st::run(cpu, damping, out = right, a = own_rate);
        if (n >= steps) st::run(cpu, damping, out = own_rate, a = 0.5);
    }
    CHECK(test::mismatches(u, right) == 0);
}

TEST_CASE("nothing is hoisted that changes, or that would not pay") {
    constexpr auto damping = only(damped{}, out, a);
    st::field<double> u(size), rate(size);
    const std::vector<double> series(steps, 1);
    CHECK(hoists(damping, steps, out = u, a = rate));
    CHECK(!hoists(damping, 7, out = u, a = rate));
    CHECK(!hoists(damping, steps, out = u, a = rate, st::hint::no_hoisting));
    CHECK(!hoists(damping, steps, out = u, a = rate, st::rotate(out, a)));
    CHECK(!hoists(damping, steps, out = u, a = rate, st::inject(a, {{1, 1, 1}}, series)));
    CHECK(!hoists(only(damped_if_positive{}, out, a), steps, out = u, a = rate));
    CHECK(!hoists(only(waved{}, out, a, st::position_i, st::step_number), steps, out = u, a = rate));
}

TEST_CASE("nothing is hoisted that would fill the memory") {
    // Nothing touches these arrays.
    const auto array = [](std::uintptr_t n) {
        return st::view(reinterpret_cast<double*>(n << 45), {1 << 14, 1 << 14, 1 << 13});
    };
    CHECK(st::describe(cpu, only(damped{}, out, a), steps, out = array(1), a = array(2)) ==
          says("nothing is hoisted, as it would take over half of the free memory"));
}
