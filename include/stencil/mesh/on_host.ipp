// The part of on_host.hpp that is compiled once.
#pragma once

#include "stencil/mesh/on_host.hpp"

namespace stencil::mesh::detail {

STENCIL_DETAIL_RUNTIME double work_in(const loop_call& call) {
    double each = 4;
    for (const use& argument : call.uses)
        if (argument.on != nullptr)
            each += 2.0 * argument.dims.count() * entries_of(argument.through) *
                    (argument.columns != nullptr ? argument.columns->arity : 1);
    return each * static_cast<double>(call.over.items.size()) * static_cast<double>(call.over.tallest());
}

STENCIL_DETAIL_RUNTIME void plan_for_memory(const backend::openmp& options, loop_call& call, int threads) {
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

STENCIL_DETAIL_RUNTIME void run_on_threads(const backend::openmp& options, loop_call& call, phase which, int threads,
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

}  // namespace stencil::mesh::detail
