// Applies boundary conditions to the outermost parts of a field, and fetches the points of other parts that they read.
#pragma once

#include <algorithm>
#include <list>

#include "stencil/distributed/halo_returns.hpp"
#include "stencil/stepping/halo_task.hpp"

namespace stencil::detail {

/// One side of the domain. How far a condition of the caller's reads is not known, so it runs on the points at hand,
/// and runs again with more of them for as long as it misses any.
class boundary_side {
public:
    boundary_side(const part_set& field, int side, const side_kinds& sides)
        : field_(field),
          place_(*field.place),
          side_(side),
          axis_(side / 2),
          width_(along(field.width, axis_)),
          length_(along(field.covered.size, axis_)),
          end_(field.block_at(axis_, is_upper() ? length_ - 1 : 0)),
          thickness_(
              intersection(moved(place_.layout.points(axis_, end_), -along(field.covered.origin, axis_)), {0, length_})
                  .size()),
          wraps_(sides.periodic[side] && !sides.is_adjoint),
          is_custom_(sides.custom[side]),
          is_adjoint_(sides.is_adjoint),
          promised_(sides.depth[side]) {
        // A condition of the caller's starts with enough for a reflection about the outermost point, or for a quadratic
        // extrapolation.
        const index_t depth = promised_ > 0        ? promised_
                              : is_custom_         ? greatest<index_t>(width_ + 1, 3)
                              : sides.mirror[side] ? width_
                                                   : 1;
        // An adjoint cannot be tried again.
        near_ = is_adjoint_ && is_custom_ && promised_ == 0 ? length_ : clamped(depth, thickness_, length_);
        if (is_adjoint_ && sides.periodic[side]) far_ = least(width_, length_ - near_);
        for (const int block : place_.own) {
            position at = place_.layout.position_of(block);
            along(at, axis_) = end_;
            if (!field.owned(place_.layout.number_of(at)).empty()) blocks_.push_back(place_.layout.number_of(at));
        }
        std::ranges::sort(blocks_);
        blocks_.erase(std::ranges::unique(blocks_).begin(), blocks_.end());
        reserve();
    }

    void fill(deferred_error& own, side_action action) {
        for (;;) {
            if (fetches()) {
                plan();
                place_.halos.deliver(own);
            }
            deferred_error tried = own;
            std::uint64_t missed = 0;
            for (end_part& each : parts_) tried.attempt([&] { action(side_, task_for(each)); });
            if (may_miss() && promised_ == 0) {
                own.attempt([&] {
                    for (end_part& each : parts_) missed |= each.misses.missed();
                });
                place_.link->unite_bits(&missed, 1);
            }
            // What a condition throws after a miss may come of the stand-in that it got.
            if (missed == 0) return own.add(tried);
            if ((missed & missed_near) != 0) near_ *= 2;
            if ((missed & missed_far) != 0) far_ = greatest(2 * far_, width_);
            if (near_ + far_ >= length_) near_ = length_, far_ = 0;
            together(*place_.link, signature("boundary"), [this] { reserve(); });
        }
    }

    /// What the adjoint adds to the points of other parts goes to them through the buffers.
    void transpose(deferred_error& own, side_action action, const point_addition& add) {
        returns_.clear_copies(own, add);
        for (end_part& each : parts_) own.attempt([&] { action(side_, task_for(each)); });
        returns_.deliver(own, add);
    }

    /// Throws `error` if a condition has read deeper than it promised. It waits for the places.
    void check_promise() {
        for (end_part& each : parts_)
            if (promised_ > 0 && each.misses.missed() != 0)
                fail(
                    "a boundary condition in %c reads beyond the %td points that boundary::local gives it. Give it a "
                    "greater depth, or none.",
                    axis_names[axis_], promised_);
    }

private:
    /// An outermost block of this process.
    struct end_part {
        int block;
        part_buffer borrowed{};  ///< It has the part's indices along the other axes, and along this one starts at 0.
        miss_counter misses{};
    };

    bool is_upper() const { return side_ % 2 != 0; }
    index_t borrowed() const { return near_ - thickness_ + far_; }
    bool fetches() const { return wraps_ || borrowed() > 0; }
    bool may_miss() const { return is_custom_ && near_ < length_; }

    /// Points that are counted from the side of an axis of this length, as indices.
    span inwards(span depths, index_t length) const {
        return is_upper() ? span{length - depths.upper, length - depths.lower} : depths;
    }

    /// With its halo beyond the domain, in the part's own indices.
    box points_of(int block) const { return moved(field_.owned(block), negated(corner_of(field_.interior(block)))); }

