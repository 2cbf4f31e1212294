// What each kind of bound value becomes: an entry in a job, and a slot in an invocation.
#pragma once

#include <cstring>
#include <type_traits>

#include "stencil/backend/executor.hpp"
#include "stencil/data/collections.hpp"

namespace stencil::detail {

struct value_defaults {
    /// What it adds to the precision of a call.
    using field_element = bool;
    using form = char;
    static constexpr slot_kind kind = slot_kind::argument;
    static constexpr summary gives = summary::none;
    static constexpr axes along = axes::none;
    static constexpr bool is_array = false, is_list = false, is_const = false, in_parts = false;
};

/// `item` chooses among the arrays of a list.
template <class Number>
struct value_traits : value_defaults {
    template <class Precision>
    using entry = entry_for<Precision, Number>;

    template <class Precision>
    static bound_number bind(Number given, index_t /*item*/) {
        using type = typename entry<Precision>::stored;
        bound_number bound{word_of(static_cast<type>(given)), sizeof(type)};
        if constexpr (std::is_signed_v<Number> && std::is_integral_v<Number>)
            bound.integer = clamped<index_t>(given, -max_index, max_index);
        else if constexpr (std::is_integral_v<Number>)
            bound.integer = static_cast<index_t>(least<std::uint64_t>(given, max_index));
        return bound;
    }
};

template <class T, axes Axes>
[[gnu::noinline]] bound_array array_of(const view<T, Axes>& array) {
    return {cursor_of(array), sizeof(element_in<T>), Axes,
            array.size(),     array.place(),         bindable<view<T, Axes>>::is_padded(array)};
}

/// For a call that takes an array without a name.
template <class T, axes Axes>
bound_slot slot_for(const view<T, Axes>& array) {
    return {nullptr, array_of(array)};
}

template <class T, axes Axes>
struct value_traits<view<T, Axes>> : value_defaults {
    using field_element = std::remove_const_t<element_in<T>>;
    using form = form_of<T>;
    static constexpr axes along = Axes;
    static constexpr bool is_array = true, is_const = std::is_const_v<element_in<T>>;

    template <class Precision>
    using entry = std::conditional_t<has_axis(Axes, 0), field_element, rowless<field_element>>;

    template <class Precision>
    static bound_array bind(const view<T, Axes>& array, index_t /*item*/) {
        return array_of(array);
    }
};

template <class T, axes Axes>
struct value_traits<bound_field<T, Axes>> : value_traits<view<T, Axes>> {
    template <class Precision>
    static bound_array bind(bound_field<T, Axes> array, index_t /*item*/) {
        return array_of(array.points());
    }
};

template <class Array>
struct value_traits<array_list<Array>> : value_traits<decltype(std::declval<array_list<Array>>()[0])> {
    static constexpr bool is_list = true;

    template <class Precision>
    static auto bind(const array_list<Array>& arrays, index_t item) {
        return value_traits<decltype(arrays[item])>::template bind<Precision>(arrays[item], 0);
    }
};

template <class Struct>
struct value_traits<parameters<Struct>> : value_defaults {
    template <class Precision>
    using entry = members<Struct, Precision>;

    template <class Precision>
    static bound_struct bind(const parameters<Struct>& given, index_t /*item*/) {
        return {&given.values};
    }
};

template <class Op, class T, summary Kind>
struct value_traits<reduction<Op, T, Kind>> : value_defaults {
    using target = reduction<Op, T, Kind>;
    static constexpr slot_kind kind = slot_kind::reduction;
    static constexpr summary gives = Kind;

    template <class Precision>
    using entry = target;

    template <class Precision>
    static bound_reduction bind(const target& given, index_t /*item*/) {
#if defined(__ASSOCIATIVE_MATH__) && !defined(__clang__)
        if constexpr (target::is_exact) refuse::exact_sum_reordered<T>();
#endif
        return {{given.variable, sizeof *given.variable}, &reduction_functions<target>::code};
    }
};

template <class Reduction>
struct value_traits<reduction_list<Reduction>> : value_traits<Reduction> {
    static constexpr bool is_list = true;

    template <class Precision>
    static bound_reduction bind(const reduction_list<Reduction>& given, index_t item) {
        return value_traits<Reduction>::template bind<Precision>({given.items.data() + item}, 0);
    }
};

template <class Op, summary Kind, class Array, class Own = value_traits<Array>>
constexpr auto check_reduced_array() {
    if constexpr (Own::is_const || std::is_array_v<typename Own::form> ||
                  (Own::along == axes::ij ? std::is_same_v<typename Own::field_element, bool>
                                          : Own::in_parts || (Own::along != axes::none && Own::along != axes::k)))
        refuse::not_a_reduction_target<Array>();
    else if constexpr (Own::along == axes::ij && Kind == summary::exact)
        refuse::exact_column_sum<Array>();
}

/// Into an array with one value, or one for each level.
template <class Op, summary Kind, class Array>
struct value_traits<array_reduction<Op, Kind, Array>>
    : value_traits<reduction<Op, typename value_traits<Array>::field_element,
                             value_traits<Array>::along == axes::k ? summary::by_level : Kind>> {
    template <class Precision>
    static bound_reduction bind(const array_reduction<Op, Kind, Array>& given, index_t /*item*/) {
        check_reduced_array<Op, Kind, Array>();
        using target = typename value_traits::target;
        const auto array = view_of(given.array);
        bound_reduction bound = value_traits<target>::template bind<Precision>({array.data()}, 0);
        bound.levels = {array.bounds().origin.k, array.bounds().origin.k + array.bounds().size.k};
        bound.step = array.strides().k * bound.variable_bytes;
        bound.by_level = target::kind == summary::by_level;
        return bound;
    }
};

/// One with a value for each column is bound as any other array is.
template <class Op, summary Kind, class Array>
    requires(value_traits<Array>::along == axes::ij)
struct value_traits<array_reduction<Op, Kind, Array>> : value_traits<Array> {
    static constexpr summary gives = std::is_same_v<Op, op::add>              ? summary::column_sum
                                     : std::is_same_v<Op, op::strict_minimum> ? summary::column_min
                                                                              : summary::column_max;

    template <class Precision>
    static auto bind(const array_reduction<Op, Kind, Array>& given, index_t item) {
        check_reduced_array<Op, Kind, Array>();
        return value_traits<Array>::template bind<Precision>(given.array, item);
    }
};

/// Stands for the value of a name that needs no binding.
template <class Name>
struct unbound {};

template <class Name>
struct value_traits<unbound<Name>> : value_defaults {
    using named = element_in<typename argument_traits<Name>::type>;
    using form = form_of<typename argument_traits<Name>::type>;
    static constexpr slot_kind kind = argument_traits<Name>::kind;
    static constexpr axes along = argument_traits<Name>::along;

    template <class Precision>
    using entry =
        std::conditional_t<kind == slot_kind::position, counter<nth_axis(along, 0)>,
                           std::conditional_t<is_built_in(kind), uniform<int>,
                                              std::conditional_t<std::is_same_v<named, precision>, Precision, named>>>;

    template <class Precision>
    static auto bind(unbound<Name> /*nothing*/, index_t /*item*/) {
        if constexpr (is_built_in(kind))
            return bound_built_in{nth_axis(along, 0)};
        else
            return bound_temporary{sizeof(element_of<entry<Precision>>)};
    }
};

}  // namespace stencil::detail
