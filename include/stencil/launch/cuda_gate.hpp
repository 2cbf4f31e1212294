// The host's side of a barrier across devices: it lets their kernels start together, and stops them together.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "stencil/launch/cuda_kernel.hpp"

namespace stencil::detail {

/// How long idle devices get to start their kernels, once the first has.
inline std::chrono::milliseconds start_timeout{10'000};

class gate_keeper {
public:
    /// `started` has a word for each device. Both are in pinned memory.
    gate_keeper(volatile launch_gate* gate, const volatile unsigned* started, std::size_t devices)
        : gate_(gate), started_(started), devices_(devices) {}

    /// `work(n)` launches one device's kernel and waits for it. Each has a thread of its own, as a launch may block
    /// until its kernel ends, and as the wait for a kernel that has faulted must not queue behind one that spins.
    /// Throws the first failure, when no kernel is left.
    void run(const std::function<void(std::size_t)>& work) {
        {
            std::vector<std::jthread> threads;
            attempt([&] {
                for (std::size_t n = 0; n < devices_; ++n)
                    threads.emplace_back([this, &work, n] { attempt([&] { work(n); }); });
                open_when_all_have_started();
            });
        }
        if (failure_ != nullptr) std::rethrow_exception(failure_);
    }

private:
    using clock = std::chrono::steady_clock;

    void attempt(auto action) noexcept try { action(); } catch (...) {
        const std::lock_guard lock(mutex_);
        if (failure_ != nullptr) return;
        failure_ = std::current_exception();
        *gate_ = *gate_ == launch_gate::open ? launch_gate::broken : launch_gate::abandoned;
    }

    void open_when_all_have_started() {
        for (clock::time_point none_had = clock::now();; std::this_thread::yield()) {
            const std::lock_guard lock(mutex_);
            if (failure_ != nullptr) return;
            std::size_t count = 0;
            for (std::size_t n = 0; n < devices_; ++n) count += started_[n];
            if (count == devices_) {
                *gate_ = launch_gate::open;
                return;
            }
            if (count == 0) none_had = clock::now();
            if (clock::now() - none_had > start_timeout)
                fail(
                    "the barrier of tier 0 needs all devices to run at once, but only %zu of %zu have started, so the "
                    "body has not run. A profiler or a debugger may be running kernels one at a time: use one device "
                    "under it.",
                    count, devices_);
        }
    }

    volatile launch_gate* gate_;
    const volatile unsigned* started_;
    std::size_t devices_;
    std::mutex mutex_;
    std::exception_ptr failure_;
};

}  // namespace stencil::detail
