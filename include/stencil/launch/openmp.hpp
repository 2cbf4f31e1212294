// Launches on the host's threads.
#pragma once

#include <algorithm>
#include <future>
#include <limits>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#include "stencil/backend/openmp.hpp"
#include "stencil/launch/host_groups.hpp"
#include "stencil/launch/thread.hpp"

namespace stencil::detail {

/// nvcc compiles a body for the device too, where it never runs with this.
struct host_hardware {
    static constexpr bool coalesces = false;
    host_groups* groups;
    index_t own;
    no_witness witness{};

    STENCIL_FN index_t rank() const { return own; }
    STENCIL_FN index_t rank(int tier) const {
        const index_t size = groups->all.group_size[tier];
        return own % size / (size / groups->all.tiers[tier].width);
    }
#if defined(__CUDA_ARCH__)
    STENCIL_DETAIL_INLINE void* scratch(int /*tier*/) const { return nullptr; }
    STENCIL_DETAIL_INLINE void barrier(int /*tier*/) const {}
    STENCIL_DETAIL_INLINE static void report(launch_fault /*fault*/) {}
#else
    STENCIL_DETAIL_INLINE void* scratch(int tier) const { return groups->scratch(tier, own); }
    STENCIL_DETAIL_INLINE void barrier(int tier) const { groups->wait(tier, own); }
    STENCIL_DETAIL_INLINE static void report(launch_fault fault) { refuse_body(fault); }
#endif
};

/// The threads that keep the smallest of the places busy.
inline index_t threads_at_each(backend::openmp options, const std::vector<execution_place>& places) {
    index_t fewest = most_host_threads;
    for (const execution_place& place : places) {
        options.place = place;
        const index_t threads = threads_for(options, std::numeric_limits<double>::infinity());
        const bool is_shared = options.threads == 0 && cores_of(place).is_whole();
        fewest = least(fewest, is_shared ? threads / std::ranges::count(places, place) : threads);
    }
    return greatest<index_t>(fewest, 1);
}

/// The outermost open tier takes what the others leave, as small groups have the cheapest barriers.
inline hierarchy settled_on_host(hierarchy all, index_t threads) {
    for (int n = 0; n < all.count; ++n) threads /= greatest<index_t>(all.local_width(n), 1);
    for (int n = 0; n < all.count; ++n)
        if (all.tiers[n].width == 0) all.set_local_width(n, greatest<index_t>(std::exchange(threads, 1), 1));
    all.settle();
    return all;
}

/// Calls `work(n)` on each of `count` new threads, or throws `error` and calls it on none.
void on_new_threads(index_t count, const auto& work) {
    // libc++ 19 has no std::jthread.
    struct joined_threads : std::vector<std::thread> {
        ~joined_threads() {
            for (std::thread& thread : *this) thread.join();
        }
    } threads;
    // It is destroyed first, which releases the threads if an error is on its way.
    std::promise<void> start;
    const std::shared_future<void> started = start.get_future();
    try {
        for (index_t n = 0; n < count; ++n)
            threads.emplace_back([&work, started, n] {
                try {
                    started.get();
                } catch (const std::future_error&) {
                    return;
                }
                // Or all would inherit the one core to which OMP_PROC_BIND keeps their parent.
                const core_scope anywhere({0, static_cast<int>(host_cores().size())});
                work(n);
            });
    } catch (const std::system_error& fault) {
        fail("the host cannot start the %td threads that share a barrier: %s. Use smaller widths.", count,
             fault.what());
    }
    start.set_value();
}

template <>
struct launcher<backend::openmp> {
    using thread = launch_thread<host_hardware>;

    /// The groups of the widest barrier each need a host thread for every member. As many run at once as there are
    /// threads for, and the rest follow.
    template <class Body>
    static void run(const backend::openmp& options, const std::vector<execution_place>& places, const hierarchy& asked,
                    const Body& body) {
        const index_t local = threads_at_each(options, places);
        const hierarchy all = settled_on_host(asked, local);
        const int widest = all.outermost_barrier();
        const index_t group_threads = widest < 0 ? 1 : all.group_size[widest];
        if (group_threads > most_host_threads)
            fail(
                "the barrier of tier %d needs %td threads at once, but the host allows %td. Use smaller widths, or "
                "leave them open.",
                widest, group_threads, most_host_threads);

        host_groups groups(all);
        const auto work = [&](index_t worker, index_t concurrent_groups) {
            std::optional<core_scope> pinned;
            index_t pinned_to = -1;
            for (const index_t group : item_range<no_witness>{0, all.size() / group_threads}.block(
                     worker / group_threads, concurrent_groups)) {
                const index_t rank = group * group_threads + worker % group_threads;
                const index_t place = rank / (all.size() / all.places);
                if (std::exchange(pinned_to, place) != place)
                    pinned.emplace(cores_of(places[static_cast<std::size_t>(place)]));
                groups.run(rank, [&] { body(thread(groups.all, {&groups, rank})); });
            }
        };
        const index_t wanted =
            least(least(local * all.places, all.size()), most_host_threads) / group_threads * group_threads;
        if (!on_worker_groups(wanted, group_threads, work)) {
            if (group_threads == 1)
                work(0, 1);
            else
                on_new_threads(group_threads, [&](index_t worker) { work(worker, 1); });
        }
        groups.rethrow();
    }

private:
    /// False, with nothing done, unless OpenMP gives enough threads for one group.
    static bool on_worker_groups(index_t wanted, index_t group_threads, const auto& work) {
        if (wanted < 2) return false;
        index_t concurrent_groups = 0;
        on_team(static_cast<int>(wanted), [&](index_t thread, index_t threads) {
            const index_t given = threads / group_threads, worker = thread;
            if (worker == 0) concurrent_groups = given;
            if (worker < given * group_threads) work(worker, given);
        });
        return concurrent_groups > 0;
    }
};

}  // namespace stencil::detail
