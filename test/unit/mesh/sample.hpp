// Seeded random meshes, and plain arrays beside their data. All values are small whole numbers, so that any order of
// additions gives the same bits.
#pragma once

#include <random>

#include "world.hpp"

namespace test {

/// A whole set as plain arrays. A flat one has the layer 0 alone.
struct plain_set {
    std::vector<mesh::layer_range> columns;
    bool periodic = false;

    index_t size() const { return std::ssize(columns); }
    mesh::layer_range operator[](index_t element) const { return columns.begin()[element]; }

    static constexpr index_t most_layers = 200;
    /// A number for each node, or -1 if there is none.
    index_t find(index_t element, index_t layer = 0) const {
        if (element < 0) return -1;
        const auto [first, last] = (*this)[element];
        while (periodic && first < last && (layer < first || layer >= last))
            layer += layer < first ? last - first : first - last;
        return layer >= first && layer < last ? element * most_layers + layer : -1;
    }
};

inline plain_set flat(index_t size) { return {std::vector<mesh::layer_range>(static_cast<std::size_t>(size), {0, 1})}; }

/// Data, and what it should hold. A node's first value follows from its number.
template <class T, class Set = mesh::set>
class checked {
public:
    mesh::data<T, Set> data;

    checked(const Set& set, unsigned seed, st::data_place place) : data(set), seed_(seed) {
        for_each_number(data,
                        [this](auto& number, index_t node, int c) { number = static_cast<element>(first(node, c)); });
        data = data.copied_to(place);
    }

    /// A missing node reads as zero, and takes no writes.
    double& operator()(index_t node, int c = 0) {
        return node < 0 ? nowhere_ = 0 : right_.try_emplace({node, c}, first(node, c)).first->second;
    }

    int mismatches() {
        int count = 0;
        auto found = data.copied_to(st::data_place::host());
        for_each_number(found,
                        [&](double number, index_t node, int c) { count += number != (*this)(node, c) ? 1 : 0; });
        return count;
    }

private:
    using element = std::remove_extent_t<T>;

    double first(index_t node, int c) const { return std::round(8 * noise(seed_, node, c, 0)); }

    static void for_each_number(mesh::data<T, Set>& all, auto action) {
        const auto visit = [&](auto&& part, int c) {
            if constexpr (std::is_same_v<Set, mesh::set>) {
                for (index_t n = 0; n < all.on().size(); ++n)
                    action(part(n), all.on().number(n) * plain_set::most_layers, c);
            } else {
                for (index_t n = 0; n < all.on().base().size(); ++n)
                    for (auto [k, last] = all.on().layers_of(n); k < last; ++k)
                        action(part(n, k), all.on().base().number(n) * plain_set::most_layers + k, c);
            }
        };
        if constexpr (std::is_array_v<T>)
            for (int c = 0; c < int{std::extent_v<T>}; ++c) visit(all[c], c);
        else
            visit(all, 0);
    }

    unsigned seed_;
    std::map<std::pair<index_t, int>, double> right_;
    double nowhere_ = 0;
};

struct sample {
    std::mt19937 random;
    mesh::set cells, vertices;
    mesh::map<3> corners;             ///< A cell may have one vertex twice.
    mesh::partial_map<2> neighbours;  ///< Among the cells.
    mesh::subset chosen{cells};
    std::vector<int> cell_owners, vertex_owners;

    int below(index_t limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); }

    /// Seeds differ in size, and in how far apart in number the things are that a cell touches.
    sample(unsigned seed, index_t most_cells, int ranks) : random(seed) {
        const index_t count = seed == 0 ? 1 : 1 + below(most_cells) / 2 + most_cells / 2, points = 1 + count / 2;
        const index_t spread = seed % 3 == 0 ? count : 7;
        cells = {"cells", count};
        vertices = {"vertices", points};
        std::vector<index_t> own, others, some;
        for (index_t cell = 0; cell < count; ++cell) {
            for (int n = 0; n < 3; ++n)
                own.push_back(seed % 4 == 3 && below(8) == 0 ? 0 : (cell / 2 + below(spread)) % points);
            for (int n = 0; n < 2; ++n)
                others.push_back(below(5) == 0 ? mesh::missing : (cell + below(spread)) % count);
            if (below(3) > 0) some.push_back(below(count));
            cell_owners.push_back(seed % 2 == 0 ? below(ranks) : static_cast<int>(cell * ranks / count));
        }
        for (index_t vertex = 0; vertex < points; ++vertex)
            vertex_owners.push_back(cell_owners.begin()[std::min(2 * vertex, count - 1)]);
        corners = {cells, vertices, own};
        neighbours = {cells, cells, others};
        chosen = seed % 3 == 0 ? cells : seed % 3 == 1 ? cells.range(count / 9, count) : mesh::subset(cells, some);
    }

    division divided(const world& where) const {
        return {where, {{cells, cell_owners}, {vertices, vertex_owners}}, {corners, neighbours}};
    }
};

}  // namespace test
