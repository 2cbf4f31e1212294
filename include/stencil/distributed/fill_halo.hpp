// Boundary conditions for a distributed field.
#pragma once

#include "stencil/distributed/run.hpp"
#include "stencil/fill_halo.hpp"

namespace stencil {
namespace detail {

/// The work on one axis, for the parts at its two ends.
class boundary_axis {
public:
    boundary_axis(const part_set& field, int axis, const side_kinds& sides)
        : field_(field), place_(*field.place), axis_(axis), sides_(sides), width_(along(field.width, axis)) {}

    /// A periodic place has no boundary.
    bool has_halo() const { return width_ > 0 && !has_axis(place_.periodic, axis_); }

    /// Whether the parts need others' points: those of the far end, or for a part thinner than the halo, the next ones.
    bool needs_others() const {
        const auto needs = [this](int side) {
            return sides_.periodic[side] || (sides_.inward[side] && depth_at(side) > thickness_at(side));
        };
        return has_halo() && (needs(2 * axis_) || needs(2 * axis_ + 1));
    }

    void check() const {
        for (const int side : {2 * axis_, 2 * axis_ + 1})
            if (has_halo() && sides_.custom[side] && depth_at(side) < least(usual_depth, along(place_.size, axis_)))
                fail(
                    "a boundary condition in %c would see only %td points, as the outermost part is so thin. Cut that "
                    "axis into fewer parts, or give the field a deeper halo.",
                    axis_names[axis_], depth_at(side));
    }

    void plan() const {
        place_.halos.clear();
        const halo_planner planner(field_, static_cast<axes>(1 << axis_));
        planner.for_near_blocks([&](int block) {
            for (const int side : {2 * axis_, 2 * axis_ + 1}) {
                if (!lies_at(block, side)) continue;
                box points = field_.owned(block);
                if (sides_.periodic[side]) along(points, axis_) = inwards(side, {-width_, 0});
                if (sides_.inward[side]) along(points, axis_) = inwards(side, {thickness_at(side), depth_at(side)});
                if (sides_.periodic[side] || sides_.inward[side]) planner.fetch(block, points);
            }
        });
    }

    bool lies_at(int block, int side) const {
        const position at = place_.layout.position_of(block);
        return along(at, axis_) == end_block(side);
    }

    /// The array of the task has for its interior all that a condition may see.
    halo_task task_for(int block, int side) const {
        box seen = field_.interior(block);
        const position origin = corner_of(seen);
        along(seen, axis_) = inwards(side, {0, depth_at(side)});
        halo_task task{field_.slots[place_.part_of(block)],
                       field_.dims,
                       {corner_of(seen), field_.size()},
                       moved(field_.owned(block), negated(corner_of(seen))),
                       place_.place_of(block)};
        move_origin(task.array, corner_of(moved(seen, negated(origin))));
        task.array.size = size_of(seen);
        return task;
    }

private:
    static constexpr index_t usual_depth = 3;  ///< That of a quadratic extrapolation.

    index_t end_block(int side) const { return side % 2 == 0 ? 0 : along(place_.layout.counts(), axis_) - 1; }
    index_t thickness_at(int side) const { return place_.layout.points(axis_, end_block(side)).size(); }

    /// How many points a condition sees.
    index_t depth_at(int side) const {
        const index_t own = thickness_at(side);
        return own >= greatest(width_, usual_depth) ? own : least(own + width_, along(place_.size, axis_));
    }

    /// Points that are counted from a side, as indices.
    span inwards(int side, span depths) const {
        const index_t length = along(place_.size, axis_);
        return side % 2 == 0 ? depths : span{length - depths.upper, length - depths.lower};
    }

    const part_set& field_;
    spread& place_;
    int axis_;
    const side_kinds& sides_;
    index_t width_;
};

/// Throws `error` unless the conditions suit the field, and gets the buffers that they need.
inline void prepare_boundary(const part_set& field, const side_kinds& sides) {
    for (int number = 0; number < 3; ++number) {
        const boundary_axis axis(field, number, sides);
        axis.check();
        if (!axis.needs_others()) continue;
        axis.plan();
        field.place->halos.reserve();
    }
}

inline signature& add_sides(signature& call, const side_kinds& sides) {
    for (int side = 0; side < 6; ++side) call.add(sides.inward[side], sides.periodic[side]);
    return call;
}

/// `fill(side, task)` applies a condition.
inline void fill_boundary(const part_set& field, const side_kinds& sides, outcome& own,
                          const std::function<void(int, const halo_task&)>& fill) {
    spread& place = *field.place;
    field.dirty = true;
    for (int side = 0; side < 6; ++side) {
        const boundary_axis axis(field, side / 2, sides);
        if (side % 2 == 0 && axis.needs_others()) {
            axis.plan();
            place.halos.deliver(own);
        }
        for (const int block : place.own)
            if (axis.has_halo() && sides.inward[side] && axis.lies_at(block, side))
                own.attempt([&] { fill(side, axis.task_for(block, side)); });
    }
}

template <class T, class Backend, class... Rules>
void fill_parts(const Backend& backend, const part_set& field, const Rules&... rules) {
    if constexpr (sizeof...(Rules) == 0 || !(is_side_rule<Rules> && ...)) {
        refuse::not_a_side_rule<Rules...>();
    } else {
        const side_kinds sides = kinds_of(indices<6>{}, rules...);
        const spread& place = field.home();
        signature call("fill_halo");
        together(*place.link, add_sides(call.add(field.serial), sides), [&] {
            for (const execution_place& each : place.places) place_of(backend_at(backend, each), {});
            prepare_boundary(field, sides);
        });
        outcome own;
        fill_boundary(field, sides, own, [&](int side, const halo_task& task) {
            fill_one_side<T>(backend_at(backend, task.place), side, task, indices<6>{}, rules...);
        });
        agree(*place.link, own, call);
    }
}

}  // namespace detail

/// Fills the halo beyond the whole domain, as for a field on one place. Rules for an axis on which the place is
/// periodic are ignored. All ranks call it.
template <detail::any_backend Backend, class T, axes Axes, class... Rules>
void fill_halo(const Backend& backend, distributed_field<T, Axes>& field, const Rules&... rules) {
    detail::fill_parts<detail::element_in<T>>(backend, *detail::bindable<distributed_field<T, Axes>>::keep(field).set,
                                              rules...);
}

/// Likewise, for each field of a list in turn.
template <detail::any_backend Backend, detail::distributed_range List, class... Rules>
void fill_halo(const Backend& backend, List&& fields, const Rules&... rules) {
    for (auto& field : fields) stencil::fill_halo(backend, field, rules...);
}

}  // namespace stencil
