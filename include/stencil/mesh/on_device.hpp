// Runs a loop on a device: a thread for each element, or some for each column, with a launch for each colour.
#pragma once

#include <memory>

#include "stencil/codegen/gpu/reductions.hpp"
#include "stencil/mesh/kernel.hpp"
#include "stencil/mesh/sampler.hpp"
#include "stencil/mesh/schedule.hpp"

namespace stencil::mesh::detail {

inline constexpr int block_threads = 128;

/// Neighbouring threads take neighbouring layers, so their accesses coalesce.
inline constexpr int most_threads_per_column = 32;

struct launch_task {
    span items;
    int team_bits;  ///< Each item has 2 to this power of threads.
    /// For each word of the totals, `part_count` parts: one for each block, or each thread if they do not cooperate.
    std::uintptr_t parts;
    index_t part_count;
    index_t parts_filled;  ///< By the launches of earlier colours.
};

template <class Thread>
struct thread_walk {
    const Thread& self;
    const launch_task& task;
    index_t n, stride;

    STENCIL_DETAIL_INLINE bool goes_on() const { return n < task.items.size() << task.team_bits; }
    STENCIL_DETAIL_INLINE void advance() { n += stride; }
    STENCIL_DETAIL_INLINE span items() const { return moved(span{0, 1}, task.items.lower + (n >> task.team_bits)); }
    STENCIL_DETAIL_INLINE int member() const { return static_cast<int>(n & (team() - 1)); }
    STENCIL_DETAIL_INLINE int team() const { return 1 << task.team_bits; }

    template <mode Mode, class T>
    STENCIL_DETAIL_INLINE void add([[maybe_unused]] int word, [[maybe_unused]] T number) const {
        // The kernel is compiled for the host too, where this never runs.
#if defined(__CUDA_ARCH__) || !defined(__CUDACC__)
        using part = running_value<operation_for<Mode>, T>;
        part* const parts =
            Thread::template in_global<part>(address_in<total_word>(task.parts, word * task.part_count));
        if constexpr (Thread::cooperates) {
            number = merged_in_block(self, part{number}).value;
            if (self.in_block() != 0) return;
        }
        const index_t own = Thread::cooperates ? self.block() : self.block() * block_threads + self.i();
        parts[own].value = own < task.parts_filled ? combined<Mode>(parts[own].value, number) : number;
#endif
    }
};

template <class Loop>
struct mesh_kernel {
    Loop loop;
    launch_task task;

    template <class Thread>
    STENCIL_DETAIL_DEVICE void operator()(const Thread& self) const {
        loop.template run<typename Loop::template setting_for<one_lane, Thread>>(
            thread_walk<Thread>{self, task, self.block() * block_threads + self.i(), self.blocks() * block_threads});
    }
};

template <class Loop, class Backend>
    requires(executor<Backend>::on_device)
void run_phase(const Backend& options, loop_call& call, phase which) {
    using device_type = typename executor<Backend>::device;
    constexpr index_t word = sizeof(total_word);
    if constexpr (verifies_code<Backend>)
        executor<Backend>::template verify_sampled<Loop, loop_sampler<Loop>>(call.place);
    const std::shared_ptr<const schedule> plan = schedule_for_device(call, which);
    mesh_kernel<Loop> body{Loop(call), {}};
    if (const int* const list = plan->list.at(call.memory())) body.loop.all.list = list;
    const auto team = static_cast<unsigned>(
        call.one_at_a_time ? 1 : clamped<index_t>(call.over.tallest(), 1, most_threads_per_column));
    body.task.team_bits = std::countr_zero(std::bit_ceil(team));

    device_type device(options, call.place);
    if constexpr (!Loop::template setting_for<one_lane>::from_graph)
        body.loop.all.faults = device.watch(
            call.place, reinterpret_cast<std::uintptr_t>(call.functor), [&call]() -> device_faults::raiser {
                return [functor = call.functor](int /*stage*/, int code) { refuse_index(functor, code); };
            });
    // Few enough blocks that their parts cost little to combine.
    const index_t words = call.totals.size();
    const index_t most_blocks = words > 0 ? index_t{16} * device.facts.multiprocessors : device.facts.most_blocks;
    const index_t parts_per_block = device_type::thread::cooperates ? 1 : block_threads;
    const auto blocks_for = [&](span items) {
        return clamped<index_t>(divided_up(items.size() << body.task.team_bits, block_threads), 1, most_blocks);
    };
    body.task.part_count = blocks_for(call.over.items) * parts_per_block;
    const std::uintptr_t totals = device.reserve(words * word * (1 + body.task.part_count));
    body.task.parts = address_in<total_word>(totals, words);

    for (const span& items : plan->blocks) {
        body.task.items = items;
        device.launch({blocks_for(items), {block_threads}, words > 0 ? block_threads * word : 0}, body,
                      device_type::template function<mesh_kernel<Loop>>());
        body.task.parts_filled = greatest(body.task.parts_filled, blocks_for(items) * parts_per_block);
    }
    body.loop.for_each_total([&]<class Reduction>(Reduction /*kind*/, int n) {
        device.template fold<Reduction>({address_in<total_word>(body.task.parts, n * body.task.part_count),
                                         body.task.parts_filled, 1, address_in<total_word>(totals, n), true});
    });
    sequence<total_word> found(words);
    if (words > 0) device.fetch(found.data(), totals, words * word);
    device.finish();
    if (device.facts.waits) check_faults(queue_of(call.place));
    call.merge(found.data());
}

}  // namespace stencil::mesh::detail
