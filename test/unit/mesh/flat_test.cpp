// Loops over flat meshes, on every back end and in every world, against plain loops.
#include "sample.hpp"

// The check misses that a loop writes its arguments.
// NOLINTBEGIN(misc-const-correctness)
namespace {

using st::index_t;
using test::checked;

constexpr unsigned seeds = 6;

/// With many rounds, which change nothing, it is costly enough to take vectors.
template <int Rounds>
struct everything {
    // nvcc 13.0 crashes on ten auto parameters.
    template <class Sum, class Least, class Most>
    STENCIL_FN void operator()(Sum sum, Sum again, Least least, Most most, auto mark, auto own, auto pair, auto xy,
                               auto other, auto table, auto totals, auto lowest, auto number) const {
        auto size = st::abs(xy[0](0) - xy[1](2));
        for (int n = 0; n < Rounds; ++n) size = st::sqrt(size * size);
        for (int n = 0; n < sum.arity; ++n) {
            sum(n) += size * table[n]() + xy[1](n);
            least(n) = st::cast<int>(number() % 7) - n;
            if (other(1) > 0) least(n) = -other(1);
        }
        again(1) -= size;
        for (int n = 0; n < 2; ++n) most(n) = other.has(n) ? size : 9;
        if (size > 4) mark() = size > 8;
        own() = 2 * own() + other(0);
        pair[1]() = size;
        totals[0]() += size;
        totals[1]() += 1;
        lowest() = size - xy[0](1);
    }
};

template <int Rounds, class Backend>
void try_everything(const test::sample& whole, const test::division& local, const Backend& backend,
                    st::data_place place) {
    const mesh::set cells = local(whole.cells), vertices = local(whole.vertices);
    const auto corners = local(whole.corners);
    const auto neighbours = local(whole.neighbours);
    checked<double> sum(vertices, 1, place), own(cells, 2, place), other(cells, 3, place);
    checked<int> least(vertices, 4, place);
    checked<float> most(cells, 5, place);
    checked<std::int8_t> mark(cells, 6, place);
    checked<double[2]> xy(vertices, 7, place), pair(cells, 8, place);
    const std::array table{1.0, -2.0, 3.0};
    double totals[2] = {5, 6}, right_totals[2] = {5, 6};
    int lowest = 100, right_lowest = 100;
    const test::plain_set all = test::flat(whole.cells.size());

    // The second round has the kept schedule, and ghosts that are current.
    for (int round = 0; round < 2; ++round) {
        mesh::for_each(backend, local(whole.chosen), everything<Rounds>{}, mesh::increment(sum.data, corners),
                       mesh::increment(sum.data, corners), mesh::min(least.data, corners),
                       mesh::max(most.data, neighbours), mesh::write(mark.data), mesh::read_write(own.data),
                       mesh::write(pair.data), mesh::read(xy.data, corners), mesh::read(other.data, neighbours),
                       mesh::read(table), mesh::increment(totals), mesh::min(lowest), mesh::element_number);
        for (index_t item = 0; item < whole.chosen.size(); ++item) {
            const index_t cell = whole.chosen[item], node = all.find(cell);
            const auto corner = [&](int n) { return all.find(whole.corners(cell, n)); };
            const auto next = [&](int n) { return all.find(whole.neighbours(cell, n)); };
            const double size = std::abs(xy(corner(0), 0) - xy(corner(2), 1));
            for (int n = 0; n < 3; ++n) {
                sum(corner(n)) += size * table.begin()[n] + xy(corner(n), 1);
                least(corner(n)) = std::min(
                    {least(corner(n)), static_cast<double>(cell % 7 - n), other(next(1)) > 0 ? -other(next(1)) : 99});
            }
            sum(corner(1)) -= size;
            for (int n = 0; n < 2; ++n) most(next(n)) = std::max(most(next(n)), size);
            if (size > 4) mark(node) = size > 8 ? 1 : 0;
            own(node) = 2 * own(node) + other(next(0));
            pair(node, 1) = size;
            right_totals[0] += size;
            right_totals[1] += 1;
            right_lowest = std::min(right_lowest, static_cast<int>(size - xy(corner(1), 0)));
        }
    }
    CHECK(sum.mismatches() == 0);
    CHECK(least.mismatches() == 0);
    CHECK(most.mismatches() == 0);
    CHECK(mark.mismatches() == 0);
    CHECK(own.mismatches() == 0);
    CHECK(pair.mismatches() == 0);
    CHECK(std::ranges::equal(totals, right_totals));
    CHECK(lowest == right_lowest);
}

void on_samples(const auto& action) {
    test::in_each_world([&](const test::world& where) {
        for (unsigned seed = 0; seed < seeds; ++seed) {
            INFO("seed ", seed);
            const test::sample whole(seed, seed == 1 ? 2500 : 200, where.ranks);
            const test::division local = whole.divided(where);
            test::on_each_backend(
                where, [&](const auto& backend, st::data_place place) { action(where, whole, local, backend, place); });
        }
    });
}

TEST_CASE("every access on random meshes") {
    on_samples([](const test::world& /*where*/, const auto&... given) {
        try_everything<0>(given...);
        try_everything<16>(given...);
    });
}

/// It has plain numbers, so it can index with data.
struct take_turns {
    static constexpr bool plain_numbers = true;

