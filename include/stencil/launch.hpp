// Runs a kernel that is not a stencil on a hierarchy of threads.
#pragma once

#include <vector>

#include "stencil/backend/executor.hpp"
#include "stencil/language/refusal.hpp"
#include "stencil/launch/openmp.hpp"
#include "stencil/places/place_grid.hpp"

#if defined(__CUDACC__)
#include "stencil/launch/cuda.hpp"
#endif

namespace stencil {
namespace detail {

template <class Backend, class Body>
void launch_at(Backend backend, std::vector<execution_place> places, const std::vector<tier>& tiers, const Body& body) {
    if constexpr (!requires { typename launcher<Backend>::thread; }) {
        refuse::cannot_launch<Backend>();
    } else if constexpr (!std::is_invocable_v<const Body&, typename launcher<Backend>::thread>) {
        refuse::not_a_body<Body>();
    } else if constexpr (executor<Backend>::on_device && !std::is_trivially_copyable_v<Body>) {
        refuse::body_not_copyable<Body>();
    } else {
        const hierarchy asked = hierarchy_of(tiers, std::ssize(places));
        for (execution_place& place : places) {
            backend.place = place;
            place = place_of(backend, {});
        }
        launcher<Backend>::run(backend, places, asked, body);
    }
}

}  // namespace detail

/// Calls `body(self)` on each thread of one to three tiers, outermost first, at the back end's place. `self` has
/// `rank`, `size`, `share`, `scratch` and `barrier`. Throws `error`, before any thread starts, if the tiers cannot be
/// met.
template <class Backend, class Body>
void launch(const Backend& backend, const std::vector<tier>& tiers, const Body& body) {
    detail::launch_at(backend, {backend.place}, tiers, body);
}

/// Likewise, with the outermost tier spread evenly over the places of a grid, which replace the back end's own.
template <class Backend, class Body>
void launch(const Backend& backend, const place_grid& grid, const std::vector<tier>& tiers, const Body& body) {
    detail::launch_at(backend, {grid.begin(), grid.end()}, tiers, body);
}

}  // namespace stencil
