// A plan with the types of one call.
#pragma once

#include <type_traits>

#include "stencil/data/reduction.hpp"
#include "stencil/plan/body.hpp"
#include "stencil/plan/planner.hpp"

namespace stencil::detail {

// A slot's entry in a job is the element of its array, a `reduction`, or one of these four.

template <class T>
struct uniform {
    using type = T;
};

/// An array that lacks the axis i.
template <class T>
struct rowless {
    using type = T;
};

/// A position.
template <int Axis>
struct counter {
    using type = int;
};

/// A struct, whose members are read as numbers that are bound beside fields of this precision.
template <class Struct, class Precision>
struct members {
    using type = bool;
};

template <class Entry>
inline constexpr bool is_array_entry = std::is_arithmetic_v<Entry>;
template <class T>
inline constexpr bool is_array_entry<rowless<T>> = true;

template <class Entry>
using element_of = typename std::conditional_t<std::is_arithmetic_v<Entry>, uniform<Entry>, Entry>::type;

/// The type of plain floating-point numbers beside fields of this precision.
template <class Precision>
using real_for = std::conditional_t<std::is_floating_point_v<Precision>, Precision, double>;

/// What a bound number becomes there.
template <class Precision, class Number>
using number_for =
    std::conditional_t<std::is_same_v<Number, bool>, bool,
                       std::conditional_t<std::is_floating_point_v<Precision> || std::is_floating_point_v<Number>,
                                          real_for<Precision>, std::common_type_t<Precision, Number>>>;

inline namespace STENCIL_DETAIL_TARGET {

template <class Planned, class Real, class... Entries>
struct job {
    using planned = Planned;
    using real = Real;
    using entries = types<Entries...>;
    static constexpr int slot_count = sizeof...(Entries);
    static constexpr bool masked = Planned::lowered::masked;

    template <int Slot>
    using entry = typename entries::template at<Slot>;
    template <int Slot>
    using element = element_of<entry<Slot>>;

    /// A bit for each size, in bytes, that the elements of an array have.
    static constexpr unsigned array_sizes =
        (0U | ... | (is_array_entry<Entries> ? unsigned{sizeof(element_of<Entries>)} : 0U));

    /// The size of the widest type that arithmetic is done in.
    static constexpr int widest =
        greatest_of({int{sizeof(Real)}, Planned::lowered::widest_cast, int{sizeof(element_of<Entries>)}...});
};

}  // namespace STENCIL_DETAIL_TARGET

/// The facts about one slot, as constants of scalar type, which device code can use.
template <class Job, int Slot>
struct slot_facts {
    using entry = typename Job::template entry<Slot>;
    using element = element_of<entry>;
    using form = typename Job::planned::lowered::slots::template at<Slot>::form;

    static constexpr int slot = Slot;
    static constexpr int depth = Job::planned::value.slots[Slot].depth;
    static constexpr bool shared = Job::planned::value.slots[Slot].shared();
    static constexpr bool plain = Job::planned::value.slots[Slot].plain;
    static constexpr bool temporary = Job::planned::value.code.slots[Slot].temporary;
    static constexpr bool flat = Job::planned::value.code.slots[Slot].flat;
    static constexpr bool reduces = Job::planned::value.code.slots[Slot].kind == slot_kind::reduction;
    static constexpr bool has_rows = std::is_arithmetic_v<entry>;
    static constexpr int components = dimensions_of<form>.count();
};

}  // namespace stencil::detail
