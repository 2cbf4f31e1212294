// The arrays that `iterate_adjoint` makes within its budget: checkpoints, records, and derivatives that are not bound.
#pragma once

#include <vector>

#include "stencil/data/alike.hpp"
#include "stencil/run/presence.hpp"
#include "stencil/stepping/clauses.hpp"

namespace stencil::detail {

/// Gives what the arrays for each name are made like.
template <class Backend, class Table>
struct array_models {
    const Backend& backend;
    const Table& values;

    template <class Name>
    auto value() const {
        return where_used(values.template value<Name>());
    }

private:
    /// A device that works on copies of the host's arrays gets these in its own memory, as no caller can map them.
    template <class T, axes Axes>
    view<T, Axes> where_used(view<T, Axes> array) const {
        if constexpr (maps_arrays<Backend>)
            if (host_reaches(array.place()))
                bindable<view<T, Axes>>::relocate(array, 0, place_of(backend, {}).affine_data_place());
        return array;
    }
    template <class T, axes Axes>
    view<T, Axes> where_used(const bound_field<T, Axes>& array) const {
        return where_used(array.points());
    }
    template <class Parts>
    static Parts where_used(const Parts& field) {
        return field;
    }
};

/// Arrays like an argument's.
template <class Name, class Array>
struct copies_of {
    std::vector<Array> arrays{};

    /// Of those that an earlier call has left, it keeps up to so many, if they suit.
    void trim(const auto& values, index_t count) {
        if (!arrays.empty() && !is_made_like(arrays.front(), values.template value<Name>())) count = 0;
        if (count < std::ssize(arrays)) arrays.erase(arrays.begin() + count, arrays.end());
    }
    void allocate(const auto& values, index_t count) {
        arrays.reserve(static_cast<std::size_t>(count));
        while (std::ssize(arrays) < count) arrays.push_back(zeros_like(values.template value<Name>()));
    }
    template <bool Restores>
    snapshot_clause<Name, Restores, Array> clause(snapshot_times times, clause_timing timing) {
        return {contiguous<Array>(arrays), times, timing};
    }
};

template <class Name, class... Names, class... Arrays>
auto& arrays_for(hana::tuple<copies_of<Names, Arrays>...>& all) {
    return hana::at_c<first_parameter<int{std::is_same_v<Name, Names>}...>(1)>(all).arrays;
}

/// Those of one array for each name.
template <class... Names, class... Arrays>
index_t bytes_for_one(const hana::tuple<copies_of<Names, Arrays>...>& /*copies*/, [[maybe_unused]] const auto& values) {
    return (index_t{0} + ... + bytes_like(values.template value<Names>()));
}

}  // namespace stencil::detail
