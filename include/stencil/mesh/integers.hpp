// The lists of numbers from which a mesh is made.
#pragma once

#include <concepts>
#include <initializer_list>
#include <iterator>
#include <limits>

#include "stencil/mesh/table.hpp"

namespace stencil::mesh::detail {

/// Elements, layers and the entries of a matrix are counted in an int.
inline constexpr index_t most_elements = std::numeric_limits<int>::max();

template <class Range>
using item_of = std::remove_cvref_t<decltype(*std::begin(std::declval<Range&>()))>;

template <class Range>
concept of_integers = std::integral<item_of<Range>> && !std::same_as<item_of<Range>, bool>;

/// A parameter that takes any range of integers, or of rows of them.
struct integers {
    sequence<index_t> all;
    index_t shortest_row = max_index, longest_row = 0;

    integers(std::initializer_list<index_t> list) { add(list); }

    /// It is a template so that the other constructor wins where both match.
    template <std::same_as<index_t> Index = index_t>
    integers(std::initializer_list<std::initializer_list<std::type_identity_t<Index>>> rows) {
        add_rows(rows);
    }

    template <of_integers Range>
    integers(Range&& range) {  // NOLINT(bugprone-forwarding-reference-overload)
        add(range);
    }

    template <class Range>
        requires of_integers<item_of<Range>>
    integers(Range&& rows) {  // NOLINT(bugprone-forwarding-reference-overload)
        add_rows(rows);
    }

    bool has_rows() const { return shortest_row <= longest_row; }

    /// Throws `error` unless there are so many rows of that width. `what` starts the message.
    void require(index_t rows, index_t width, const std::string& what) const {
        if (has_rows() && (shortest_row != width || longest_row != width))
            fail("%s was given a row of %td numbers. Each must have %td.", what.c_str(),
                 shortest_row != width ? shortest_row : longest_row, width);
        if (all.size() != rows * width)
            fail("%s was given %td numbers, but needs %td for each of %td elements.", what.c_str(), all.size(), width,
                 rows);
    }

private:
    void add_rows(auto& rows) {
        for (auto&& row : rows) {
            const index_t before = all.size();
            add(row);
            shortest_row = least(shortest_row, all.size() - before);
            longest_row = greatest(longest_row, all.size() - before);
        }
    }

    void add(auto& range) {
        allocating("a list of numbers", [&] {
            for (const auto number : range) {
                constexpr index_t highest = std::numeric_limits<index_t>::max();
                all.push_back(std::cmp_less(+number, highest) ? static_cast<index_t>(number) : highest);
            }
        });
    }
};

}  // namespace stencil::mesh::detail
