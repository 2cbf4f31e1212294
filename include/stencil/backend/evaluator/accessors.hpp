// The accessors that a functor is given when it runs. Once it is inlined, their offsets are constants.
//
// Those that only read return a const value, so that `auto& x = in()` compiles as it does in the trace.
#pragma once

#include <cstdint>

#include "stencil/backend/evaluator/value.hpp"
#include "stencil/backend/invocation.hpp"

namespace stencil::detail {

/// The address of a point at an offset from `point`, which is the first lane. `Depth` is that of the slot's plan.
template <class T, class Lanes, int Depth>
STENCIL_FN std::uintptr_t address_of(const cursor& slot, const position& point, offset at) {
    const index_t k = Depth == 0 ? point.k + at.k : (point.k + at.k) & (Depth - 1);
    const index_t step = Lanes::count == 1 ? slot.steps.i : index_t{sizeof(T)};
    // Kept apart, so that the row is hoisted out of the loop and the offset in i becomes a displacement.
    const std::uintptr_t row = slot.address(0, point.j + at.j, k);
    return row + static_cast<std::uintptr_t>(point.i * step) + static_cast<std::uintptr_t>(at.i * step);
}

/// Where the point at an offset lies in an array that holds a box of offsets.
struct box_index {
    int origin = 0;
    int step_j, step_k;

    STENCIL_FN box_index(const extent& points, offset centre = {})
        : step_j(width(points.i)), step_k(width(points.i) * width(points.j)) {
        origin = (*this)(centre.i - points.i.lower, centre.j - points.j.lower, centre.k - points.k.lower);
    }
    STENCIL_FN int operator()(int i, int j, int k) const { return origin + i + j * step_j + k * step_k; }
    STENCIL_FN int operator()(offset at) const { return (*this)(at.i, at.j, at.k); }
};

/// An input narrower than int is promoted at once, so that `c ? in() : -1` has the type that it has in C++.
template <class Value>
using promoted = std::conditional_t<std::is_same_v<typename Value::type, bool>, Value,
                                    value<decltype(+typename Value::type{}), typename Value::context_type>>;

// NOLINTBEGIN(readability-const-return-type)

template <class Value, int Depth>
struct memory_reader {
    cursor slot;
    position point;
    offset centre;
    typename Value::link fork;

    STENCIL_DETAIL_INLINE const promoted<Value> operator()(int i = 0, int j = 0, int k = 0) const {
        using type = typename Value::type;
        using lanes = typename Value::lanes;
        return Value{lanes::template load<type>(address_of<type, lanes, Depth>(slot, point, centre + offset{i, j, k})),
                     fork};
    }
};

template <class Value>
struct number_reader {
    std::uintptr_t bits;
    typename Value::link fork;

    STENCIL_DETAIL_INLINE const promoted<Value> operator()(int /*i*/ = 0, int /*j*/ = 0, int /*k*/ = 0) const {
        typename Value::type constant;
        __builtin_memcpy(&constant, &bits, sizeof constant);
        return Value{Value::lanes::broadcast(constant), fork};
    }
};

template <class Value>
struct cell_reader {
    const typename Value::data_type* cells;
    box_index index;
    typename Value::link fork;

    STENCIL_DETAIL_INLINE const promoted<Value> operator()(int i = 0, int j = 0, int k = 0) const {
        return Value{cells[index(i, j, k)], fork};
    }
};

// NOLINTEND(readability-const-return-type)

/// For a slot that the stage writes, which it touches only in its own column. `Lowest` is the first level held.
template <class Value, int Lowest>
struct output_accessor {
    Value* levels;

    STENCIL_DETAIL_INLINE Value& operator()(int /*i*/ = 0, int /*j*/ = 0, int k = 0) const {
        return levels[k - Lowest];
    }
};

}  // namespace stencil::detail
