// Finds whether a device can block a call's steps in time, and compiles the kernel for that.
#pragma once

#include "stencil/backend/gpu/time_kernel.hpp"
#include "stencil/stepping/sequence.hpp"
#include "stencil/stepping/step_job.hpp"

namespace stencil::detail {

template <class Backend>
concept blocks_on_device = executor<Backend>::blocks_in_time;

inline bool is_on_host(const bound_slot& slot) { return slot.is_array() && slot.array().place == data_place::host(); }

/// Whether a clause leaves the steps to the computation alone.
template <class Part>
inline constexpr bool adds_no_task = !is_sequence<Part>;
template <class... Names>
inline constexpr bool adds_no_task<boundary_clause<Names...>> = false;
template <class Name, bool Injects, class... Series>
inline constexpr bool adds_no_task<sparse_clause<Name, Injects, Series...>> = false;
template <class Name, bool Restores, class Item>
inline constexpr bool adds_no_task<snapshot_clause<Name, Restores, Item>> = false;

template <class Part>
inline constexpr int rotated_names = 0;
template <class... Names>
inline constexpr int rotated_names<rotation_clause<Names...>> = sizeof...(Names);

template <class Name, class... Parts>
inline constexpr bool is_rotated_in = (0 + ... + times_rotated<Name, Parts>) > 0;

/// A tile computes on garbage where it overlaps, which integers might not survive.
template <class... Entries>
constexpr bool holds_reals(types<Entries...> /*entries*/, int slot) {
    constexpr bool all[] = {std::is_floating_point_v<Entries>...};
    return all[slot];
}

/// The slot of the earlier time level, or -1. The parts are the step and its clauses.
template <class Job, class... Names, class... Parts>
constexpr int blocked_slot(types<Names...> /*arguments*/, types<Parts...> /*parts*/) {
    if (!(adds_no_task<Parts> && ...) || (rotated_names<Parts> + ...) != 2) return -1;
    constexpr bool rotates[] = {is_rotated_in<Names, Parts...>...};
    for (int now = 0; now < int{sizeof...(Names)}; ++now)
        if (const int next = rotates[now] ? next_level_of(Job::planned::value, now) : -1;
            next >= 0 && rotates[next] && holds_reals(typename Job::entries{}, now))
            return now;
    return -1;
}

template <class Job, int Now, class Backend>
device_blocks device_blocks_for(const Backend& backend) {
    using own = executor<Backend>;
    using blocks = typename own::template time_blocks<Job, Now>;
    return {[&backend](const invocation& call, index_t most, const hint::time_blocks& asked) {
                typename own::device device(queued(backend), call.place);
                return blocks::choose(device, call, most, asked);
            },
            [&backend](const invocation& call, const overlapped_tiling& tiles) {
                typename own::device device(queued(backend), call.place);
                blocks::run(device, call, tiles);
            }};
}

}  // namespace stencil::detail
