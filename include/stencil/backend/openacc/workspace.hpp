// Device memory that calls borrow: for temporaries, and for the arguments of a launch.
#pragma once

#include <openacc.h>

#include <algorithm>
#include <cstddef>
#include <list>
#include <mutex>
#include <vector>

#include "stencil/places/device_runtime.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// On the current device, `bytes` from `first` on.
class device_block {
public:
    device_block() = default;

    /// The address of `first` leaves this `remainder` in lines of the device's cache. Throws `error` without memory.
    device_block(int device, index_t bytes, const char* purpose, std::uintptr_t remainder = 0) : bytes_(bytes) {
        check_bytes(bytes, purpose);
        allocation_ = acc_malloc(static_cast<std::size_t>(bytes + device_line));
        if (allocation_ == nullptr)
            fail("out of memory on OpenACC device %d: %s needs %td bytes. Use a smaller domain.", device, purpose,
                 bytes);
        first_ = static_cast<std::byte*>(allocation_) +
                 (remainder - reinterpret_cast<std::uintptr_t>(allocation_)) % device_line;
    }

    std::byte* first() const { return first_; }
    index_t bytes() const { return bytes_; }

    /// No destructor does this, as it needs the device to be current, and its work on the memory to be done.
    void free() {
        if (allocation_ != nullptr) acc_free(allocation_);
        *this = {};
    }

private:
    void* allocation_ = nullptr;
    std::byte* first_ = nullptr;
    index_t bytes_ = 0;
};

/// A block for work on one queue. It goes back to the pool as soon as that work is queued: the queue's order keeps the
/// next borrower's work behind it. The device must be current.
class workspace {
public:
    enum class use { scratch, arguments };

    /// `async` is the queue as OpenACC's routines take it.
    workspace(int device, int async, index_t bytes, use purpose) : own_(pool().take({device, async, purpose})) {
        device_block& block = own_.front().block;
        if (block.bytes() >= bytes) return;
        if (async != acc_async_sync) acc_wait(async);
        block.free();
        if (purpose == use::arguments) bytes = greatest(bytes, usual_arguments);
        block = device_block(device, bytes, purpose == use::scratch ? "the scratch for the temporaries" : "a launch");
    }
    workspace(const workspace&) = delete;
    workspace& operator=(const workspace&) = delete;
    ~workspace() { pool().give_back(own_); }

    std::byte* data() const { return own_.front().block.first(); }

    /// The source need not outlast the call.
    void upload(const void* source, std::size_t bytes) {
        entry& own = own_.front();
        if (own.key.async == acc_async_sync) return acc_memcpy_to_device(data(), const_cast<void*>(source), bytes);
        // A queued copy may read its source at any time until it is done.
        if (own.sources.size() >= most_sources) acc_wait(own.key.async);
        if (acc_async_test(own.key.async) != 0) own.sources.clear();
        const auto* const first = static_cast<const std::byte*>(source);
        acc_memcpy_to_device_async(data(), own.sources.emplace_back(first, first + bytes).data(), bytes, own.key.async);
    }

private:
    static constexpr std::size_t most_sources = 4096;
    /// A block that must grow waits for its queue, so one for arguments starts with room for nearly any.
    static constexpr index_t usual_arguments = 16 << 10;

    struct owner {
        int device, async;
        use purpose;

        friend bool operator==(const owner&, const owner&) = default;
    };

    struct entry {
        owner key;
        device_block block{};
        std::vector<std::vector<std::byte>> sources{};
    };

    class idle_entries {
    public:
        std::list<entry> take(const owner& wanted) {
            const std::lock_guard lock(mutex_);
            std::list<entry> taken;
            const auto found = std::ranges::find(all_, wanted, &entry::key);
            if (found == all_.end())
                taken.push_back({wanted});
            else
                taken.splice(taken.end(), all_, found);
            return taken;
        }
        void give_back(std::list<entry>& taken) {
            const std::lock_guard lock(mutex_);
            all_.splice(all_.end(), taken);
        }

    private:
        std::mutex mutex_;
        std::list<entry> all_;
    };

    /// It is never destroyed, as the runtime may be gone by then.
    static idle_entries& pool() {
        static auto* const only = new idle_entries;
        return *only;
    }

    std::list<entry> own_;
};

}  // namespace stencil::detail
