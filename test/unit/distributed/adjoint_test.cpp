// The adjoints of steps, fills and exchanges on composite places.
#include "adjoint.hpp"

namespace {

using test::dot;

constexpr st::backend::openmp cpu{};
constexpr st::shape size = test::wave_inputs::size;

}  // namespace

TEST_CASE("the gradient of many steps is right in parts") {
    test::on_places({1, 2, 3, 4}, size, {.places = {0, 0, 1}},
                    [](const st::composite_place& place) { test::check_gradient(cpu, place); });
}

TEST_CASE("a fill and its adjoint pass the dot-product test") {
    const auto x = test::random_field(size, {2, 3, 1}, 1), y = test::random_field(size, {2, 3, 1}, 2);
    const auto rules =
        std::tuple{st::side::i = st::boundary::periodic, st::side::j_lower = st::boundary::mirror,
                   st::side::j_upper = st::boundary::constant(0), st::side::k = st::boundary::zero_gradient};
    auto filled = x, returned = y;
    std::apply(
        [&](const auto&... each) {
            st::fill_halo(cpu, filled, each...), st::fill_halo_adjoint(cpu, returned, each...);
        },
        rules);
    CHECK(dot(filled, y) == doctest::Approx(dot(x, returned)).epsilon(1e-13));
    test::on_places({1, 4}, size, {.places = {0, 0, 1}}, [&](const st::composite_place& place) {
        auto parts = test::spread(place, y);
        std::apply([&](const auto&... each) { st::fill_halo_adjoint(cpu, parts, each...); }, rules);
        CHECK(test::differences(parts, returned) == 0);
    });
}

TEST_CASE("the adjoint of an exchange adds each copy of a point to that point") {
    test::on_places({4}, {8, 6, 1}, {.places = {2, 2, 1}, .periodic = st::axes::ij},
                    [](const st::composite_place& place) {
                        st::distributed_field<double> copies(place, {1, 1});
                        copies.for_each_part([](st::view<double> own, const st::part& /*where*/) {
                            test::for_each_point(own.bounds(), [&](auto i, auto j, auto k) { own(i, j, k) = 1; });
                        });
                        st::exchange_halos_adjoint(cpu, copies);
                        CHECK(test::mismatches(copies.gathered(), [](auto i, auto j, auto /*k*/) {
                                  return (i % 4 % 3 == 0 ? 2 : 1) * (j % 3 == 1 ? 1 : 2);
                              }) == 0);
                    });
}

TEST_CASE("if the seeds cannot be set on one rank, all throw, with the state put back") {
    test::on_places({3}, size, {}, [](const st::composite_place& place) {
        const auto start = test::random_field(size, {}, 1);
        auto u = test::spread(place, start), spare = u, gradient = u;
        CHECK_THROWS(st::iterate_adjoint(cpu, only(costly{}, out, in), 5, st::memory_budget{1 << 20},
                                         st::rotate(out, in), out = spare, in = u, st::d(in) = gradient,
                                         st::at_end([&] {
                                             if (place.rank() + 1 == place.ranks()) throw std::runtime_error("no data");
                                         })));
        CHECK(test::differences(u, start) + test::differences(spare, start) + test::differences(gradient, start) == 0);
    });
}
