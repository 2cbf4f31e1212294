// Which devices may have work of the library's that it has not waited for.
#pragma once

#include <map>
#include <mutex>
#include <utility>

#include "stencil/places/device_runtime.hpp"

namespace stencil::detail {

/// g++ forgets a thread's open data regions when it changes device, so a wait must not visit one for nothing.
class busy_queues {
public:
    /// Comes after the work is queued.
    void add(const device_queue& queue) {
        const std::lock_guard lock(mutex_);
        latest_[{queue.context.device, queue.number}] = ++added_;
    }

    bool has(int device) {
        const std::lock_guard lock(mutex_);
        for (const auto& [queue, number] : latest_)
            if (queue.first == device) return true;
        return false;
    }

    /// `wait()` finishes the device's queues that `is_covered(number)` picks. What others add meanwhile stays.
    void clear(int device, auto is_covered, auto wait) {
        std::unique_lock lock(mutex_);
        const index_t before = added_;
        lock.unlock();
        wait();
        lock.lock();
        std::erase_if(latest_, [&](const auto& each) {
            return each.first.first == device && is_covered(each.first.second) && each.second <= before;
        });
    }

private:
    std::mutex mutex_;
    index_t added_ = 0;
    std::map<std::pair<int, int>, index_t> latest_;
};

}  // namespace stencil::detail
