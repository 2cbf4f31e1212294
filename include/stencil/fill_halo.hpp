// Fills an array's halo by boundary conditions.
#pragma once

#include <type_traits>

#include "stencil/backend/boundary_fill.hpp"
#include "stencil/backend/gpu/dry_run.hpp"
#include "stencil/language/boundary.hpp"
#include "stencil/run/checks.hpp"
#include "stencil/run/presence.hpp"
#include "stencil/run/values.hpp"

namespace stencil {
namespace detail {

/// Calls a condition, with its default members, on sample data for a dry run.
template <class T, class Condition>
struct condition_sampler {
    using code = Condition;

    struct points {
        sample_data data;
        STENCIL_FN T operator()(index_t n = 0) const { return data.value<T>(static_cast<int>(n & 7)); }
        STENCIL_FN static index_t size() { return 16; }
        STENCIL_FN static index_t component() { return 0; }
    };

    STENCIL_FN static double run([[maybe_unused]] sample_data data) {
        if constexpr (has_constant_defaults<Condition> && std::is_invocable_v<Condition, points, index_t, position>) {
            const index_t far = index_t{1} << 2 * data.seed >> 1;
            return sample_data::change(0.0, static_cast<double>(defaults_of<Condition>()(
                                                points{data}, index_t{1 + data.seed % 4}, position{far, far, far})));
        } else {
            return sample_data::not_run;
        }
    }
};

template <class T>
inline constexpr bool is_side_rule = false;
template <unsigned Sides, class Condition>
inline constexpr bool is_side_rule<side_rule<Sides, Condition>> = true;

/// The condition of the last rule that names a side, or null.
template <int Side>
constexpr std::nullptr_t condition_for() {
    return nullptr;
}
template <int Side, unsigned Sides, class Condition, class... Later>
constexpr auto condition_for(const side_rule<Sides, Condition>& rule, const Later&... later) {
    if constexpr ((Sides >> Side & 1U) != 0 && std::is_null_pointer_v<decltype(condition_for<Side>(later...))>)
        return rule.condition;
    else
        return condition_for<Side>(later...);
}

/// What each side has: a condition that looks inwards, or the periodic one.
struct side_kinds {
    bool inward[6], periodic[6];
    bool custom[6];  ///< It is the caller's own, so how far it looks is not known.

    constexpr bool wraps(index_t axis) const { return periodic[2 * axis] || periodic[2 * axis + 1]; }
};

template <class Condition>
inline constexpr bool is_custom_condition =
    !std::is_null_pointer_v<Condition> && !std::is_same_v<Condition, periodic_boundary> &&
    !std::is_same_v<Condition, mirror_boundary> && !std::is_same_v<Condition, zero_gradient_boundary>;
template <class T>
inline constexpr bool is_custom_condition<constant_boundary<T>> = false;

template <class... Rules, int... Sides>
constexpr side_kinds kinds_of(std::integer_sequence<int, Sides...> /*sides*/, const Rules&... rules) {
    constexpr bool periodic[] = {std::is_same_v<decltype(condition_for<Sides>(rules...)), periodic_boundary>...};
    return {{(!periodic[Sides] && !std::is_null_pointer_v<decltype(condition_for<Sides>(rules...))>)...},
            {periodic[Sides]...},
            {is_custom_condition<decltype(condition_for<Sides>(rules...))>...}};
}

/// An array that has been checked, and its place in the global domain.
struct halo_task {
    bound_slot array;
    dimensions dims;
    part whole;
    box points;  ///< The halo included.
    execution_place place;
    // Where the array is a part of the domain. These are as in `line_of_sight` and `side_points`.
    index_t near = 0, far = 0;
    cursor borrowed{};
    std::uintptr_t misses = 0;

    /// The halo on one side, corners included; none if that side is not the global domain's.
    box beyond(int axis, bool upper) const {
        const index_t length = along(array.size, axis);
        box result = points;
        along(result, axis) = intersection(along(points, axis), upper ? span{length, max_index} : span{-max_index, 0});
        const bool outermost = along(whole.origin, axis) == (upper ? along(whole.global_size, axis) - length : 0);
        return outermost ? result : box{};
    }

    index_t components() const { return array.at.components.count * dims.count(1); }

    /// A condition sees the array's halo on the opposite side too.
    line_of_sight sight(int axis, bool upper) const {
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
                sight(axis, upper),
                component_of(borrowed, dims, component),
                misses};
    }