    STENCIL_FN void operator()(auto copy, auto real_copy, auto count, auto source, auto which) const {
        const int n = which() < 0 ? -which() % 3 : which() % 3;
        const double given = source(n);
        copy(n) = given;
        real_copy(n) = given;
        count(0) = count(0) + given;
    }
};

TEST_CASE("writes through a map keep what is not assigned, and elements take turns to read and write") {
    on_samples([](const test::world& /*where*/, const test::sample& whole, const test::division& local,
                  const auto& backend, st::data_place place) {
        const auto corners = local(whole.corners);
        // The counters are each rank's own, as ranks cannot take turns.
        const mesh::set& cells = corners.from();
        const auto firsts = test::listed(cells.size(), [](index_t cell) { return cell / 70; });
        const mesh::map<1> counter(cells, cells, firsts);
        checked<int> copy(corners.to(), 1, place);
        checked<float> real_copy(corners.to(), 1, place);
        checked<double> source(corners.to(), 2, place), count(cells, 3, place);
        checked<int> which(cells, 4, place);
        mesh::for_each(backend, cells, take_turns{}, mesh::write(copy.data, corners),
                       mesh::write(real_copy.data, corners), mesh::read_write(count.data, counter),
                       mesh::read(source.data, corners), mesh::read(which.data));

        const test::plain_set all = test::flat(whole.cells.size());
        const auto target = [&](index_t cell) {
            return all.find(whole.corners(cell, std::abs(static_cast<int>(which(all.find(cell)))) % 3));
        };
        for (index_t cell = 0; cell < whole.cells.size(); ++cell)
            copy(target(cell)) = real_copy(target(cell)) = source(target(cell));
        for (index_t cell = 0; cell < cells.size(); ++cell)
            count(all.find(cells.number(cell / 70))) += source(target(cells.number(cell)));
        CHECK(copy.mismatches() == 0);
        CHECK(real_copy.mismatches() == 0);
        CHECK(count.mismatches() == 0);
    });
}

struct blocks {
    STENCIL_FN void operator()(auto a, auto b, auto weight) const {
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) a[1][0](i, j) += weight() + i - 2 * j;
            a[0][0](i, i) += 1;
            b(1, i) -= weight() * (i + 1);
        }
    }
};

/// The whole matrix, dense.
template <class T>
std::vector<double> dense(const test::world& where, const mesh::matrix<T>& given, const mesh::set& rows,
                          const mesh::set& columns, index_t height, index_t width) {
    const mesh::matrix<T> a = given.copied_to(st::data_place::host());
    const index_t block = a.block_rows;
    std::vector<double> all(static_cast<std::size_t>(height * width * block * block));
    for (index_t i = 0; i < a.sparsity().rows() * block; ++i)
        for (index_t j = 0; j < a.sparsity().columns() * block; ++j)
            all.begin()[(rows.number(i / block) * block + i % block) * width * block +
                        columns.number(j / block) * block + j % block] += a(i, j);
    where.add_up(all);
    return all;
}

TEST_CASE("matrices with blocks, masks and missing rows") {
    on_samples([](const test::world& where, const test::sample& whole, const test::division& local, const auto& backend,
                  st::data_place place) {
        const index_t size = whole.vertices.size();
        if (size > 150) return;
        const auto corners = local(whole.corners);
        const auto neighbours = local(whole.neighbours);
        mesh::matrix<double[2][2]> a(mesh::sparsity(corners, corners), place);
        mesh::matrix<float> b(mesh::sparsity(neighbours, corners), place);
        a.mask_columns(local(whole.vertices.range(0, size / 4)));
        a.mask_rows(local(whole.vertices.range(0, size / 3)), 7, mesh::component{0});
        checked<double> weight(corners.from(), 1, place);
        mesh::for_each(backend, local(whole.chosen), blocks{}, mesh::increment(a, corners, corners),
                       mesh::increment(b, neighbours, corners), mesh::read(weight.data));

        std::vector<double> right_a(static_cast<std::size_t>(4 * size * size)),
            right_b(static_cast<std::size_t>(whole.cells.size() * size));
        const auto entry = [&](index_t row, index_t column) -> double& {
            return right_a.begin()[row * 2 * size + column];
        };
        for (index_t item = 0; item < whole.chosen.size(); ++item)
            for (int i = 0; i < 3; ++i) {
                const index_t cell = whole.chosen[item], row = whole.corners(cell, i),
                              other = whole.neighbours(cell, 1);
                const double own = weight(cell * test::plain_set::most_layers);
                for (int j = 0; j < 3; ++j) entry(2 * row + 1, 2 * whole.corners(cell, j)) += own + i - 2 * j;
                entry(2 * row, 2 * row) += 1;
                if (other >= 0) right_b.begin()[other * size + row] -= own * (i + 1);
            }
        for (index_t row = 0; row < 2 * size; ++row)
            for (index_t column = 0; column < 2 * size; ++column)
                if (const bool masked = row % 2 == 0 && row / 2 < size / 3; masked || column / 2 < size / 4)
                    entry(row, column) = masked && row == column ? 7 : 0;
        CHECK(dense(where, a, corners.to(), corners.to(), size, size) == right_a);
        CHECK(dense(where, b, corners.from(), corners.to(), whole.cells.size(), size) == right_b);
    });
}

}  // namespace
// NOLINTEND(misc-const-correctness)
