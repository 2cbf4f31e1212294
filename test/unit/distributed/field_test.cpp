#include <stdexcept>

#include "conditions.hpp"

namespace {

using st::index_t;
using test::on_places;

constexpr st::backend::openmp cpu{};

double label(index_t i, index_t j, index_t k) { return static_cast<double>(i + 100 * j + 10000 * k); }

TEST_CASE("a field is generated, indexed, gathered and scattered by global index") {
    on_places({1, 3, 6}, {7, 5, 2}, {}, [](const st::composite_place& place) {
        st::distributed_field<double> field(place, {1, 2});
        field.generate(label);
        field.generate({{-1, -9}, {1, 99, 2}}, [](index_t, index_t, index_t) { return -1; });
        st::field<double> right({7, 5, 2}, {1, 2});
        test::set(right, [](index_t i, index_t j, index_t k) {
            return i < 0 ? -1 : i < 7 && j >= 0 && j < 5 ? label(i, j, k) : 0;
        });
        CHECK(test::differences(field, right) == 0);

        test::for_each_point(field.bounds(), [&](index_t i, index_t j, index_t k) {
            CHECK(field.owns({i, j, k}) == (place.ranks() == 1 || place.owner_of({i, j, k}) == place.rank()));
            if (field.owns({i, j, k})) CHECK(field(i, j, k) == right(i, j, k));
        });
        CHECK_REFUSED(field(8, 0, 0), "does not own (8, 0, 0)");
        std::as_const(field).for_each_part([](st::view<const double> own, const st::part& where) {
            CHECK(own(0, 0, 1) == label(where.origin.i, where.origin.j, 1));
        });

        const int root = place.ranks() - 1;
        const st::field<double> whole = field.gathered(root);
        CHECK(whole.size() == (place.rank() == root ? field.size() : st::shape{0, 0, 0}));
        CHECK(test::mismatches(whole, label) == 0);
        st::distributed_field<double> other = field;
        other.fill(5);
        other.scatter(whole, root);
        CHECK(test::mismatches(other.gathered(st::every_rank), label) == 0);
        CHECK(test::differences(field, right) == 0);

        st::distributed_field<int[]> vectors(3, place);
        vectors.generate(
            [](index_t i, index_t j, index_t k, index_t n) { return label(i, j, k) * static_cast<double>(n); });
        const auto all = vectors.gathered(st::every_rank);
        CHECK(all[2](6, 4, 1) == 2 * label(6, 4, 1));
    });
}

TEST_CASE("boundary conditions are those of the whole domain") {
    const auto sloped = [](auto inner, index_t depth, st::position at) {
        return 2 * inner(0) - inner(2) + static_cast<double>(depth + at.i - 3 * at.j + 7 * at.k);
    };
    const auto check = [](const st::composite_place& place, const auto&... rules) {
        auto right = test::random_field(place.size(), {3, 4, 2}, 1);
        auto field = test::spread(place, right);
        st::fill_halo(cpu, right, rules...);
        st::fill_halo(cpu, field, rules...);
        CHECK(test::differences(field, right) == 0);
    };
    for (const st::decomposition& how :
         {st::decomposition{}, {{0, 0, 0}}, {{0, 1, 1}}, {{0, 0, 1}, st::partitioners::cyclic()}})
        for (const st::shape size : {st::shape{19, 14, 5}, {5, 3, 6}})
            on_places({1, 2, 6}, size, how, [&](const st::composite_place& place) {
                check(place, st::side::all = st::boundary::periodic);
                check(place, st::side::all = st::boundary::mirror);
                check(place, st::side::all = sloped, st::side::i_lower = st::boundary::periodic,
                      st::side::j_upper = st::boundary::constant(4));
                check(place, st::side::j = st::boundary::zero_gradient);
            });
}

TEST_CASE("a condition of the caller's may read any point in line, however thin the parts") {
    for (const st::decomposition& how :
         {st::decomposition{{1, 0, 1}}, {{0, 0, 0}}, {{1, 0, 1}, st::partitioners::cyclic()}})
        on_places({1, 2, 4, 5, 8}, {7, 16, 3}, how,
                  [](const st::composite_place& place) { test::check_far_reads(cpu, place); });
}

TEST_CASE("what a condition throws counts only once it has had the true points") {
    on_places({4}, {2, 16}, {{1, 4, 1}}, [](const st::composite_place& place) {
        st::distributed_field<double> field(place, {0, 1});
        field.generate(label);
        const auto expecting = [](double wanted) {
            return st::side::j_lower = [wanted](auto inner, index_t, st::position at) {
                return at.i > 0 || inner(15) == wanted ? 1 : throw std::runtime_error("another value");
            };
        };
        CHECK_NOTHROW(st::fill_halo(cpu, field, expecting(1500)));
        CHECK_THROWS_WITH(st::fill_halo(cpu, field, expecting(3)), doctest::Contains("another value"));
    });
}

TEST_CASE("a periodic place takes no other condition along that axis") {
    on_places({1, 2}, {6, 6}, {.periodic = st::axes::j}, [](const st::composite_place& place) {
        st::distributed_field<double> field(place, {1, 1}), flat(place, {1, 0});
        CHECK_REFUSED(st::fill_halo(cpu, field, st::side::all = st::boundary::constant(9)),
                      "the place is periodic in j");
        CHECK_REFUSED(st::iterate(cpu, only(increment{}, out), 1, out = field,
                                  st::boundary_conditions(out, st::side::j_upper = st::boundary::mirror)),
                      "the place is periodic in j");
        CHECK(test::differences(field, st::field<double>({6, 6}, {1, 1})) == 0);
        st::fill_halo(cpu, field, st::side::all = st::boundary::mirror, st::side::j = st::boundary::periodic);
        st::fill_halo(cpu, flat, st::side::all = st::boundary::mirror);
    });
}

TEST_CASE("a write through a kept reference costs one exchange, and none is sent without one") {
    on_places({3}, {4, 12}, {{1, 3, 1}}, [](const st::composite_place& place) {
        st::distributed_field<double> u(place, {0, 1}), shifted(place);
        double spare = 0;
        const auto at = [&](index_t j) -> double& { return u.owns({0, j, 0}) ? u(0, j, 0) : spare; };
        const auto messages = [&] {
            const index_t before = test::all_traffic(place).messages;
            st::run(cpu, only(copy_from<0, 1>{}, out, in), out = shifted, in = u);
            return test::all_traffic(place).messages - before;
        };
        double &beside_cut = at(4), &within = at(6);
        CHECK(messages() == 2);
        CHECK(messages() == 0);
        within = at(5) + 1;
        CHECK(messages() == 0);
        beside_cut = 1000;
        CHECK(messages() == 2);
        CHECK(shifted.gathered(st::every_rank)(0, 3) == 1000);
        CHECK(messages() == 0);

        u.trust_halos();
        CHECK(messages() == 2);
        beside_cut = 7;
        CHECK(messages() == 0);
        u.invalidate_halos();
        CHECK(messages() == 2);
        at(4) = 8;
        CHECK(messages() == 2);
        CHECK(shifted.gathered(st::every_rank)(0, 3) == 8);
    });
}

TEST_CASE("a field that is assigned, or that a temporary is moved into, keeps what it has given out") {
    on_places({1, 3}, {4, 12}, {{1, 0, 1}}, [](const st::composite_place& place) {
        st::distributed_field<double> u(place, {0, 1}), other = u, shifted(place);
        double* const kept = u.owns({0, 4, 0}) ? &u(0, 4, 0) : nullptr;
        other.generate(label);
        st::exchange_halos(other);
        const auto after_a_write = [&] {
            if (kept != nullptr) *kept += 1;
            st::run(cpu, only(copy_from<0, 1>{}, out, in), out = shifted, in = u);
            return shifted.gathered(st::every_rank)(0, 3);
        };
        u = other;
        CHECK(after_a_write() == 401);
        u = std::move(other);
        CHECK(after_a_write() == 401);
    });
}

TEST_CASE("a gather writes nothing outside a window") {
    on_places({2}, {4, 4}, {}, [](const st::composite_place& place) {
        st::distributed_field<double> field(place, {1, 1});
        field.fill(1);
        st::field<double> larger({9, 9});
        field.gather(larger.view().window({{2, 2}, {4, 4}}), st::every_rank);
        CHECK(test::mismatches(larger, test::everywhere(0)) == 16);
    });
}

TEST_CASE("a boundary condition knows its component on any part") {
    on_places({1, 3}, {18, 18}, {}, [](const st::composite_place& place) {
        st::distributed_field<double[3]> field(place, {1, 1});
        st::fill_halo(
            cpu, field, st::side::all = [](auto inner, index_t, st::position) { return 1 + inner.component(); });
        field.for_each_part([](st::view<double[3]> own, const st::part& where) {
            if (where.origin.j == 0) CHECK(own[2](0, -1) == 3);
            if (where.origin.i == 0) CHECK(own[1](-1, 0) == 2);
        });
    });
}

TEST_CASE("an explicit exchange fills the whole halo, also one that wraps around more than once") {
    const st::shape size{5, 4, 3};
    on_places(
        {1, 2, 4, 6}, size, {.places = {0, 0, 0}, .periodic = st::axes::ijk}, [&](const st::composite_place& place) {
            std::vector<st::distributed_field<double>> fields(2, st::distributed_field<double>(place, {7, 1, 2}));
            fields[1].generate(label);
            st::exchange_halos(fields);
            const st::traffic sent = place.traffic();
            st::exchange_halos(fields[0], fields[1]);
            CHECK(place.traffic() == sent);
            fields[1].for_each_part([&](st::view<double> own, const st::part& where) {
                const auto [first, count] = own.bounds();
                CHECK(test::mismatches(own.window(own.bounds()), [&, first = first](index_t i, index_t j, index_t k) {
                          return label((i + first.i + where.origin.i + 10) % 5, (j + first.j + where.origin.j + 4) % 4,
                                       (k + first.k + where.origin.k + 3) % 3);
                      }) == 0);
            });
        });
}

TEST_CASE("a refusal is raised on every rank, and the place still works") {
    on_places({1, 4}, {8, 8, 4}, {}, [](const st::composite_place& place) {
        st::distributed_field<double> field(place);
        const st::field<double> small({8, 7, 4});
        CHECK_REFUSED(field.scatter(small), "the whole array has 8 x 7 x 4 points");
        CHECK_REFUSED(field.gathered(9), "there is no rank 9");
        CHECK_REFUSED(st::distributed_field<double>(place, {-1}), "no valid halo");
        CHECK_REFUSED(st::distributed_field<double>(place, {index_t{1} << 50, 99, 99}), "too large to allocate");
        CHECK_REFUSED(st::distributed_field<double>().fill(1), "has no place");
        CHECK_THROWS_WITH(field.generate([](index_t i, index_t j, index_t) {
            if (i == 7 && j == 7) throw std::runtime_error("the last corner");
            return 1;
        }),
                          doctest::Contains("the last corner"));
        field.fill(2);
        CHECK(test::mismatches(field.gathered(), test::everywhere(2)) == 0);
    });
}

}  // namespace
