// Teams of threads on the host. A file that is compiled with OpenMP provides them for the whole program, so all other
// inline code is the same with and without it.
#pragma once

#include <sched.h>

#if defined(_OPENMP)
#include <omp.h>
#endif

#include <atomic>
#include <exception>
#include <vector>

#include "stencil/language/build.hpp"
#include "stencil/language/shape.hpp"

namespace stencil::detail {

/// This one is for a program without OpenMP.
class thread_runtime {
public:
    using member = void (*)(const void* action, int thread, int threads) noexcept;

    /// Of the calling thread's teams.
    virtual int default_threads() const { return 1; }
    virtual void set_default_threads(int /*threads*/) const {}
    /// False in a parallel region that cannot be nested.
    virtual bool can_start_team() const { return false; }
    /// The team may have fewer threads.
    virtual void run_team(int /*threads*/, member each, const void* action) const { each(action, 0, 1); }
    virtual void barrier() const {}
    /// Ends the idle threads. The next team starts new ones.
    virtual void end_threads() const {}
    /// Adds the cores to which threads are bound.
    virtual void add_bound_cores(cpu_set_t& /*cores*/) const {}

protected:
    ~thread_runtime() = default;
};

STENCIL_DETAIL_ONE_PER_PROGRAM const thread_runtime& linked_openmp();

#if defined(_OPENMP)
class openmp_runtime final : public thread_runtime {
public:
    int default_threads() const override { return omp_get_max_threads(); }
    void set_default_threads(int threads) const override { omp_set_num_threads(threads); }
    bool can_start_team() const override { return omp_get_active_level() < omp_get_max_active_levels(); }
    void run_team(int threads, member each, const void* action) const override {
#pragma omp parallel num_threads(threads)
        each(action, omp_get_thread_num(), omp_get_num_threads());
    }
    void barrier() const override {
#pragma omp barrier
    }
    void end_threads() const override { omp_pause_resource_all(omp_pause_soft); }
    [[gnu::cold]] void add_bound_cores(cpu_set_t& cores) const override {
        for (int place = 0; place < omp_get_num_places(); ++place) {
            std::vector<int> numbers(static_cast<std::size_t>(omp_get_place_num_procs(place)));
            omp_get_place_proc_ids(place, numbers.data());
            for (const int number : numbers) CPU_SET(static_cast<std::size_t>(number), &cores);
        }
    }
};

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak, so each file may have it.
const thread_runtime& linked_openmp() {
    static constexpr openmp_runtime only;
    return only;
}
#endif

inline const thread_runtime& host_threads() {
    static constexpr struct : thread_runtime {
    } serial;
    const thread_runtime& (*const volatile linked)() = &linked_openmp;
    return linked != nullptr ? linked() : serial;
}

/// Calls `action(thread, threads)`, which must not throw, on a team of at most so many.
template <class Action>
void on_team(int most, const Action& action) {
    if (most == 1) return action(0, 1);
    host_threads().run_team(
        most,
        [](const void* given, int thread, int threads) noexcept {
            (*static_cast<const Action*>(given))(thread, threads);
        },
        &action);
}

/// A lone thread may be inside the caller's own parallel region, whose barrier is not ours to use.
inline void wait_for_team(index_t threads) {
    if (threads > 1) host_threads().barrier();
}

/// One thread's run of `count` items.
constexpr span share_of(index_t count, index_t thread, index_t threads) {
    if (threads == 1) return {0, count};
    const auto start = [&](index_t n) { return count / threads * n + least(count % threads, n); };
    return {start(thread), start(thread + 1)};
}

/// Calls `action(items)`, which must not throw, for each thread's share. One thread takes all unless it `pays`.
template <class Action>
void in_shares(index_t count, bool pays, const Action& action) {
    on_team(pays ? host_threads().default_threads() : 1,
            [&](int thread, int threads) { action(share_of(count, thread, threads)); });
}

/// Holds back the first exception, so that threads or ranks can go on to their next barrier. Several threads may run
/// actions at once.
class first_exception {
public:
    first_exception() = default;
    explicit first_exception(std::exception_ptr thrown) : failed_(thrown != nullptr), first_(std::move(thrown)) {}

    template <class Action>
    void capture(const Action& action) noexcept {
        try {
            action();
        } catch (...) {
            if (!std::atomic_ref(failed_).exchange(true)) first_ = std::current_exception();
        }
    }

    /// Skips the action once any has failed.
    template <class Action>
    void unless_failed(const Action& action) noexcept {
        if (!failed()) capture(action);
    }

    bool failed() const { return std::atomic_ref(failed_).load(std::memory_order_relaxed); }

    // These two are for when the other threads have ended.

    void add(const first_exception& other) {
        if (!failed_) *this = other;
    }

    void rethrow() const {
        if (failed_) std::rethrow_exception(first_);
    }

private:
    mutable bool failed_ = false;
    std::exception_ptr first_;
};

}  // namespace stencil::detail
