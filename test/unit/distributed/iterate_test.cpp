// Steps and sparse points on composite places.
#include <stdexcept>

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
            for (std::size_t n = 0; n < right.size(); ++n) CHECK(got[n] == right[n]);
        }
        CHECK_REFUSED(trace_in(field(place, {1, 1}), {1, 1}, {1, 30.5}), "outside the array");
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

TEST_CASE("an observer that throws on one rank ends the call on all, whatever the others are doing") {
    test::on_places({1, 3}, {6, 6}, {}, [](const st::composite_place& place) {
        const bool is_last = place.rank() + 1 == place.ranks();
        field u(place, {1, 1}), spare = u;
        const std::function<void()> others[] = {[] {}, [&] { u.gathered(); },
                                                [&] { test::refusal([&] { field(u).fill(0); }), u.fill(1); }};
        for (const auto& work : others) {
            const auto steps = [&] {
                st::iterate(plain, only(smooth{}, next, now), 9, st::rotate(next, now), next = spare, now = u,
                            st::every(3, [&](index_t) { is_last ? throw std::range_error("no file") : work(); }));
            };
            if (is_last)
                CHECK_THROWS_AS(steps(), std::range_error);
            else
                CHECK_REFUSED(steps(), "no file. Found on rank 2");
        }
        u.fill(2);
        CHECK(test::mismatches(field(u).gathered(), test::everywhere(2)) == 0);
    });
}

TEST_CASE("an observer may put another field in place of a bound one, but not on one rank alone") {
    test::on_places({1, 3}, {6, 6}, {}, [](const st::composite_place& place) {
        field u(place), other(place);
        const auto steps = [&](const std::function<void()>& change) {
            st::iterate(plain, only(increment{}, now), 3, now = u, st::every(2, [&](index_t) { change(); }));
        };
        steps([&] { u = field(place, {1, 1}); });
        CHECK(test::mismatches(u.gathered(), test::everywhere(1)) == 0);
        CHECK_REFUSED(steps([&] { u = field(); }), "has changed the shape of 'now'");
        u = other;
        if (place.ranks() > 1)
            CHECK_REFUSED(steps([&] { place.rank() == 1 ? swap(u, other) : void(); }), "not in the same call");
    });
}

/// Its condition reads the edge of the field that is written next, a reduction and a trace.
template <class Field>
void steps_that_look_around(Field& u) {
    Field other = u;
    double sum = 0;
    std::vector<double> trace(5);
    const auto condition = [&](auto /*inner*/, index_t /*depth*/, st::position at) {
        return other(at.i, 0, 0) + 0.01 * sum + trace[1];
    };
    st::iterate(plain, in_parallel(st::stage(smooth{}, next, now), st::stage(copy{}, a, now)), 5, st::rotate(next, now),
                next = other, now = u, a = st::sum_into(sum), st::sample(next, {{2, 5}}, trace),
                st::boundary_conditions(now, st::side::j_lower = condition));
}

TEST_CASE("a condition in parts sees the fields, reductions and traces that it sees on one place") {
    test::on_places({1, 3}, {6, 9}, {{1, 0, 1}}, [](const st::composite_place& place) {
        auto right = test::random_field(place.size(), {1, 1}, 1);
        auto got = test::spread(place, right);
        steps_that_look_around(right);
        steps_that_look_around(got);
        CHECK(test::differences(got, right) == 0);
    });
}

}  // namespace
