// OpenACC, as the runtime of places and fields.
#pragma once

#include <atomic>
#include <cstdlib>
#include <functional>
#include <map>

#include "stencil/backend/gpu/point_kernel.hpp"
#include "stencil/backend/openacc/busy_queues.hpp"
#include "stencil/backend/openacc/launch.hpp"
#include "stencil/places/addresses.hpp"
#include "stencil/places/transfer.hpp"

namespace stencil::detail {

/// The same work in the widest elements that it allows, if it is one run.
inline strided_copy in_wide_words(strided_copy work) {
    const bool one_run = work.size.j == 1 && work.size.k == 1 && work.to_steps.i == work.element &&
                         (work.from == 0 || work.from_steps.i == work.element);
    while (one_run && work.element < 8 && work.size.i % 2 == 0 &&
           (work.to | work.from) % static_cast<std::uintptr_t>(2 * work.element) == 0) {
        work.pattern |= work.pattern << 8 * work.element;
        work.to_steps.i = work.from_steps.i = work.element *= 2;
        work.size.i /= 2;
    }
    return work;
}

class openacc_runtime final : public device_runtime {
public:
    static openacc_runtime& instance() { return static_cast<openacc_runtime&>(linked_openacc()); }

    /// Whether the devices are still there. OpenACC closes them near the program's end.
    bool is_open() const { return !ended_ && acc_get_device_type() == type_; }

    int count() override { return count_; }

    void require(int device) override {
        if (acc_get_device_type() != type_)
            fail("OpenACC's device type has changed since the library first used it. Set the type before that.");
        if (device >= count_)
            fail("there is no OpenACC device %d. This machine has devices 0 to %d of the current type.", device,
                 count_ - 1);
    }

    bool is_in_use(int device) override { return busy_.has(device) || device == current_device(); }
    void note_queued(const device_queue& queue) { busy_.add(queue); }
    int current_device() override { return acc_get_device_num(type_); }

    int device_of(native_stream /*stream*/) override { return current_device(); }

    /// It sets the device even if that is current, as a new thread has none until then.
    saved_context enter(const context_id& context) override {
        require(context.device);
        const saved_context earlier{current_device()};
        acc_set_device_num(context.device, type_);
        return earlier;
    }

    void leave(const saved_context& earlier) noexcept override {
        if (earlier.device != current_device()) acc_set_device_num(earlier.device, type_);
    }

    native_stream stream(const context_id& context, int number) override {
        const context_scope scope(*this, context);
        const int async = async_of({context, nullptr, number});
        // A queue has no stream until it has had work.
        for_points(context.device, async, {}, element_copier<openacc_thread>{});
        void* const found = type_ == acc_device_nvidia ? acc_get_cuda_stream(async) : nullptr;
        if (found == nullptr)
            fail("OpenACC device %d has no CUDA stream, as it is no GPU of NVIDIA's.", context.device);
        return static_cast<native_stream>(found);
    }

    void wait(const device_queue& queue) override {
        const context_scope scope(*this, queue.context);
        busy_.clear(
            queue.context.device, [&](int number) { return number == queue.number; },
            [&] { acc_wait(async_of(queue)); });
    }

    void wait_for_device(int device) override {
        const context_scope scope(*this, {device});
        busy_.clear(device, [](int /*number*/) { return true; }, acc_wait_all);
    }

    void order(const device_queue& earlier, const device_queue& later) override {
        if (earlier.context != later.context) return wait(earlier);
        const context_scope scope(*this, earlier.context);
        if (earlier.number == later.number) return;
        acc_wait_async(async_of(earlier), async_of(later));
        note_queued(later);
    }

    /// OpenACC cannot say whose an address is. What the host can read is the device's only if they share their memory.
    bool reaches(data_place place, const void* address) override {
        const context_scope scope(*this, {detail::device_of(place)});
        return host_can_read(address) != true || !host_reaches(place_of(address)) ||
               acc_deviceptr(const_cast<void*>(address)) == address;
    }

    std::byte* allocate(data_place place, index_t bytes, const char* purpose) override {
        const context_scope scope(*this, {detail::device_of(place)});
        const device_block block(detail::device_of(place), bytes, purpose);
        const std::lock_guard lock(mutex_);
        blocks_[{place, block.first()}] = block;
        return block.first();
    }

    /// Queued work may still use the memory.
    void release(data_place place, std::byte* data) noexcept override {
        if (!is_open()) return;
        const context_scope scope(*this, {detail::device_of(place)});
        acc_wait_all();
        const std::lock_guard lock(mutex_);
        blocks_.extract({place, data}).mapped().free();
    }

    /// That of the field which has this address, if it is on an OpenACC device. Otherwise the host.
    data_place place_of(const void* address) {
        const auto* const byte = static_cast<const std::byte*>(address);
        const std::lock_guard lock(mutex_);
        for (const auto& [key, block] : blocks_)
            if (std::less_equal<>{}(block.first(), byte) && std::less<>{}(byte, block.first() + block.bytes()))
                return key.first;
        return data_place::host();
    }

    void clear(const device_queue& queue, std::byte* first, index_t bytes) override {
        const context_scope scope(*this, queue.context);
        std::vector<std::byte> zeros(static_cast<std::size_t>(least(bytes, huge_page)));
        acc_wait(async_of(queue));
        for (index_t done = 0; done < bytes; done += huge_page)
            acc_memcpy_to_device(first + done, zeros.data(), static_cast<std::size_t>(least(bytes - done, huge_page)));
    }

    void copy_by_kernel(const device_queue& queue, const strided_copy& work) override {
        const context_scope scope(*this, queue.context);
        copy_on_device(queue.context.device, async_of(queue), work);
        note_queued(queue);
    }

    void copy_rows(const device_queue& queue, const strided_copy& work, bool to_host) override {
        const context_scope scope(*this, queue.context);
        const auto copy = to_host ? acc_memcpy_from_device_async : acc_memcpy_to_device_async;
        copy(reinterpret_cast<void*>(work.to), reinterpret_cast<void*>(work.from),
             static_cast<std::size_t>(work.size.i * work.element), async_of(queue));
        note_queued(queue);
    }

    // These two need the device to be current.

    static void copy_on_device(int device, int async, const strided_copy& given) {
        const strided_copy work = in_wide_words(given);
        for_points(device, async, box_of(work.size), element_copier<openacc_thread>{work});
    }

    template <class Action>
    static void for_points(int device, int async, const box& points, const Action& action) {
        const point_kernel<openacc_thread, Action> body{points, action};
        launch_nest(device, async, {greatest<index_t>(body.blocks(), 1), {body.threads}}, body);
    }

private:
    friend device_runtime& linked_openacc();

    /// Handlers at exit run in reverse, so this one comes just before the one that the first call of OpenACC has set.
    openacc_runtime() : type_(acc_get_device_type()), count_(acc_get_num_devices(type_)) {
        static_cast<void>(std::atexit([] { instance().ended_ = true; }));
    }

    acc_device_t type_;
    int count_;
    busy_queues busy_;
    std::atomic<bool> ended_ = false;
    std::mutex mutex_;
    std::map<std::pair<data_place, const std::byte*>, device_block> blocks_;
};

/// It is never destroyed, as the destructor of a static field may need it at any time.
// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak, so each file may have it.
device_runtime& linked_openacc() {
    static auto* const only = new openacc_runtime;
    return *only;
}

}  // namespace stencil::detail
