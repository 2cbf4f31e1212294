// Fields that are smaller than their place, sequences, and reductions that must not depend on the parts.
#include "stages.hpp"

namespace {

using st::index_t, st::stage;
using field = st::distributed_field<double>;

constexpr st::backend::openmp cpu{.threads = 1};

TEST_CASE("a sequence has the bits that it has on one place") {
    test::plain_sequence_model right = test::sequence_model_at();
    right.iterate(cpu);
    const auto check = [&](const st::composite_place& place) { test::check_sequence(cpu, place, right, 0); };
    for (const st::exchange_mode mode : test::all_modes)
        test::on_places({2, 3}, test::plain_sequence_model::size, {.mode = mode}, check);
    test::on_places({4}, test::plain_sequence_model::size,
                    {.places = {2, 2, 1}, .partitioner = st::partitioners::tiled({2, 1})}, check);
}

struct to_faces {
    STENCIL_FN void operator()(auto faces, auto cells) const {
        faces() = cells() + 2 * cells(-1) + 3 * cells(0, -1) + 5 * cells(1, 1);
    }
};
struct bend {
    STENCIL_FN double operator()(auto inner, index_t depth, st::position at) const {
        return inner(inner.size() - depth) + static_cast<double>(at.i - 2 * at.j);
    }
};

/// The cells are one fewer than the faces along both axes, and the slab is read beyond its layer.
template <class Field>
void take_steps(Field& cells, Field& faces, Field& slab, std::size_t seed) {
    constexpr auto upper = st::interval_i<-3, st::end>;
    constexpr auto step =
        in_parallel(stage(to_faces{}, b, a), stage(add<1, -1>{}, c, c, b).on(st::interval_i<-3, st::end>),
                    stage(add<-1, 1>{}, b, b, c).on(upper),
                    stage(blend<1, 1>{}, a, b).on(st::interval_i<0, -1>, st::interval_j<0, -1>));
    for (int n = 0; n < 2; ++n) {
        if (seed % 2 == 0)
            st::fill_halo(cpu, cells, st::side::i = st::boundary::periodic, st::side::j = bend{});
        else
            st::fill_halo(cpu, cells, st::side::i = bend{}, st::side::j = st::boundary::mirror);
        st::fill_halo(cpu, slab, st::side::all = st::boundary::zero_gradient);
        st::run(cpu, step, a = cells, b = faces, c = slab);
        st::run(cpu, only(to_faces{}, b, a), a = cells, b = faces);
        st::inject(cpu, cells, {{-0.5, 1.25}, {static_cast<double>(cells.size().i) + 0.5, 0.5}}, std::vector{1.0, 2.0});
    }
}

TEST_CASE("staggered fields and slabs, in parts of any widths") {
    for (std::size_t seed = 0; seed < 16; ++seed) {
        INFO("seed ", seed);
        const auto below = [seed](index_t limit, index_t which) {
            return static_cast<index_t>((1 + test::noise(seed, which, 0, 0)) / 2 * static_cast<double>(limit));
        };
        const st::shape size{5 + below(8, 0), 4 + below(4, 1), 2};
        const st::domain cell_points{{}, {size.i - 1, size.j - 1, 2}}, layer{{size.i - 3}, {3, size.j, 2}};
        auto cells = test::random_field(cell_points.size, {2, 2}, 1), faces = test::random_field(size, {1, 1}, 2),
             slab = test::random_field(layer.size, {1, 1}, 3);
        const st::decomposition how{{2, 2, 1},
                                    st::partitioners::tiled({1 + below(size.i - 1, 2), 1 + below(size.j - 1, 3)}),
                                    st::axes::none,
                                    test::all_modes[seed % 3]};
        test::on_places({4}, size, how, [&](const st::composite_place& place) {
            field cell_parts(place, cell_points, {2, 2}), face_parts = test::spread(place, faces),
                                                          slab_parts(place, layer, {1, 1});
            cell_parts.scatter(cells, st::every_rank), slab_parts.scatter(slab, st::every_rank);
            take_steps(cells, faces, slab, seed);
            take_steps(cell_parts, face_parts, slab_parts, seed);
            CHECK(test::differences(cell_parts, cells) == 0);
            CHECK(test::differences(face_parts, faces) == 0);
            CHECK(test::differences(slab_parts, slab) == 0);
        });
    }
}

TEST_CASE("a slab has parts only near its layer, with its own indices") {
    test::on_places({4}, {40, 2}, {.places = {4, 1, 1}}, [](const st::composite_place& place) {
        field u(place), slab(place, {{35}, {5, 2}}, {1});
        slab.generate([](index_t i, index_t /*j*/, index_t /*k*/) { return i; });
        index_t points = 0;
        std::as_const(slab).for_each_part(
            [&](auto own, const st::part& where) { points += own.size().i + where.origin.i; });
        CHECK(points == (slab.owns({0, 0}) ? 5 : 0));

        st::field<double, st::axes::i> profile({5});
        profile(4) = 10;
        st::run(cpu, in_parallel(stage(add<>{}, out, a, b).on(st::interval_i<-5, st::end>)), out = u, a = profile,
                b = slab);
        CHECK(test::mismatches(u.gathered(), [](index_t i, index_t, index_t) {
                  return i == 39 ? 9 : std::max<index_t>(i - 35, 0);
              }) == 0);
        CHECK_REFUSED(st::run(cpu, only(copy{}, a, in), a = slab, in = u),
                      "'a' has the points 35 to 39 of its place in i, but its stages write points 0 to 39");
        CHECK_REFUSED(field(place, {{36}, {5, 2}}, {}), "cannot have 5 points from i = 36");
    });
    test::on_places({2}, {8, 2}, {.periodic = st::axes::i}, [](const st::composite_place& place) {
        CHECK_REFUSED(field(place, {{}, {7, 2}}, {}), "periodic in i");
    });
}

TEST_CASE("an extremum's place and a value for each level are global, also where the levels are cut") {
    test::on_places({8}, {6, 4, 5}, {.places = {2, 2, 2}}, [](const st::composite_place& place) {
        field u(place);
        u.generate([](index_t i, index_t j, index_t k) { return k > 2 && i + j > 4 ? 9 : k; });
        st::located<double> peak;
        st::field<double, st::axes::k> sums({5});
        st::run(cpu, in_parallel(stage(copy{}, a, in), stage(copy{}, b, in)), st::domain{{0, 0, 1}, {6, 4, 4}},
                a = st::max_into(peak), b = st::sum_into(sums), in = u);
        CHECK(peak == st::located<double>{9, {5, 0, 2}});
        CHECK(test::mismatches(sums, [](index_t, index_t, index_t k) { return k > 2 ? 90 + 14 * k : 24 * k; }) == 0);
    });
}

TEST_CASE("a condition that reads deeper than it has promised is an error") {
    test::on_places({3}, {9}, {.places = {3, 1, 1}}, [](const st::composite_place& place) {
        field u(place, {1});
        CHECK_REFUSED(st::fill_halo(cpu, u, st::side::i = st::boundary::local(bend{}, 2)), "reads beyond the 2 points");
    });
}

}  // namespace
