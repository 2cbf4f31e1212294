// The part of call.hpp that is compiled once.
#pragma once

#include "stencil/interop/call.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME const variant& variant_for(const exported_function& f, const foreign_value* values) {
    for (const bool written : {true, false})
        for (std::size_t n = 0; n < f.parameters().size(); ++n) {
            const parameter& p = f.parameters()[n];
            if (!p.is_array() || !p.follows_precision || p.written != written || values[n].rank == 0) continue;
            for (const variant& each : f.variants)
                if (each.precision == values[n].type) return each;
            fail<type_mismatch>("'%s' holds %s, but must hold %s. Convert it first, as nothing is copied.", p.name,
                                values[n].type.name().c_str(), types_of(f, n).c_str());
        }
    return f.variants.front();
}

inline bound_slot checked_slot(const parameter& p, foreign_value& given, const execution_place& place) {
    if (given.origin.count > axis_count(p.is_array() ? p.along : axes::none))
        fail("the origin of '%s' has %d numbers, but takes one for each axis of an array %s.", p.name,
             given.origin.count, dimensions_in_words(p).c_str());
    if (p.kind == parameter_kind::reduction) return {p.name, bound_reduction{{&(given.bits = p.start)}}};
    if (p.kind == parameter_kind::points || p.kind == parameter_kind::derivative) return {};
    if (given.rank == 0 && given.data == nullptr) fail("'%s' is missing. Give it a value.", p.name);
    if (p.kind == parameter_kind::number || (given.rank == 0 && p.may_be_number()))
        return {p.name,
                bound_number{.bits = bits_of_number(p, given), .element = p.type.bytes, .broadcast = p.is_array()}};

    check_foreign_array(p, given, place);
    return {p.name, array_of(p, given)};
}

/// Refuses a 2D array among 3D ones: it might be meant for every level, or be a mistake.
inline void check_equal_ranks(const std::vector<parameter>& all, const foreign_value* values) {
    const auto rank = [&](std::size_t n) { return all[n].has_open_rank() ? values[n].rank - all[n].dims.rank : 0; };
    std::size_t first = 0;
    for (std::size_t n = 0; n < all.size(); ++n)
        if (rank(n) > 0 && (rank(first) == 0 || (all[n].written && !all[first].written))) first = n;
    for (std::size_t n = 0; n < all.size(); ++n)
        if (rank(n) > 0 && rank(n) != rank(first))
            fail<type_mismatch>(
                "'%s' has %d of the axes i, j and k, but '%s' has %d. Give them the same dimensions, or declare the "
                "axes of one in the export, with stencil::as::array.",
                all[n].name, rank(n), all[first].name, rank(first));
}

/// What it costs to have an axis innermost: least if the arrays are contiguous along it, and its rows fill a vector.
inline index_t cost_of_axis(const std::vector<parameter>& all, const checked_call& call, int axis) {
    index_t cost = 0;
    for (std::size_t n = 0; n < all.size(); ++n) {
        if (!all[n].is_array() || !call.slots[n].is_array()) continue;
        const bound_array& array = call.slots[n].array();
        const index_t step = has_axis(array.along, axis) ? along(array.at.steps, axis) / array.element : 1;
        const index_t own = along(call.size, axis) * array.element < cache_line ? 16
                            : step == 1                                         ? 0
                                                                                : least<index_t>(2 + std::abs(step), 8);
        cost += own << 2 * axis_count(array.along);
    }
    return cost;
}

inline void transpose(bound_array& array, int axis) {
    array.at.steps = transposed(array.at.steps, axis);
    array.at.memory = transposed(array.at.memory, axis);
    array.size = transposed(array.size, axis);
    array.along = transposed(array.along, axis);
    array.transposed = axis;
    if (has_axis(array.along, 0) && array.at.memory.i.size() == 1) array.at.steps.i = array.element;
}

