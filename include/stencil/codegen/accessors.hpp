// The accessors for all that is not an array in memory: cells, numbers, positions and structs.
#pragma once

#include <cstdint>
#include <type_traits>

#include "stencil/codegen/indices.hpp"
#include "stencil/codegen/site.hpp"
#include "stencil/language/accessor.hpp"

namespace stencil::detail {

/// Where the point at an offset lies in an array that holds a box of offsets. If it is flat, all levels are one.
struct box_index {
    int origin = 0;
    int step_j, step_k;

    STENCIL_FN box_index(const extent& points, bool flat, offset centre = {})
        : step_j(width(points.i)), step_k(flat ? 0 : width(points.i) * width(points.j)) {
        origin = (*this)(centre.i - points.i.lower, centre.j - points.j.lower, centre.k - points.k.lower);
    }
    STENCIL_FN int operator()(int i, int j, int k) const { return origin + i + j * step_j + k * step_k; }
};

/// An offset in k where the level makes no difference, or the plan rules out any but a constant.
template <class K>
STENCIL_FN int constant_part([[maybe_unused]] const K& k) {
    if constexpr (plain<K>)
        return static_cast<int>(k);
    else
        return 0;
}

// Those that only read give const values, so that `auto& x = in()` compiles as it does in the trace.
// NOLINTBEGIN(readability-const-return-type)

/// `Cell` is `Value` in a slot that the stage writes, or else the data of one. An index that is computed is the same
/// in all lanes, as the plan gives such a stage only one.
template <class Value, class Cell, class Form, int Taken = 0>
struct cell_accessor {
    template <class T>
    using variable = typename Value::template variable<T>;
    using result = std::conditional_t<std::is_same_v<Cell, Value>, Value&, const promoted<Value>>;

    Cell* cells;
    box_index index;
    int slot;
    typename Value::link fork;
    int component = 0;

    template <class K = int>
    STENCIL_DETAIL_INLINE result operator()(int i = 0, int j = 0, K k = {}) const {
        constexpr int components = dimensions_of<Form>.count();
        Cell& cell = cells[index(i, j, constant_part(k)) * components + component];
        if constexpr (std::is_same_v<Cell, Value>)
            return cell;
        else
            return Value{cell, fork};
    }

    template <operand Index>
    STENCIL_DETAIL_INLINE cell_accessor<Value, Cell, Form, Taken + 1> operator[](Index given) const {
        const index_t size = dimension_size<Form, Taken>(1);
        const index_t kept = kept_to<typename Value::lanes>({0, size}, index_in(given, 0), stray::component, slot);
        return {cells, index, slot, fork, static_cast<int>(component * size + kept)};
    }
};

template <class Value>
struct number_reader {
    template <class T>
    using variable = typename Value::template variable<T>;

    std::uintptr_t bits;
    typename Value::link fork;

    template <class K = int>
    STENCIL_DETAIL_INLINE const promoted<Value> operator()(int /*i*/ = 0, int /*j*/ = 0, K /*k*/ = {}) const {
        typename Value::type constant;
        __builtin_memcpy(&constant, &bits, sizeof constant);
        return Value{Value::lanes::broadcast(constant), fork};
    }
    template <class Struct, class Member>
    STENCIL_DETAIL_INLINE auto operator()(Member Struct::* /*member*/) const {
        refuse::not_that_struct<Struct>();
    }
};

template <class Value, int Axis>
struct position_reader {
    template <class T>
    using variable = typename Value::template variable<T>;

    index_t first_lane;
    index_t nk;
    typename Value::link fork;

    STENCIL_DETAIL_INLINE const Value operator()(int i = 0, int j = 0, int k = 0) const {
        using lanes = typename Value::lanes;
        const Value first{lanes::broadcast(static_cast<int>(first_lane + (Axis == 0 ? i : Axis == 1 ? j : k))), fork};
        return Axis == 0 ? first + Value{lanes::numbers(), fork} : first;
    }
    template <number K>
    STENCIL_DETAIL_INLINE const Value operator()(int i, int j, K k) const {
        return Axis == 2 ? (*this)() + Value(k) : (*this)(i, j);
    }
    template <class Index>
    STENCIL_DETAIL_INLINE const Value operator()(int i, int j, const absolute_level<Index>& k) const {
        Value found = (*this)(i, j);
        if constexpr (Axis == 2 && operand<Index>)
            found = k.index;
        else if constexpr (Axis == 2)
            found = level_in(k.index.level, nk);
        return found;
    }
};

template <class Context, class Struct, class Precision>
struct member_reader {
    using lanes = typename Context::lanes;
    template <class T>
    using variable = typename value<bool, Context>::template variable<T>;

    const Struct* whole;
    typename Context::link fork;

    template <class Owner, class Member>
    STENCIL_FN auto operator()(Member Owner::* member) const -> const
        value<number_for<Precision, std::conditional_t<plain<Member>, std::remove_const_t<Member>, bool>>, Context> {
        if constexpr (std::is_base_of_v<Owner, Struct> && plain<Member>) {
            using type = number_for<Precision, std::remove_const_t<Member>>;
            return value<type, Context>{lanes::broadcast(static_cast<type>(whole->*member)), fork};
        } else {
            refuse::not_that_struct<Owner, Member>();
            return {};
        }
    }
    template <class K = int>
    STENCIL_DETAIL_INLINE auto operator()(int /*i*/ = 0, int /*j*/ = 0, K /*k*/ = {}) const {
        refuse::struct_as_number<Struct, K>();
    }
};

// NOLINTEND(readability-const-return-type)

}  // namespace stencil::detail