    bool may_miss(const side_kinds& sides) const {
        for (int side = 0; side < 6; ++side) {
            const box halo = beyond(side / 2, side % 2 != 0);
            const line_of_sight line = sight(side / 2, side % 2 != 0);
            if (sides.inward[side] && !halo.empty() && line.own < line.length &&
                (sides.custom[side] || line.own < along(halo, side / 2).size()))
                return true;
        }
        return false;
    }
};

[[gnu::noinline]] inline halo_task check_halo(const bound_slot& array, const dimensions& dims, const part* given,
                                              const side_kinds& sides, execution_place place) {
    halo_task task{array, dims, given != nullptr ? *given : part{{}, array.size}, array.at.memory, place};
    check_reach("the array", array.place, place);
    for (int axis = 0; axis < 3; ++axis) {
        if (!has_axis(array.along, axis)) {
            along(task.points, axis) = {0, 1};
            along(task.whole.origin, axis) = 0;
            along(task.whole.global_size, axis) = 1;
        }
    }
    check_within(task.whole, array.size);
    for (int axis = 0; axis < 3; ++axis)
        if (sides.wraps(axis) && along(array.size, axis) != along(task.whole.global_size, axis) &&
            along(task.points, axis).size() > along(array.size, axis))
            fail(
                "a periodic halo in %c needs the whole axis, but this part has %td of its %td points. Take that halo "
                "from the other parts.",
                axis_names[axis], along(array.size, axis), along(task.whole.global_size, axis));
    if (overlaps_itself(bytes_of(array, dims, task.points)))
        fail(
            "the array's strides make different points overlap, so its halo cannot be filled. Give each point its own "
            "element.");
    return task;
}

/// Throws `error` unless a device can run the caller's own condition.
template <class T, class Backend, class Condition>
void verify_condition([[maybe_unused]] const Condition& condition, [[maybe_unused]] const execution_place& place) {
    if constexpr (executor<Backend>::on_device) check_pointers("the boundary condition", condition, place);
    if constexpr (verifies_code<Backend> && is_custom_condition<Condition> &&
                  std::is_invocable_r_v<double, const Condition&, inner_points<T>, index_t, position>)
        executor<Backend>::template verify_sampled<Condition, condition_sampler<T, Condition>>(place);
}

template <class Backend>
struct thread_of : std::type_identity<void> {};
template <class Backend>
    requires(executor<Backend>::on_device)
struct thread_of<Backend> : std::type_identity<typename executor<Backend>::thread> {};

template <class T, int Side, class Backend, class Condition>
void fill_side([[maybe_unused]] const Backend& backend, [[maybe_unused]] const halo_task& task,
               [[maybe_unused]] const Condition& condition) {
    if constexpr (std::is_invocable_r_v<double, const Condition&, inner_points<T>, index_t, position>) {
        constexpr bool upper = Side % 2 != 0;
        using filler = side_filler<T, Side / 2, upper, Condition, typename thread_of<Backend>::type>;
        const box points = task.beyond(Side / 2, upper);
        for (index_t n = 0; n < task.components() && !points.empty(); ++n)
            executor<Backend>::for_points(backend, task.place, points,
                                          filler{task.side(Side / 2, upper, n), condition});
    } else if constexpr (!std::is_null_pointer_v<Condition>) {
        refuse::not_a_condition<Condition>();
    }
}

/// For a side that is known only now.
template <class T, class Backend, int... Sides, class... Rules>
void fill_one_side(const Backend& backend, int side, const halo_task& task,
                   std::integer_sequence<int, Sides...> /*sides*/, const Rules&... rules) {
    (verify_condition<T, Backend>(rules.condition, task.place), ...);
    ((side == Sides ? fill_side<T, Sides>(backend, task, condition_for<Sides>(rules...)) : void()), ...);
    if constexpr (executor<Backend>::on_device) executor<Backend>::finish(backend, task.place);
}

template <class Backend, class T, axes Axes, int... Sides, class... Rules>
void fill_sides(const Backend& backend, const view<T, Axes>& array, const part* whole,
                std::integer_sequence<int, Sides...> sides, const Rules&... rules) {
    if constexpr (sizeof...(Rules) == 0 || !(is_side_rule<Rules> && ...)) {
        refuse::not_a_side_rule<Rules...>();
    } else if constexpr (std::is_const_v<element_in<T>>) {
        refuse::const_halo<T>();
    } else if (!box_of(array.size()).empty()) {
        const bound_slot slot = slot_for(array);
        const side_kinds kinds = kinds_of(sides, rules...);
        halo_task task = check_halo(slot, dimensions_of<T>, whole, kinds, place_of(backend, {&slot, 1}));
        (verify_condition<element_in<T>, Backend>(rules.condition, task.place), ...);
        miss_counter counter = task.may_miss(kinds) ? miss_counter(task.place) : miss_counter();
        task.misses = counter.address();
        with_arrays_present(
            backend, task.place, [&] { return std::vector<slot_use>{{&task.array, task.dims, true}}; },
            [&] { (fill_side<element_in<T>, Sides>(backend, task, condition_for<Sides>(rules...)), ...); });
        if constexpr (executor<Backend>::on_device) executor<Backend>::finish(backend, task.place);
        if (counter.missed() != 0)
            fail(
                "a boundary condition reads a point that lies beyond this part and its halo. Give the part a deeper "
                "halo, or use a distributed_field, which fetches such points.");
    }
}

}  // namespace detail

/// Fills all the halo of a field or view on the sides that the rules name, as in `side::all = boundary::periodic`. A
/// later rule replaces an earlier one. The axes are done in the order i, j, k, each with its corners. Throws `error`,
/// with nothing written, if the back end cannot reach the array.
template <detail::any_backend Backend, detail::any_array Array, class... Rules>
void fill_halo(const Backend& backend, Array&& array, const Rules&... rules) {
    detail::fill_sides(backend, detail::view_of(array), nullptr, detail::indices<6>{}, rules...);
}

/// Likewise, for a part of a global domain: only the sides that are the global domain's too. Throws `error`
/// if a condition reads a point that is neither in the part nor in its halo.
template <detail::any_backend Backend, detail::any_array Array, class... Rules>
void fill_halo(const Backend& backend, Array&& array, const part& whole, const Rules&... rules) {
    detail::fill_sides(backend, detail::view_of(array), &whole, detail::indices<6>{}, rules...);
}

/// Likewise, for each array of a list in turn.
template <detail::any_backend Backend, detail::array_range List, class... Rest>
void fill_halo(const Backend& backend, List&& arrays, const Rest&... part_and_rules) {
    for (auto& array : arrays) stencil::fill_halo(backend, array, part_and_rules...);
}

}  // namespace stencil
