// Decides whether to block in time, and with how many steps and which tiles.
#pragma once

#include "stencil/backend/openmp/schedule.hpp"
#include "stencil/backend/openmp/skew.hpp"
#include "stencil/language/hints.hpp"

namespace stencil::detail {

/// The tiles of one row along the axis `wave` form a column, which one thread takes in order. If there are too few
/// columns, the passes of each are cut into slices, which follow one another through it.
struct time_tiling {
    const char* why_not = nullptr;  ///< Null if it blocks.
    int steps = 1;
    shape tile{0, 0, 0};  ///< A column's sizes are fitted to each block's lags, unless they are given.
    shape count{0, 0, 0};
    int wave = 2;
    int slices = 1;
    int threads = 1;

    /// Of a domain that its lags have made longer.
    tiling over(const shape& size, const position& lag, index_t lanes) const {
        tiling all;
        for (int axis = 0; axis < 3; ++axis) {
            const index_t length = along(size, axis) + along(lag, axis);
            along(all.tile, axis) = along(count, axis) == 0
                                        ? along(tile, axis)
                                        : rounded_up(divided_up(length, along(count, axis)), axis == 0 ? lanes : 1);
            along(all.count, axis) = divided_up(length, along(all.tile, axis));
        }
        return all;
    }

    /// Along an axis that is not cut, lags are of no use.
    position needed(position lag) const {
        for (int axis = 0; axis < 3; ++axis)
            if (along(count, axis) == 1) along(lag, axis) = 0;
        return lag;
    }
};

template <class = void>
class time_tiler {
public:
    time_tiler(const backend::openmp& options, const plan& p, const invocation& call, const time_steps& each,
               index_t lanes)
        : p_(p), call_(call), each_(each), lanes_(lanes), threads_(threads_for(options, work_in(p, call.size))) {}

    /// For runs of at most `steps` steps between two stops.
    time_tiling choose(index_t steps, const hint::time_blocks& asked) {
        if (asked.steps == 1) return {"the hint asks for that"};
        if (steps < 2) return {"there is no more than one step between two stops"};
        if (const char* const fault = survey(); fault != nullptr) return {fault};
        const bool forced = asked.steps > 0 || asked.tile != shape{0, 0, 0};
        if (!forced && footprint_ * volume_of(call_.size) < 0.75 * threads_ * budget_)
            return {"the arrays stay in the cache anyway"};

        candidate best;
        for (const int count : {2, 3, 4, 6, 8, 12, 16, 24, 32}) {
            const auto taken =
                static_cast<int>(least<index_t>(asked.steps > 0 ? least(asked.steps, 1024) : count, steps));
            const candidate own = best_for(taken, asked.tile);
            if (best.tiles.steps == 1 || own.time < best.time) best = own;
            if (asked.steps > 0 || count >= steps) break;
        }
        if (!forced && best.time > 0.9 * time_step_by_step())
            return {arithmetic() > single_pass_
                        ? "its arithmetic takes longer than its loads and stores"
                        : "tiles that fit the cache would be too small, or too few for the threads"};
        return best.tiles;
    }

private:
    struct candidate {
        time_tiling tiles{};
        double time = 0;  ///< For one point and step, as the bytes that memory would move meanwhile.
    };

    static double volume_of(const shape& size) {
        return static_cast<double>(size.i) * static_cast<double>(size.j) * static_cast<double>(size.k);
    }

    /// Finds the axes that may be cut, and the sizes of the arrays. Returns what forbids blocking, or null.
    const char* survey() {
        for (int axis = 0; axis < 3; ++axis) open_[axis] = along(call_.size, axis) > 1;
        for (const kernel_plan& kernel : p_.kernels) {
            if (kernel.lockstep) return "a sweep needs the whole plane of each level before the next";
            open_[2] = open_[2] && !kernel.columns;
            cost_ += mean_cost(p_, call_, kernel) + 4;
            for (int phase = kernel.first_phase; phase < kernel.last_phase; ++phase)
                for (const phase_use& u : p_.uses_of(p_.phases[phase])) survey(u, share_of_phase(p_, call_, phase));
        }
        for (const std::vector<step_task>* step_tasks : {&each_.before, &each_.after})
            for (const step_task& work : *step_tasks) {
                if (work.opaque) return "a boundary condition may read any array, unless it is a boundary::local";
                close(work.whole);
                if (work.writes) note_written(work.slots[0]);
            }
        for (int n = 0; n < p_.slots.size; ++n) {
            if (const char* const fault = survey(n); fault != nullptr) return fault;
        }
        if (!open_[0] && !open_[1] && !open_[2])
            return "sweeps, or periodic or custom boundary conditions, leave no axis that can be cut";
        budget_ = cache_share(threads_);
        return nullptr;
    }

