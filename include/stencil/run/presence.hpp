// Has a back end whose device keeps copies of the host's arrays find those, before a call launches anything.
#pragma once

#include <vector>

#include "stencil/analysis/overwrites.hpp"
#include "stencil/backend/executor.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::detail {

template <class Backend>
concept maps_arrays = requires { typename executor<Backend>::mapping; };

/// Adds what is bound to slot `n`, if the program uses its memory on a domain of this size.
inline void add_use(std::vector<slot_use>& uses, const program& code, const dataflow& flow, int n, bound_slot& bound,
                    const shape& size) {
    const bool writes = !flow.slots[n].written.empty();
    if (!writes && flow.slots[n].read.empty()) return;
    if (bound.is_reduction()) uses.push_back({&bound, code.slots[n].dims, writes});
    if (!bound.is_array()) return;
    const bound_array& array = bound.array();
    const bool no_halo = own_points(array, array.at.memory) == own_points(array, box_of(size));
    uses.push_back({&bound, code.slots[n].dims, writes, no_halo && overwrites(code, flow, n, size.k)});
}

/// `all` has the slots of one item after another.
[[gnu::noinline]] inline std::vector<slot_use> uses_in(const program& code, const dataflow& flow, slice<bound_slot> all,
                                                       const shape& size) {
    std::vector<slot_use> uses;
    for (int n = 0; n < all.size; ++n) add_use(uses, code, flow, n % code.slots.size, all[n], size);
    return uses;
}

/// Calls `launches()` with the slots of `find_uses()` moved to where the back end wants them.
template <class Backend>
void with_arrays_present([[maybe_unused]] const Backend& backend, [[maybe_unused]] const execution_place& place,
                         [[maybe_unused]] auto find_uses, auto launches) {
    if constexpr (maps_arrays<Backend>) {
        const std::vector<slot_use> uses = find_uses();
        typename executor<Backend>::mapping held(place, uses, executor<Backend>::may_map(backend));
        for (const slot_use& use : uses)
            if (use.slot->is_reduction()) held.translate_variable(*use.slot, !backend.asynchronous);
        held.translate();
        launches();
        held.commit();
    } else {
        launches();
    }
}

}  // namespace stencil::detail
