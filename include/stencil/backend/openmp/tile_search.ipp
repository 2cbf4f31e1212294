// The part of tile_search.hpp that is compiled once.
#pragma once

#include "stencil/backend/openmp/staging.hpp"
#include "stencil/backend/openmp/tile_search.hpp"
#include "stencil/codegen/simd/intrinsics.hpp"
#include "stencil/ir/hash.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// Estimates a kernel's time on some tiles, which each thread takes up their stacks. All prices are in nanoseconds.
template <class = void>
class tile_estimate {
public:
    tile_estimate(const tile_problem& problem, const tiling& tiles) : at_(problem), count_(tiles.count) {
        for (int axis = 0; axis < 3; ++axis)
            mean_[axis] = static_cast<double>(along(at_.size, axis)) / static_cast<double>(along(tiles.count, axis));
        const index_t share = divided_up(tiles.total(), at_.threads);
        first_in_stack_ = 1 / static_cast<double>(least(share, tiles.count.k));
        tile_bytes_ = footprint();
        for (int phase = at_.kernel.first_phase; phase < at_.kernel.last_phase; ++phase) time_ += time_of(phase);
        time_ *= static_cast<double>(share);
        if (tile_bytes_ > most_bytes) time_ *= tile_bytes_;
    }

    double time() const { return time_; }

private:
    /// Keeps the scratch from growing with the domain.
    static constexpr double most_bytes = 16e6;
    static constexpr double per_operation = 0.2, per_row = 25, per_broken_stream = 20;
    static constexpr double per_byte_in_cache = 0.01, per_byte_carried = 0.02, per_byte_in_memory = 0.12;
    static constexpr double per_byte_staged = 0.04;

    /// The share of a working set that a cache has lost when it is used again.
    static double lost_from(index_t cache, double bytes) {
        const double share = bytes / static_cast<double>(cache);
        return clamped(isa::last_cache_is_slow() ? share - 0.8 : (share - 0.4) / 1.6, 0.0, 1.0);
    }

    /// What a byte costs beyond one in the core's own cache, if so many others have been touched since it was.
    double price_after(double bytes) const {
        const cache_sizes& caches = host_caches();
        const double last_cache = isa::last_cache_is_slow() ? 0.04 : 0.012;
        return last_cache * lost_from(caches.own, bytes) +
               (per_byte_in_memory - last_cache) *
                   lost_from(caches.own + caches.shared / least<index_t>(at_.threads, caches.sharers), bytes);
    }

    double length(int axis, const extent& overlap) const { return mean_[axis] + width(along(overlap, axis)) - 1; }

    /// The bytes of one level. An array that lacks an axis counts for nothing.
    double plane_of(const phase_use& u) const {
        const int n = u.what.slot;
        const bool is_full = at_.p.slots[n].buffer >= 0 || at_.call.slots[n].along() == axes::ijk;
        return is_full && at_.p.slots[n].in_memory()
                   ? bytes_per_point(at_.p, at_.call, n) * length(0, u.touched.overlap) * length(1, u.touched.overlap)
                   : 0;
    }

    bool is_first_use(int slot, int phase) const {
        return phase == greatest(at_.p.stages[at_.p.slots[slot].first_root].phase, at_.kernel.first_phase);
    }

    double footprint() const {
        double bytes = 0;
        std::uint64_t buffers_seen = 0;
        for (int phase = at_.kernel.first_phase; phase < at_.kernel.last_phase; ++phase)
            for (const phase_use& u : at_.p.uses_of(at_.p.phases[phase])) {
                const slot_plan& slot = at_.p.slots[u.what.slot];
                const std::uint64_t buffer = slot.shared() ? 0 : std::uint64_t{1} << (slot.buffer & 63);
                if (!is_first_use(u.what.slot, phase) || !slot.in_memory() || (buffers_seen & buffer) != 0) continue;
                buffers_seen |= buffer;
                bytes += plane_of(u) * length(2, u.touched.overlap);
            }
        return bytes;
    }

    double broken_streams(const phase_use& u, double levels) const {
        const int axis = stream_axis(at_.call.slots[u.what.slot]);
        if (along(count_, axis) == 1) return 0;
        const extent& overlap = u.touched.overlap;
        return (axis == 0 ? 1 : length(0, overlap)) * (axis == 1 ? 1 : length(1, overlap)) * (axis == 2 ? 1 : levels);
    }

    /// Each phase copies anew, in blocks that are a cache line long.
    double staging_time(const phase_use& u) const {
        const int axis = stream_axis(at_.call.slots[u.what.slot]);
        const double run = length(axis, u.touched.overlap);
        return per_byte_staged * plane_of(u) * length(2, u.touched.overlap) * (run + 8) / run;
    }

