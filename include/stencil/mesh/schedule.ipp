// The part of schedule.hpp that is compiled once.
#pragma once

#include "stencil/mesh/schedule.hpp"

namespace stencil::mesh::detail {

inline bool reaches_ghost(const loop_call& call, int element) {
    for (const use& each : call.uses)
        for (int n = 0; each.reaches_ghosts() && n < each.through->arity; ++n)
            if ((*each.through)(element, n) >= each.on->base->own) return true;
    return false;
}

STENCIL_DETAIL_RUNTIME std::vector<span> runs_in(const loop_call& call, phase which) {
    const span all = call.over.items;
    if (which == phase::all) return {all};
    const index_t middle = all.lower + all.size() / 2;
    std::vector<span> runs;
    for (index_t item = all.lower; item < all.upper; ++item) {
        const bool is_boundary = reaches_ghost(call, call.over.element(item));
        if (which != (is_boundary ? phase::boundary : item < middle ? phase::first_core : phase::last_core)) continue;
        if (runs.empty() || runs.back().upper != item) runs.push_back({item, item});
        ++runs.back().upper;
    }
    return runs;
}

inline std::vector<conflict> conflicts_in(const loop_call& call) {
    std::vector<conflict> all;
    for (const use& each : call.uses)
        if (each.on != nullptr && each.how != mode::read && (each.through != nullptr || each.twin >= 0) &&
            (call.place.is_host() || !each.is_atomic))
            all.push_back({each.on->base.get(), each.through});
    return all;
}

/// `make(runs, conflicts)` gives a schedule, which depends on nothing else but the numbers in `key`.
std::shared_ptr<const schedule> kept_schedule(const loop_call& call, phase which, memo_key key, auto make) {
    const std::vector<conflict> conflicts = conflicts_in(call);
    key.add(which, call.over.list ? call.over.list->id : nullptr, call.over.items.lower, call.over.items.upper,
            conflicts.size());
    for (const conflict& each : conflicts) key.add(each.through != nullptr ? each.through->entries->id : nullptr);
    for (const use& each : call.uses)
        if (which != phase::all && each.reaches_ghosts()) key.add(each.through->entries->id);
    return call.over.base().schedules.find(
        key, [&] { return std::shared_ptr<const schedule>(make(runs_in(call, which), conflicts)); });
}

STENCIL_DETAIL_RUNTIME std::shared_ptr<const schedule> schedule_for_threads(const loop_call& call, phase which,
                                                                            int threads, index_t wanted_size) {
    return kept_schedule(call, which,
                         memo_key{}.add(threads, wanted_size, call.over.tallest(), call.over.whole->extruded),
                         [&](const auto& runs, const auto& conflicts) {
                             return blocks_for(call.over, runs, conflicts, threads, wanted_size);
                         });
}

STENCIL_DETAIL_RUNTIME std::shared_ptr<const schedule> schedule_for_device(const loop_call& call, phase which) {
    return kept_schedule(call, which, memo_key{}.add(0), [&](const auto& runs, const auto& conflicts) {
        sequence<span> launches;
        if (conflicts.empty() && runs.size() == 1) {
            launches.push_back(runs.front());
            return new schedule{launches};
        }
        sequence<sequence<int>> colours;
        colour_blocks(call.over, runs, conflicts, 1, [&](int colour, span one) {
            if (colour >= colours.size()) colours.emplace_back();
            colours[colour].push_back(call.over.element(one.lower));
        });
        sequence<int> list;
        for (const sequence<int>& own : colours) {
            launches.push_back({list.size(), list.size() + own.size()});
            list.insert(list.end(), own.begin(), own.end());
        }
        return new schedule{.blocks = launches, .list = table<int>(std::move(list))};
    });
}

}  // namespace stencil::mesh::detail
