// What each stage touches, through the stages that are inlined into it too.
#pragma once

#include "stencil/plan/parts.hpp"

namespace stencil::detail {

constexpr use use_of(const draft& d, int stage, const access& a) {
    const extent at = extent_at(a.at);
    const bool clears = a.written && d.code.slots[a.slot].temporary && d.history.is_first(stage, a.slot);
    return {.slot = a.slot,
            .reads = a.read,
            .writes = a.written,
            .keeps = a.written && !a.certain && !clears,
            .from = at,
            .to = at,
            .clears = clears,
            .leaves_gaps = a.written && d.code.stages[stage].in_region && !clears,
            .spans_column = d.code.spans_column(a),
            .gathers = a.any_level || a.any_component,
            .components = a.any_component ? ~std::uint64_t{0} : std::uint64_t{1} << (a.component & 63)};
}

constexpr void find_footprints(draft& d) {
    for (int stage = 0; stage < d.code.stages.size; ++stage) {
        const int first = d.footprints.size();
        const auto add = [&d, first](const use& u) {
            int n = first;
            while (n < d.footprints.size() && d.footprints[n].slot != u.slot) ++n;
            if (n == d.footprints.size())
                d.footprints.add(u);
            else
                d.footprints[n] = merged(d.footprints[n], u);
        };
        const auto add_call = [&d, &add](int producer, offset at) {
            for (int n = 0; n < d.footprint(producer).size; ++n) {
                use inner = d.footprint(producer)[n];
                inner.from = sum(inner.from, extent_at(at));
                add(inner);
            }
        };
        if (d.stages[stage].earlier >= 0) add_call(d.stages[stage].earlier, {});
        for (const access& a : d.code.stages[stage].accesses) {
            if (d.stages[stage].kind == role::dead) break;
            const int producer = d.slots[a.slot].producer;
            if (producer < 0)
                add(use_of(d, stage, a));
            else if (producer < stage)
                add_call(producer, a.at);
        }
        d.footprint_ends.add(d.footprints.size());
        if (!d.is_root(stage)) continue;
        const stage_info& info = d.code.stages[stage];
        d.stages[stage].has_own_loop = info.is_layer() || info.region_varies();
        for (const use& u : d.footprint(stage)) {
            if (u.clears && !info.region_varies()) d.stages[stage].has_own_loop = false;
            if (d.slots[u.slot].first_root < 0) d.slots[u.slot].first_root = stage;
            d.slots[u.slot].last_root = stage;
        }
    }
}

}  // namespace stencil::detail