    void survey(const phase_use& u, double share) {
        const int n = u.what.slot;
        shares_.begin()[n] = least(shares_.begin()[n] + share, 1.0);
        if (!p_.slots[n].shared()) {
            recomputed_ = hull(recomputed_, u.written.overlap);
        } else if (is_full(n)) {
            reach_ = hull(reach_, u.touched.overlap);
            planes_ = greatest(planes_, bytes_revisited(p_, call_, u.what) * width(u.touched.overlap.k));
            single_pass_ += share * bytes_per_point(p_, call_, n) * (int{u.what.reads} + 1.5 * int{u.what.writes});
        }
        if (u.what.writes) note_written(n);
    }

    const char* survey(int n) {
        if (each_.time_levels.period_of(n) > 1) note_written(n);
        if (is_transposed(call_.slots[n])) return "an array is not contiguous in i";
        if (p_.slots[n].shared() && p_.is_zeroed(n)) return "a stored temporary must be zeroed in each step";
        for (int other = 0; other < n; ++other)
            if (p_.slots[n].shared() && p_.slots[n].buffer >= 0 && p_.slots[other].buffer == p_.slots[n].buffer &&
                !laid_out_alike(n, other))
                return "stored temporaries of different types share their memory";
        if (p_.flow.slots[n].any_level && is_written(n)) open_[2] = false;
        if (is_full(n)) {
            footprint_ += shares_.begin()[n] * bytes_per_point(p_, call_, n);
            once_ += shares_.begin()[n] * bytes_per_point(p_, call_, n) * (is_written(n) ? 2 : 1);
        }
        return nullptr;
    }

    bool laid_out_alike(int a, int b) const {
        return call_.slots[a].element() == call_.slots[b].element() && p_.slots[a].depth == p_.slots[b].depth &&
               p_.code.slots[a].dims.rank == 0 && p_.code.slots[b].dims.rank == 0;
    }

    /// Whether it has an element for each point.
    bool is_full(int n) const {
        if (p_.code.slots[n].temporary)
            return p_.slots[n].shared() && p_.slots[n].buffer >= 0 && !p_.code.slots[n].flat;
        for (int axis = 0; axis < 3; ++axis)
            if (along(call_.size, axis) > 1 && !has_axis(call_.slots[n].along(), axis)) return false;
        return call_.slots[n].is_array();
    }

    bool is_written(int n) const { return written_.begin()[n]; }

    /// All the points along an axis that it lacks are one.
    void note_written(int n) {
        written_.begin()[n] = true;
        if (call_.slots[n].is_array()) close(static_cast<axes>(7 & ~static_cast<int>(call_.slots[n].along())));
    }

    void close(axes some) {
        for (int axis = 0; axis < 3; ++axis) open_[axis] = open_[axis] && !has_axis(some, axis);
    }

    /// With its loads from the cache, an operation on a vector takes as long as 5 bytes from memory, as measured on two
    /// cores. Many cores get less of the bus each.
    double arithmetic() const { return cost_ * 5 / clamped(threads_ / 8.0, 1.0, 3.0) / static_cast<double>(lanes_); }

    /// Arithmetic and memory overlap, but not wholly.
    double time_for(double bytes, double work = 1) const {
        return greatest(bytes, work * arithmetic()) + 0.5 * least(bytes, work * arithmetic());
    }

    /// The time of a step from the last cache, over that from memory. From Ice Lake on, whose own caches exceed 1 MiB,
    /// a core streams to memory as fast as it stores to that cache.
    static double price_of_last_cache() {
        if (!isa::last_cache_is_slow()) return 0;
        return host_caches().own > index_t{1} << 20 ? 1 : 0.25;
    }

    /// Where the last cache is slow, a run cuts the planes of a stencil to fit the core's own, and they overlap.
    /// A kernel that passes temporaries overlaps no less in a block.
    double time_step_by_step() const {
        const double rows = greatest(0.5 * own_cache() / (planes_ * static_cast<double>(call_.size.i)), 8.0);
        const bool cut = isa::last_cache_is_slow() && width(reach_.k) > 1 && recomputed_ == extent{};
        return time_for(single_pass_) * (1 + (cut ? (width(reach_.j) - 1) / 2.0 / rows : 0));
    }

