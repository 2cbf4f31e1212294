// Loops over extruded meshes, on every back end and in every world, against plain loops.
#include "sample.hpp"

namespace {

using st::index_t;
using test::checked, test::plain_set;
template <class T>
using layered = checked<T, mesh::extruded_set>;

constexpr unsigned seeds = 12;

/// This rank's part of an extrusion.
mesh::extruded_set extruded(const mesh::set& base, const plain_set& whole) {
    const auto kind = whole.periodic ? mesh::extrusion::periodic : mesh::extrusion::bounded;
    if (std::ranges::count(whole.columns, mesh::layer_range{0, whole[0].last}) == whole.size())
        return {base, whole[0].last, kind};
    return {base, test::listed(base.size(), [&](index_t n) { return whole[base.number(n)]; }), kind};
}

/// The vertices' columns hold all the corners of the cells'.
struct extruded_sample : test::sample {
    plain_set prisms, nodes;
    int part;  ///< Of each column.

    extruded_sample(unsigned seed, int ranks)
        : sample(seed, 40, ranks), part(seed < 6 ? 0 : static_cast<int>(seed) % 5) {
        const bool alike = seed % 2 == 0;
        const index_t height = seed == 2 ? 150 : seed == 4 ? 2 : 1 + below(40);
        prisms.periodic = nodes.periodic = (seed % 4 >= 2 && seed != 2) || seed == 4;
        nodes.columns.resize(static_cast<std::size_t>(vertices.size()),
                             {alike ? 0 : height, height + (nodes.periodic ? 0 : 1)});
        for (index_t cell = 0; cell < cells.size(); ++cell) {
            const index_t first = alike ? 0 : below(height);
            prisms.columns.push_back({first, alike ? height : first + below(height - first + 1)});
            for (int n = 0; n < 3; ++n)
                nodes.columns.begin()[corners(cell, n)].first = std::min(nodes[corners(cell, n)].first, first);
        }
    }

    mesh::extruded_subset loop(const mesh::extruded_set& all, const test::division& local) const {
        const mesh::extruded_subset parts[] = {all, all.bottom(), all.top(), all.interior_facets(),
                                               all.within({3, 22})};
        return parts[part].over(local(chosen));
    }

