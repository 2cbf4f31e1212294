// Small meshes with known results, on every back end and in every world.
#include "world.hpp"

namespace {

using st::index_t;

std::vector<index_t> dealt(index_t count, int ranks) {
    return test::listed(count, [ranks](index_t n) { return n * 7 / 5 % ranks; });
}

struct spread_number {
    STENCIL_FN void operator()(auto least, auto most, auto cell) const {
        for (int n = 0; n < 4; ++n) {
            least(n) = cell();
            most(n) = cell();
        }
    }
};

TEST_CASE("the least and the greatest cell at each vertex of a 10 x 4 mesh") {
    const mesh::set cells("cells", 40), vertices("vertices", 55);
    const auto quads = test::listed(
        40, [](index_t n) { return std::array{n + n / 10, n + n / 10 + 1, n + n / 10 + 11, n + n / 10 + 12}; });
    const mesh::map<4> whole(cells, vertices, quads);
    test::in_each_world([&](const test::world& where) {
        const test::division local(where, {{cells, dealt(40, where.ranks)}, {vertices, dealt(55, where.ranks)}},
                                   {whole});
        const mesh::map<4> corners = local(whole);
        test::on_each_backend(where, [&](const auto& backend, st::data_place place) {
            mesh::data<int> least(corners.to(), place), most(corners.to(), place);
            least.fill(1000);
            most.fill(-1);
            mesh::for_each(backend, corners.from(), spread_number{}, mesh::min(least, corners),
                           mesh::max(most, corners), mesh::element_number);
            least = least.copied_to({});
            most = most.copied_to({});
            for (index_t n = 0; n < corners.to().size(); ++n) {
                const index_t i = corners.to().number(n) % 11, j = corners.to().number(n) / 11;
                CHECK(least(n) == std::max<index_t>(j - 1, 0) * 10 + std::max<index_t>(i - 1, 0));
                CHECK(most(n) == std::min<index_t>(j, 3) * 10 + std::min<index_t>(i, 9));
            }
        });
    });
}

struct measure {
    STENCIL_FN void operator()(auto total, auto size) const { total() += size(0) * size(1); }
};

TEST_CASE("columns of 1, 3 and 5 unit cells side by side") {
    const mesh::set all_cells("cells", 3), all_walls("walls", 4);
    const mesh::partial_map<2> all_sides(all_walls, all_cells, {{0, 0}, {0, 1}, {1, 2}, {2, 2}});
    test::in_each_world([&](const test::world& where) {
        const test::division local(where, {{all_cells, dealt(3, where.ranks)}, {all_walls, dealt(4, where.ranks)}},
                                   {all_sides});
        const auto sides = local(all_sides);
        const auto heights = test::listed(
            sides.to().size(), [&](index_t n) { return mesh::layer_range{0, 1 + 2 * sides.to().number(n)}; });
        const mesh::extruded_set cells(sides.to(), heights), walls(sides.from(), 5);
        const mesh::partial_map<2> pair = mesh::vertical(cells.base(), {-1, 0}), twice = pair.with_offsets({0, 0});
        test::on_each_backend(where, [&](const auto& backend, st::data_place place) {
            mesh::extruded_data<double> size(cells, place);
            size.fill(1);
            const auto area = [&](const mesh::extruded_subset& facets, const mesh::partial_map<2>& through) {
                double total = 0;
                mesh::for_each(backend, facets, measure{}, mesh::increment(total), mesh::read(size, through));
                return total;
            };
            CHECK(area(walls.over(local(all_walls.range(0, 1))), sides) == 1);
            CHECK(area(walls.over(local(all_walls.range(3, 4))), sides) == 5);
            CHECK(area(walls.over(local(all_walls.range(1, 3))), sides) == 4);
            CHECK(area(cells.interior_facets(), pair) == 6);
            CHECK(area(cells.interior_facets(), twice) == 6);
            CHECK(area(cells.bottom(), twice) == 3);
            CHECK(area(cells.top(), pair) == 2);
            CHECK(area(cells, twice) == 9);
        });
    });
}

struct offer {
    STENCIL_FN void operator()(auto least, auto u) const { least() = u(); }
};

TEST_CASE("the least of 1,000 eights from 9 is 8, and of none 9") {
    test::in_each_world([](const test::world& where) {
        for (const index_t count : {1000, 0}) {
            const mesh::set whole("cells", count);
            const mesh::set cells = test::division(where, {{whole, dealt(count, where.ranks)}}, {})(whole);
            test::on_each_backend(where, [&](const auto& backend, st::data_place place) {
                mesh::data<float> eights(cells, place);
                eights.fill(8);
                float least = 9;
                mesh::for_each(backend, cells, offer{}, mesh::min(least), mesh::read(eights));
                CHECK(least == (count > 0 ? 8 : 9));
                eights.fill(NAN);
                mesh::for_each(backend, cells, offer{}, mesh::min(least), mesh::read(eights));
                CHECK(std::isnan(least) == (count > 0));
            });
        }
    });
}

/// Too many paths for a graph, if `Ifs` is large.
template <int Ifs>
struct climb {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto x = u() * 1e-50 > 0 ? u() : u() + 100;
        for (int n = 0; n < Ifs; ++n)
            if (u() > n) x += st::pow(u(), 0.5) > 3 ? 2 : 1;
        result() = x;
    }
};

