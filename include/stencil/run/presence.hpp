// Has a back end whose device keeps copies of the host's arrays find those, before a call launches anything.
#pragma once

#include <vector>

#include "stencil/analysis/overwrites.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::detail {

template <class Backend>
concept maps_arrays = requires { typename executor<Backend>::mapping; };

/// Adds what is bound to slot `n`, if the program uses its memory on a domain of this size.
inline void add_use(std::vector<slot_use>& uses, const program& code, const dataflow& flow, int n, bound_slot& bound,
                    const shape& size) {
    const bool writes = !flow.slots[n].written.empty();
    if ((!bound.is_array && bound.variable == nullptr) || (!writes && flow.slots[n].read.empty())) return;
    const bool no_halo = own_points(bound, bound.at.memory) == own_points(bound, box_of(size));
    uses.push_back(
        {&bound, code.slots[n].dims, writes, bound.is_array && no_halo && overwrites(code, flow, n, size.k)});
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
            if (use.slot->variable != nullptr) held.translate_variable(*use.slot, !backend.asynchronous);
        held.translate();
        launches();
        held.commit();
    } else {
        launches();
    }
}

}  // namespace stencil::detail
