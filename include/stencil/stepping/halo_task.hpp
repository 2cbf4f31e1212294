// Which sides of an array have which boundary conditions, and the points that each fills.
#pragma once

#include <type_traits>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/fold_left.hpp>

#include "stencil/language/function_ref.hpp"
#include "stencil/runtime/checks.hpp"
#include "stencil/stepping/adjoint_fill.hpp"

namespace stencil::detail {

template <class T>
inline constexpr bool is_side_rule = false;
template <unsigned Sides, class Condition>
inline constexpr bool is_side_rule<side_rule<Sides, Condition>> = true;

template <unsigned... Sides, class... Conditions>
constexpr unsigned sides_named(const side_rule<Sides, Conditions>&... /*rules*/) {
    return (0U | ... | Sides);
}

template <int Side>
struct later_condition {
    template <class Earlier, unsigned Sides, class Condition>
    constexpr auto operator()([[maybe_unused]] const Earlier& earlier,
                              [[maybe_unused]] const side_rule<Sides, Condition>* rule) const {
        if constexpr ((Sides >> Side & 1U) != 0)
            return rule->condition;
        else
            return earlier;
    }
};

/// The condition of the last rule that names a side, or null.
template <int Side, class... Rules>
constexpr auto condition_for(const Rules&... rules) {
    return hana::fold_left(hana::make_basic_tuple(&rules...), nullptr, later_condition<Side>{});
}

/// What each side has: a condition that looks inwards, or the periodic one.
struct side_kinds {
    bool inward[6], periodic[6];
    bool mirror[6];    ///< It looks as deep as the halo is wide.
    bool custom[6];    ///< It is the caller's own, so how far it looks is not known.
    index_t depth[6];  ///< Unless the caller has promised this many points.

    bool is_adjoint = false;

    /// The side that is filled in this turn.
    constexpr int side_in_turn(int turn) const { return is_adjoint ? 5 - turn : turn; }
    constexpr bool wraps(index_t axis) const { return periodic[2 * axis] || periodic[2 * axis + 1]; }
};

constexpr index_t promised_depth(const auto& /*condition*/) { return 0; }
template <class Condition>
constexpr index_t promised_depth(const local_boundary<Condition>& local) {
    return local.depth;
}

template <class... Rules, int... Sides>
constexpr side_kinds kinds_of(std::integer_sequence<int, Sides...> /*sides*/, const Rules&... rules) {
    constexpr bool periodic[] = {std::is_same_v<decltype(condition_for<Sides>(rules...)), periodic_boundary>...};
    return {{(!periodic[Sides] && !std::is_null_pointer_v<decltype(condition_for<Sides>(rules...))>)...},
            {periodic[Sides]...},
            {std::is_same_v<decltype(condition_for<Sides>(rules...)), mirror_boundary>...},
            {is_custom_condition<decltype(condition_for<Sides>(rules...))>...},
            {promised_depth(condition_for<Sides>(rules...))...}};
}

template <int... Sides, unsigned... Named, class... Conditions>
    requires(sizeof...(Conditions) > 0)
constexpr side_kinds kinds_of(std::integer_sequence<int, Sides...> sides,
                              const side_rule<Named, adjoint_boundary<Conditions>>&... rules) {
    side_kinds kinds = kinds_of(sides, side_rule<Named, Conditions>{rules.condition.condition}...);
    kinds.is_adjoint = true;
    return kinds;
}

/// An array that has been checked, and its place in the global domain.
struct halo_task {
    bound_array array;
    dimensions dims;
    part whole;
    box points;  ///< The halo included.
    execution_place place;
    // Where the array is a part of the domain. These are as in `visible_points` and `side_points`.
    index_t near = 0, far = 0;
    cursor borrowed{};
    std::uintptr_t misses = 0;

    bool is_outermost(int axis, bool upper) const {
        return along(whole.origin, axis) == (upper ? along(whole.global_size, axis) - along(array.size, axis) : 0);
    }

    /// The halo on one side; none if that side is not the global domain's. It has the corners, but for those that a
    /// later axis fills: `ruled` has a bit for each side with a rule. A condition would find no values in line with
    /// them.
    box beyond(int axis, bool upper, unsigned ruled = 0) const {
        box result = points;
        const auto limit = [&](int own, span range) { along(result, own) = intersection(along(result, own), range); };
        limit(axis, upper ? span{along(array.size, axis), max_index} : span{-max_index, 0});
        for (int side = 2 * axis + 2; side < 6; ++side)
            if ((ruled >> side & 1U) != 0 && is_outermost(side / 2, side % 2 != 0))
                limit(side / 2, side % 2 != 0 ? span{-max_index, along(array.size, side / 2)} : span{0, max_index});
        return is_outermost(axis, upper) ? result : box{};
    }

    /// A part whose halo reaches past the domain's edge, beyond a thin one, fills those points as that one does.
    void widen_to_edges() {
        for (int axis = 0; axis < 3; ++axis) {
            const span all = along(points, axis);
            const index_t below = along(whole.origin, axis), end = along(whole.global_size, axis) - below;
            if (all.upper > end) along(array.size, axis) = end;
            if (all.lower >= -below) continue;
            position edge;
            along(edge, axis) = -below;
            move_origin(array, edge);
            points = moved(points, negated(edge));
            along(array.size, axis) += below;
            along(whole.origin, axis) = 0;
        }
    }

    index_t components() const { return array.at.components.count * dims.count(1); }

    /// The points that a condition can read, which include the array's halo on the opposite side.
    visible_points visible(int axis, bool upper) const {
        const span all = along(array.at.memory, axis);
        const index_t length = along(whole.global_size, axis);
        const index_t own = least(length, upper ? along(array.size, axis) - all.lower : all.upper);
        return {length, own, greatest(own, near), far};
    }

    side_points side(int axis, bool upper, index_t component) const {
        return {component_of(array.at, dims, component),
                along(array.size, axis),
                component,
                whole.origin,
                visible(axis, upper),
                component_of(borrowed, dims, component),
                misses};
    }

    /// Whether a side has a halo, and the array lacks some of the first so many points in line with it.
    bool lacks(int side, index_t depth) const {
        const visible_points line = visible(side / 2, side % 2 != 0);
        return line.own < least(depth, line.length) && !beyond(side / 2, side % 2 != 0).empty();
    }

    bool may_miss(const side_kinds& sides) const {
        for (int side = 0; side < 6; ++side)
            if (sides.custom[side] && lacks(side, max_index)) return true;
        return false;
    }
};

/// `fill(side, task)` applies a condition.
using side_action = function_ref<void(int, const halo_task&)>;

[[noreturn, gnu::cold]] inline void refuse_missed_point() {
    fail(
        "a boundary condition reads a point that lies beyond this part and its halo. Give the part a deeper halo, or "
        "use a distributed_field, which fetches such points.");
}

halo_task check_halo(const bound_array& array, const dimensions& dims, const part* given, const side_kinds& sides,
                     execution_place place);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/stepping/halo_task.ipp"
#endif
