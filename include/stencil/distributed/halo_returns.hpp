// The adjoint of a halo exchange: what a part has added to its copies of other parts' points goes to their owners, who
// add it to their own.
#pragma once

#include <deque>

#include "stencil/distributed/exchange.hpp"
#include "stencil/stepping/point_adder.hpp"

namespace stencil::detail {

/// Dense memory for some points of a part, with the type and the components of its array.
class part_buffer {
public:
    bound_array array{};

    part_buffer() = default;
    part_buffer(const bound_array& like, const dimensions& dims, const box& points, const char* purpose) : array(like) {
        const auto [i, j, k] = size_of(points);
        array.at.steps = {array.element, array.element * i, array.element * i * j};
        const index_t bytes = array.at.steps.k * k;
        for (int d = 0; d < dims.rank; ++d) array.at.components.steps[d] = bytes * dims.count(d + 1);
        memory_ = memory_block(array.place, bytes * array.at.components.count * dims.count(1), purpose);
        array.at.origin = reinterpret_cast<std::uintptr_t>(memory_.data());
        move_origin(array, negated(corner_of(points)));
    }

private:
    memory_block memory_;
};

/// For one field. It has its memory once it is planned.
class halo_returns {
public:
    explicit halo_returns(const part_set& field) : field_(field), place_(*field.place) {}

    /// Plans the return of the halos, as far as `reach` from each part.
    void add_halos(const extent& reach) {
        const halo_planner planner(field_, place_.periodic);
        for (const int block : planner.near_blocks()) {
            box points = field_.points(block);
            for (int axis = 0; axis < 3; ++axis) {
                span& own = along(points, axis);
                own = place_.is_split(axis)
                          ? span{own.lower + along(reach, axis).lower, own.upper + along(reach, axis).upper}
                          : whole_axis();
            }
            add(planner, block, intersection(points, field_.memory(block)), nullptr, {});
        }
    }

    /// Plans that of some points, which a block has in its part, or else in `array`, whose (0, 0, 0) stands for
    /// `origin`.
    void add(const halo_planner& planner, int block, const box& wanted, const bound_array* array, position origin) {
        if (wanted.empty()) return;
        planner.for_sources(block, wanted, [&](int owner, const box& points, position shift) {
            if (owner == block && shift == position{}) return;
            endpoint from = field_.end_at(block, corner_of(points));
            if (array != nullptr) from.array = array, from.corner = corner_of(points) - origin;
            move& own =
                moves_.emplace_back(move{from, field_.end_at(owner, corner_of(moved(points, shift))), size_of(points)});
            if (own.to.array != nullptr)
                own.landed = part_buffer(*own.to.array, field_.dims, box_of(own.size), "a message");
        });
    }

    void reserve() const {
        plan();
        place_.halos.reserve();
    }

    void clear_copies(deferred_error& own, const point_addition& action) const {
        for (const move& each : moves_) own.attempt([&] { add_at(each.from, each.size, nullptr, action); });
    }

    /// All ranks call it. The owners add in one order.
    void deliver(deferred_error& own, const point_addition& action) const {
        plan();
        place_.halos.deliver(own);
        for (const move& each : moves_) own.attempt([&] { add_at(each.to, each.size, &each.landed.array, action); });
        field_.dirty = true;
    }

private:
    struct move {
        endpoint from, to;
        shape size;
        part_buffer landed{};
    };

    void plan() const {
        place_.halos.clear();
        for (const move& each : moves_)
            place_.halos.add(each.from, {each.to.id, each.to.rank, each.to.place, &each.landed.array, {}}, each.size,
                             field_.dims);
    }

    /// Without a `source` it clears the points.
    void add_at(const endpoint& end, const shape& size, const bound_array* source, const point_addition& action) const {
        const auto reals = [this](const bound_array& array, index_t component, position corner) {
            const cursor own = component_of(array.at, field_.dims, component);
            return real_array{own.address(corner.i, corner.j, corner.k), own.steps, array.element};
        };
        for (index_t n = 0; end.array != nullptr && n < field_.components * field_.dims.count(1); ++n)
            action(end.place, box_of(size),
                   {reals(*end.array, n, end.corner), source != nullptr ? reals(*source, n, {}) : real_array{}});
    }

    const part_set& field_;
    composite_state& place_;
    std::deque<move> moves_;
};

}  // namespace stencil::detail
