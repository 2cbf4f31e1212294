// The part of sparsity.hpp that is compiled once.
#pragma once

#include <numeric>

#include "stencil/mesh/sparsity.hpp"

namespace stencil::mesh::detail {

STENCIL_DETAIL_RUNTIME std::shared_ptr<const pattern> pattern_of(const std::shared_ptr<const layout>& rows,
                                                                 const std::shared_ptr<const layout>& columns,
                                                                 const std::vector<coupled_nodes>& all) {
    if (rows->base->ranks != columns->base->ranks)
        fail("the rows of a sparsity are on '%s' and its columns on '%s', which are not of one partition.",
             rows->name(), columns->name());
    if (greatest(rows->nodes, columns->nodes) >= most_elements)
        fail("a sparsity cannot have %td rows and %td columns. The limit is 2^31 - 2.", rows->nodes, columns->nodes);
    for (const coupled_nodes& each : all) {
        check_ends(*each.rows, *each.over.whole, *rows, [] { return std::string("a row of the sparsity"); });
        check_ends(*each.columns, *each.over.whole, *columns, [] { return std::string("a column of the sparsity"); });
    }
    const auto for_each_pair = [&](auto action) {
        for (index_t row = 0; row < rows->nodes && rows == columns; ++row) action(row, row);
        for (const coupled_nodes& each : all)
            each.over.for_each_node([&](int element, int layer) {
                for_each_entry(*each.rows, *rows, *each.columns, *columns, element, layer,
                               [&](index_t row, index_t column) {
                                   if (row >= 0 && column >= 0) action(row, column);
                               });
            });
    };
    sequence<index_t> ends(rows->nodes + 1);
    for_each_pair([&](index_t row, index_t /*column*/) { ++ends[row + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    sequence<int> repeated(ends.back()), starts(1), indices;
    for_each_pair([&](index_t row, index_t column) { repeated[ends[row]++] = static_cast<int>(column); });
    for (index_t row = 0; row < rows->nodes; ++row) {
        const auto first = repeated.begin() + (row > 0 ? ends[row - 1] : 0), last = repeated.begin() + ends[row];
        std::sort(first, last);
        indices.insert(indices.end(), first, std::unique(first, last));
        if (indices.size() > most_elements)
            fail("the sparsity on '%s' has more than 2^31 - 1 entries. Divide the mesh among more ranks.",
                 rows->name());
        starts.push_back(static_cast<int>(indices.size()));
    }
    indices.shrink_to_fit();
    return std::shared_ptr<const pattern>(
        new pattern{rows, columns, table<int>(std::move(starts)), table<int>(std::move(indices))});
}

}  // namespace stencil::mesh::detail
