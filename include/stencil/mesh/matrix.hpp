// Sparse matrices that loops assemble.
#pragma once

#include <map>
#include <memory>

#include "stencil/data/field.hpp"
#include "stencil/mesh/access.hpp"
#include "stencil/mesh/exchange.hpp"
#include "stencil/mesh/sparsity.hpp"

namespace stencil::mesh {

/// Limits a mask to one component of each block.
struct component {
    static constexpr int all = -1;
    int index = all;
};

namespace detail {

/// The numbers of a matrix that each assembly ends by setting.
template <class T>
struct fixed_entries {
    table<index_t> positions;
    table<T> values;
};

inline bool takes(component only, int index) { return only.index == component::all || only.index == index; }

/// A flag for each node of `set`, on for those of `chosen` on any rank.
inline sequence<char> marks_of(const selection& chosen, const layout& set, const char* what, mesh::component only,
                               int components) {
    sequence<char> marks;
    on_all_ranks(*set.base, "mask", [&] {
        if (chosen.whole.get() != &set)
            fail("the matrix has its %s on %s'%s', but the mask is of another set. Use a part of that one.", what,
                 set.extruded ? "an extrusion of " : "", set.name());
        if (only.index < component::all || only.index >= components)
            fail("there is no component %d in the %s of a matrix whose blocks have %d.", only.index, what, components);
        marks = sequence<char>(set.nodes);
        chosen.for_each_node([&](int element, int layer) { marks[set.find(element, layer)] = 1; });
    });
    if (set.shared) update_ghosts(*set.base->ranks->link, *set.shared, marks.data(), 1);
    return marks;
}

template <class T>
struct matrix_state {
    sparsity kept;
    field<T, axes::i> values;
    std::shared_ptr<const fixed_entries<T>> fixed{};
};

}  // namespace detail

/// A matrix in compressed sparse rows. `T` is `float` or `double`, or a block of those such as `double[3][3]`, which
/// is kept a row at a time. It starts as zeros, and a copy is a deep one.
template <class T>
class matrix {
public:
    using element_type = detail::element_in<T>;
    static_assert((std::is_same_v<element_type, float> || std::is_same_v<element_type, double>) &&
                      (std::rank_v<T> == 0 || (std::rank_v<T> == 2 && std::extent_v<T> > 0)),
                  "stencil: a matrix holds float or double, or blocks of those such as double[2][2].");

    static constexpr int block_rows = std::is_array_v<T> ? int{std::extent_v<T>} : 1;
    static constexpr int block_columns = std::is_array_v<T> ? int{std::extent_v<T, 1>} : 1;

    /// Throws `error` if the memory cannot be had.
    explicit matrix(const mesh::sparsity& kept, data_place place = {})
        : state_{kept, field<element_type, axes::i>(kept.size() * block, {}, place)} {}

    /// With its masks. Throws `error` if the memory cannot be had.
    matrix copied_to(data_place place) const {
        return matrix({state_.kept, state_.values.copied_to(place), state_.fixed});
    }

    void fill(element_type value) { state_.values.fill(value); }

    /// Zero if the entry is not kept. With blocks, the row of component `c` of node `n` is `n * block_rows + c`, and
    /// likewise the column. Throws `error` outside the matrix, or if the memory is a device's.
    element_type operator()(index_t row, index_t column) const {
        if (row < 0 || row >= sparsity().rows() * block_rows || column < 0 ||
            column >= sparsity().columns() * block_columns)
            detail::fail("(%td, %td) is outside a matrix of %td x %td.", row, column, sparsity().rows() * block_rows,
                         sparsity().columns() * block_columns);
        const index_t found = kept().position(row / block_rows, column / block_columns);
        return found < 0 ? 0 : state_.values(found * block + row % block_rows * block_columns + column % block_columns);
    }

    // After each later loop that assembles, these two leave zeros in the rows or columns of some nodes: for all their
    // components, or for one. They throw `error` if the nodes are of another set, or there is no such component.

    /// A square matrix has `diagonal` where such a row meets its own column.
    template <detail::any_subset Nodes>
    void mask_rows(const Nodes& nodes, element_type diagonal = 1, mesh::component only = {}) {
        const auto marks = detail::marks_of(detail::inside::of(nodes), *kept().rows, "rows", only, block_rows);
        const bool square = kept().rows == kept().columns && block_rows == block_columns;
        fix([&](auto& fixed, index_t position, index_t row, int i, index_t column, int j) {
            if (marks[row] != 0 && detail::takes(only, i))
                fixed[position] = square && row == column && i == j && row < kept().rows->own_nodes ? diagonal : 0;
        });
    }
    /// It leaves the diagonal of a masked row alone.
    template <detail::any_subset Nodes>
    void mask_columns(const Nodes& nodes, mesh::component only = {}) {
        const auto marks = detail::marks_of(detail::inside::of(nodes), *kept().columns, "columns", only, block_columns);
        fix([&](auto& fixed, index_t position, index_t /*row*/, int /*i*/, index_t column, int j) {
            if (marks[column] != 0 && detail::takes(only, j)) fixed.try_emplace(position, 0);
        });
    }

    const mesh::sparsity& sparsity() const { return state_.kept; }
    /// The numbers of all the entries, in the order of the sparsity.
    view<element_type, axes::i> values() { return state_.values.view(); }
    view<const element_type, axes::i> values() const { return state_.values.view(); }
    data_place place() const { return state_.values.place(); }

private:
    friend struct detail::inside;
    static constexpr int block = block_rows * block_columns;

    explicit matrix(detail::matrix_state<element_type> state) : state_(std::move(state)) {}

    const detail::pattern& kept() const { return *detail::inside::of(state_.kept); }

    /// Calls `decide(fixed, position, row, i, column, j)` for each number.
    void fix(auto decide) {
        state_.fixed = detail::allocating("a mask", [&] { return fixed_with(decide); });
    }

    std::shared_ptr<const detail::fixed_entries<element_type>> fixed_with(auto decide) const {
        std::map<index_t, element_type> fixed;
        for (index_t n = 0; state_.fixed && n < state_.fixed->values.items.size(); ++n)
            fixed.emplace_hint(fixed.end(), state_.fixed->positions.items[n], state_.fixed->values.items[n]);
        for (index_t row = 0; row < sparsity().rows(); ++row)
            for (index_t entry = kept().starts.items[row]; entry < kept().starts.items[row + 1]; ++entry)
                for (int n = 0; n < block; ++n)
                    decide(fixed, entry * block + n, row, n / block_columns, kept().indices.items[entry],
                           n % block_columns);
        detail::sequence<index_t> positions;
        detail::sequence<element_type> numbers;
        for (const auto& [position, number] : fixed) {
            positions.push_back(position);
            numbers.push_back(number);
        }
        return std::shared_ptr<const detail::fixed_entries<element_type>>(new detail::fixed_entries<element_type>{
            detail::table(std::move(positions)), detail::table(std::move(numbers))});
    }

    detail::matrix_state<element_type> state_;
};

}  // namespace stencil::mesh
