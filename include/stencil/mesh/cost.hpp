// Counts a functor's arithmetic, which tells whether it pays to gather several elements into a vector.
#pragma once

#include "stencil/ir/recorded.hpp"
#include "stencil/mesh/accessor.hpp"

namespace stencil::mesh::detail {

/// Gives one recording number for all the entries and components.
template <class Form, class Shape>
struct counting_accessor {
    using value_type = recorded;
    template <class T>
    using variable = recorded;
    static constexpr int arity = Shape::rows, components = std::extent_v<Form>;

    recorded* number;

    STENCIL_FN auto operator[](int /*component*/) const {
        if constexpr (!std::is_array_v<Form>) refuse::mesh_lacks_components<Form>();
        return counting_accessor<std::remove_extent_t<Form>, Shape>{number};
    }
    template <class... Entries>
    STENCIL_FN recorded& operator()(const Entries&... /*entries*/) const {
        return *number;
    }
    STENCIL_FN auto has(int /*entry*/) const {
        if constexpr (Shape::partial)
            return *number;
        else
            return true;
    }
};

template <mode Mode, class Form, class S, class Shape, class Cell>
constexpr counting_accessor<Form, Shape> counting_for(const accessor<Mode, Form, S, Shape, Cell>* /*real*/,
                                                      recorded& number) {
    return {&number};
}

/// Of one path, in additions.
template <class Functor, class... Accessors>
constexpr int traced_cost() {
    recorder counts;
    usage point;
    recorded number;
    number.stand_for(point, counts);
    Functor{}(counting_for(static_cast<const Accessors*>(nullptr), number)...);
    return counts.cost;
}

/// To fill a lane and to empty one each cost about as much as a few additions. A functor that cannot run at compile
/// time is taken to be costly.
template <class Functor, int Moved, class... Accessors>
constexpr bool pays_for_lanes() {
    if constexpr (Moved > 0)
        if constexpr (requires { typename std::integral_constant<int, traced_cost<Functor, Accessors...>()>; })
            return traced_cost<Functor, Accessors...>() > 5 * Moved;
    return true;
}

}  // namespace stencil::mesh::detail
