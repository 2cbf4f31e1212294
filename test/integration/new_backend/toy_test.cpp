// A back end that lives outside the library gives the results of the reference back end.
#include "toy.hpp"

#include <stencil/distributed.hpp>
#include <stencil/mesh.hpp>
#include <vector>

#include "support/helpers.hpp"
#include "weather.hpp"

namespace {

using test::mismatches;
using weather::in;
using weather::out;

constexpr st::backend::reference reference{};
constexpr st::data_place host = st::data_place::host();
constexpr st::shape size{37, 11, 5};
constexpr st::halo width{2, 2, 0};
constexpr double rounding = 1e-12;

struct relax {
    STENCIL_FN void operator()(auto next, auto now) const {
        next() = (now(1, 0) + now(-1, 0) + now(0, 1) + now(0, -1)) / 4;
    }
};
constexpr auto step = st::computation(st::parallel(st::stage(relax{}, out, in)));

st::field<double> random_field(std::size_t seed) { return test::random_field(size, width, seed); }
st::field<double> on_toy(const st::field<double>& field, int device = 0) {
    return field.copied_to(toy::memory(device));
}

/// The number of points that differ, those of the halo too.
st::index_t differences(const st::field<double>& got, const st::field<double>& expected) {
    const st::field<double> fetched = got.copied_to(host);
    return mismatches(fetched.view().window(got.bounds()), expected.view().window(got.bounds()), rounding);
}

}  // namespace

TEST_CASE("a new back end's places have its name") {
    CHECK(toy::memory(1).name() == "toy device 1");
    CHECK(toy::device(1).name() == "toy device 1");
    CHECK(toy::any_device().name() == "a toy device");
    CHECK(toy::device(1).affine_data_place() == toy::memory(1));
    CHECK(toy::memory(0) != st::data_place::device(0));
    CHECK(st::place_grid::all_devices(toy::any_device()) == st::place_grid{toy::device(0), toy::device(1)});
}

TEST_CASE("fields on a new back end's devices are copied and filled") {
    const auto a = random_field(1);
    auto first = on_toy(a, 0);
    auto second = first.copied_to(toy::memory(1));
    CHECK(first.place() == toy::memory(0));
    CHECK(second.place() == toy::memory(1));
    CHECK(differences(second, a) == 0);

    second.fill(3);
    CHECK(differences(first, a) == 0);
    st::copy(first, second);
    CHECK(mismatches(first.copied_to(host), test::everywhere(3)) == 0);

    auto back = random_field(2);
    st::copy(second, a);
    st::copy(back, second);
    CHECK(mismatches(back, a) == 0);
}

TEST_CASE("a new back end runs several stages") {
    const auto a = random_field(1), c = random_field(2);
    auto expected = random_field(3);
    auto got = on_toy(expected, 1);
    const auto toy_a = on_toy(a, 1), toy_c = on_toy(c, 1);
    st::run(reference, weather::diffusion, out = expected, in = a, weather::coeff = c);
    st::run(toy::backend{}, weather::diffusion, out = got, in = toy_a, weather::coeff = toy_c);
    CHECK(differences(got, expected) == 0);
}

TEST_CASE("a new back end runs sweeps") {
    const auto advected = [](auto backend, st::data_place place) {
        auto result = random_field(1).copied_to(place);
        const auto a = random_field(2).copied_to(place), w = random_field(3).copied_to(place);
        using namespace weather;
        st::run(backend, advection, tendency = result, state = a, wind = w, start = w, slow = a, rate = 3.0);
        return result;
    };
    CHECK(differences(advected(toy::backend{}, toy::memory(0)), advected(reference, host)) == 0);
}

TEST_CASE("a new back end reduces") {
    const auto a = random_field(1), toy_a = on_toy(a);
    double expected = 1, got = 1;
    st::run(reference, step, out = st::sum_into(expected), in = a);
    st::run(toy::backend{}, step, out = st::sum_into(got), in = toy_a);
    CHECK(got == doctest::Approx(expected).epsilon(rounding));

    st::field<double> total({1}, {}, toy::memory(0));
    total.fill(1);
    st::run(toy::backend{}, step, out = st::sum_into(*total.data()), in = toy_a);
    CHECK(total.copied_to(host)(0) == got);
}