    /// Tries columns of all sizes.
    candidate best_for(int steps, const shape& asked) const {
        const position lag = skewed_block<>(p_, each_, steps, nullptr, lanes_).lag;
        time_tiling tiles{.steps = steps,
                          .count = {1, 1, 1},
                          .wave = open_[2]   ? 2
                                  : open_[1] ? 1
                                             : 0,
                          .threads = threads_};
        along(tiles.count, tiles.wave) = 0;
        for (int axis = 0; axis < 3; ++axis) {
            if (!open_[axis] || along(asked, axis) == 0) continue;
            along(tiles.tile, axis) = along(asked, axis);
            along(tiles.count, axis) = along(asked, axis) < along(call_.size, axis) ? 0 : 1;
        }
        const auto most = [&](int axis, index_t narrowest) {
            return open_[axis] && axis != tiles.wave && along(asked, axis) == 0
                       ? greatest<index_t>(along(call_.size, axis) / narrowest, 1)
                       : 1;
        };
        const auto next = [this](index_t count) {
            return count < threads_ ? least<index_t>(2 * count, threads_) : rounded_up(count + count / 8 + 1, threads_);
        };
        candidate best;
        for (index_t i = 1; i <= most(0, 16 * lanes_); i = next(i))
            for (index_t j = 1; j <= most(1, 4); j = next(j)) {
                time_tiling own = tiles;
                own.count.i *= i;
                own.count.j *= j;
                if (const candidate rated = rate(own, lag); best.tiles.steps == 1 || rated.time < best.time)
                    best = rated;
            }
        return best;
    }

    /// Completes a tiling, and estimates its time.
    candidate rate(time_tiling tiles, position lag) const {
        const int wave = tiles.wave;
        index_t& thickness = along(tiles.tile, wave);
        const bool given = thickness != 0;
        if (!given) thickness = 1;
        lag = tiles.needed(lag);
        tiling all = tiles.over(call_.size, lag, lanes_);
        if (!given) {
            // Enough for a pass to be worth starting, to use what it loads again, and for little to be computed twice.
            constexpr index_t worthwhile = 4096;
            thickness = greatest<index_t>(divided_up(worthwhile, all.tile.i * all.tile.j * all.tile.k),
                                          index_t{4} * (width(along(recomputed_, wave)) - 1));
            thickness = greatest<index_t>(thickness, width(along(reach_, wave)) / 2);
            thickness = rounded_up(thickness, wave == 0 ? lanes_ : wave == 1 || width(reach_.k) > 2 ? 2 : 1);
            all = tiles.over(call_.size, lag, lanes_);
        }
        for (int axis = 0; axis < 3; ++axis) along(tiles.tile, axis) = along(all.tile, axis);

        const index_t waves = along(all.count, wave);
        const index_t columns = all.total() / waves;
        tiles.slices = static_cast<int>(clamped<index_t>(threads_ / columns, 1, tiles.steps));
        const index_t jobs = columns * tiles.slices;
        // Each thread starts a wave after the one before it.
        const double busy =
            static_cast<double>(jobs * waves) /
            static_cast<double>(threads_ * (divided_up(jobs, threads_) * waves + least<index_t>(jobs, threads_) - 1));

        double held = footprint_ / tiles.slices, loaded = once_ / tiles.steps, work = 1;
        for (int axis = 0; axis < 3; ++axis) {
            const auto length = static_cast<double>(least(along(all.tile, axis), along(call_.size, axis)));
            const auto overlap = static_cast<double>(width(along(reach_, axis)) - 1);
            const auto behind = static_cast<double>(along(lag, axis));
            held *= length + (axis == wave ? behind + overlap / 2 : overlap / 2);
            if (along(all.count, axis) == 1) continue;
            if (axis != wave) work *= 1 + overlap / 2 / length;
            if (axis != wave) loaded *= 1 + (behind + overlap / 2 + (axis == 0 ? 64 : 1)) / length;
            work *= 1 + (width(along(recomputed_, axis)) - 1 + (axis == 0 ? 4.0 * static_cast<double>(lanes_) : 0)) /
                            length;
        }
        // What outgrows the cache is soon loaded in every step again.
        double lost = greatest(held / budget_ - 1, 0.0);
        lost += price_of_last_cache() * clamped(held / own_cache() - 1, 0.0, 1.0);
        return {tiles, time_for(loaded + lost * single_pass_, work) / busy};
    }

    const plan& p_;
    const invocation& call_;
    const time_steps& each_;
    index_t lanes_;
    int threads_;

    bool open_[3]{};
    std::vector<bool> written_ = std::vector<bool>(static_cast<std::size_t>(p_.slots.size));
    /// Of the domain, that each slot is used on.
    std::vector<double> shares_ = std::vector<double>(written_.size());
    extent reach_{}, recomputed_{};
    double cost_ = 0;
    double planes_ = 1;  ///< The most bytes that a column needs of one array at a time.
    double budget_ = 0;  ///< Of the cache, for one thread.
    // In bytes for each point: what the arrays hold, what one step moves, and what a block does.
    double footprint_ = 0, single_pass_ = 0, once_ = 0;
};

}  // namespace stencil::detail
