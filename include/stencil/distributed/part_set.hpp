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
                const index_t depth = greatest(-along(deepest, axis).lower, along(deepest, axis).upper);
                const bool wraps = has_axis(place->periodic, axis);
                const auto add = [&](index_t face) {
                    box points = own_points(part, part.at.memory);
                    along(points, axis) = intersection(along(points, axis), {face - depth, face + depth});
                    if (!points.empty()) all.push_back({&part, points});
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
    shape size() const { return only_along(own_axes, home().size); }

    /// Along an axis that the field lacks, all blocks have its one point.
    box interior(int block) const {
        box points = place->layout.points(block);
        for (int axis = 0; axis < 3; ++axis)
            if (!has(axis)) along(points, axis) = {0, 1};
        return points;
    }

    /// With the halo beyond the domain, but for a periodic one.
    box owned(int block) const {
        box points = interior(block);
        for (int axis = 0; axis < 3; ++axis) {
            span& own = along(points, axis);
            if (!has(axis) || has_axis(place->periodic, axis)) continue;
            if (own.upper == along(place->size, axis)) own.upper += along(width, axis);
            if (own.lower == 0) own.lower -= along(width, axis);
        }
        return points;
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
            if (const index_t n = layout.block_at(axis, along(at, axis)); has(axis)) along(blocks, axis) = {n, n + 1};
        int found = -1;
        for_each_in(blocks, [&](position block) {
            if (place->rank_of(layout.number_of(block)) == place->link->rank) found = layout.number_of(block);
        });
        if (found < 0) return -1;
        const box points = owned(found);
        return points.i.holds(at.i) && points.j.holds(at.j) && points.k.holds(at.k) ? found : -1;
    }

    /// `corner` counts from the domain's origin.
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
    reach within_halo(reach wanted) const {
        offset limit;
        for (int axis = 0; axis < 3; ++axis)
            if (place->is_split(axis))
                along(limit, axis) = static_cast<int>(least<index_t>(along(width, axis), 1 << 30));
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
