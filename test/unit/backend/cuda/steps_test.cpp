// What a device does to steps: fills and sparse points in shared launches, graphs, and blocks in time.
#include "device.hpp"

#if defined(STENCIL_TEST_SIMULATOR)
#include <simulator.hpp>
#endif

namespace {

using st::index_t, st::stage;
using cuda = st::backend::cuda;
namespace boundary = st::boundary;
namespace side = st::side;

constexpr st::data_place host = st::data_place::host();

/// With the halo.
template <class View>
index_t differences(const View& got, const View& right, double tolerance = 0) {
    return test::mismatches(got.window(got.bounds()), right.window(right.bounds()), tolerance);
}

struct sloping {
    STENCIL_FN auto operator()(auto inner, index_t depth, st::position at) const {
        return inner(0) - inner(1) + static_cast<float>(depth + at.j);
    }
};

/// On lines that are shorter than their halos too.
template <class T>
void check_fill(const auto&... rules) {
    for (std::size_t seed = 0; seed < 12; ++seed) {
        const auto pick = [seed](int n, int most) {
            return static_cast<index_t>(most * std::abs(test::noise(seed, n, 0, 0)));
        };
        st::field<T> right({1 + pick(0, 6), 1 + pick(1, 5), 1 + pick(2, 3)}, {pick(3, 5), pick(4, 4), pick(5, 3)});
        test::set(right, [seed](index_t i, index_t j, index_t k) { return 9 * test::noise(seed, i, j, k); });
        st::field<T> got = right.copied_to(gpu);
        st::fill_halo(st::backend::reference{}, right, rules...);
        st::fill_halo(cuda{}, got, rules...);
        CHECK(differences(got.copied_to(host).view(), right.view()) == 0);
    }
}

struct wave {
    STENCIL_FN void operator()(auto next, auto now, auto before) const {
        next() = 2 * now() - before() + 0.1 * st::laplacian<4>(now);
    }
};

/// Three time levels, a source's series and the traces.
struct shot {
    static constexpr index_t steps = 60;
    st::data_place place, series_place;
    st::field<double> next = noise(1), now = noise(2), before = noise(3);
    st::field<double> pulse = test::random_field({1, steps}, {}, 4).copied_to(series_place);
    st::field<double> traces{{2, steps}, {}, series_place};

    st::field<double> noise(std::size_t seed) const {
        return test::random_field({9, 8, 7}, {2, 2, 2}, seed).copied_to(place);
    }

    void run(const auto& backend, st::location source, st::location receiver, const auto&... more) {
        st::iterate(backend, only(wave{}, out, in, a), steps, st::rotate(out, in, a), out = next, in = now, a = before,
                    st::boundary_conditions(in, side::all = boundary::mirror), st::inject(out, {source}, pulse),
                    st::sample(out, {receiver, {4, 4, 3}}, traces), more...);
    }

    void check_against(const shot& right) const {
        CHECK(differences(now.copied_to(host).view(), right.now.copied_to(host).view(), 1e-9) == 0);
        CHECK(differences(before.copied_to(host).view(), right.before.copied_to(host).view(), 1e-9) == 0);
        CHECK(test::mismatches(traces.copied_to(host), right.traces, 1e-9) == 0);
    }
};

/// Leaves zeros elsewhere.
struct where_positive {
    STENCIL_FN void operator()(auto result, auto u) const {
        if (u() > 0) result() = u();
    }
};

struct conduct {
    STENCIL_FN void operator()(auto next, auto now, auto rate, auto j) const {
        next() = now() + 0.1 * rate(0, 1) * st::laplacian<2>(now) + 0.01 * (now(1, -1, 1) + j());
    }
};
struct drift {
    STENCIL_FN void operator()(auto next, auto now, auto rate, auto j) const {
        next() = 0.5 * now(2, 0) + 0.25 * now(1, -1) + rate() * j();
    }
};

/// The two arrays have other values in their halos.
template <class T, class Functor>
void check_blocks(st::shape size, st::halo width, int steps, st::hint::time_blocks hint, const auto&... more) {
    const auto rate = test::random_field<T>(size, width, 3).copied_to(gpu);
    const auto after = [&](st::hint::time_blocks blocks, const char* words) {
        auto next = test::random_field<T>(size, width, 1).copied_to(gpu);
        auto now = test::random_field<T>(size, width, 2).copied_to(gpu);
        const auto with_call = [&](auto action) {
            return action(cuda{}, only(Functor{}, out, in, a, st::position_j), steps, st::rotate(out, in), out = next,
                          in = now, a = rate, blocks, more...);
        };
        CHECK(with_call([](const auto&... all) { return st::describe(all...); }) == says(words));
        with_call([](const auto&... all) { return st::iterate(all...); });
        return std::pair{next.copied_to(host), now.copied_to(host)};
    };
    const auto got = after(hint, "steps at once, on overlapping tiles"), right = after({1}, "step by step");
    CHECK(differences(got.first.view(), right.first.view()) == 0);
    CHECK(differences(got.second.view(), right.second.view()) == 0);
}

}  // namespace

