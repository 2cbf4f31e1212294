// Steps and sparse points on composite places.
#include "stepping.hpp"

namespace {

using st::index_t, test::next, test::now;
using field = st::distributed_field<double>;

constexpr st::backend::reference plain{};

TEST_CASE("steps in parts equal a loop of runs, in every mode") {
    for (const st::exchange_mode mode : test::all_modes)
        test::on_places({1, 2, 4}, {13, 9, 4}, {.mode = mode},
                        [](const st::composite_place& place) { test::check_stepping(st::backend::openmp{}, place); });
    test::on_places({8}, {5, 4, 4}, {.places = {2, 2, 2}},
                    [](const st::composite_place& place) { test::check_stepping(st::backend::openmp{}, place); });
}

/// The trace of a pulse that spreads.
template <class Field>
std::vector<double> trace_in(Field u, st::location source, st::location receiver) {
    Field other = u;
    std::vector<double> trace(30);
    st::iterate(plain, only(smooth{}, next, now), 30, st::rotate(next, now), next = other, now = u,
                st::inject(next, {source}, std::vector(30, 1.0)), st::sample(next, {receiver}, trace));
    return trace;
}

TEST_CASE("one source and one receiver give the serial trace, though some places own neither") {
    test::on_places({3}, {30, 30}, {.places = {1, 3, 1}}, [](const st::composite_place& place) {
        for (const double receiver : {4.25, 9.5, 14.0}) {
            const auto right = trace_in(st::field<double>({30, 30}, {1, 1}), {15.5, 9.25}, {17.75, receiver});
            const auto got = trace_in(field(place, {1, 1}), {15.5, 9.25}, {17.75, receiver});
            CHECK(right.back() != 0);
            for (std::size_t n = 0; n < right.size(); ++n) CHECK(std::abs(got[n] - right[n]) <= 1e-14);
        }
        CHECK_REFUSED(trace_in(field(place, {1, 1}), {1, 1}, {1, 29.5}), "outside the domain");
    });
}

TEST_CASE("a number of steps that one rank alone gets wrong is refused on all") {
    test::on_places({2}, {6, 6}, {.places = {2, 1, 1}}, [](const st::composite_place& place) {
        field u(place);
        CHECK_REFUSED(st::iterate(plain, only(copy{}, out, in), place.rank() == 0 ? -1 : 1, out = u, in = 1),
                      "cannot do -1 steps");
    });
}

TEST_CASE("sources on the corner of four parts are shared among them, and reach the halos") {
    test::on_places({4}, {6, 6}, {.places = {2, 2, 1}}, [](const st::composite_place& place) {
        field u(place, {1, 1}), moved(place);
        st::exchange_halos(u);
        st::inject(plain, u, st::sparse_points(std::vector(1000, st::location{2.5, 2.5})), std::vector{1.0});
        st::run(plain, only(copy_from<1, 1>{}, out, in), out = moved, in = u);
        std::vector<double> got(3);
        st::sample(plain, moved, {{1.5, 1.5}, {2, 2}, {2.5, 2.5}}, got);
        CHECK(got == std::vector{250.0, 250.0, 62.5});
    });
}

}  // namespace
