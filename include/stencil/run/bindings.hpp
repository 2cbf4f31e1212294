// Matches bindings to a computation's slots, at compile time, and finds the type of each slot.
#pragma once

#include <boost/hana/at_key.hpp>
#include <boost/hana/map.hpp>
#include <boost/hana/pair.hpp>
#include <boost/hana/type.hpp>
#include <cstring>
#include <type_traits>

#include "stencil/analysis/computation.hpp"
#include "stencil/backend/invocation.hpp"
#include "stencil/data/field.hpp"

namespace stencil::detail {

template <class T>
inline constexpr bool is_binding = false;
template <class Argument, class Value>
inline constexpr bool is_binding<binding<Argument, Value>> = true;

template <class Value>
struct value_traits {
    using field_element = bool;
    static constexpr bool is_array = false;
};
template <class T>
struct value_traits<view<T>> {
    using field_element = std::remove_const_t<T>;
    static constexpr bool is_array = true;
    static constexpr bool is_const = std::is_const_v<T>;
};

/// Each check returns whether it passed, so that one mistake gives one error.
template <class Computation, class Binding>
constexpr auto check_binding() {
    using name = typename Binding::argument;
    using traits = value_traits<decltype(Binding::value)>;
    constexpr int slot = Computation::template slot_of<name>();
    if constexpr (!std::is_same_v<typename Computation::arguments::template at<slot>, name>) {
        return std::false_type{};
    } else if constexpr (dataflow_of<typename Computation::lowered>.slots[slot].written.empty()) {
        return std::true_type{};
    } else if constexpr (!traits::is_array) {
        refuse::number_is_written<name>();
        return std::false_type{};
    } else {
        if constexpr (traits::is_const) refuse::const_is_written<name>();
        return std::bool_constant<!traits::is_const>{};
    }
}

template <class Argument, int Count>
constexpr auto check_bound_once() {
    if constexpr (Count == 0 && !argument_traits<Argument>::is_temporary) refuse::missing_binding<Argument>();
    if constexpr (Count > 1) refuse::repeated_binding<Argument>();
    return std::bool_constant<Count == 1 || argument_traits<Argument>::is_temporary>{};
}

template <class Argument, class... Bindings>
inline constexpr int times_bound = (0 + ... + int{std::is_same_v<Argument, typename Bindings::argument>});

template <class Computation, class... Bindings, class... Arguments>
constexpr auto check_bindings(types<Arguments...> /*slots*/) {
    if constexpr (!(is_binding<Bindings> && ...)) {
        refuse::not_a_binding<Bindings...>();
        return std::false_type{};
    } else if constexpr (!(decltype(check_binding<Computation, Bindings>())::value && ...)) {
        return std::false_type{};
    } else {
        return std::bool_constant<(
            decltype(check_bound_once<Arguments, times_bound<Arguments, Bindings...>>())::value && ...)>{};
    }
}

/// The bindings of one call, by name.
template <class... Bindings>
class binding_table {
    using map = decltype(hana::make_map(
        hana::make_pair(hana::type_c<typename Bindings::argument>, &std::declval<const Bindings&>().value)...));

public:
    /// The widest of the fields' types; floating point if any of them is.
    using precision =
        decltype(+std::common_type_t<typename value_traits<decltype(Bindings::value)>::field_element...>{});
    using real = std::conditional_t<std::is_floating_point_v<precision>, precision, double>;

    explicit binding_table(const Bindings&... bindings)
        : values_(hana::make_map(hana::make_pair(hana::type_c<typename Bindings::argument>, &bindings.value)...)) {}

private:
    template <class Number>
    using number_type =
        std::conditional_t<std::is_same_v<Number, bool>, bool,
                           std::conditional_t<std::is_floating_point_v<precision> || std::is_floating_point_v<Number>,
                                              real, std::common_type_t<precision, Number>>>;

    template <class T>
    static auto element_for(const view<T>*) -> std::remove_const_t<T>;
    template <plain Number>
    static auto element_for(const Number*) -> uniform<number_type<Number>>;

    template <class Argument>
    static auto element_of() {
        using named = typename argument_traits<Argument>::type;
        if constexpr (argument_traits<Argument>::is_temporary)
            return std::type_identity<std::conditional_t<std::is_void_v<named>, precision, named>>{};
        else
            return std::type_identity<decltype(element_for(
                hana::at_key(std::declval<const map&>(), hana::type_c<Argument>)))>{};
    }

    template <class T>
    static bound_slot bind(const view<T>& array) {
        constexpr index_t size = sizeof(T);
        const auto [first, count] = array.bounds();
        // The stride along an axis of one point is arbitrary, so it is made that of a contiguous row.
        const strides steps{count.i == 1 ? size : array.strides().i * size, count.j == 1 ? 0 : array.strides().j * size,
                            count.k == 1 ? 0 : array.strides().k * size};
        return {{reinterpret_cast<std::uintptr_t>(array.data()), steps},
                size,
                true,
                {{first.i, first.i + count.i}, {first.j, first.j + count.j}, {first.k, first.k + count.k}},
                array.size(),
                array.place()};
    }

    template <plain Number>
    static bound_slot bind(Number given) {
        const auto converted = static_cast<number_type<Number>>(given);
        bound_slot slot{.element = sizeof converted};
        std::memcpy(&slot.at.origin, &converted, sizeof converted);
        return slot;
    }

public:
    /// A slot's entry in a `job`.
    template <class Argument>
    using element = typename decltype(element_of<Argument>())::type;

    template <class Argument>
    bound_slot slot() const {
        if constexpr (argument_traits<Argument>::is_temporary)
            return {.element = sizeof(element<Argument>)};
        else
            return bind(*hana::at_key(values_, hana::type_c<Argument>));
    }

private:
    map values_;
};

}  // namespace stencil::detail
