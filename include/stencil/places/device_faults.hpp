// Lets a kernel report an index that was out of range. The host throws for it at the next wait.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "stencil/places/device_runtime.hpp"

namespace stencil::detail {

/// What a kernel is given. It writes `word_for` to the address.
struct fault_channel {
    std::uintptr_t address = 0;
    std::uint64_t source = 0;

    STENCIL_FN std::uint64_t word_for(int stage, int code) const {
        return source << 44 | static_cast<std::uint64_t>(stage) << 32 | static_cast<std::uint64_t>(code);
    }
};

/// A word for each device, and the calls that may write to them. Any thread may use it.
class device_faults {
public:
    /// Throws the error for a stage and a code.
    using raiser = std::function<void(int, int)>;

    STENCIL_DETAIL_ONE_PER_PROGRAM static device_faults& instance();

    /// Calls with one `key` share a raiser, which `make()` gives the first time. The word lies in `place`.
    template <class Make>
    fault_channel watch(const device_queue& queue, data_place place, std::uint64_t key, const Make& make) {
        const std::lock_guard lock(mutex_);
        after_wait() = [](const device_queue& waited) { instance().check(waited); };
        word& own = words_[{queue.context.api, queue.context.device}];
        if (own.address == nullptr) {
            own = {runtime_for(place).allocate(place, sizeof(std::uint64_t), "the report of an index"), place};
            clear(own, queue);
        }

        auto known = numbers_.find(key);
        if (known == numbers_.end()) {
            raisers_.push_back(make());
            known = numbers_.emplace(key, raisers_.size() - 1).first;
        }
        return {reinterpret_cast<std::uintptr_t>(own.address), known->second};
    }

    /// The queue has just been waited for.
    void check(const device_queue& queue) {
        const std::lock_guard lock(mutex_);
        const auto found = words_.find({queue.context.api, queue.context.device});
        if (found == words_.end() || found->second.address == nullptr) return;
        const word& own = found->second;
        std::uint64_t written = 0;
        if (host_reaches(own.place)) {
            written = *reinterpret_cast<const volatile std::uint64_t*>(own.address);
        } else {
            device_runtime& runtime = runtime_for(own.place);
            runtime.copy_rows(queue,
                              {reinterpret_cast<std::uintptr_t>(&written),
                               reinterpret_cast<std::uintptr_t>(own.address),
                               {sizeof written},
                               {sizeof written},
                               {},
                               sizeof written},
                              true);
            runtime.wait(queue);
        }
        if (written == 0) return;
        clear(own, queue);
        raisers_[written >> 44](static_cast<int>(written >> 32 & 0xFFF), static_cast<int>(written & 0xFFFFFFFF));
    }

private:
    struct word {
        std::byte* address = nullptr;
        data_place place;
    };

    static void clear(const word& own, const device_queue& queue) {
        if (host_reaches(own.place))
            *reinterpret_cast<volatile std::uint64_t*>(own.address) = 0;
        else
            runtime_for(own.place).clear(queue, own.address, sizeof(std::uint64_t));
    }

    std::mutex mutex_;
    std::map<std::pair<device_api, int>, word> words_;
    std::map<std::uint64_t, std::uint64_t> numbers_;
    std::vector<raiser> raisers_;
};

/// It is never destroyed, as the destructor of a static field may wait at any time.
// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
device_faults& device_faults::instance() {
    static auto* const only = new device_faults;
    return *only;
}

}  // namespace stencil::detail
