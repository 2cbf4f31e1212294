// Adds one array of floating point to another, or clears it.
#pragma once

#include "stencil/language/function.hpp"
#include "stencil/stepping/sparse_task.hpp"

namespace stencil::detail {

struct point_adder {
    real_array to;
    real_array from;  ///< With no element size, `to` is cleared.

    STENCIL_DETAIL_INLINE void operator()(position at) const {
        to.store(at, from.element == 0 ? 0 : to.load(at) + from.load(at));
    }
};

/// Does it at some points, on a place's queue.
using point_addition = std::function<void(const execution_place&, const box&, const point_adder&)>;

/// Its kernel is compiled only if it is `Needed`.
template <bool Needed, class Backend>
point_addition addition_on([[maybe_unused]] const Backend& backend) {
    if constexpr (Needed)
        return [backend](const execution_place& place, const box& points, const point_adder& adder) {
            executor<Backend>::for_points(backend_at(backend, place), place, points, adder);
            if constexpr (executor<Backend>::on_device) executor<Backend>::finish(backend_at(backend, place), place);
        };
    else
        return {};
}

}  // namespace stencil::detail
