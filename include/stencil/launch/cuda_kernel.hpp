// What a launch runs on a CUDA device: ranks, scratch, and the barriers across blocks and devices.
#pragma once

#include "stencil/backend/cuda/thread.hpp"
#include "stencil/launch/thread.hpp"

// nvcc compiles a body for the host too, where it never runs with a device's thread.
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
#define STENCIL_DETAIL_ON_DEVICE(...)
#else
#define STENCIL_DETAIL_ON_DEVICE(...) __VA_ARGS__
#endif

namespace stencil::detail {

/// In a device's memory, and zero at the start.
struct launch_state {
    struct counter {
        unsigned arrived, phase;
    } barriers[most_tiers];
    struct report {
        launch_fault fault;
        // What the first thread has done. If nvcc has lost the body of a loop, it takes that loop to have no items.
        bool has_finished, expected_item, saw_item;

        bool is_whole() const { return has_finished && (saw_item || !expected_item); }
    } deferred_error;
};

/// With a barrier across devices, no body starts until the host has seen every device's kernel start. A gate goes
/// from `closed` to `abandoned` or `open`, so all threads agree on whether to start. `broken` follows `open` after an
/// error, and ends the kernels that wait for one that may have faulted.
enum class launch_gate : unsigned { closed, abandoned, open, broken };

/// One device's part of a launch.
struct device_share {
    hierarchy all;
    index_t place = 0;
    /// Null for the tier whose scratch is shared memory.
    std::byte* scratch[most_tiers]{};
    /// Null if the launch has no barrier across blocks, and does not wait.
    launch_state* state = nullptr;
    /// In pinned memory, and null without a barrier across devices. Each device writes only its own phase, since an
    /// atomic addition there is not atomic between devices on PCIe.
    volatile launch_gate* gate = nullptr;
    volatile unsigned* phases = nullptr;
    volatile unsigned* started = nullptr;
};

STENCIL_DETAIL_DEVICE void pause_thread() { __nanosleep(100); }

STENCIL_DETAIL_DEVICE void meet_devices(const device_share& own, unsigned phase) {
    __threadfence_system();
    own.phases[own.place] = phase + 1;
    for (index_t other = 0; other < own.all.places; ++other)
        while (own.phases[other] == phase) {
            // A thread that went on with incomplete data could loop for ever.
            if (*own.gate == launch_gate::broken) __trap();
            pause_thread();
        }
}

/// For one thread of each block. The last to arrive stands for its device, and then releases the others.
STENCIL_DETAIL_DEVICE void meet_blocks(const device_share& own, int tier) {
    const bool across = tier == 0 && own.all.places > 1;
    const auto fence = [across] { across ? __threadfence_system() : __threadfence(); };
    launch_state::counter& counter = own.state->barriers[tier];
    volatile unsigned* const now = &counter.phase;
    const unsigned phase = *now;
    fence();
    if (atomicAdd(&counter.arrived, 1U) == gridDim.x - 1) {
        atomicExch(&counter.arrived, 0U);
        if (across) meet_devices(own, phase);
        fence();
        *now = phase + 1;
    }
    while (*now == phase) pause_thread();
    fence();
}

struct cuda_witness {
    volatile bool* expected;  ///< Null but in the first thread.
    bool* seen;

    /// With no branch on `any`, which would be lost with the loop.
    STENCIL_DETAIL_INLINE void expect_item(bool any) const {
        if (expected != nullptr) *expected = static_cast<bool>(int{*expected} | int{any});
    }
    STENCIL_DETAIL_INLINE void see_item() const { *seen = true; }
};

struct cuda_hardware {
    static constexpr bool coalesces = true;
    const device_share* own;
    index_t block, blocks, thread, threads;
    cuda_witness witness;

    STENCIL_FN index_t rank() const { return (own->place * blocks + block) * threads + thread; }
    STENCIL_FN index_t rank(int tier) const {
        if (own->all.count == 1) return rank();
        if (tier == own->all.count - 1) return thread;
        if (own->all.count == 2) return own->place * blocks + block;
        return tier == 0 ? own->place : block;
    }

    STENCIL_DETAIL_INLINE void* scratch(int tier) const {
        STENCIL_DETAIL_ON_DEVICE(if (own->scratch[tier] == nullptr) return cuda_thread::shared_memory();)
        return own->scratch[tier];
    }

    STENCIL_DETAIL_INLINE void barrier(int tier) const {
        STENCIL_DETAIL_ON_DEVICE(cuda_thread::barrier();)
        if (own->all.group_size[tier] == threads) return;
        STENCIL_DETAIL_ON_DEVICE(if (thread == 0) meet_blocks(*own, tier); cuda_thread::barrier();)
    }

    STENCIL_DETAIL_INLINE void report(launch_fault fault) const {
        if (own->state != nullptr) *static_cast<volatile launch_fault*>(&own->state->deferred_error.fault) = fault;
    }
};

template <class Body>
struct hierarchy_kernel {
    device_share own;
    Body body;

    STENCIL_DETAIL_DEVICE void operator()(cuda_thread /*thread*/) const {
        const bool is_first = cuda_thread::block() == 0 && cuda_thread::i() == 0;
        if (own.gate != nullptr) {
            if (is_first) *own.started = 1;
            while (*own.gate == launch_gate::closed) pause_thread();
            if (*own.gate == launch_gate::abandoned) return;
        }
        launch_state::report* const report = is_first && own.state != nullptr ? &own.state->deferred_error : nullptr;
        bool saw_item = false;
        const cuda_witness witness{report != nullptr ? &report->expected_item : nullptr, &saw_item};
        body(launch_thread<cuda_hardware>(own.all, {&own, cuda_thread::block(), cuda_thread::blocks(), cuda_thread::i(),
                                                    cuda_thread::width(), witness}));
        if (report == nullptr) return;
        report->saw_item = saw_item;
        report->has_finished = true;
    }
};

}  // namespace stencil::detail

#undef STENCIL_DETAIL_ON_DEVICE
