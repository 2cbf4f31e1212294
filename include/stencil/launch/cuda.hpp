// Launches on CUDA devices: their memory, their kernels and the wait.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include "stencil/backend/cuda.hpp"
#include "stencil/launch/cuda_gate.hpp"
#include "stencil/launch/cuda_shape.hpp"
#include "stencil/places/addresses.hpp"
#include "stencil/places/memory_block.hpp"

namespace stencil::detail {

/// One launch, from the check of its shape to the end of its wait.
class cuda_launch {
public:
    cuda_launch(const std::vector<execution_place>& places, const hierarchy& asked, const void* function, bool waits)
        : all_(asked), parts_(places.size()) {
        for (const execution_place& place : places) queues_.push_back(queue_of(place));
        size_ = hierarchy_fitter(queues_, function).fit(all_);
        const int widest = all_.outermost_barrier();
        cooperative_ = widest >= 0 && all_.group_size[widest] > size_.threads();

        const bool across = all_.places > 1, meets = across && widest == 0;
        if (meets) refuse_repeats();
        // Pinned memory cannot be freed in the order of a stream.
        const bool pins = meets || (across && all_.tiers[0].scratch > 0);
        waits_ = waits || pins;
        for_parts([&](const device_queue& queue, part& /*own*/) {
            if (pins && cuda_runtime::is_capturing(queue.stream))
                fail(
                    "a launch with a barrier or scratch across devices cannot be captured in a graph. Make it "
                    "outside.");
            if (waits_) cuda_runtime::refuse_capture(queue.stream);
        });
        if (pins) pin(meets);
    }
    cuda_launch(const cuda_launch&) = delete;
    cuda_launch& operator=(const cuda_launch&) = delete;

    /// Only while an error is on its way is there anything to do. Kernels must not outlast the memory here.
    ~cuda_launch() {
        for (std::size_t n = 0; n < parts_.size(); ++n) {
            if (parts_[n].memory == nullptr) continue;
            try {
                const context_scope scope(cuda_runtime::instance(), queues_[n].context);
                failed(cudaFreeAsync(parts_[n].memory, queues_[n].stream));
                if (waits_) failed(cudaStreamSynchronize(queues_[n].stream));
            } catch (const error&) {  // NOLINT(bugprone-empty-catch)
            }
        }
    }

    template <class Body>
    void run(const Body& body, void (*function)(hierarchy_kernel<Body>)) {
        for_parts([&](const device_queue& queue, part& own) { prepare(queue, own); });
        const auto launch = [&](const device_queue& queue, part& own) {
            launch_kernel(queue.stream, size_, hierarchy_kernel<Body>{own.share, body}, function, cooperative_);
        };
        if (gate_ != nullptr) {
            run_together(launch);
        } else {
            for_parts(launch);
            for_parts([&](const device_queue& queue, part& own) { finish(queue, own); });
        }
        for (const part& own : parts_) {
            if (own.deferred_error.fault != launch_fault::none) refuse_body(own.deferred_error.fault);
            if (waits_ && !own.deferred_error.is_whole()) refuse_helper(signature_with<Body>());
        }
    }

private:
    struct part {
        device_share share;
        void* memory = nullptr;
        launch_state::report deferred_error{};
    };

    template <class Action>
    void for_parts(Action action) {
        for (std::size_t n = 0; n < parts_.size(); ++n) {
            const context_scope scope(cuda_runtime::instance(), queues_[n].context);
            action(queues_[n], parts_[n]);
        }
    }

    /// CUDA does not guarantee that two kernels on one device run at once.
    void refuse_repeats() const {
        for (std::size_t n = 0; n < queues_.size(); ++n)
            for (std::size_t earlier = 0; earlier < n; ++earlier)
                if (queues_[earlier].context.device == queues_[n].context.device)
                    fail(
                        "the barrier of tier 0 needs all places to run at once, but device %d is in the grid twice. "
                        "Give each place a device of its own.",
                        queues_[n].context.device);
    }

    /// The gate, the phases and the marks of having started, and then the scratch of tier 0.
    void pin(bool meets) {
        const index_t flags = rounded_up((1 + 2 * all_.places) * index_t{sizeof(unsigned)}, device_line);
        const context_scope scope(cuda_runtime::instance(), queues_[0].context);
        pinned_ = memory_block(data_place::pinned_host(), flags + all_.tiers[0].scratch, "the scratch of a tier");
        std::memset(pinned_.data(), 0, static_cast<std::size_t>(flags));
        if (meets) gate_ = reinterpret_cast<launch_gate*>(pinned_.data());
        for (part& own : parts_) {
            own.share.gate = gate_;
            if (meets) {
                own.share.phases = reinterpret_cast<unsigned*>(pinned_.data()) + 1;
                own.share.started = own.share.phases + all_.places + (&own - parts_.data());
            }
            own.share.scratch[0] = pinned_.data() + flags;
        }
    }

