// Applies a boundary condition at one point of a halo, also where the array is a part of the domain.
#pragma once

#include <limits>

#include "stencil/backend/evaluator/one_lane.hpp"
#include "stencil/backend/invocation.hpp"
#include "stencil/places/transfer.hpp"

namespace stencil::detail {

/// Which points along an axis a condition finds, counted inwards from its side. The first `own` are in the array.
/// Copies of the others up to `near`, and of the last `far`, follow one another in a buffer.
struct line_of_sight {
    index_t length = 0;  ///< Of the whole domain.
    index_t own = 0, near = 0, far = 0;
};

/// The bits that say where a condition has asked for a point that is out of sight.
inline constexpr unsigned missed_near = 1, missed_far = 2;

/// Whether one point's condition has missed another, and the `miss_counter` that hears of it.
struct point_misses {
    std::uintptr_t counter;
    bool any = false;
};

/// The interior points in line with one of the halo, from the edge inwards. `Thread` is void on the host.
template <class T, class Thread>
class inner_points {
public:
    struct line {
        std::uintptr_t first;
        index_t step;

        STENCIL_DETAIL_INLINE T operator[](index_t n) const {
            return one_lane::load<T>(first + static_cast<std::uintptr_t>(n * step));
        }
    };

    STENCIL_FN inner_points(line own, line borrowed, const line_of_sight& sight, index_t component,
                            point_misses& misses)
        : own_(own), borrowed_(borrowed), sight_(sight), component_(component), misses_(&misses) {}

    /// An index beyond either end gives the point at that end.
    STENCIL_DETAIL_INLINE T operator()(index_t n = 0) const {
        const index_t at = clamped<index_t>(n, 0, size() - 1), first_far = size() - sight_.far;
        if (at < sight_.own) return own_[at];
        if (misses_->any && n >= size()) return end_of_search(n);
        if (at < sight_.near || at >= first_far)
            return borrowed_[(at < sight_.near ? at : sight_.near + at - first_far) - sight_.own];
        note_miss(misses_->counter + (2 * at < size() ? 0 : sizeof(unsigned)));
        return own_[sight_.own - 1];
    }
    STENCIL_FN index_t size() const { return sight_.length; }
    /// In the order of an array's elements.
    STENCIL_FN index_t component() const { return component_; }

private:
    /// At once, as the condition may throw.
    STENCIL_DETAIL_INLINE void note_miss([[maybe_unused]] std::uintptr_t count) const {
        misses_->any = true;
        if constexpr (!std::is_void_v<Thread>) Thread::add_atomically(Thread::template in_global<unsigned>(count), 1U);
#if !defined(__CUDA_ARCH__)
        if constexpr (std::is_void_v<Thread>)
            __atomic_store_n(reinterpret_cast<unsigned*>(count), 1U, __ATOMIC_RELAXED);
#endif
    }

    /// After a miss the result is dropped. A loop that looks for a point that it has missed must still end.
    STENCIL_FN static T end_of_search(index_t n) {
        using limits = std::numeric_limits<T>;
        return n % 4 == 0 ? T{} : n % 4 == 1 ? limits::max() : n % 4 == 2 ? limits::lowest() : limits::quiet_NaN();
    }

    line own_, borrowed_;
    line_of_sight sight_;
    index_t component_;
    point_misses* misses_;
};

/// Counts the near and the far misses, where a place can add to it.
class miss_counter {
public:
    miss_counter() = default;
    explicit miss_counter(const execution_place& place)
        : place_(place), block_(place.affine_data_place(), sizeof counts_, "a boundary condition") {
        move_bytes(block_.data(), place.affine_data_place(), counts_, data_place::host(), sizeof counts_);
    }

    std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(block_.data()); }

    /// Waits for the place, and gives `missed_near` and `missed_far`.
    unsigned missed() {
        if (block_.data() == nullptr) return 0;
        place_.wait();
        move_bytes(counts_, data_place::host(), block_.data(), place_.affine_data_place(), sizeof counts_);
        return (counts_[0] != 0 ? missed_near : 0) | (counts_[1] != 0 ? missed_far : 0);
    }

private:
    execution_place place_;
    unsigned counts_[2]{};
    memory_block block_;
};

/// The work on one side of one component.
struct side_points {
    cursor array;
    index_t thickness;  ///< Of the array's interior.
    index_t component;
    position origin;  ///< In the global domain.
    line_of_sight sight;
    /// It has the array's indices along the other axes, and along this one counts inwards from 0.
    cursor borrowed;
    std::uintptr_t misses;  ///< Of a `miss_counter`. It may be null if nothing can be out of sight.
};

template <class T, int Axis, bool Upper, class Condition, class Thread>
struct side_filler {
    side_points side;
    Condition condition;

    STENCIL_DETAIL_INLINE void operator()(position at) const {
        const index_t depth = Upper ? along(at, Axis) - (side.thickness - 1) : -along(at, Axis);
        const index_t inwards = Upper ? -along(side.array.steps, Axis) : along(side.array.steps, Axis);
        const std::uintptr_t address = side.array.address(at.i, at.j, at.k);
        const position global{side.origin.i + at.i, side.origin.j + at.j, side.origin.k + at.k};
        along(at, Axis) = 0;
        point_misses misses{side.misses};
        const inner_points<T, Thread> inner({address + static_cast<std::uintptr_t>(depth * inwards), inwards},
                                            {side.borrowed.address(at.i, at.j, at.k), along(side.borrowed.steps, Axis)},
                                            side.sight, side.component, misses);
        const T value = op::cast<T>::on(condition(inner, depth, global));
        if (!misses.any) one_lane::store<T>(address, value);
    }
};

}  // namespace stencil::detail