/// Locations count from the domain's first point, along the target's own axes.
inline sparse_points points_of(const parameter& p, const foreign_value& given, const bound_array& target, int axis) {
    if (given.rank == 1 && given.empty()) return {};
    if (given.rank != 2 || given.size[1] > axis_count(target.along) || !host_reaches(given.place))
        fail<type_mismatch>("the locations of '%s' must be an array (points, axes) on the host, with at most %d axes.",
                            p.name, axis_count(target.along));
    std::vector<location> all(static_cast<std::size_t>(given.size[0]));
    for (index_t point = 0; point < given.size[0]; ++point) {
        location at;
        for (int n = 0; n < given.size[1]; ++n) {
            const int own = nth_axis(target.along, n);
            const auto* const address =
                static_cast<const std::byte*>(given.data) + point * given.steps[0] + n * given.steps[1];
            const double index = along(at, own) = number_at<double>(address);
            if (std::isnan(index) || index < 0 || index > static_cast<double>(along(target.size, own) - 1))
                fail("point %td of '%s' is at %c = %g, outside a domain of %td points. Count from the domain's first.",
                     point, p.name, axis_names[own], index, along(target.size, own));
        }
        all.begin()[point] = transposed(at, axis);
    }
    return p.sinc_radius == 0 ? sparse_points(std::move(all))
                              : sparse_points(std::move(all), windowed_sinc{p.sinc_radius});
}

/// The derivative of an array whose interior is settled.
inline bound_slot slot_like(const parameter& p, const foreign_value& given, const parameter& of,
                            const bound_slot& original, const foreign_value& like, const execution_place& place) {
    if (!original.is_array())
        fail<type_mismatch>(
            "'%s' is a number, but its gradient is an array. Pass an array, or declare it with "
            "stencil::as::number.",
            of.name);
    if (given.rank != like.rank || !std::equal(like.size, like.size + like.rank, given.size))
        fail("the derivative of '%s' has another shape than that array.", of.name);
    parameter own = of;
    own.name = p.name;
    own.changed = true;
    check_foreign_array(own, given, place);
    bound_array array = array_of(own, given);
    const box memory = original.array().at.memory;
    move_origin(array, only_along(of.along, position{-memory.i.lower, -memory.j.lower, -memory.k.lower}));
    array.size = original.array().size;
    return {p.name, array};
}

STENCIL_DETAIL_RUNTIME void call_exported(const variant& code, const foreign_call& given) {
    const std::vector<parameter>& all = code.parameters;
    checked_call call{.options = given.options};
    call.slots.reserve(all.size());
    for (std::size_t n = 0; n < all.size(); ++n) {
        call.slots.push_back(checked_slot(all[n], given.values[n], given.options.place));
        if (all[n].kind == parameter_kind::reduction) call.options.waits = true;
    }
    check_equal_ranks(all, given.values);
    call.size = settle_domain(all, given, call.slots.data());
    if (box_of(call.size).empty()) {
        if (call.options.at_end) call.options.at_end(std::vector<double>(all.size()).data());
        return;
    }

    for (std::size_t n = 0; n < all.size(); ++n)
        if (const auto of = static_cast<std::size_t>(all[n].target); all[n].kind == parameter_kind::derivative)
            call.slots[n] =
                slot_like(all[n], given.values[n], all[of], call.slots[of], given.values[of], given.options.place);

    int axis = 0;
    for (int other = 1; other < 3; ++other)
        if (code.run[other] && cost_of_axis(all, call, other) < cost_of_axis(all, call, axis)) axis = other;
    for (std::size_t n = 0; n < all.size(); ++n) {
        if (all[n].kind != parameter_kind::points) continue;
        call.points.resize(all.size());
        call.points[n] = points_of(all[n], given.values[n], call.slots.begin()[all[n].target].array(), axis);
    }
    for (std::size_t n = 0; n < all.size(); ++n)
        if (call.slots[n].is_array()) transpose(call.slots[n].array(), all[n].is_array() ? axis : 0);
    call.size = transposed(call.size, axis);
    code.run[axis](call);
}

}  // namespace stencil::detail