    void reserve() {
        parts_.clear();
        for (const int block : blocks_) {
            if (wraps_ || place_.rank_of(block) != place_.link->rank) continue;
            end_part& own = parts_.emplace_back(end_part{block});
            if (may_miss()) own.misses = miss_counter(place_.place_of(block));
            if ((is_custom_ || is_adjoint_) && borrowed() > 0) make_buffer(own);
        }
        if (!fetches()) return;
        plan();
        is_adjoint_ ? returns_.reserve() : place_.halos.reserve();
    }

    void make_buffer(end_part& own) const {
        box points = points_of(own.block);
        along(points, axis_) = {0, borrowed()};
        own.borrowed =
            part_buffer(field_.arrays[place_.part_of(own.block)], field_.dims, points, "a boundary condition");
    }

    void plan() {
        place_.halos.clear();
        const halo_planner planner(field_, static_cast<axes>(1 << axis_));
        for (const int block : blocks_) {
            box points = field_.owned(block);
            if (!is_custom_ && !is_adjoint_) {
                // What a mirror lacks fits in the halo towards the other parts.
                along(points, axis_) = inwards(wraps_ ? span{-width_, 0} : span{thickness_, near_}, length_);
                planner.fetch(block, points);
                continue;
            }
            const auto own = std::ranges::find(parts_, block, &end_part::block);
            index_t done = 0;
            for (const span depths : {span{thickness_, near_}, span{length_ - far_, length_}}) {
                along(points, axis_) = inwards(depths, length_);
                position origin = corner_of(field_.interior(block));
                along(origin, axis_) =
                    along(points, axis_).lower - inwards({done, done + depths.size()}, borrowed()).lower;
                const bound_array* const buffer = own != parts_.end() ? &own->borrowed.array : nullptr;
                is_adjoint_ ? returns_.add(planner, block, points, buffer, origin)
                            : planner.fetch_into(buffer, origin, block, points);
                done += depths.size();
            }
        }
    }

    halo_task task_for(const end_part& own) const {
        halo_task task{field_.arrays[place_.part_of(own.block)],
                       field_.dims,
                       {corner_of(field_.interior(own.block)), field_.size()},
                       points_of(own.block),
                       place_.place_of(own.block),
                       near_,
                       far_,
                       own.borrowed.array.at,
                       own.misses.address()};
        // The halo towards the other parts may be stale.
        along(task.array.at.memory, axis_) = {0, thickness_};
        if (index_t& step = along(task.borrowed.steps, axis_); is_upper()) {
            task.borrowed.origin += static_cast<std::uintptr_t>((borrowed() - 1) * step);
            step = -step;
        }
        return task;
    }

    const part_set& field_;
    composite_state& place_;
    int side_, axis_;
    index_t width_, length_;
    index_t end_, thickness_;  ///< The number of the outermost blocks along the axis, and their size.
    bool wraps_, is_custom_, is_adjoint_;
    index_t promised_;
    index_t near_ = 0, far_ = 0;  ///< As in `visible_points`.
    std::vector<int> blocks_;     ///< The outermost ones that are in line with any of this process, in rising order.
    std::vector<end_part> parts_;
    halo_returns returns_{field_};
};

class distributed_boundary {
public:
    /// Throws `error` unless the conditions suit the field, or if the buffers that they need cannot be had.
    distributed_boundary(const part_set& field, const side_kinds& sides)
        : field_(field), is_adjoint_(sides.is_adjoint) {
        for (int turn = 0; turn < 6; ++turn) {
            const int side = sides.side_in_turn(turn), axis = side / 2;
            if (along(field.width, axis) == 0 || !(sides.inward[side] || sides.periodic[side])) continue;
            if (!has_axis(field.place->periodic, axis))
                sides_.emplace_back(field, side, sides);
            else if (sides.inward[side])
                fail(
                    "the place is periodic in %c, so it has no boundary there, but a rule gives it another condition. "
                    "Name only the other sides, or make a place that is not periodic.",
                    axis_names[axis]);
        }
    }

    /// All ranks call it. One that has failed still takes part. Only an adjoint needs `add`.
    void fill(deferred_error& own, side_action action, const point_addition& add) {
        field_.dirty = true;
        for (boundary_side& side : sides_) is_adjoint_ ? side.transpose(own, action, add) : side.fill(own, action);
    }

    void check_promises() {
        for (boundary_side& side : sides_) side.check_promise();
    }

private:
    const part_set& field_;
    bool is_adjoint_;
    std::list<boundary_side> sides_;
};

inline signature& add_sides(signature& call, const side_kinds& sides) {
    for (int side = 0; side < 6; ++side)
        call.add(sides.inward[side], sides.periodic[side], sides.mirror[side], sides.custom[side], sides.depth[side]);
    return call.add(sides.is_adjoint);
}

}  // namespace stencil::detail
