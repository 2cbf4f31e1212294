// Runs a loop on the reference back end, or on threads and vectors.
#pragma once

#include "stencil/backend/openmp.hpp"
#include "stencil/backend/reference.hpp"
#include "stencil/mesh/kernel.hpp"
#include "stencil/mesh/schedule.hpp"

namespace stencil::mesh::detail {

/// Iterates over one thread's blocks.
struct block_walk {
    const span *next, *end;
    total_word* totals;

    STENCIL_FN bool goes_on() const { return next != end; }
    STENCIL_FN void advance() { ++next; }
    STENCIL_FN span items() const { return *next; }
    STENCIL_FN static int member() { return 0; }
    STENCIL_FN static int team() { return 1; }

    template <mode Mode, class T>
    STENCIL_DETAIL_INLINE void add(int word, T number) const {
        T earlier{};
        __builtin_memcpy(&earlier, totals + word, sizeof earlier);
        number = combined<Mode>(earlier, number);
        __builtin_memcpy(totals + word, &number, sizeof number);
    }
};

template <class Loop, class Lanes>
[[gnu::flatten, gnu::noinline]] void run_blocks(const void* given, block_walk walk) {
    // A local copy, which the compiler knows that no store changes.
    const Loop loop = *static_cast<const Loop*>(given);
    loop.template run<typename Loop::template setting_for<Lanes>>(walk);
}

template <class Loop>
void run_phase(const backend::reference& /*options*/, loop_call& call, phase which) {
    const Loop loop(call);
    const std::vector<span> runs = runs_in(call, which);
    try {
        run_blocks<Loop, checked_lane>(&loop, {runs.data(), runs.data() + runs.size(), call.totals.data()});
    } catch (const stray_index& found) {
        fail("%s asks for %s %d of an argument that has 0 to %d. Keep the index below the accessor's %s.",
             functor_in(call.functor).c_str(), found.what, found.index, found.count - 1,
             std::string_view(found.what) == "component" ? "components" : "arity");
    }
}

/// In additions, as `threads_for` takes it.
inline double work_in(const loop_call& call) {
    double each = 4;
    for (const use& argument : call.uses)
        if (argument.on != nullptr)
            each += 2.0 * argument.dims.count() * entries_of(argument.through) *
                    (argument.columns != nullptr ? argument.columns->arity : 1);
    return each * static_cast<double>(call.over.items.size()) * static_cast<double>(call.over.tallest());
}

/// If the loop's data would not stay in the caches, columns are prefetched, and direct outputs bypass them.
inline void plan_for_memory(const backend::openmp& options, loop_call& call, int threads) {
    constexpr index_t layers_ahead = 1280;
    const layout& whole = *call.over.whole;
    double bytes = 0;
    for (const use& each : call.uses) bytes += each.on != nullptr ? static_cast<double>(each.bytes()) : 0;
    bytes *= static_cast<double>(call.over.items.size() * call.over.tallest()) /
             static_cast<double>(greatest<index_t>(index_t{whole.base->own} * whole.tallest, 1));
    for (use& each : call.uses)
        each.streams = each.how == mode::write && each.through == nullptr && should_stream(options, bytes, threads);
    if (bytes > static_cast<double>(2 * host_caches().own * threads))
        call.columns_ahead = divided_up(layers_ahead, greatest<index_t>(call.over.tallest(), 8));
}

[[gnu::noinline]] inline void run_on_threads(const backend::openmp& options, loop_call& call, phase which, int threads,
                                             void (*run)(const void*, block_walk), const void* loop) {
    const auto run_share = [&](const span* first, const span* last, total_word* totals) {
        run(loop, {first, last, totals});
        isa::finish_streaming();
    };
    if (threads == 1 && which == phase::all && options.tile.i == 0)
        return in_team(options, 1, [&](int /*thread*/, int /*team*/, first_exception& /*failure*/) {
            run_share(&call.over.items, &call.over.items + 1, call.totals.data());
        });

    const std::shared_ptr<const schedule> plan = schedule_for_threads(call, which, threads, options.tile.i);
    const index_t words = rounded_up(call.totals.size(), cache_line / index_t{sizeof(total_word)});
    sequence<total_word> totals(words * plan->threads);
    for (int share = 0; share < plan->threads; ++share) call.clear(totals.data() + share * words);
    // The team may be smaller than was asked for. The shares, and so the result, stay the same.
    in_team(options, plan->threads, [&](int thread, int team, first_exception& failure) {
        for (index_t colour = 0; colour < plan->colours(); ++colour) {
            if (colour > 0) wait_for_team(team);
            for (int share = thread; share < plan->threads; share += team) {
                const index_t* const ends = &plan->shares[colour * plan->threads + share];
                failure.unless_failed([&] {
                    run_share(plan->blocks.data() + ends[0], plan->blocks.data() + ends[1],
                              totals.data() + share * words);
                });
            }
        }
    });
    for (int share = 0; share < plan->threads; ++share) call.merge(totals.data() + share * words);
}

template <class Loop>
void run_phase(const backend::openmp& options, loop_call& call, phase which) {
    const int threads = threads_for(options, work_in(call));
    plan_for_memory(options, call, threads);
    const Loop loop(call);
    run_on_threads(options, call, which, threads,
                   &run_blocks<Loop, std::conditional_t<Loop::takes_vectors(), simd_for<Loop>, one_lane>>, &loop);
}

}  // namespace stencil::mesh::detail
