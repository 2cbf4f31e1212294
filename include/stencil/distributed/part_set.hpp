// A distributed field without its type: where its parts lie, and how much of their halos is valid.
#pragma once

#include <atomic>
#include <memory>

#include "stencil/distributed/composite_place.hpp"
#include "stencil/distributed/edge_copy.hpp"
#include "stencil/distributed/reach.hpp"

namespace stencil::detail {

struct part_set {
    std::shared_ptr<composite_state> place{};
    std::vector<bound_array> arrays{};  ///< One for each block of this process.
    dimensions dims{};
    axes own_axes = axes::ijk;
    halo width{};
    index_t components = 1;
    int serial = 0;  ///< The same on all ranks.
    /// The points of its place that it has. Its own indices, which all its functions use, count from the first.
    domain covered{};
    mutable std::vector<int> near_blocks{};  ///< Those whose halos may meet this process's, once they are known.

    /// The same on all ranks too, so a write that only this one knows of just sets `dirty`.
    mutable reach valid{};
    mutable bool dirty = false;
    /// The caller has been given access for writing, and may have kept it.
    mutable bool is_exposed = false;
    bool is_trusted = false;  ///< The caller keeps none beyond the next exchange, or else says so.
    mutable edge_copy edges{};

    /// Several threads may call it at once, as a boundary condition's do.
    void expose() const {
        if (const std::atomic_ref flag(is_exposed); !flag.load(std::memory_order_relaxed))
            flag.store(true, std::memory_order_relaxed);
    }

    /// Sets `dirty` if the caller may have written what the valid halos hold, or were copied from.
    void look_for_writes() const {
        if (is_exposed && !dirty && valid != reach{}) dirty = !edges.matches(valid_edges(), dims);
    }

    /// After an exchange. If it fails, the next run exchanges the halos again.
    void watch_for_writes() const noexcept {
        if (is_trusted) is_exposed = false;
        if (is_exposed && !edges.is_taken()) succeeds([this] { edges.take(valid_edges(), dims); });
    }

    /// The points on either side of each cut, as deep as the halos are valid. It waits for the places.
    std::vector<part_points> valid_edges() const {
        std::vector<part_points> all;
        const extent deepest = valid.bounds();
        for (const int block : place->own) {
            place->place_of(block).wait();
            const bound_array& part = arrays[place->part_of(block)];
            const box global = place->layout.points(block);
            for (int axis = 0; axis < 3; ++axis) {
                const index_t depth = has_outer_copies()
                                          ? along(width, axis)
                                          : greatest(-along(deepest, axis).lower, along(deepest, axis).upper);
                const bool wraps = has_axis(place->periodic, axis);
                const auto add = [&](index_t face) {
                    box edge = own_points(part, part.at.memory);
                    along(edge, axis) = intersection(along(edge, axis), {face - depth, face + depth});
                    if (!edge.empty()) all.push_back({&part, edge});
                };
                if (wraps || along(global, axis).lower > 0) add(0);
                if (wraps || along(global, axis).upper < along(place->size, axis)) add(along(part.size, axis));
            }
        }
        return all;
    }

    /// Throws `error` if the field was made without a place, or moved from.
    composite_state& home() const {
        if (place == nullptr) fail("a distributed field has no place. Make it from a stencil::composite_place.");
        return *place;
    }

    bool has(int axis) const { return has_axis(own_axes, axis); }
    shape size() const {
        home();
        return covered.size;
    }

    void check_covered() const {
        for (int axis = 0; axis < 3; ++axis) {
            const index_t first = along(covered.origin, axis), length = along(covered.size, axis),
                          all = has(axis) ? along(place->size, axis) : 1;
            if (first < 0 || length < 1 || length > all || first > all - length)
                fail(
                    "a distributed field cannot have %td points from %c = %td, in a place of %td. Make the place as "
                    "large as the largest field, and give each field a point.",
                    length, axis_names[axis], first, all);
            if (length < all && has_axis(place->periodic, axis))
                fail(
                    "the place is periodic in %c, where cells and faces are as many, but a field has %td of its %td "
                    "points. Give it all, or use periodic conditions in place of a periodic place.",
                    axis_names[axis], length, all);
        }
    }

    bool is_smaller() const { return covered.size != only_along(own_axes, place->size); }

    /// A block's points, whether the field has them or not. Along an axis that it lacks, all blocks have its one point.
    box points(int block) const {
        box all = moved(place->layout.points(block), negated(covered.origin));
        for (int axis = 0; axis < 3; ++axis)
            if (!has(axis)) along(all, axis) = {0, 1};
        return all;
    }

