// What `run` hands to a back end.
#pragma once

#include <cstdint>

#include "stencil/analysis/plan.hpp"
#include "stencil/analysis/plan/body.hpp"
#include "stencil/data/shape.hpp"
#include "stencil/places/execution_place.hpp"

namespace stencil::detail {

/// How to find a slot's elements. The origin may lie outside the memory, so it is an integer and not a pointer.
struct cursor {
    std::uintptr_t origin = 0;  ///< The address of the domain's first point; for a bound number, its bits.
    strides steps{};            ///< In bytes.
    index_t ahead = 0;          ///< How far on, in bytes, to prefetch.

    STENCIL_FN std::uintptr_t address(index_t i, index_t j, index_t k) const {
        return origin + static_cast<std::uintptr_t>(i * steps.i + j * steps.j + k * steps.k);
    }
};

struct bound_slot {
    cursor at{};
    index_t element = 0;  ///< In bytes.
    bool is_array = false;
    // The rest is for arrays only.
    box memory{};
    shape size{};
    data_place place{};
};

/// The domain is not empty, and starts at (0, 0, 0).
struct invocation {
    shape size;
    slice<const bound_slot> slots;
};

/// Marks a slot that is bound to a number.
template <class T>
struct uniform {
    using type = T;
};

template <class T>
inline constexpr bool is_uniform = false;
template <class T>
inline constexpr bool is_uniform<uniform<T>> = true;

/// A plan with the types of one call. `Real` is the type of plain floating-point numbers.
template <class Planned, class Real, class... Elements>
struct job {
    using planned = Planned;
    using real = Real;
    static constexpr int slot_count = sizeof...(Elements);

    template <int Slot>
    using binding = typename types<Elements...>::template at<Slot>;
    template <class T>
    using stripped = typename std::conditional_t<is_uniform<T>, T, uniform<T>>::type;
    template <int Slot>
    using element = stripped<binding<Slot>>;

    /// The size of the widest type that arithmetic is done in.
    static constexpr int widest =
        greatest_of({int{sizeof(Real)}, Planned::lowered::widest_cast, int{sizeof(stripped<Elements>)}...});
};

/// Each back end specialises this with its `name`, its `limits` for the planner, and `run<Job>(backend, invocation)`.
template <class Backend>
struct executor;

template <class T>
concept any_backend = requires { executor<T>::limits; };

/// The points of a region, in a domain of this size.
STENCIL_FN box box_of(const region& area, const shape& size) {
    return {{area.plane.i.lower, size.i + area.plane.i.upper},
            {area.plane.j.lower, size.j + area.plane.j.upper},
            {area.levels.lower(size.k), area.levels.upper(size.k)}};
}

STENCIL_FN span widened(span tile, extent::range overlap, index_t length) {
    return {tile.lower == 0 ? -max_index : tile.lower + overlap.lower,
            tile.upper == length ? max_index : tile.upper + overlap.upper};
}

/// A tile with its overlap, and without limit where it meets the domain's edge.
STENCIL_FN box widened(const box& tile, const extent& overlap, const shape& size) {
    return {widened(tile.i, overlap.i, size.i), widened(tile.j, overlap.j, size.j), widened(tile.k, overlap.k, size.k)};
}

STENCIL_FN box box_of(const coverage& cover, const box& tile, const shape& size) {
    return intersection(widened(tile, cover.overlap, size), box_of(cover.area, size));
}

/// The levels of a piece. The outermost pieces go on beyond the domain.
STENCIL_FN span span_of(const piece& levels, index_t nk) {
    return {levels.lower == 0 ? -max_index : level_in(levels.lower, nk),
            levels.upper == long_column ? max_index : level_in(levels.upper, nk)};
}

}  // namespace stencil::detail