    void for_each_layer(const auto& action) const {
        for (index_t item = 0; item < chosen.size(); ++item) {
            const auto [first, last] = prisms[chosen[item]];
            for (index_t k = first; k < last; ++k)
                if (const bool taken[] = {true, k == first, k == last - 1, k > first || prisms.periodic,
                                          k >= 3 && k < 22};
                    taken[part])
                    action(chosen[item], k);
        }
    }
};

void on_samples(const auto& action) {
    test::in_each_world([&](const test::world& where) {
        for (unsigned seed = 0; seed < seeds; ++seed) {
            INFO("seed ", seed);
            const extruded_sample whole(seed, where.ranks);
            const test::division local = whole.divided(where);
            const mesh::extruded_set prisms = extruded(local(whole.cells), whole.prisms),
                                     nodes = extruded(local(whole.vertices), whole.nodes);
            test::on_each_backend(where, [&](const auto& backend, st::data_place place) {
                action(where, whole, local, prisms, nodes, backend, place);
            });
        }
    });
}

struct in_columns {
    STENCIL_FN void operator()(auto r, auto gain, auto out, auto base, auto u, auto q, auto weight, auto total,
                               auto k) const {
        auto amount = u[1](0) - u[0](3) + q(1) * weight(0) + k();
        // Spare lanes, which hold zeros, must not keep this going.
        for (auto rest = st::abs(q(0)) + 1; rest < 5; rest *= 2) amount += 1;
        for (int n = 0; n < 4; ++n) r(n) += amount * n;
        gain(0) += st::select(q.has(1), amount, 100);
        gain(1) -= weight.has(1);
        if (amount > 0) out() = amount;
        base(2) += amount;
        total() += amount;
    }
};

TEST_CASE("increments and writes in random columns") {
    on_samples([](const test::world& /*where*/, const extruded_sample& whole, const test::division& local,
                  const mesh::extruded_set& prisms, const mesh::extruded_set& nodes, const auto& backend,
                  st::data_place place) {
        const mesh::map<3> corners = local(whole.corners);
        // The first corner comes twice, so one entry's vector overlaps another's.
        const auto firsts = test::listed(prisms.base().size(), [&](index_t cell) { return corners(cell, 0); });
        const auto four =
            mesh::join(corners, mesh::map<1>(corners.from(), corners.to(), firsts)).with_offsets({0, 1, 0, 1});
        const auto neighbours = local(whole.neighbours.with_offsets({-1, 2}));
        layered<double> r(nodes, 1, place), out(prisms, 2, place), q(prisms, 3, place);
        layered<int> gain(prisms, 4, place);
        layered<float[2]> u(nodes, 5, place);  // NOLINT(misc-const-correctness): it notes what is looked up.

        checked<double> base(nodes.base(), 6, place), weight(prisms.base(), 7, place);
        double total = 0, right_total = 0;
        mesh::for_each(backend, whole.loop(prisms, local), in_columns{}, mesh::increment(r.data, four),
                       mesh::increment(gain.data, neighbours), mesh::write(out.data),
                       mesh::increment(base.data, corners), mesh::read(u.data, four), mesh::read(q.data, neighbours),
                       mesh::read(weight.data, neighbours), mesh::increment(total), mesh::layer_number);

        const plain_set flat = test::flat(whole.cells.size());
        whole.for_each_layer([&](index_t cell, index_t k) {
            const auto node = [&](int n) { return whole.nodes.find(whole.corners(cell, n % 3), k + n % 2); };
            const auto next = [&](int n) {
                return whole.prisms.find(whole.neighbours(cell, n), k - 1 + index_t{3} * n);
            };
            const double rest = std::abs(q(next(0))) + 1;
            const double amount = u(node(0), 1) - u(node(3), 0) +
                                  q(next(1)) * weight(flat.find(whole.neighbours(cell, 0))) + static_cast<double>(k) +
                                  (rest < 2   ? 3
                                   : rest < 3 ? 2
                                   : rest < 5 ? 1
                                              : 0);
            for (int n = 0; n < 4; ++n) r(node(n)) += amount * n;
            gain(next(0)) += next(1) >= 0 ? amount : 100;
            gain(next(1)) -= whole.neighbours(cell, 1) >= 0 ? 1 : 0;
            if (amount > 0) out(whole.prisms.find(cell, k)) = amount;
            base(flat.find(whole.corners(cell, 2))) += amount;
            right_total += amount;
        });
        CHECK(r.mismatches() == 0);
        CHECK(gain.mismatches() == 0);
        CHECK(out.mismatches() == 0);
        CHECK(base.mismatches() == 0);
        CHECK(total == right_total);
    });
}

struct sweep {
    STENCIL_FN void operator()(auto sums, auto digest) const {
        sums(1) += sums(0) % 3;
        digest() = (3 * digest() + sums(1)) % 1000;
    }
};

TEST_CASE("layers that read and write the same nodes take turns from the bottom up") {
    on_samples([](const test::world& /*where*/, const extruded_sample& whole, const test::division& local,
                  const mesh::extruded_set& prisms, const mesh::extruded_set& /*nodes*/, const auto& backend,
                  st::data_place place) {
        layered<int> sums(prisms, 1, place);
        checked<int> digest(prisms.base(), 2, place);
        const mesh::partial_map<2> pair = mesh::vertical(prisms.base(), {-1, 0});
        mesh::for_each(backend, whole.loop(prisms, local), sweep{}, mesh::read_write(sums.data, pair),
                       mesh::read_write(digest.data));
        whole.for_each_layer([&](index_t cell, index_t k) {
            const double own = sums(whole.prisms.find(cell, k)) += std::fmod(sums(whole.prisms.find(cell, k - 1)), 3);
            double& all = digest(cell * plain_set::most_layers);
            all = std::fmod(3 * all + own, 1000);
        });
        CHECK(sums.mismatches() == 0);
        CHECK(digest.mismatches() == 0);
    });
}

struct limits_and_matrix {
    STENCIL_FN void operator()(auto least, auto a, auto q) const {
        for (int n = 0; n < 3; ++n) {
            least(n) = q() + n;
            a(n, (n + 1) % 3) += q();
        }
    }
};

TEST_CASE("a minimum and a matrix in random columns") {
    on_samples([](const test::world& where, const extruded_sample& whole, const test::division& local,
                  const mesh::extruded_set& prisms, const mesh::extruded_set& nodes, const auto& backend,
                  st::data_place place) {
        const mesh::map<3> corners = local(whole.corners).with_offsets({0, 1, 1});
        const mesh::extruded_subset loop = whole.loop(prisms, local);
        layered<double> least(nodes, 1, place), q(prisms, 2, place);
        mesh::matrix<double> a(mesh::sparsity(nodes, nodes, {{loop, corners, corners}}), place);
        a.mask_rows(nodes.top(), 0);
        mesh::for_each(backend, loop, limits_and_matrix{}, mesh::min(least.data, corners),
                       mesh::increment(a, corners, corners), mesh::read(q.data));

        // The matrix is compared by its product with a vector.
        const auto factor = [](index_t node) { return static_cast<double>(node % 13); };
        std::vector<double> product(static_cast<std::size_t>(whole.nodes.size() * plain_set::most_layers)),
            right = product;
        whole.for_each_layer([&](index_t cell, index_t k) {
            const auto node = [&](int n) { return whole.nodes.find(whole.corners(cell, n), n == 0 ? k : k + 1); };
            const double own = q(whole.prisms.find(cell, k));
            for (int n = 0; n < 3; ++n) {
                least(node(n)) = std::min(least(node(n)), own + n);
                if (node(n) % plain_set::most_layers != whole.nodes[whole.corners(cell, n)].last - 1)
                    right.begin()[node(n)] += own * factor(node((n + 1) % 3));
            }
        });
        std::vector<index_t> numbers(static_cast<std::size_t>(a.sparsity().rows()));
        for (index_t n = 0; n < nodes.base().size() + nodes.base().ghosts(); ++n)
            for (auto [k, last] = nodes.layers_of(n); k < last; ++k)
                numbers.begin()[nodes.index(n, k)] = whole.nodes.find(nodes.base().number(n), k);
        const auto found = a.copied_to(st::data_place::host());
        for (std::size_t row = 0; row < numbers.size(); ++row)
            for (int n = a.sparsity().row_starts()[row]; n < a.sparsity().row_starts()[row + 1]; ++n)
                product.begin()[numbers[row]] +=
                    found.values()(n) * factor(numbers.begin()[a.sparsity().column_indices().begin()[n]]);
        where.add_up(product);
        CHECK(least.mismatches() == 0);
        CHECK(product == right);
    });
}

}  // namespace