    double time_of(int phase) const {
        const slice<const phase_use> uses = at_.p.uses_of(at_.p.phases[phase]);
        const loop_plan& loop = at_.p.loops[at_.p.phases[phase].first_loop];
        const extent& overlap = loop.cover.overlap;
        const double carried = at_.slides ? (width(overlap.k) - 1) * (1 - first_in_stack_) : 0;
        const double levels = length(2, overlap) - carried, rows = length(1, overlap) * levels;
        double planes = 0;
        for (const phase_use& u : uses) planes += plane_of(u) * width(u.what.offsets().k);
        const double from_level_below = price_after(planes), from_earlier = price_after(tile_bytes_);
        const double from_neighbour = price_after(tile_bytes_ / first_in_stack_);

        const double vectors = length(0, overlap) / static_cast<double>(at_.lanes) + 1;
        double compute = rows * (per_row + vectors * per_operation * (loop.cost + 2 * uses.size)) +
                         per_byte_in_cache * planes * levels;
        double transfer = 0;
        for (const phase_use& u : uses) {
            const double plane = plane_of(u), beyond = width(u.what.offsets().k) - 1;
            if (is_transposed(at_.call.slots[u.what.slot])) compute += staging_time(u);
            transfer += plane * beyond * (levels * from_level_below + from_earlier);
            if (plane > 0 && at_.p.slots[u.what.slot].shared() && is_first_use(u.what.slot, phase)) {
                const double own = bytes_per_point(at_.p, at_.call, u.what.slot) * mean_[0] * mean_[1] * mean_[2];
                transfer += own * per_byte_in_memory + (plane * levels - own) * from_neighbour;
                transfer += broken_streams(u, levels) * per_broken_stream;
            } else {
                transfer += plane * levels * from_earlier;
                if (u.what.writes) transfer += plane * carried * (per_byte_carried + from_earlier);
            }
        }
        // The two overlap, but not wholly.
        return greatest(compute, transfer) + 0.5 * least(compute, transfer);
    }

    const tile_problem& at_;
    shape count_;
    double mean_[3]{};       ///< The size of a tile.
    double first_in_stack_;  ///< The share of the tiles that have none below them on their thread.
    double tile_bytes_;
    double time_ = 0;
};

template <class = void>
tiling fastest_tiles(const tile_problem& problem, const shape& asked) {
    const shape& size = problem.size;
    // Loops may take two rows or two levels at once.
    const shape unit{problem.lanes, 2, 2}, shortest{8 * problem.lanes, 4, 1};
    const auto first = [&](int axis) {
        return along(asked, axis) == 0 ? along(size, axis) : least(along(asked, axis), along(size, axis));
    };
    // The next shorter length that cuts the axis evenly, or 0.
    const auto next = [&](int axis, index_t length) -> index_t {
        if (along(asked, axis) != 0 || length <= along(shortest, axis)) return 0;
        if (length == 2) return 1;
        const index_t step = along(unit, axis), most = length * (axis == 1 ? 3 : 2) / 4 + step - 1;
        const index_t count = divided_up(along(size, axis), least(most, length - 1) / step * step);
        return rounded_up(divided_up(along(size, axis), count), step);
    };
    tiling best;
    double best_time = -1;
    for (index_t i = first(0); i > 0; i = next(0, i))
        for (index_t j = first(1); j > 0; j = next(1, j))
            for (index_t k = first(2); k > 0; k = next(2, k)) {
                tiling own{{i, j, k}, {divided_up(size.i, i), divided_up(size.j, j), divided_up(size.k, k)}};
                own.in_stacks = true;
                own.why = tile_reason::estimate;
                if (const double time = tile_estimate<>(problem, own).time(); best_time < 0 || time < best_time) {
                    best = own;
                    best_time = time;
                }
            }
    return best;
}

STENCIL_DETAIL_LAZY_RUNTIME tiling search_tiles(const tile_problem& problem, const shape& asked) {
    std::uint64_t traits =
        hashed(reinterpret_cast<std::uintptr_t>(&problem.kernel), problem.lanes, problem.threads, problem.slides);
    for (const bound_slot& slot : problem.call.slots)
        traits = hashed(traits, slot.element(), slot.along(), stream_axis(slot), is_transposed(slot));

    // A search takes as long as a tenth of a step on a small domain, so the latest results are kept.
    struct result {
        std::uint64_t traits;
        shape size, asked;
        tiling tiles;
    };
    constexpr unsigned capacity = 32;
    thread_local result kept[capacity];
    thread_local unsigned count = 0;
    for (const result& each : kept)
        if (each.traits == traits && each.size == problem.size && each.asked == asked) return each.tiles;
    return (kept[count++ % capacity] = {traits, problem.size, asked, fastest_tiles<>(problem, asked)}).tiles;
}

}  // namespace stencil::detail