TEST_CASE("the sides of a halo are filled at once, with the corners of one axis after another") {
    check_fill<double>(side::all = boundary::mirror);
    check_fill<std::int8_t>(side::i = boundary::periodic, side::j_lower = boundary::constant(3),
                            side::j_upper = boundary::mirror, side::k_upper = boundary::zero_gradient);
    check_fill<std::int16_t>(side::i_lower = boundary::constant(-2.5), side::k = boundary::periodic);
    check_fill<float>(side::all = boundary::mirror, side::j_lower = sloping{}, side::k_lower = boundary::constant(7));
}

TEST_CASE("all the components of an array are filled") {
    st::field<float[3][2]> right({4, 3}, {2, 1});
    for (int n = 0; n < 6; ++n) test::randomise(right[n / 2][n % 2], static_cast<std::size_t>(n));
    st::field<float[3][2]> got = right.copied_to(gpu);
    st::fill_halo(st::backend::reference{}, right, side::all = boundary::periodic);
    st::fill_halo(cuda{}, got, side::all = boundary::periodic);
    got = got.copied_to(host);
    for (int n = 0; n < 6; ++n) CHECK(differences(got[n / 2][n % 2], right[n / 2][n % 2]) == 0);
}

TEST_CASE("sparse points keep their order with each other and with the fills, in a graph or not") {
    const std::pair<st::location, st::location> pairs[] = {
        {{4.5, 2.5, 2.5}, {6, 5, 4}}, {{0.5, 3, 3}, {0.25, 3, 3}}, {{3, -1, 3}, {-1.5, 7.5, 3}}};
    for (const auto& [source, receiver] : pairs) {
        shot right{host, host}, got{gpu, host}, plain{gpu, gpu};
        right.run(st::backend::reference{}, source, receiver);
        got.run(cuda{}, source, receiver);
        plain.run(cuda{.graphs = false}, source, receiver);
        got.check_against(right);
        plain.check_against(right);
    }
}

TEST_CASE("a graph is replayed between observers, and backwards") {
    for (const st::data_place series : {host, gpu}) {
        const auto observer = st::every(20, [](index_t /*done*/) {});
        shot right{host, host}, got{gpu, series};
        right.run(st::backend::reference{}, {2, 2, 2}, {5, 5, 5}, observer, st::backwards);
        got.run(cuda{}, {2, 2, 2}, {5, 5, 5}, observer, st::backwards);
        got.check_against(right);
    }
}

TEST_CASE("a graph has its scratch, and carries reductions") {
    constexpr auto step =
        st::computation(st::parallel(stage(where_positive{}, t, a)),
                        st::parallel(stage(add<1>{}, out, in, t), stage(copy{}, b, in), stage(copy{}, c, in)))
            .with(st::hint::no_fusion);
    const auto totals = [&](const auto& backend, st::data_place place) {
        auto now = test::random_field({6, 5, 2}, {1}, 1).copied_to(place), next = now, forcing = now;
        std::pair<double, double> found{};
        st::iterate(backend, step, 70, st::rotate(out, in), out = next, in = now, a = forcing,
                    b = st::sum_into(found.first), c = st::sum_into(found.second), st::reset(c));
        return found;
    };
    const auto got = totals(cuda{}, gpu), right = totals(st::backend::reference{}, host);
    CHECK(got.first == doctest::Approx(right.first).epsilon(1e-12));
    CHECK(got.second == doctest::Approx(right.second).epsilon(1e-12));
}

TEST_CASE("blocks of steps give the bits of single steps") {
    check_blocks<double, conduct>({70, 31, 9}, {1, 1, 1}, 8, {3, {0, 0, 4}});
    check_blocks<double, conduct>({5, 3, 1}, {1, 1, 1}, 13, {6}, st::every(7, [](index_t /*done*/) {}));
    check_blocks<float, drift>({100, 30, 1}, {2, 1}, 11, {5}, st::domain{{3, 2}, {90, 27}});
}

#if defined(STENCIL_TEST_SIMULATOR)
TEST_CASE("a step with faces, a source and a receiver takes three launches, or two if those lie apart") {
    const auto launches = [](st::location source, st::location receiver, bool graphs) {
        shot own{gpu, gpu};
        own.run(cuda{}, source, receiver);
        simulator::control = {};
        own.run(cuda{.graphs = graphs}, source, receiver);
        CHECK((simulator::control.graph_launches > 0) == graphs);
        return std::ssize(simulator::control.launches);
    };
    CHECK(launches({0.5, 3, 3}, {0.25, 3, 3}, false) <= 3 * shot::steps + 1);
    CHECK(launches({2.5, 2.5, 2.5}, {6, 5, 4}, false) == 2 * shot::steps + 1);
    CHECK(launches({2.5, 2.5, 2.5}, {6, 5, 4}, true) < shot::steps);
}

TEST_CASE("steps are not replayed into the caller's own capture") {
    const cuda backend{.place = st::execution_place::device(0), .asynchronous = true};
    st::field<double> u({4, 4}, {}, gpu);
    cudaStream_t stream = backend.place.native_stream();
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    st::iterate(backend, only(increment{}, a), 50, a = u);
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    CHECK(cudaGraphDestroy(graph) == cudaSuccess);
    st::iterate(backend, only(increment{}, a), 50, a = u);
    CHECK(test::mismatches(u.copied_to(host), test::everywhere(50)) == 0);
}
#endif
