// The toy's two devices: their threads, memory and places. They are emulated on the host, and all work is synchronous.
#pragma once

#include <cstring>
#include <map>
#include <mutex>
#include <stencil/backend/gpu/point_kernel.hpp>
#include <stencil/stencil.hpp>
#include <utility>

namespace toy {

namespace detail = stencil::detail;
using stencil::index_t;

struct thread : detail::gpu_thread<thread> {
    /// Each thread runs to its end before the next starts, so none can wait at a barrier.
    static constexpr bool cooperates = false;

    detail::launch_shape grid;
    index_t own_block = 0;
    stencil::position at{};

    int i() const { return static_cast<int>(at.i); }
    int j() const { return static_cast<int>(at.j); }
    int k() const { return static_cast<int>(at.k); }
    unsigned width() const { return static_cast<unsigned>(grid.block.i); }
    unsigned height() const { return static_cast<unsigned>(grid.block.j); }
    int layers() const { return static_cast<int>(grid.block.k); }
    index_t block() const { return own_block; }
    index_t blocks() const { return grid.blocks; }

    template <class T>
    static T* in_global(std::uintptr_t address) {
        return reinterpret_cast<T*>(address);
    }
    template <class T>
    static T load_unchanging(const T* element) {
        return *element;
    }
    template <class T>
    static void add_atomically(T* element, T amount) {
        *element += amount;
    }
    template <class T>
    static T exchange_atomically(T* word, T value) {
        return std::exchange(*word, value);
    }
};

void launch(const detail::launch_shape& grid, const auto& body) {
    for (index_t block = 0; block < grid.blocks; ++block)
        for (index_t k = 0; k < grid.block.k; ++k)
            for (index_t j = 0; j < grid.block.j; ++j)
                for (index_t i = 0; i < grid.block.i; ++i) body(thread{{}, grid, block, {i, j, k}});
}

template <class Action>
void for_points(const detail::box& points, const Action& action) {
    using kernel = detail::point_kernel<thread, Action>;
    const kernel body{points, action};
    toy::launch({body.blocks(), {kernel::threads}}, body);
}

class runtime final : public detail::device_runtime {
public:
    int count() override { return 2; }
    void require(int device) override {
        if (device >= count()) detail::fail("there is no toy device %d. Use 0 or 1.", device);
    }
    bool is_in_use(int /*device*/) override { return true; }
    int current_device() override { return current_; }

    detail::saved_context enter(const detail::context_id& context) override {
        require(context.device);
        return {std::exchange(current_, context.device)};
    }
    void leave(const detail::saved_context& earlier) noexcept override { current_ = earlier.device; }

    // Work is done when its call returns, so there are no streams, and there is nothing to wait for.
    int device_of(detail::native_stream /*stream*/) override { return current_; }
    detail::native_stream stream(const detail::context_id& /*context*/, int /*number*/) override { return nullptr; }
    void wait(const detail::device_queue& /*queue*/) override {}
    void wait_for_device(int /*device*/) override {}
    void order(const detail::device_queue& /*earlier*/, const detail::device_queue& /*later*/) override {}

    bool reaches(stencil::data_place place, const void* address) override {
        const std::scoped_lock lock(mutex_);
        const auto* const byte = static_cast<const std::byte*>(address);
        const auto found = allocations_.lower_bound(byte);
        return found != allocations_.end() && found->second.place == place && std::less{}(byte, found->second.end);
    }

    std::byte* allocate(stencil::data_place place, index_t bytes, const char* /*purpose*/) override {
        require(detail::device_of(place));
        const auto size = static_cast<std::size_t>(bytes);
        auto* const data = static_cast<std::byte*>(::operator new(size, alignment));
        std::memset(data, 0xFF, size);  // These are NaNs, so a read before the first write shows in the result.
        const std::scoped_lock lock(mutex_);
        allocations_[data] = {place, data + bytes};
        return data;
    }
    void release(stencil::data_place /*place*/, std::byte* data) noexcept override {
        const std::scoped_lock lock(mutex_);
        allocations_.erase(data);
        ::operator delete(data, alignment);
    }

    void clear(const detail::device_queue& /*queue*/, std::byte* first, index_t bytes) override {
        std::memset(first, 0, static_cast<std::size_t>(bytes));
    }
    void copy_by_kernel(const detail::device_queue& /*queue*/, const detail::strided_copy& work) override {
        toy::for_points(detail::box_of(work.size), detail::element_copier<thread>{work});
    }
    void copy_rows(const detail::device_queue& /*queue*/, const detail::strided_copy& work, bool /*to_host*/) override {
        for (index_t k = 0; k < work.size.k; ++k)
            for (index_t j = 0; j < work.size.j; ++j)
                std::memcpy(reinterpret_cast<std::byte*>(work.to) + j * work.to_steps.j + k * work.to_steps.k,
                            reinterpret_cast<std::byte*>(work.from) + j * work.from_steps.j + k * work.from_steps.k,
                            static_cast<std::size_t>(work.size.i * work.element));
    }

private:
    struct allocation {
        stencil::data_place place;
        const std::byte* end = nullptr;
    };

    static constexpr std::align_val_t alignment{256};
    static inline thread_local int current_ = 0;

    std::mutex mutex_;  ///< Each place of a distributed field has a thread of its own.
    /// In falling order, so that `lower_bound` gives the one that may hold an address.
    std::map<const std::byte*, allocation, std::greater<>> allocations_;
};

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
STENCIL_DETAIL_ONE_PER_PROGRAM detail::device_runtime& the_runtime() {
    static runtime one;
    return one;
}

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
STENCIL_DETAIL_ONE_PER_PROGRAM detail::device_api api() {
    static const detail::device_api one = detail::add_device_api({"toy", the_runtime}, {});
    return one;
}

inline stencil::data_place memory(int device) { return detail::memory_of(api(), device); }
inline stencil::execution_place device(int number) { return detail::owner_of(memory(number)); }
inline stencil::execution_place any_device() { return detail::any_device_of(api()); }

}  // namespace toy
