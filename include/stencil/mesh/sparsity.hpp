// Which entries of a matrix are kept, and where each element's matrix goes.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "stencil/mesh/extruded_set.hpp"
#include "stencil/mesh/map.hpp"

namespace stencil::mesh {
namespace detail {

/// Throws `error` unless the map leads from the one set to the other. `who()` starts the message.
void check_ends(const links& map, const layout& from, const layout& to, const auto& who) {
    if (layout_of(map.from).base != from.base)
        fail("%s goes through %s, but the loop is over another set, '%s'. Use a map from that.", who().c_str(),
             map.name().c_str(), from.name());
    if (layout_of(map.to).base != to.base)
        fail("%s is on '%s', but goes through %s, which leads to another set. Use a map to its own.", who().c_str(),
             to.name(), map.name().c_str());
    if (to.extruded && !from.extruded)
        fail("%s is on an extruded set, but the loop is not. Loop over an extrusion of '%s'.", who().c_str(),
             from.name());
}

struct coupled_nodes {
    selection over;
    shared_links rows, columns;
};

/// Calls `action(row, column)` for each entry of one element's matrix, with -1 for what is missing.
void for_each_entry(const links& rows, const layout& row_set, const links& columns, const layout& column_set,
                    int element, int layer, auto action) {
    for (int i = 0; i < rows.arity; ++i) {
        const index_t row = row_set.find(rows(element, i), layer + rows.offsets[i]);
        for (int j = 0; j < columns.arity; ++j)
            action(row, column_set.find(columns(element, j), layer + columns.offsets[j]));
    }
}

/// For each node of a loop's set, the position of each entry of its matrix.
struct slot_table {
    static constexpr int nowhere = -1, not_kept = -2;

    table<int> positions;
    bool keeps_all = std::ranges::find(positions.items, not_kept) == positions.items.end();
};

struct pattern {
    std::shared_ptr<const layout> rows, columns;
    table<int> starts, indices;
    memo<slot_table> slots{};

    int position(index_t row, index_t column) const {
        if (row < 0 || column < 0) return slot_table::nowhere;
        const auto all = indices.items.begin(), last = all + starts.items[row + 1];
        const auto found = std::lower_bound(all + starts.items[row], last, column);
        return found != last && *found == column ? static_cast<int>(found - all) : slot_table::not_kept;
    }

    std::shared_ptr<const slot_table> slots_for(const std::shared_ptr<const layout>& loop, const links& row_map,
                                                const links& column_map) const {
        memo_key key;
        row_map.add_to(key.add(loop->id()));
        column_map.add_to(key);
        return slots.find(key, [&] {
            sequence<int> all;
            all.reserve(
                static_cast<std::size_t>(capped_product(loop->own_nodes, index_t{row_map.arity} * column_map.arity)));
            selection{loop}.for_each_node([&](int element, int layer) {
                for_each_entry(row_map, *rows, column_map, *columns, element, layer,
                               [&](index_t row, index_t column) { all.push_back(position(row, column)); });
            });
            return std::shared_ptr<const slot_table>(new slot_table{table<int>(std::move(all))});
        });
    }
};

std::shared_ptr<const pattern> pattern_of(const std::shared_ptr<const layout>& rows,
                                          const std::shared_ptr<const layout>& columns,
                                          const std::vector<coupled_nodes>& all);

template <class T>
concept any_set = std::same_as<T, set> || std::same_as<T, extruded_set>;

template <class T>
concept any_subset = std::derived_from<T, subset> || std::derived_from<T, extruded_subset>;

}  // namespace detail

/// The entries that one loop gives a matrix: each row of an element with each of its columns.
class coupling {
public:
    template <detail::any_subset Over, int N, bool P, int M, bool Q>
    coupling(const Over& over, const map<N, P>& rows, const map<M, Q>& columns)
        : state_{detail::inside::of(over), detail::inside::of(rows), detail::inside::of(columns)} {}

private:
    friend struct detail::inside;
    detail::coupled_nodes state_;
};

/// The entries that a matrix keeps, as compressed sparse rows. If rows and columns are on one set, it has the
/// diagonal. It never changes, and is cheap to copy. Making one throws `error` if a map is on the wrong set.
class sparsity {
public:
    /// For one loop over the set that both maps start from.
    template <int N, bool P, int M, bool Q>
    sparsity(const map<N, P>& rows, const map<M, Q>& columns)
        : sparsity(rows.to(), columns.to(), {{rows.from(), rows, columns}}) {}

    template <detail::any_set Rows, detail::any_set Columns>
    sparsity(const Rows& rows, const Columns& columns, const std::vector<coupling>& couplings) {
        std::vector<detail::coupled_nodes> all;
        all.reserve(couplings.size());
        for (const coupling& each : couplings) all.push_back(detail::inside::of(each));
        detail::on_all_ranks(detail::inside::of(rows).base(), "sparsity", [&] {
            state_ = detail::pattern_of(detail::inside::of(rows).whole, detail::inside::of(columns).whole, all);
        });
    }

    // A move copies the handle, so that none is left empty.
    sparsity(const sparsity&) = default;
    sparsity& operator=(const sparsity&) = default;

    /// Those of ghosts count too.
    index_t rows() const { return state_->rows->nodes; }
    index_t columns() const { return state_->columns->nodes; }
    /// The number of entries.
    index_t size() const { return state_->indices.items.size(); }

    // These two last as long as the sparsity does. They throw `error` if the place's memory cannot be had.

    /// The position of each row's first entry, and then `size()`.
    std::span<const int> row_starts(data_place place = {}) const { return all_of(state_->starts, place); }
    /// The column of each entry. They rise along a row.
    std::span<const int> column_indices(data_place place = {}) const { return all_of(state_->indices, place); }

private:
    friend struct detail::inside;

    static std::span<const int> all_of(const detail::table<int>& numbers, data_place place) {
        return {numbers.at(detail::resolved(place)), static_cast<std::size_t>(numbers.items.size())};
    }

    std::shared_ptr<const detail::pattern> state_;
};

}  // namespace stencil::mesh

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/sparsity.ipp"
#endif
