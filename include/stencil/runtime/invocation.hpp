// What `run` hands to a back end.
#pragma once

#include <cstddef>
#include <cstdint>

#include "stencil/codegen/job.hpp"
#include "stencil/data/layout.hpp"
#include "stencil/language/shape.hpp"
#include "stencil/places/execution_place.hpp"

namespace stencil::detail {

/// How to find a slot's elements. The origin may lie outside the memory, so it is an integer and not a pointer.
struct cursor {
    /// The address of the domain's first point, of a struct, or of a thread's part of a reduction. Of a bound number,
    /// its bits, and of a position, that of the first point.
    std::uintptr_t origin = 0;
    strides steps{};    ///< In bytes.
    index_t ahead = 0;  ///< How far on, in bytes, to prefetch.
    /// The points that may be loaded.
    box memory{whole_axis(), whole_axis(), whole_axis()};
    component_layout components{};  ///< Its steps are in bytes.

    STENCIL_FN std::uintptr_t address(index_t i, index_t j, index_t k) const {
        return origin + static_cast<std::uintptr_t>(i * steps.i + j * steps.j + k * steps.k);
    }
};

/// The component with this number in the order of an array's elements.
inline cursor component_of(cursor array, const dimensions& dims, index_t n) {
    for (int d = dims.rank - 1; d >= 0; n /= greatest(dims.size[d--], 1))
        array.origin += static_cast<std::uintptr_t>((d == 0 ? n : n % dims.size[d]) * array.components.steps[d]);
    return array;
}

/// Lets a device keep a reduction's total from one call to the next, so that only the last need wait.
struct carried_total {
    std::uintptr_t address = 0;  ///< Of a word on the device; null if nothing is carried.
    bool from_earlier = false, to_later = false;
};

struct part_set;

struct bound_slot {
    const char* name = nullptr;
    cursor at{};
    index_t element = 0;  ///< In bytes.
    bool is_array = false;
    /// A number, where the code was compiled for an array. The back end makes a row of it, which serves for all rows.
    bool repeats = false;

    // For an array.
    axes along = axes::none;
    shape size{};
    data_place place{};
    bool padded = false;  ///< The bytes between its elements are its own.
    box touched{};        ///< What the run reads or writes.
    int transposed = -1;  ///< In a call from another language, the axis that has been exchanged with i, or 0.

    /// For a distributed field, which has the whole size but no memory.
    const part_set* parts = nullptr;

    /// For an integer, its exact value.
    index_t integer = 0;

    // For a reduction. Each thread's part starts as the bits of `at.origin`.
    void* variable = nullptr;
    index_t variable_bytes = 0;
    /// Combines `count` parts, `step` bytes apart, into the variable.
    void (*deliver)(void* variable, const std::byte* parts, index_t count, index_t step) = nullptr;
    carried_total carry{};
};

/// Makes an array's indices count from one of its points.
inline void move_origin(bound_slot& array, const position& to) {
    array.at.origin = array.at.address(to.i, to.j, to.k);
    for (int axis = 0; axis < 3; ++axis)
        if (along(array.at.memory, axis) != whole_axis())
            along(array.at.memory, axis) = moved(along(array.at.memory, axis), -along(to, axis));
}

/// Where a run on one part of a domain stops for an exchange with the other parts: after the last phase of a kernel,
/// or in lockstep after a phase on each level.
class exchange_stops {
public:
    const bool* after = nullptr;  ///< For each phase.

    /// The thread that started the run calls it, once all the work so far is done or queued.
    virtual void exchange() noexcept = 0;

protected:
    ~exchange_stops() = default;
};

/// The domain is not empty, and starts at (0, 0, 0).
struct invocation {
    shape size;
    slice<const bound_slot> slots;
    const box* runs;          ///< Of a masked program: where each stage runs, as in `placement`.
    execution_place place{};  ///< Resolved.
    exchange_stops* pauses = nullptr;

    bool pauses_after(int phase) const { return pauses != nullptr && pauses->after[phase]; }
    void pause_after(int phase) const {
        if (pauses_after(phase)) pauses->exchange();
    }
};

/// Each back end specialises this with its `name`, `on_device`, its `limits` for the planner,
/// `run<Job>(backend, invocation)`, and `for_points(backend, place, box, action)`, which calls `action(position)` in
/// any order. The action may have a `cost`, in additions. A device only queues the work, has a `thread` and a
/// `device`, and `finish(backend, place)` follows. If the device keeps copies of the host's arrays, there is a
/// `mapping` too, as in `openacc_mapping`.
template <class Backend>
struct executor;

template <class T>
concept any_backend = requires { executor<T>::limits; };

/// Another compiler makes its code for a device, which it checks with `verify` and `verify_sampled`.
template <class Backend>
concept verifies_code = executor<Backend>::verifies;

inline namespace STENCIL_DETAIL_TARGET {

template <class Planned, class Real, class... Entries>
job<Planned, Real, Entries...> job_with(types<Entries...> /*entries*/) {
    return {};
}

template <class Lowered, class Precision, class Hardware, class Entries>
using job_for = decltype(job_with<planned<Lowered, Hardware>, real_for<Precision>>(Entries{}));

template <class Lowered, class Backend, class Precision, class Entries>
void launch(const Backend& backend, Entries /*entries*/, const invocation& call) {
    executor<Backend>::template run<job_for<Lowered, Precision, executor<Backend>, Entries>>(backend, call);
}

}  // namespace STENCIL_DETAIL_TARGET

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

/// What the evaluator needs to know of one tile of a run. A back end that keeps arrays elsewhere than in plain memory
/// has a type of its own with these members, but for `cursors`.
struct site {
    const cursor* cursors;  ///< One for each slot.
    const box* runs;
    shape size;
    box tile;

    /// Something that points to the slot's cursor, and that `address_of` takes.
    template <int Slot>
    STENCIL_FN const cursor* array() const {
        return cursors + Slot;
    }
    /// The origin of a slot that is no array.
    template <int Slot>
    STENCIL_FN const std::uintptr_t& bits() const {
        return cursors[Slot].origin;
    }
    /// Combines a value into the thread's part of a reduction.
    template <int Slot, class Reduction, class T>
    STENCIL_DETAIL_INLINE void contribute(T value) const {
        T& part = *reinterpret_cast<T*>(cursors[Slot].origin);
        part = Reduction::combine(part, value);
    }
};

}  // namespace stencil::detail
