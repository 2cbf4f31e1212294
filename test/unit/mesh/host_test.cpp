// What a mesh is made of, what is refused, and how threads share a loop.
#include <thread>

#include "sample.hpp"

namespace {

using st::index_t;

constexpr st::backend::reference plainly{};

struct add_to_first {
    STENCIL_FN void operator()(auto out, auto in) const { out(0) += in(); }
};

struct assign {
    STENCIL_FN void operator()(auto out, auto in) const { out() = in(); }
};

struct strip {
    mesh::set cells{"cells", 2}, vertices{"vertices", 4};
    mesh::map<3> corners{cells, vertices, {0, 1, 2, 1, 2, 3}};
};

TEST_CASE("sets, subsets and ranges") {
    const mesh::set cells("cells", 10);
    const mesh::subset some(cells, std::vector<unsigned char>{7, 2, 7, 9});
    CHECK(some.size() == 3);
    CHECK(some[0] == 2);
    CHECK(some.range(1, 3).range(1, 2)[0] == 9);
    CHECK(cells.range(4, 5)[0] == 4);
    CHECK(mesh::subset(cells, {}).size() == 0);
    CHECK(cells != mesh::set("cells", 10));
    CHECK_REFUSED(mesh::set("cells", -1), "'cells' cannot have -1 elements");
    CHECK_REFUSED(mesh::set("cells", index_t{1} << 31), "cannot have 2147483648 elements");
    CHECK_REFUSED(mesh::subset(cells, {10}), "no element 10 in 'cells', which has 10");
    CHECK_REFUSED(some.range(2, 4), "no range [2, 4) in 3 elements");
    CHECK_REFUSED(some[3], "no element at position 3");
    CHECK_REFUSED(some[std::numeric_limits<index_t>::max()], "no element at position");

    const mesh::extruded_set columns(mesh::set("two", 2), {{1, 3}, {2, 7}});
    CHECK(columns.size() == 7);
    CHECK(columns.index(1, 2) == 2);
    CHECK_REFUSED(columns.index(1, 1), "no layer 1 in column 1 of 'two', which has [2, 7)");
    CHECK_REFUSED(mesh::extruded_set(cells, -1), "cannot have the layers [0, -1)");
    CHECK_REFUSED(mesh::extruded_set(cells, {{0, 1}, {0, 2}}),
                  "was given 2 ranges of layers, but needs one for each of 10");
    CHECK_REFUSED(columns.over(some), "the subset is of another set, 'cells'");
    CHECK_REFUSED(mesh::extruded_set(cells, 2).over(some).over(cells), "have already been chosen");
}

TEST_CASE_FIXTURE(strip, "maps are checked, composed and joined") {
    using rows = std::vector<std::vector<int>>;
    CHECK(mesh::map<3>(cells, vertices, rows{{0, 1, 2}, {1, 2, 3}})(1, 2) == 3);
    CHECK_REFUSED(mesh::map<3>(cells, vertices, rows{{0, 1}, {2, 1, 2, 3}}), "was given a row of 2 numbers");
    CHECK_REFUSED(mesh::map<3>(cells, vertices, {0, 1, 2}), "was given 3 numbers, but needs 3 for each of 2");
    CHECK_REFUSED(mesh::map<1>(cells, vertices, {0, 4}),
                  "entry 0 of element 1 in the map from 'cells' to 'vertices' is 4");
    CHECK_REFUSED(mesh::map<1>(cells, vertices, {0, -1}), "use a mesh::partial_map");
    CHECK_REFUSED(mesh::partial_map<1>(cells, vertices, {0, -2}), "is -2");
    CHECK_REFUSED(mesh::partial_map<1>(cells, vertices, std::vector<std::size_t>{0, ~std::size_t{}}),
                  "is 9223372036854775807");
    CHECK_REFUSED(corners(0, 3), "no entry 3");
    CHECK_REFUSED(corners.with_offsets({0, 0, 1 << 30}), "cannot have an offset");

    const mesh::partial_map<2> next =
        mesh::partial_map<2>(cells, cells, {mesh::missing, 1, 0, mesh::missing}).with_offsets({0, 5});
    const mesh::partial_map<6> far = mesh::compose(next, corners.with_offsets({0, 1, 2}));
    CHECK(far(0, 2) == mesh::missing);
    CHECK(far(0, 5) == 3);
    CHECK(far.offset(4) == 6);
    CHECK(far.to() == vertices);
    CHECK(mesh::join(corners, far)(0, 8) == 3);
    CHECK_REFUSED(mesh::compose(corners, next), "cannot be followed by the map from 'cells' to 'cells'");
    CHECK_REFUSED(mesh::join(corners, next), "between the same two sets");
}

TEST_CASE_FIXTURE(strip, "data has its layout, and copies are deep") {
    double numbers[24]{};
    mesh::data<double[2][3]> own(vertices, numbers, 24);
    own[1][0](2) = 5;
    CHECK(numbers[2 * 6 + 3] == 5);
    auto copy = own;
    copy.fill(1);
    CHECK(own.view()[1][0](2) == 5);
    const auto moved = std::move(copy);
    CHECK(moved[0][2](3) == 1);
    CHECK_REFUSED(mesh::data<double>(vertices, numbers, 24), "has 4 numbers, but the array has 24");
    CHECK_REFUSED(own[2], "no component 2");
    CHECK_REFUSED(own[0][0](4), "no element 4 in 'vertices'");

    mesh::extruded_data<double[2]> layers(mesh::extruded_set(vertices, 3), numbers, 24);
    layers[1](2, 1) = 7;
    CHECK(numbers[12 + 2 * 3 + 1] == 7);
    CHECK_REFUSED(mesh::extruded_data<double>(mesh::extruded_set(mesh::set("many", 1 << 30), 1 << 28)), "valid size");
}

TEST_CASE_FIXTURE(strip, "a loop that is refused writes nothing") {
    mesh::data<double> on_cells(cells), on_vertices(vertices), alike(mesh::set("vertices", 4));
    on_cells.fill(1);
    const auto add = [&](const mesh::set& over, auto& out, const auto& in) {
        mesh::for_each(plainly, over, add_to_first{}, mesh::increment(out, corners), mesh::read(in));
    };
    CHECK_REFUSED(
        add(vertices, alike, on_vertices),
        "add_to_first goes through the map from 'cells' to 'vertices', but the loop is over another set, 'vertices'");
    CHECK_REFUSED(add(cells, alike, on_cells), "which leads to another set");
    CHECK_REFUSED(add(cells, on_vertices, alike), "is on 'vertices', but the loop is over another set, 'cells'");
    CHECK_REFUSED(mesh::for_each(plainly, cells, assign{}, mesh::write(on_cells), mesh::read(on_cells)),
                  "overlaps argument 1: one has the access read, and the other write");
    double numbers[5]{};
    mesh::data<double> first(vertices, numbers, 4), second(vertices, numbers + 1, 4);
    CHECK_REFUSED(mesh::for_each(plainly, vertices, assign{}, mesh::write(first), mesh::read(second)), "overlaps");
    const mesh::data<double> elsewhere(vertices, numbers, 4, st::data_place::device(9));
    CHECK_REFUSED(mesh::for_each(plainly, vertices, assign{}, mesh::write(on_vertices), mesh::read(elsewhere)),
                  "'argument 2' is on device 9");
    CHECK_REFUSED(mesh::for_each(plainly, vertices, assign{}, mesh::write(on_vertices), mesh::read(alike)),
                  "only if one is a copy of the other");
    CHECK(on_vertices(1) == 0);

    const mesh::extruded_set prisms(cells, 3);
    mesh::extruded_data<double> nodes(mesh::extruded_set(vertices, 3));
    const auto above = corners.with_offsets({1, 1, 1});
    const auto add_in = [&](const mesh::extruded_subset& over) {
        mesh::for_each(plainly, over, add_to_first{}, mesh::increment(nodes, above), mesh::read(on_cells));
    };
    CHECK_REFUSED(add_in(prisms), "needs layer 3 in column 0 of 'vertices', which has [0, 3)");
    CHECK(nodes(0, 1) == 0);
    add_in(prisms.bottom());
    CHECK(nodes(0, 1) == 1);
}

struct first_entry {
    STENCIL_FN void operator()(auto a) const { a(0, 2) += 1; }
};

TEST_CASE_FIXTURE(strip, "a sparsity is in compressed rows, and a matrix keeps to it") {
    const mesh::sparsity all(corners, corners), part(vertices, vertices, {{cells.range(0, 1), corners, corners}});
    CHECK(std::ranges::equal(all.row_starts(), std::array{0, 3, 7, 11, 14}));
    CHECK(std::ranges::equal(part.column_indices(), std::array{0, 1, 2, 0, 1, 2, 0, 1, 2, 3}));
    CHECK_REFUSED(mesh::sparsity(cells, vertices, {{cells, corners, corners}}), "a row of the sparsity is on 'cells'");

    mesh::matrix<double> a(part);
    const auto assemble = [&](const mesh::subset& over) {
        mesh::for_each(plainly, over, first_entry{}, mesh::increment(a, corners, corners));
    };
    CHECK_REFUSED(assemble(cells), "element 1 gives argument 1 of");
    CHECK(a(0, 2) == 0);
    assemble(cells.range(0, 1));
    CHECK(a(0, 2) == 1);
    CHECK(a(3, 0) == 0);
    CHECK_REFUSED(a(4, 0), "outside a matrix of 4 x 4");
    CHECK_REFUSED(a.mask_rows(cells), "the mask is of another set");
    CHECK_REFUSED(a.mask_columns(vertices, mesh::component{1}), "no component 1");
}

struct beyond {
    STENCIL_FN void operator()(auto out) const { out(3) += 1; }
};

TEST_CASE_FIXTURE(strip, "an entry out of range is an error") {
    mesh::data<double> u(vertices);
    CHECK_REFUSED(mesh::for_each(plainly, cells, beyond{}, mesh::increment(u, corners)),
                  "beyond asks for entry 3 of an argument that has 0 to 2");
    CHECK_REFUSED(mesh::for_each(st::backend::openmp{}, cells, beyond{}, mesh::increment(u, corners)), "entry 3");
}

struct picky {
    static constexpr bool plain_numbers = true;

