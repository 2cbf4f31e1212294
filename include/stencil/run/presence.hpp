// Has a back end whose device keeps copies of the host's arrays find those, before a call launches anything.
#pragma once

#include <vector>

#include "stencil/backend/executor.hpp"
#include "stencil/runtime/uses.hpp"

namespace stencil::detail {

template <class Backend>
concept maps_arrays = requires { typename executor<Backend>::mapping; };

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

/// Gives a `with_present`. The back end and the place must outlast it.
template <class Backend>
auto presence_on(const Backend& backend, const execution_place& place) {
    return [&backend, &place](const std::vector<slot_use>& uses, function_ref<void()> launches) {
        with_arrays_present(backend, place, [&uses] { return uses; }, launches);
    };
}

}  // namespace stencil::detail
