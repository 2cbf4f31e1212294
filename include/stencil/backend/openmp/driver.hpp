// Takes the threads through a plan's kernels and tiles. It is the same code for every computation.
#pragma once

#include <cstring>
#include <new>

#include "stencil/backend/openmp/schedule.hpp"

namespace stencil::detail {

/// A lone thread may be inside the caller's own parallel region, whose barrier is not ours to use.
inline void wait_for_team(index_t threads) {
    if (threads == 1) return;
#if defined(_OPENMP)
#pragma omp barrier
#endif
}

/// One thread's share of a run.
class worker {
public:
    worker(const schedule& run, int thread, int threads)
        : s_(run),
          p_(run.p),
          size_(run.call.size),
          thread_(thread),
          threads_(threads),
          own_(run.scratch + run.sizes.shared + thread * run.sizes.per_thread),
          cursors_(reinterpret_cast<cursor*>(own_ + run.cursors_start)) {
        for (int n = 0; n < p_.slots.size; ++n) {
            const bool stored = p_.slots[n].buffer >= 0 && p_.slots[n].shared();
            new (cursors_ + n)
                cursor(stored ? s_.arrays[n].for_tile(s_.scratch, {}) : cursor_for(s_.call, n, own_ + run.parts_start));
        }
    }

    void run() {
        for (int kernel = 0; kernel < p_.kernels.size; ++kernel) {
            if (kernel > 0) wait_for_all();
            zero_stored(kernel);
            if (p_.kernels[kernel].lockstep)
                run_in_lockstep(kernel);
            else
                run_tiles(kernel);
            if (s_.may_stream) isa::finish_streaming();
            if (!p_.kernels[kernel].lockstep) pause_after(p_.kernels[kernel].last_phase - 1);
        }
    }

    /// One kernel of a step with these slots, on some points.
    void run_points(int kernel, const bound_slot* slots, const box& points, bool in_cache) {
        in_cache_ = in_cache;
        for (int n = 0; n < p_.slots.size; ++n)
            if (slots[n].is_array || p_.code.slots[n].kind == slot_kind::step) cursors_[n] = slots[n].at;
        const shape all = size_of(points);
        tiling parts;
        for (int axis = 0; axis < 3; ++axis) {
            along(parts.count, axis) = divided_up(along(all, axis), along(s_.tilings[kernel].tile, axis));
            along(parts.tile, axis) =
                axis == 0 ? s_.tilings[kernel].tile.i : divided_up(along(all, axis), along(parts.count, axis));
        }
        for (index_t n = 0; n < parts.total(); ++n) run_tile(kernel, moved(parts(n, all), corner_of(points)));
    }

private:
    void wait_for_all() const { wait_for_team(threads_); }

    void pause_after(int phase) const {
        if (!s_.call.pauses_after(phase)) return;
        if (s_.may_stream) isa::finish_streaming();
        wait_for_all();
        if (thread_ == 0) s_.call.pauses->attend();
        wait_for_all();
    }

    span share_of(index_t count) const {
        if (threads_ == 1) return {0, count};
        const auto start = [&](index_t thread) { return count / threads_ * thread + least(count % threads_, thread); };
        return {start(thread_), start(thread_ + 1)};
    }

    void zero_stored(int kernel) const {
        bool any = false;
        for (int n = 0; n < p_.slots.size; ++n) {
            if (!p_.zeroed_for_kernel(n, kernel)) continue;
            const span part = share_of(s_.arrays[n].bytes);
            std::memset(s_.scratch + s_.arrays[n].start + part.lower, 0, static_cast<std::size_t>(part.size()));
            any = true;
        }
        if (any) wait_for_all();
    }

    void run_tiles(int kernel) {
        const span mine = share_of(s_.tilings[kernel].total());
        for (index_t n = mine.lower; n < mine.upper; ++n) run_tile(kernel, s_.tilings[kernel](n, size_));
    }

    void run_tile(int kernel, const box& tile) {
        for (int phase = p_.kernels[kernel].first_phase; phase < p_.kernels[kernel].last_phase; ++phase)
            run_phase(kernel, phase, tile);
    }

    void run_in_lockstep(int kernel) {
        const kernel_plan& all = p_.kernels[kernel];
        const span mine = share_of(s_.tilings[kernel].total());
        for (index_t level = 0; level < size_.k; ++level) {
            const index_t k = p_.phases[all.first_phase].direction == order::backward ? size_.k - 1 - level : level;
            for (int phase = all.first_phase; phase < all.last_phase; ++phase) {
                for (index_t n = mine.lower; n < mine.upper; ++n) {
                    const box tile = s_.tilings[kernel](n, size_);
                    run_phase(kernel, phase, {tile.i, tile.j, {k, k + 1}});
                }
                wait_for_all();
                pause_after(phase);
            }
        }
    }

