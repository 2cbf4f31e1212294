// Plans the moves that bring halos up to date. The plan is the same for places in one process and for ranks.
#pragma once

#include <algorithm>

#include "stencil/distributed/part_set.hpp"

namespace stencil::detail {

/// Adds moves for one field to its place's halo exchanger.
class halo_planner {
public:
    /// Along `wrapped`, what lies beyond the domain comes from its other end.
    halo_planner(const part_set& field, axes wrapped) : field_(field), place_(*field.place), wrapped_(wrapped) {}

    /// Fills some points of a block's halo from their owners.
    void fetch(int block, box wanted) const {
        wanted = intersection(wanted, field_.memory(block));
        if (wanted.empty()) return;
        for_sources(block, wanted, [&](int source, const box& points, position shift) {
            if (source == block && shift == position{}) return;
            place_.halos.add(field_.end_at(source, corner_of(moved(points, shift))),
                             field_.end_at(block, corner_of(points)), size_of(points), field_.dims);
        });
    }

    /// Copies some points from their owners to an array at a block's place, whose (0, 0, 0) stands for `origin`.
    void fetch_into(const bound_array* array, position origin, int block, const box& wanted) const {
        if (wanted.empty()) return;
        for_sources(block, wanted, [&](int source, const box& points, position shift) {
            endpoint target = field_.end_at(block, {});
            target.array = array;
            target.corner = corner_of(moved(points, negated(origin)));
            place_.halos.add(field_.end_at(source, corner_of(moved(points, shift))), target, size_of(points),
                             field_.dims);
        });
    }

    /// Fills the directions in which `wanted` is deeper than `valid`, on some levels.
    void fetch(const reach& wanted, const reach& valid, span levels = whole_axis()) const {
        if (wanted == valid) return;
        const bool with_centre = valid == reach{} && field_.has_outer_copies();
        for (const int block : near_blocks())
            for (int direction = 0; direction < reach::directions; ++direction) {
                if (direction == reach::centre ? !with_centre : wanted.depth[direction] == valid.depth[direction])
                    continue;
                box points = halo_in(block, direction, wanted.depth[direction]);
                if (field_.has(2)) points.k = intersection(points.k, levels);
                fetch(block, points);
            }
    }

    /// In rising order, the blocks of this process and those whose halos may meet them.
    const std::vector<int>& near_blocks() const {
        if (place_.link->ranks == 1) return place_.own;
        if (!field_.near_blocks.empty()) return field_.near_blocks;
        // A block beyond a smaller field may read the halo that the outermost part owns.
        part_set everywhere{field_.place, {}, {}, field_.own_axes, field_.width};
        everywhere.covered.size = only_along(field_.own_axes, place_.size);
        std::vector<int> near;
        for (const int block : place_.own) {
            const box around = everywhere.with_halo(everywhere.points(block));
            halo_planner(everywhere, wrapped_)
                .for_sources(block, field_.is_smaller() ? everywhere.with_halo(around) : around,
                             [&](int other, const box& /*points*/, position /*shift*/) { near.push_back(other); });
        }
        std::ranges::sort(near);
        near.erase(std::ranges::unique(near).begin(), near.end());
        return field_.near_blocks = std::move(near);
    }

    /// Calls `action(owner, points, shift)` for the pieces of some points that have one owner, who has them moved by
    /// `shift`.
    template <class Action>
    void for_sources(int block, const box& wanted, Action action) const {
        const auto for_segments = [&](int axis, auto inner) {
            for (span rest = along(wanted, axis); rest.size() > 0;) {
                const segment own = first_segment(block, axis, rest);
                inner(own);
                rest.lower = own.points.upper;
            }
        };
        for_segments(2, [&](const segment& k) {
            for_segments(1, [&](const segment& j) {
                for_segments(0, [&](const segment& i) {
                    action(place_.layout.number_of({i.block, j.block, k.block}), box{i.points, j.points, k.points},
                           position{i.shift, j.shift, k.shift});
                });
            });
        });
    }

private:
    /// Along an axis that is not split, it takes all that the parts have.
    box halo_in(int block, int direction, offset depth) const {
        box points = field_.points(block);
        for (int axis = 0; axis < 3; ++axis) {
            span& own = along(points, axis);
            if (reach::sign(direction, axis) < 0) own = {own.lower - along(depth, axis), own.lower};
            if (reach::sign(direction, axis) > 0) own = {own.upper, own.upper + along(depth, axis)};
            if (!place_.is_split(axis)) own = whole_axis();
        }
        return points;
    }

