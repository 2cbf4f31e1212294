// Applies a boundary condition at one point of a halo, also where the array is a part of the domain.
#pragma once

#include <limits>

#include "stencil/backend/executor.hpp"
#include "stencil/codegen/one_lane.hpp"
#include "stencil/language/boundary.hpp"
#include "stencil/places/transfer.hpp"

namespace stencil::detail {

/// Which points along an axis a condition finds, counted inwards from its side. The first `own` are in the array.
/// Copies of the others up to `near`, and of the last `far`, follow one another in a buffer.
struct visible_points {
    index_t length = 0;  ///< Of the whole domain.
    index_t own = 0, near = 0, far = 0;
};

/// The bits that say where a condition has asked for a point that is not visible.
inline constexpr unsigned missed_near = 1, missed_far = 2;

/// The work on one side of one component.
struct side_points {
    cursor array;
    index_t thickness;  ///< Of the array's interior.
    index_t component;
    position origin;  ///< In the global domain.
    visible_points visible;
    /// It has the array's indices along the other axes, and along this one counts inwards from 0.
    cursor borrowed;
    std::uintptr_t misses;  ///< Of a `miss_counter`. It may be null if all points are visible.
};

/// The interior points in line with one of the halo, from the edge inwards. `Thread` is void on the host. How far the
/// library's own conditions read is known, so the array always has those points.
template <class T, class Thread, bool MayMiss = true>
class inner_points {
public:
    /// `edge` is the address of the first. `foot` is the halo's point, with 0 along `axis`.
    STENCIL_FN inner_points(const side_points& side, int axis, std::uintptr_t edge, index_t step, position foot,
                            bool& has_missed)
        : side_(&side), axis_(axis), edge_(edge), step_(step), foot_(foot), has_missed_(&has_missed) {}

    /// An index beyond either end gives the point at that end.
    STENCIL_DETAIL_INLINE T operator()(index_t n = 0) const {
        const auto& [length, own, near, far] = side_->visible;
        if (!MayMiss || (n >= 0 && n < own)) [[likely]]
            return in_array(n);
        const auto at = clamped<index_t>(n, 0, length - 1);
        if (at >= own && *has_missed_ && n >= length) return end_of_search(n);
        const std::uintptr_t found = address_of(at);
        return found != 0 ? one_lane::load<T>(found) : in_array(own - 1);
    }

    /// For an index within the line. It is null if the point is missed.
    STENCIL_DETAIL_INLINE std::uintptr_t address_of(index_t at) const {
        const auto& [length, own, near, far] = side_->visible;
        if (at < own) return edge_ + static_cast<std::uintptr_t>(at * step_);
        if (at < near || at >= length - far) return borrowed((at < near ? at : near + at - (length - far)) - own);
        note_miss(side_->misses + (2 * at < length ? 0 : sizeof(unsigned)));
        return 0;
    }

    STENCIL_FN index_t size() const { return side_->visible.length; }
    /// In the order of an array's elements.
    STENCIL_FN index_t component() const { return side_->component; }

private:
    STENCIL_DETAIL_INLINE T in_array(index_t n) const {
        return one_lane::load<T>(edge_ + static_cast<std::uintptr_t>(n * step_));
    }

    STENCIL_DETAIL_INLINE std::uintptr_t borrowed(index_t n) const {
        const cursor& buffer = side_->borrowed;
        return buffer.address(foot_.i, foot_.j, foot_.k) + static_cast<std::uintptr_t>(n * along(buffer.steps, axis_));
    }

    /// Records the miss before the condition returns, as it may throw.
    STENCIL_DETAIL_INLINE void note_miss([[maybe_unused]] std::uintptr_t count) const {
        *has_missed_ = true;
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

    const side_points* side_;
    int axis_;
    std::uintptr_t edge_;
    index_t step_;
    position foot_;
    bool* has_missed_;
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
    unsigned missed();

private:
    execution_place place_;
    unsigned counts_[2]{};
    memory_block block_;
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
        bool has_missed = false;
        const inner_points<T, Thread, is_custom_condition<Condition>> inner(
            side, Axis, address + static_cast<std::uintptr_t>(depth * inwards), inwards, at, has_missed);
        const T value = op::cast<T>::on(condition(inner, depth, global));
        if (!has_missed) one_lane::store<T>(address, value);
    }
};

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/stepping/boundary_fill.ipp"
#endif
