// The part of uses.hpp that is compiled once.
#pragma once

#include "stencil/analysis/overwrites.hpp"
#include "stencil/runtime/uses.hpp"

namespace stencil::detail {

STENCIL_DETAIL_LAZY_RUNTIME void add_use(std::vector<slot_use>& uses, const program& code, const dataflow& flow, int n,
                                         bound_slot& bound, const shape& size) {
    const bool writes = !flow.slots[n].written.empty();
    if (!writes && flow.slots[n].read.empty()) return;
    if (bound.is_reduction()) uses.push_back({&bound, code.slots[n].dims, writes});
    if (!bound.is_array()) return;
    const bound_array& array = bound.array();
    const bool no_halo = own_points(array, array.at.memory) == own_points(array, box_of(size));
    uses.push_back({&bound, code.slots[n].dims, writes, no_halo && overwrites(code, flow, n, size.k)});
}

STENCIL_DETAIL_LAZY_RUNTIME std::vector<slot_use> uses_in(const program& code, const dataflow& flow,
                                                          slice<bound_slot> all, const shape& size) {
    std::vector<slot_use> uses;
    for (int n = 0; n < all.size; ++n) add_use(uses, code, flow, n % code.slots.size, all[n], size);
    return uses;
}

}  // namespace stencil::detail
