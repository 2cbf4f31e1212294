// Maps tiers onto blocks and threads, and fills their open widths from a kernel's occupancy.
#pragma once

#include <vector>

#include "stencil/backend/cuda/runtime.hpp"
#include "stencil/launch/hierarchy.hpp"

namespace stencil::detail {

/// Every place gets the same blocks, so each limit is the least of theirs.
class hierarchy_fitter {
public:
    hierarchy_fitter(const std::vector<device_queue>& queues, const void* function)
        : queues_(queues), function_(function) {}

    /// Settles `all`, or throws `error`.
    launch_shape fit(hierarchy& all) const {
        const int inner = clamped(all.count, 1, most_tiers) - 1, widest = all.outermost_barrier();
        const index_t most = least_of([&](context_state& context) { return context.most_threads(function_); });
        index_t blocks = inner > 0 ? all.local_width(inner - 1) : 0;
        index_t threads = all.local_width(inner);
        if (inner == 0 && threads > 0) {
            const index_t local = threads;
            for (threads = least(local, most); local % threads != 0;) --threads;
            blocks = local / threads;
        }
        if (threads > most)
            fail(
                "tier %d has a width of %td, but a block of this kernel can have %td threads. Use a smaller width, or "
                "leave it open.",
                inner, threads, most);

        const bool on_chip = inner > 0 || (blocks == 1 && all.places == 1);
        const index_t shared = on_chip ? all.tiers[inner].scratch : 0;
        const index_t room = least_of([](context_state& context) { return context.facts.shared_per_block; });
        if (shared > room)
            fail(
                "tier %d has %td bytes of scratch, but a block's shared memory holds %td. Ask for less, or move it to "
                "an outer tier.",
                inner, shared, room);

        const bool together = widest >= 0 && (widest < inner || inner == 0);
        if (threads == 0) threads = best_threads(most, shared, together ? blocks : 0);
        const index_t resident = resident_blocks(threads, shared);
        if (resident == 0)
            fail("a block of %td threads with %td bytes of scratch does not fit on a multiprocessor. Ask for less.",
                 threads, shared);
        if (blocks == 0) blocks = resident;
        if (together && blocks > resident)
            fail(
                "the barrier of tier %d needs %td blocks of %td threads to run at once, but a device holds %td. Use "
                "smaller widths or less scratch, or leave the width open.",
                widest, blocks, threads, resident);
        if (blocks > device_facts{}.most_blocks)
            fail("a launch of %td blocks is more than CUDA's %td. Use a smaller width, and loop over a share.", blocks,
                 device_facts{}.most_blocks);

        all.set_local_width(inner, inner > 0 ? threads : blocks * threads);
        if (inner > 0) all.set_local_width(inner - 1, blocks);
        all.settle();
        return {blocks, {threads}, shared};
    }

private:
    template <class Question>
    index_t least_of(Question ask) const {
        index_t answer = too_many_bytes;
        for (const device_queue& queue : queues_) {
            const context_scope scope(cuda_runtime::instance(), queue.context);
            answer = least<index_t>(answer, ask(cuda_runtime::instance().state(queue.context)));
        }
        return answer;
    }

    index_t resident_blocks(index_t threads, index_t shared) const {
        return least_of([&](context_state& context) {
            return context.facts.multiprocessors *
                   context.resident_blocks(function_, static_cast<int>(threads), shared);
        });
    }

    /// The power of two that keeps the most threads on a device, of those that let it hold `needed` blocks. Of equals,
    /// the nearest to 256.
    index_t best_threads(index_t most, index_t shared, index_t needed) const {
        index_t best = least<index_t>(32, most), busiest = 0;
        for (const index_t threads : {256, 128, 512, 64, 1024, 32}) {
            const index_t blocks = threads <= most ? resident_blocks(threads, shared) : 0;
            if (blocks < needed || blocks * threads <= busiest) continue;
            best = threads;
            busiest = blocks * threads;
        }
        return best;
    }

    const std::vector<device_queue>& queues_;
    const void* function_;
};

}  // namespace stencil::detail
