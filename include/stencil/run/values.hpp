// What each kind of bound value becomes: an entry in a job, and a slot in an invocation.
#pragma once

#include <cstring>
#include <type_traits>

#include "stencil/data/collections.hpp"
#include "stencil/runtime/invocation.hpp"

namespace stencil::detail {

struct value_defaults {
    /// What it adds to the precision of a call.
    using field_element = bool;
    using form = char;
    static constexpr slot_kind kind = slot_kind::argument;
    static constexpr axes along = axes::none;
    static constexpr bool is_array = false, is_list = false, is_const = false, in_parts = false;
};

template <class T>
bound_slot slot_with_bits(T number) {
    bound_slot slot{.element = sizeof number};
    std::memcpy(&slot.at.origin, &number, sizeof number);
    return slot;
}

/// `item` chooses among the arrays of a list.
template <class Number>
struct value_traits : value_defaults {
    template <class Precision>
    using entry = uniform<number_for<Precision, Number>>;

    template <class Precision>
    static bound_slot bind(Number given, index_t /*item*/) {
        bound_slot slot = slot_with_bits(static_cast<number_for<Precision, Number>>(given));
        if constexpr (std::is_signed_v<Number> && std::is_integral_v<Number>)
            slot.integer = given;  // NOLINT(*-signed-char-misuse)
        else if constexpr (std::is_integral_v<Number>)
            slot.integer = static_cast<index_t>(least<std::uint64_t>(given, max_index));
        return slot;
    }
};

/// Along an axis that it lacks, an array has every point.
template <class T, axes Axes>
bound_slot slot_for(const view<T, Axes>& array) {
    constexpr index_t size = sizeof(element_in<T>);
    const auto [first, count] = array.bounds();
    const strides given = array.strides();
    // The stride along an axis of one point is arbitrary, so it is made that of a contiguous row.
    const strides steps{count.i == 1 && has_axis(Axes, 0) ? size : given.i * size, count.j == 1 ? 0 : given.j * size,
                        count.k == 1 ? 0 : given.k * size};
    const auto range = [](int axis, index_t from, index_t length) {
        return has_axis(Axes, axis) ? span{from, from + length} : whole_axis();
    };
    component_layout components = bindable<view<T, Axes>>::components(array);
    for (index_t& step : components.steps) step *= size;
    return {.at = {.origin = reinterpret_cast<std::uintptr_t>(array.data()),
                   .steps = steps,
                   .memory = {range(0, first.i, count.i), range(1, first.j, count.j), range(2, first.k, count.k)},
                   .components = components},
            .element = size,
            .is_array = true,
            .along = Axes,
            .size = array.size(),
            .place = array.place(),
            .padded = bindable<view<T, Axes>>::is_padded(array)};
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
    static bound_slot bind(const view<T, Axes>& array, index_t /*item*/) {
        return slot_for(array);
    }
};

template <class T, axes Axes>
struct value_traits<bound_field<T, Axes>> : value_traits<view<T, Axes>> {
    template <class Precision>
    static bound_slot bind(bound_field<T, Axes> array, index_t /*item*/) {
        return slot_for(array.points());
    }
};

template <class Array>
struct value_traits<array_list<Array>> : value_traits<decltype(std::declval<array_list<Array>>()[0])> {
    static constexpr bool is_list = true;

    template <class Precision>
    static bound_slot bind(const array_list<Array>& arrays, index_t item) {
        return value_traits<decltype(arrays[item])>::template bind<Precision>(arrays[item], 0);
    }
};

template <class Struct>
struct value_traits<parameters<Struct>> : value_defaults {
    template <class Precision>
    using entry = members<Struct, Precision>;

    template <class Precision>
    static bound_slot bind(const parameters<Struct>& given, index_t /*item*/) {
        return slot_with_bits(reinterpret_cast<std::uintptr_t>(&given.values));
    }
};

template <class Op, class T>
struct value_traits<reduction<Op, T>> : value_defaults {
    using target = reduction<Op, T>;
    static constexpr slot_kind kind = slot_kind::reduction;

    template <class Precision>
    using entry = target;

    template <class Precision>
    static bound_slot bind(const target& given, index_t /*item*/) {
        bound_slot slot = slot_with_bits(target::identity());
        slot.variable = given.variable;
        slot.variable_bytes = sizeof(T);
        slot.deliver = deliver;
        return slot;
    }

    static void deliver(void* variable, const std::byte* parts, index_t count, index_t step) {
        typename target::type all = *static_cast<T*>(variable);  // NOLINT(*-signed-char-misuse)
        for (index_t n = 0; n < count; ++n) {
            typename target::type part;
            std::memcpy(&part, parts + n * step, sizeof part);
            all = target::combine(all, part);
        }
        target::assign(*static_cast<T*>(variable), all);
    }
};

template <class Op, class T>
struct value_traits<reduction_list<Op, T>> : value_traits<reduction<Op, T>> {
    static constexpr bool is_list = true;

    template <class Precision>
    static bound_slot bind(const reduction_list<Op, T>& given, index_t item) {
        return value_traits<reduction<Op, T>>::template bind<Precision>({given.items.data() + item}, 0);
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

    /// A position or size holds the number of its axis, until the domain is known.
    template <class Precision>
    static bound_slot bind(unbound<Name> /*nothing*/, index_t /*item*/) {
        return {.element = sizeof(element_of<entry<Precision>>), .integer = nth_axis(along, 0)};
    }
};

}  // namespace stencil::detail