    void run_phase(int kernel, int number, const box& tile) {
        const phase_plan& phase = p_.phases[number];
        const bool staged = s_.stages(p_.kernels[kernel]);
        bool vector = staged || !s_.transposed;
        for (int loop = phase.first_loop; loop < phase.last_loop; ++loop)
            vector = vector && box_of(p_.loops[loop].cover, tile, size_).i.size() >= s_.lanes;

        // The planes of a wide stencil leave little room in the first cache for those to come.
        const bool sooner = s_.code[number].has_wide_planes && tile.i.size() > 4 * s_.lanes;
        const index_t rows_ahead = sooner ? divided_up(16 * s_.lanes, tile.i.size()) : 4;
        for (const phase_use& u : p_.uses_of(phase)) prepare(u.what.slot, number, tile, rows_ahead);
        if (staged) stage_in(kernel, phase, tile);
        (vector ? s_.code[number].vector : s_.code[number].scalar)(
            {{cursors_, s_.call.runs, size_, tile}, s_.may_stream && !staged, nullptr, in_cache_});
        if (staged) stage_out(phase, tile);
    }

    /// Moves a private array to the tile, and sets how far ahead a shared one is prefetched.
    void prepare(int n, int phase, const box& tile, index_t rows_ahead) {
        const slot_plan& slot = p_.slots[n];
        if (slot.shared()) {
            const order direction = p_.phases[phase].direction;
            const strides& steps = cursors_[n].steps;
            constexpr index_t along_row = 16 * cache_line;
            if (direction != order::parallel) {
                const bool small_levels = tile.i.size() * tile.j.size() * steps.i < 2 * along_row;
                cursors_[n].ahead = (direction == order::forward ? steps.k : -steps.k) * (small_levels ? 2 : 1);
            } else {
                cursors_[n].ahead = tile.j.size() > 4 ? rows_ahead * steps.j : along_row;
            }
        } else if (slot.buffer >= 0 && p_.stages[slot.first_root].phase == phase) {
            cursors_[n] = s_.arrays[n].for_tile(own_, tile);
            if (p_.flow.slots[n].zeroed)
                std::memset(own_ + s_.arrays[n].start, 0, static_cast<std::size_t>(s_.arrays[n].bytes));
        }
    }

    /// The part of a field that a tile writes.
    box written_part(const phase_use& u, const box& tile) const {
        return u.what.writes ? intersection(box_of(u.written, tile, size_), tile) : box{};
    }

    void stage_in(int kernel, const phase_plan& phase, const box& tile) {
        index_t start = s_.staging_start;
        for (const phase_use& u : p_.uses_of(phase)) {
            const bound_slot& array = s_.call.slots[u.what.slot];
            if (!is_transposed(array)) continue;
            scratch_array copy = s_.staging_array(u, kernel);
            copy.start = start;
            start += copy.bytes;
            copy.layout.memory = array.at.memory;
            cursors_[u.what.slot] = copy.for_tile(own_, tile);
            if (u.overwrites) continue;
            // A guarded loop passes over points of other tiles, which must not be read while those write them.
            box needed = intersection(box_of(u.touched, tile, size_), array.at.memory);
            if (u.what.writes) needed = intersection(needed, widened(tile, {}, size_));
            copy_staged(array, cursors_[u.what.slot], needed, true);
        }
    }

    void stage_out(const phase_plan& phase, const box& tile) {
        for (const phase_use& u : p_.uses_of(phase)) {
            const bound_slot& array = s_.call.slots[u.what.slot];
            if (!is_transposed(array)) continue;
            copy_staged(array, cursors_[u.what.slot], written_part(u, tile), false);
            cursors_[u.what.slot] = array.at;
        }
    }

    const schedule& s_;
    const plan& p_;
    shape size_;
    index_t thread_;
    index_t threads_;
    std::byte* own_;
    cursor* cursors_;
    bool in_cache_ = false;
};

/// Calls `action(thread, threads)` on a team of at most so many, each set up as the options ask.
void in_team(const backend::openmp& options, [[maybe_unused]] int threads, const auto& action) {
    const auto member = [&](int thread, int team) __attribute__((noinline)) {
        const core_scope pinned(cores_of(options.place));
        const isa::flush_scope flushed(options.denormals == denormals::flush);
        action(thread, team);
    };
    if (threads == 1) return member(0, 1);
#if defined(_OPENMP)
#pragma omp parallel num_threads(threads)
    member(omp_get_thread_num(), omp_get_num_threads());
#endif
}

/// Completes a schedule that has its number of threads.
inline void start(const backend::openmp& options, schedule& s) {
    lay_out(options, s);
    s.may_stream = should_stream(options, s);
    s.scratch = reserve_scratch(s.sizes.shared + capped_product(s.sizes.per_thread, s.threads));
    for (int thread = 0; thread < s.threads; ++thread) start_parts(s.call, s.parts() + thread * s.sizes.per_thread);
}

[[gnu::noinline]] inline void drive(const backend::openmp& options, schedule s) {
    s.threads = threads_for(options, work_in(s.p, s.call.size));
    start(options, s);
    in_team(options, s.threads, [&s](int thread, int threads) { worker(s, thread, threads).run(); });
    deliver_parts(s.call, s.parts(), s.threads, s.sizes.per_thread);
}

}  // namespace stencil::detail