    void operator()(auto element) const {
        if (element() == 700) throw st::error("not 700");
    }
};

TEST_CASE("what a functor throws on any thread comes to the caller") {
    CHECK_REFUSED(
        mesh::for_each(st::backend::openmp{.threads = 3}, mesh::set("cells", 1000), picky{}, mesh::element_number),
        "not 700");
}

TEST_CASE("threads give the same bits from run to run, and with a tile on any number of them") {
    const test::sample whole(1, 20000, 1);
    mesh::data<double> in(whole.cells);
    for (index_t n = 0; n < whole.cells.size(); ++n) in(n) = std::exp(20 * test::noise(1, n, 0, 0));
    const auto result = [&](st::backend::openmp backend) {
        std::vector<double> sums(static_cast<std::size_t>(whole.vertices.size()));
        mesh::data<double> out(whole.vertices, sums.data(), std::ssize(sums));  // NOLINT(misc-const-correctness)

        mesh::for_each(backend, whole.cells, add_to_first{}, mesh::increment(out, whole.corners), mesh::read(in));
        return sums;
    };
    const auto first = result({.threads = 3});
    std::vector<double> from_another_thread;
    std::thread other([&] { from_another_thread = result({.threads = 3}); });
    CHECK(result({.threads = 3}) == first);
    other.join();
    CHECK(from_another_thread == first);
    CHECK(result({.threads = 1, .tile = {100}}) == result({.threads = 4, .tile = {100}}));
}

TEST_CASE("no two threads have one target in one colour, and all have work") {
    for (unsigned seed = 1; seed < 8; ++seed) {
        const test::sample whole(seed, 60000, 1);
        const mesh::detail::selection& over = mesh::detail::inside::of(whole.cells);
        const std::unique_ptr<const mesh::detail::schedule> plan(mesh::detail::blocks_for(
            over, {over.items},
            {{mesh::detail::layout_of(whole.vertices).base.get(), mesh::detail::inside::of(whole.corners).get()}}, 3,
            0));
        // Where many cells meet at one vertex, there is nothing to share.
        CHECK(plan->threads == (seed % 4 == 3 ? 1 : 3));
        std::map<index_t, index_t> last_share;
        index_t cells = 0, races = 0;
        for (index_t share = 0; share + 1 < plan->shares.size(); ++share)
            for (index_t block = plan->shares[share]; block < plan->shares[share + 1]; ++block)
                for (index_t cell = plan->blocks[block].lower; cell < plan->blocks[block].upper; ++cell, ++cells)
                    for (int n = 0; n < 3; ++n) {
                        const index_t earlier =
                            std::exchange(last_share.try_emplace(whole.corners(cell, n), share).first->second, share);
                        races += earlier != share && earlier / plan->threads == share / plan->threads ? 1 : 0;
                    }
        CHECK(cells == whole.cells.size());
        CHECK(races == 0);
    }
}

template <int Rounds>
struct roots {
    STENCIL_FN void operator()(auto out, auto in) const {
        for (int n = 0; n < Rounds; n += out.has(0)) out(0) += st::sqrt(in() + n);
    }
};

template <class Functor, int Arity>
constexpr bool takes_vectors =
    mesh::detail::loop_code<Functor, false, double, st::detail::indices<2>,
                            mesh::detail::flat_operand<mesh::detail::mode::increment, double, Arity, false>,
                            mesh::detail::flat_operand<mesh::detail::mode::read, double, 0, false>>::takes_vectors();

static_assert(takes_vectors<roots<3>, 3> && !takes_vectors<roots<1>, 3> && takes_vectors<assign, 0>);

}  // namespace
