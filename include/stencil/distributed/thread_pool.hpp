// The host threads that drive several places at once.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "stencil/distributed/transport.hpp"
#include "stencil/language/function_ref.hpp"
#include "stencil/places/execution_place.hpp"

namespace stencil::detail {

/// Keeps a thread to a place's cores, and gives its OpenMP teams so many threads, for as long as it lives.
class host_share {
public:
    host_share(const execution_place& place, int threads) : pinned_(cores_of(place)) {
        host_threads().set_default_threads(threads);
    }
    host_share(const host_share&) = delete;
    host_share& operator=(const host_share&) = delete;
    ~host_share() { host_threads().set_default_threads(earlier_); }

private:
    core_scope pinned_;
    int earlier_ = host_threads().default_threads();
};

/// Member 0 is the calling thread, and so the only one that talks to other ranks. The others sleep between jobs.
class thread_pool {
public:
    thread_pool() = default;
    thread_pool(const thread_pool&) = delete;
    thread_pool& operator=(const thread_pool&) = delete;
    ~thread_pool() {
        announce(nullptr, 0);
        for (std::thread& thread : threads_) thread.join();
    }

    /// Throws `error` if the threads cannot be had.
    void reserve(std::size_t members);

    /// Calls `job(n)` for all `places` at once, each on a thread that is set up for it. They have been reserved.
    deferred_error run(const std::vector<execution_place>& places, function_ref<void(int)> job);

private:
    /// A null job shuts the pool down.
    void announce(const function_ref<void(std::size_t)>* job, std::size_t members);

    void serve(std::size_t own, long seen);

    std::mutex mutex_;
    std::condition_variable wake_, done_;
    const function_ref<void(std::size_t)>* job_ = nullptr;
    std::size_t members_ = 0, busy_ = 0;
    long round_ = 0;
    std::vector<std::thread> threads_;
    std::vector<deferred_error> errors_;  ///< One for each member.
};

/// A barrier at which thread 0 runs an action while the others wait.
class leader_barrier {
public:
    explicit leader_barrier(int members) : others_(members - 1) {}

    void lead(auto action) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return arrived_ == others_; });
        action();
        arrived_ = 0;
        ++round_;
        changed_.notify_all();
    }

    void join() {
        std::unique_lock lock(mutex_);
        if (++arrived_ == others_) changed_.notify_all();
        changed_.wait(lock, [this, seen = round_] { return round_ != seen; });
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    int others_, arrived_ = 0;
    long round_ = 0;
};

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/thread_pool.ipp"
#endif