    /// A device has the state, and then the scratch of each tier whose one group there is neither a block nor pinned.
    void prepare(const device_queue& queue, part& own) {
        own.share.all = all_;
        own.share.place = &own - parts_.data();
        const bool has_state = waits_ || cooperative_;
        index_t bytes = has_state ? rounded_up(sizeof(launch_state), device_line) : 0;
        index_t starts[most_tiers]{-1, -1, -1};
        for (int n = all_.places > 1 ? 1 : 0; n < all_.count - (size_.shared_bytes > 0 ? 1 : 0); ++n)
            if (all_.tiers[n].scratch > 0)
                starts[n] = std::exchange(bytes, bytes + rounded_up(all_.tiers[n].scratch, device_line));
        if (bytes == 0) return;

        cuda_runtime& runtime = cuda_runtime::instance();
        cuda_runtime::check_allocation(
            cudaMallocFromPoolAsync(&own.memory, static_cast<std::size_t>(bytes),
                                    runtime.state(queue.context).scratch_pool(), queue.stream),
            data_place::device(queue.context.device), bytes, "the scratch of a tier");
        auto* const memory = static_cast<std::byte*>(own.memory);
        for (int n = 0; n < all_.count; ++n)
            if (starts[n] >= 0) own.share.scratch[n] = memory + starts[n];
        if (!has_state) return;
        own.share.state = static_cast<launch_state*>(own.memory);
        runtime.clear(queue, memory, sizeof(launch_state));
    }

    void run_together(const std::function<void(const device_queue&, part&)>& launch) {
        // Earlier work may take any time, which must not count against the start.
        for (const device_queue& queue : queues_) cuda_runtime::instance().wait_for_device(queue.context.device);
        gate_keeper(gate_, parts_[0].share.started, parts_.size()).run([&](std::size_t n) {
            const context_scope scope(cuda_runtime::instance(), queues_[n].context);
            launch(queues_[n], parts_[n]);
            finish(queues_[n], parts_[n]);
        });
    }

    void finish(const device_queue& queue, part& own) const {
        if (waits_) {
            check(cudaMemcpyAsync(&own.deferred_error, &own.share.state->deferred_error, sizeof own.deferred_error,
                                  cudaMemcpyDefault, queue.stream),
                  "finish a launch");
            check(cudaStreamSynchronize(queue.stream), "finish a launch");
        }
        if (own.memory != nullptr)
            check(cudaFreeAsync(std::exchange(own.memory, nullptr), queue.stream), "free the scratch");
    }

    hierarchy all_;
    std::vector<device_queue> queues_;
    std::vector<part> parts_;
    launch_shape size_;
    bool cooperative_ = false, waits_ = true;
    memory_block pinned_;
    volatile launch_gate* gate_ = nullptr;
};

template <>
struct launcher<backend::cuda> {
    using thread = launch_thread<cuda_hardware>;

    static bool is_captured(const execution_place& place) {
        const device_queue queue = queue_of(place);
        const context_scope scope(cuda_runtime::instance(), queue.context);
        return cuda_runtime::is_capturing(queue.stream);
    }

    template <class Body>
    static void run(const backend::cuda& options, const std::vector<execution_place>& places, const hierarchy& asked,
                    const Body& body) {
        void (*const function)(hierarchy_kernel<Body>) = kernel<hierarchy_kernel<Body>>;
        for (const execution_place& place : places) {
            check_pointers("the body", body, place);
            verify_once<layout_subject<hierarchy_kernel<Body>>>(device_of(place.affine_data_place()));
        }
        // A body cannot have a dry run, so its first launch waits to see that nvcc has compiled it whole.
        static std::atomic<bool> has_finished = !compiled_twice;
        const bool waits = !options.asynchronous || (!has_finished && std::ranges::none_of(places, is_captured));
        cuda_launch(places, asked, reinterpret_cast<const void*>(function), waits).run(body, function);
        if (waits) has_finished = true;
    }
};

}  // namespace stencil::detail
