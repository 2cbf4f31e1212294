// What the groups of a launch share on the host: scratch, barriers, and the first exception.
#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "stencil/launch/hierarchy.hpp"
#include "stencil/places/host_threads.hpp"

namespace stencil::detail {

/// It sleeps, as a launch may have many more threads than cores.
class host_barrier {
public:
    /// False if a thread of the group has ended, and so will never come.
    bool wait(index_t threads) {
        std::unique_lock lock(mutex_);
        if (abandoned_) return false;
        const index_t phase = phase_;
        if (++arrived_ == threads) {
            arrived_ = 0;
            ++phase_;
            changed_.notify_all();
        }
        changed_.wait(lock, [&] { return phase_ != phase || abandoned_; });
        return phase_ != phase;
    }

    void abandon() {
        const std::lock_guard lock(mutex_);
        abandoned_ = true;
        changed_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    index_t arrived_ = 0, phase_ = 0;
    bool abandoned_ = false;
};

/// Threads are named by their ranks.
class host_groups {
public:
    const hierarchy all;

    explicit host_groups(const hierarchy& settled) : all(settled) {
        for (int n = 0; n < all.count; ++n) {
            if (all.tiers[n].scratch > 0)
                scratch_[n] = host_block(capped_product(pitch(n), all.groups(n)), "the scratch of a tier");
            const auto count = static_cast<std::size_t>(all.tiers[n].barrier ? all.groups(n) : 0);
            allocating("the barriers of a tier", [&] { barriers_[n] = std::vector<host_barrier>(count); });
        }
    }

    std::byte* scratch(int tier, index_t rank) const {
        return scratch_[tier].data() + rank / all.group_size[tier] * pitch(tier);
    }

    void wait(int tier, index_t rank) {
        if (!barrier(tier, rank).wait(all.group_size[tier]))
            fail("a thread has ended while others wait at the barrier of tier %d. Have the whole group call it.", tier);
    }

    /// A thread's exception is kept before its barriers give way, so it comes before the errors that those throw.
    void run(index_t rank, const auto& work) noexcept {
        failure_.capture(work);
        for (int n = 0; n < all.count; ++n)
            if (all.tiers[n].barrier) barrier(n, rank).abandon();
    }

    /// When all threads have ended.
    void rethrow() const { failure_.rethrow(); }

private:
    index_t pitch(int tier) const { return rounded_up(all.tiers[tier].scratch, cache_line); }
    host_barrier& barrier(int tier, index_t rank) {
        return barriers_[tier][static_cast<std::size_t>(rank / all.group_size[tier])];
    }

    host_block scratch_[most_tiers];
    std::vector<host_barrier> barriers_[most_tiers];
    first_exception failure_;
};

}  // namespace stencil::detail