    /// Those that it has. If there are none, this is an empty box at the field's nearest edge.
    box interior(int block) const {
        box all = points(block);
        for (int axis = 0; axis < 3; ++axis) {
            span& own = along(all, axis);
            own = {clamped<index_t>(own.lower, 0, along(covered.size, axis)),
                   clamped<index_t>(own.upper, 0, along(covered.size, axis))};
        }
        return all;
    }

    /// The points of a block's part, with its halo. A block that cannot reach the field has none.
    box memory(int block) const {
        return intersection(with_halo(points(block)), with_halo(box_of(covered.size))).empty()
                   ? box{}
                   : with_halo(interior(block));
    }

    box with_halo(box all) const {
        for (int axis = 0; axis < 3; ++axis)
            along(all, axis) = {along(all, axis).lower - along(width, axis),
                                along(all, axis).upper + along(width, axis)};
        return all;
    }

    /// Whether the halo beyond the field may lie on a block that does not own it, and so be a copy at any offset.
    bool has_outer_copies() const {
        for (int axis = 0; axis < 3; ++axis) {
            if (!has(axis) || along(width, axis) == 0) continue;
            const index_t length = along(covered.size, axis), origin = along(covered.origin, axis);
            if (place->layout.block_at(axis, origin - along(width, axis)) != block_at(axis, 0) ||
                place->layout.block_at(axis, origin + length - 1 + along(width, axis)) != block_at(axis, length - 1))
                return is_smaller();
        }
        return false;
    }

    /// Which block along an axis owns a point. The outermost that has any owns all that lies beyond.
    index_t block_at(int axis, index_t point) const {
        return place->layout.block_at(
            axis, along(covered.origin, axis) + clamped<index_t>(point, 0, along(covered.size, axis) - 1));
    }

    /// With the halo beyond the field, but for a periodic one.
    box owned(int block) const {
        const box all = interior(block);
        return all.empty() ? box{} : intersection(bounds(), {beyond(all.i, 0), beyond(all.j, 1), beyond(all.k, 2)});
    }

    /// All the points that some block owns.
    box bounds() const {
        box all = with_halo(box_of(covered.size));
        for (int axis = 0; axis < 3; ++axis)
            if (has_axis(place->periodic, axis)) along(all, axis) = {0, along(covered.size, axis)};
        return all;
    }

    span beyond(span own, int axis) const {
        return {own.lower == 0 ? -max_index : own.lower,
                own.upper == along(covered.size, axis) ? max_index : own.upper};
    }

    /// Whether a block has the same points as an earlier one.
    bool is_replica(int block) const {
        const position at = place->layout.position_of(block);
        return at != only_along(own_axes, at);
    }
    bool has_replicas() const { return is_replica(home().layout.size() - 1); }

    /// A block of this process that owns a point, or -1.
    int block_with(const position& at) const {
        const block_layout& layout = home().layout;
        box blocks = box_of(layout.counts());
        for (int axis = 0; axis < 3; ++axis)
            if (const index_t n = block_at(axis, along(at, axis)); has(axis)) along(blocks, axis) = {n, n + 1};
        int found = -1;
        for_each_in(blocks, [&](position block) {
            if (place->rank_of(layout.number_of(block)) == place->link->rank) found = layout.number_of(block);
        });
        if (found < 0) return -1;
        const box own = owned(found);
        return own.i.holds(at.i) && own.j.holds(at.j) && own.k.holds(at.k) ? found : -1;
    }

    /// `corner` is in the field's indices.
    endpoint end_at(int block, const position& corner) const {
        endpoint end{place->layout.owner(block), place->rank_of(block)};
        if (end.rank != place->link->rank) return end;
        const position origin = corner_of(interior(block));
        end.place = place->place_of(block);
        end.array = &arrays[place->part_of(block)];
        end.corner = {corner.i - origin.i, corner.j - origin.j, corner.k - origin.k};
        return end;
    }

    /// As much of `wanted` as the halo has, along the axes on which it is a copy.
    reach within_halo(reach wanted, bool is_read = true) const {
        offset limit;
        for (int axis = 0; axis < 3; ++axis)
            if (place->is_split(axis))
                along(limit, axis) = static_cast<int>(least<index_t>(along(width, axis), 1 << 30));
        // Those copies go with any direction.
        if (is_read && has_outer_copies()) wanted.add(extent{{-1, 0}, {-1, 0}, {-1, 0}});
        wanted.keep_within(limit);
        return wanted;
    }

    reach whole_halo() const {
        constexpr extent::range any{-(1 << 30), 1 << 30};
        reach all;
        all.add({any, any, any});
        return within_halo(all);
    }
};

}  // namespace stencil::detail