    struct segment {
        index_t block;
        span points;
        index_t shift;  ///< From the points to where their owner has them.
    };

    /// The first points of `wanted` that have one owner.
    segment first_segment(int block, int axis, span wanted) const {
        const block_layout& layout = place_.layout;
        const position own = layout.position_of(block);
        if (!field_.has(axis)) return {along(own, axis), wanted, 0};
        const index_t length = along(field_.covered.size, axis);
        const bool wraps = has_axis(wrapped_, axis);
        const index_t shift = wraps ? (wanted.lower % length + length) % length - wanted.lower : 0;
        const index_t n = field_.block_at(axis, wanted.lower + shift);
        const index_t end = least(layout.points(axis, n).upper - along(field_.covered.origin, axis), length);
        return {n, {wanted.lower, end == length && !wraps ? wanted.upper : least(wanted.upper, end - shift)}, shift};
    }

    const part_set& field_;
    composite_state& place_;
    axes wrapped_;
};

/// The halos that one call needs, of fields on one place.
class halo_needs {
public:
    explicit halo_needs(composite_state& place) : place_(place) {}

    void add(const part_set& field, const reach& wanted) {
        auto found = std::ranges::find(needs_, &field, &need::field);
        if (found == needs_.end()) found = needs_.insert(found, {&field, {}});
        found->wanted.add(wanted);
    }

    /// Leaves the halo exchanger ready to send what is stale, once all ranks know what that is. `prepare()` may add
    /// work of the caller's. Throws on all ranks, with nothing sent, if `own` or that has failed on any.
    void agree_on_plan(deferred_error& own, signature call, auto prepare) {
        for (const need& each : needs_) {
            call.add(each.field->serial);
            own.attempt([&each] { each.field->look_for_writes(); });
        }
        // A rank plans before it hears from the others, so that a lack of memory is known by then. It plans again in
        // the rare case that they have written other fields.
        std::uint64_t dirty = 0;
        for (std::size_t n = 0; n < needs_.size(); ++n) dirty |= needs_[n].field->dirty ? bit(n) : 0;
        do {
            for (std::size_t n = 0; n < needs_.size(); ++n)
                if ((dirty & bit(n)) != 0) needs_[n].field->dirty = true;
            own.attempt([&] {
                plan();
                prepare();
            });
        } while (!agree(*place_.link, own, call, dirty));
    }

    /// Leaves the halo exchanger ready to send what this rank knows to be stale.
    void plan() const {
        place_.halos.clear();
        for (const need& each : needs_) halo_planner(*each.field, place_.periodic).fetch(widened(each), valid_of(each));
        place_.halos.reserve();
    }

    /// Notes that the plan has been carried out, or has failed.
    void commit(const deferred_error& result) const {
        for (const need& each : needs_) {
            const reach valid = widened(each);
            if (valid != valid_of(each)) each.field->edges.drop();
            each.field->valid = valid;
            each.field->dirty = result.failed();
        }
    }

    /// After a commit, while the points are in the cache.
    void watch_for_writes() const {
        for (const need& each : needs_)
            if (!each.field->dirty) each.field->watch_for_writes();
    }

private:
    struct need {
        const part_set* field;
        reach wanted;
    };

    static std::uint64_t bit(std::size_t n) { return std::uint64_t{1} << n % 64; }
    static reach valid_of(const need& each) { return each.field->dirty ? reach{} : each.field->valid; }

    static reach widened(const need& each) {
        reach all = valid_of(each);
        all.add(each.wanted);
        return all;
    }

    composite_state& place_;
    std::vector<need> needs_;
};

inline void check_same_place(const part_set& field, const composite_state& place, const char* name) {
    if (&field.home() != &place)
        fail("%s is on another composite place than the rest. Make all the fields of a call from one place.", name);
}

}  // namespace stencil::detail