template <int Ifs>
void check_climb(const test::world& where) {
    const mesh::set whole("cells", 37);
    const mesh::set cells = test::division(where, {{whole, dealt(37, where.ranks)}}, {})(whole);
    mesh::data<float> heights(cells);
    for (index_t n = 0; n < cells.size(); ++n) heights(n) = static_cast<float>(cells.number(n));
    test::on_each_backend(where, [&](const auto& backend, st::data_place place) {
        mesh::data<float> found(cells, place);
        const mesh::data<float> given = heights.copied_to(place);
        mesh::for_each(backend, cells, climb<Ifs>{}, mesh::write(found), mesh::read(given));
        found = found.copied_to({});
        for (index_t n = 0; n < cells.size(); ++n) {
            const index_t u = cells.number(n);
            CHECK(static_cast<index_t>(found(n)) == (u == 0 ? 100 : u + std::min<index_t>(u, Ifs) * (u > 9 ? 2 : 1)));
        }
    });
}

TEST_CASE("branches, and a constant that is too small for a float") {
    test::in_each_world(check_climb<3>);
    test::in_each_world(check_climb<16>);
}

}  // namespace

namespace {

struct add_above {
    STENCIL_FN void operator()(auto sum, auto x, auto weight) const { sum() = sum(0, 0, 1) + weight() * x[1](); }
};
struct take_bottom {
    STENCIL_FN void operator()(auto surface, auto sum) const { surface() = sum(); }
};

TEST_CASE("the columns of extruded data go through a computation's sweeps") {
    constexpr st::arg<"sum"> sum{};
    constexpr st::arg<"x"> x{};
    constexpr st::arg<"weight"> weight{};
    constexpr st::arg<"surface"> surface{};
    constexpr auto downward =
        st::computation(st::backward(st::stage(add_above{}, sum, x, weight).on(st::interval<0, -1>),
                                     st::stage(take_bottom{}, surface, sum).on(st::interval<0, 1>)));
    test::in_each_world([&](const test::world& where) {
        const mesh::set whole("cells", 23);
        const mesh::set cells = test::division(where, {{whole, dealt(23, where.ranks)}}, {})(whole);
        const mesh::extruded_set full(cells, 4), half(cells, 5);
        test::on_each_backend(where, [&](const auto& backend, st::data_place place) {
            mesh::extruded_data<double[2]> given(full);
            for (index_t cell = 0; cell < cells.size(); ++cell)
                for (int k = 0; k < 4; ++k) given[1](cell, k) = static_cast<double>(cells.number(cell) + k);
            const auto values = given.copied_to(place);
            mesh::extruded_data<double> sums(half, place);
            mesh::data<double> weights(cells, place), bottoms(cells, place);
            weights.fill(2);
            st::run(backend, downward, sum = sums.columns(), x = values.columns(), weight = weights.columns(),
                    surface = bottoms.columns());
            const auto found = sums.copied_to({});
            const auto found_bottoms = bottoms.copied_to({});
            for (index_t cell = 0; cell < cells.size(); ++cell) {
                CHECK(found(cell, 2) == 2 * (2 * cells.number(cell) + 5));
                CHECK(found_bottoms(cell) == 2 * (4 * cells.number(cell) + 6));
            }
        });
    });
    const mesh::set pair("cells", 2);
    CHECK_REFUSED(mesh::extruded_data<double>(mesh::extruded_set(pair, {{0, 1}, {0, 2}})).columns(),
                  "each have their own layers");
}

}  // namespace
