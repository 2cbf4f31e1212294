// Fills several sides of a halo at once, on a device. Each of the library's conditions copies a point of the line or a
// constant, so a corner can go straight to the point that it would get through the earlier axes.
#pragma once

#include "stencil/codegen/gpu/narrow.hpp"
#include "stencil/stepping/halo_task.hpp"

namespace stencil::detail {

template <class Condition>
inline constexpr bool is_gathered =
    !is_custom_condition<Condition> && !std::is_null_pointer_v<Condition> && !is_adjoint_boundary<Condition>;

/// Numbers the points of a box, in one component after another.
struct halo_piece {
    position corner{};
    divisor i{}, j{}, k{};
    int gather = 0;  ///< Its number in a batch.

    STENCIL_DETAIL_INLINE void fill(unsigned n, const auto& how) const {
        const unsigned row = i.quotient(n), level = j.quotient(row), copy = k.quotient(level);
        how({corner.i + (n - row * i.value), corner.j + (row - level * j.value), corner.k + (level - copy * k.value)},
            copy);
    }
};

struct halo_gather {
    enum class rule : char { none, periodic, zero_gradient, mirror, constant };

    std::uintptr_t origin = 0;
    strides steps{};
    index_t element = 0;
    index_t copy_step = 0;  ///< Between the components that it takes.
    box inner{};            ///< All the points, less each side that has a condition of any kind.
    shape size{}, global_size{};
    unsigned ruled = 0;  ///< As in `halo_task::beyond`.
    rule rules[6]{};
    std::uint64_t constants[6]{};

    /// With no side yet, and for the first component.
    static halo_gather of(const halo_task& task, unsigned ruled) {
        halo_gather own{task.array.at.origin, task.array.at.steps, task.array.element};
        own.inner = task.points;
        own.ruled = ruled;
        own.size = task.array.size;
        own.global_size = task.whole.global_size;
        for (int side = 0; side < 6; ++side) {
            if ((ruled >> side & 1U) == 0 || !task.is_outermost(side / 2, side % 2 != 0)) continue;
            span& range = along(own.inner, side / 2);
            range =
                intersection(range, side % 2 != 0 ? span{-max_index, along(own.size, side / 2)} : span{0, max_index});
        }
        return own;
    }

    template <class T, class Condition>
    void add(int side, [[maybe_unused]] const Condition& condition) {
        rules[side] = std::is_same_v<Condition, periodic_boundary>        ? rule::periodic
                      : std::is_same_v<Condition, mirror_boundary>        ? rule::mirror
                      : std::is_same_v<Condition, zero_gradient_boundary> ? rule::zero_gradient
                                                                          : rule::constant;
        if constexpr (!std::is_empty_v<Condition>) constants[side] = word_of(op::cast<T>::on(condition.value));
    }

    /// Fills a point of one component.
    STENCIL_DETAIL_INLINE void operator()(position to, index_t copy) const {
        position from = to;
        int fixed = -1;
        if (follow(2, inner.k, size.k, global_size.k, from.k, fixed) &&
            follow(1, inner.j, size.j, global_size.j, from.j, fixed))
            follow(0, inner.i, size.i, global_size.i, from.i, fixed);
        const auto address = [&](position at) {
            return origin +
                   static_cast<std::uintptr_t>(copy * copy_step + at.i * steps.i + at.j * steps.j + at.k * steps.k);
        };
        if (element == 1) move<std::uint8_t>(address(to), address(from), fixed);
        if (element == 2) move<std::uint16_t>(address(to), address(from), fixed);
        if (element == 4) move<std::uint32_t>(address(to), address(from), fixed);
        if (element == 8) move<std::uint64_t>(address(to), address(from), fixed);
    }

private:
    /// In place of a condition's `inner`, it gives the index that is asked for.
    struct line {
        index_t length;
        STENCIL_FN index_t operator()(index_t n) const { return n; }
        STENCIL_FN index_t size() const { return length; }
    };

    /// Moves an index in a halo to that of the point which it gets. If that is a constant, it sets `fixed` to the side
    /// and returns false.
    STENCIL_FN bool follow(int axis, span within, index_t thickness, index_t length, index_t& at, int& fixed) const {
        const bool upper = at >= within.upper;
        const int side = 2 * axis + int{upper};
        if (within.holds(at) || rules[side] == rule::none) return true;
        if (rules[side] == rule::constant) return fixed = side, false;
        const index_t depth = upper ? at - (thickness - 1) : -at;
        const index_t n = rules[side] == rule::periodic ? periodic_boundary{}(line{length}, depth, {})
                          : rules[side] == rule::mirror ? mirror_boundary{}(line{length}, depth, {})
                                                        : zero_gradient_boundary{}(line{length}, depth, {});
        at = upper ? thickness - 1 - n : n;
        return true;
    }

    template <class Word>
    STENCIL_DETAIL_INLINE void move(std::uintptr_t to, std::uintptr_t from, int fixed) const {
        *reinterpret_cast<Word*>(to) =
            fixed >= 0 ? static_cast<Word>(constants[fixed]) : *reinterpret_cast<const Word*>(from);
    }
};

}  // namespace stencil::detail