TEST_CASE("a new back end fills halos") {
    auto expected = random_field(1);
    auto got = on_toy(expected);
    st::fill_halo(reference, expected, st::side::i = st::boundary::periodic, st::side::j = st::boundary::mirror);
    st::fill_halo(toy::backend{}, got, st::side::i = st::boundary::periodic, st::side::j = st::boundary::mirror);
    CHECK(differences(got, expected) == 0);
}

TEST_CASE("a new back end iterates") {
    const auto relaxed = [](auto backend, st::data_place place) {
        auto now = random_field(1).copied_to(place), next = now;
        // An odd number of steps ends with a swap of the contents.
        st::iterate(
            backend, step, 3, st::rotate(out, in), out = next, in = now,
            st::boundary_conditions(in, st::side::i = st::boundary::periodic, st::side::j = st::boundary::mirror));
        return now;
    };
    CHECK(differences(relaxed(toy::backend{}, toy::memory(1)), relaxed(reference, host)) == 0);
}

TEST_CASE("a field is distributed over a new back end's devices") {
    const st::composite_place both({toy::device(0), toy::device(1)}, size);
    st::distributed_field<double> now(both, width), next = now;
    auto whole = random_field(1), whole_next = whole;
    now.scatter(whole);
    std::vector<st::data_place> places;
    now.for_each_part([&](auto view, const st::part& /*part*/) { places.push_back(view.place()); });
    CHECK(places == std::vector{toy::memory(0), toy::memory(1)});

    // The second step reads what the other device wrote in the first.
    const auto relax_twice = [](auto backend, auto& a, auto& b) {
        for (int n = 0; n < 2; ++n) {
            st::fill_halo(backend, a, st::side::i = st::boundary::periodic, st::side::j = st::boundary::mirror);
            st::run(backend, step, out = b, in = a);
            swap(a, b);
        }
    };
    relax_twice(reference, whole, whole_next);
    relax_twice(toy::backend{}, now, next);
    CHECK(mismatches(now.gathered(), whole, rounding) == 0);
}

TEST_CASE("wrong places are refused for a new back end") {
    auto a = random_field(1), b = a;
    auto toy_a = on_toy(a), toy_b = toy_a, other = on_toy(a, 1);
    CHECK_REFUSED(st::run(toy::backend{}, step, out = toy_b, in = a),
                  "'in' is on host, which a back end on toy device 0 cannot reach");
    CHECK_REFUSED(st::run(toy::backend{}, step, out = other, in = toy_a),
                  "'in' is on toy device 0, which a back end on toy device 1 cannot reach");
    CHECK_REFUSED(st::run(toy::backend{}, step, out = st::sum_into(*other.data()), in = toy_a),
                  "'out' is on toy device 1, which a back end on toy device 0 cannot reach");
    CHECK_REFUSED(st::run(st::backend::openmp{}, step, out = b, in = toy_a),
                  "'in' is on toy device 0, which a back end on the host cannot reach");
    CHECK_REFUSED(st::run(toy::backend{st::execution_place::device(0)}, step, out = toy_b, in = toy_a),
                  "the toy back end runs on a toy device, but its place is device 0");
    CHECK_REFUSED(on_toy(a, 2), "there is no toy device 2");
}

TEST_CASE("a loop over a mesh runs on the toy") {
    namespace mesh = st::mesh;
    const mesh::set edges("edges", 3), points("points", 4);
    const mesh::map<2> ends(edges, points, {0, 1, 1, 2, 2, 3});
    // NOLINTNEXTLINE(misc-const-correctness): the loop writes it.
    mesh::data<double> degree(points, toy::memory(1));
    double count = 0;
    const auto add_edge = [](auto each, auto total) {
        each(0) += 1;
        each(1) += 1;
        total() += 1;
    };
    mesh::for_each(toy::backend{}, edges, add_edge, mesh::increment(degree, ends), mesh::increment(count));

    const auto found = degree.copied_to(host);
    CHECK(std::vector{found(0), found(1), found(2), found(3)} == std::vector<double>{1, 2, 2, 1});
    CHECK(count == 3);
}
