// Matches bindings to a computation's slots, at compile time, and finds the type of each slot.
#pragma once

#include <boost/hana/at_key.hpp>
#include <boost/hana/map.hpp>
#include <boost/hana/pair.hpp>
#include <boost/hana/type.hpp>
#include <type_traits>

#include "stencil/analysis/computation.hpp"
#include "stencil/run/numbers.hpp"
#include "stencil/run/values.hpp"

namespace stencil::detail {

template <class T>
inline constexpr bool is_binding = false;
template <class Argument, class Value>
inline constexpr bool is_binding<binding<Argument, Value>> = true;

template <class Binding>
using traits_of = value_traits<decltype(Binding::value)>;

inline namespace STENCIL_DETAIL_TARGET {

/// The bindings of one call, by name.
template <class... Bindings>
class binding_table {
    using map = decltype(hana::make_map(
        hana::make_pair(hana::type_c<typename Bindings::argument>, &std::declval<const Bindings&>().value)...));

    map values_;

public:
    /// The widest of the fields' types; floating point if any of them is.
    using precision =
        std::conditional_t<(traits_of<Bindings>::is_array || ...),
                           decltype(+std::common_type_t<bool, typename traits_of<Bindings>::field_element...>{}),
                           double>;
    static constexpr bool has_lists = (traits_of<Bindings>::is_list || ...);
    static constexpr bool in_parts = (traits_of<Bindings>::in_parts || ...);
    static constexpr bool has_levels = (has_axis(traits_of<Bindings>::along, 2) || ...);

    explicit binding_table(const Bindings&... bindings)
        : values_(hana::make_map(hana::make_pair(hana::type_c<typename Bindings::argument>, &bindings.value)...)) {}

    template <class Name>
    decltype(auto) value() const {
        if constexpr ((std::is_same_v<Name, typename Bindings::argument> || ...))
            return *hana::at_key(values_, hana::type_c<Name>);
        else
            return unbound<Name>{};
    }

    template <class Name>
    bound_slot slot(index_t item) const {
        using traits = value_traits<std::remove_cvref_t<decltype(value<Name>())>>;
        return {argument_traits<Name>::text, traits::template bind<precision>(value<Name>(), item)};
    }
};

}  // namespace STENCIL_DETAIL_TARGET

template <class Table, class Name>
using traits_in = value_traits<std::remove_cvref_t<decltype(std::declval<const Table&>().template value<Name>())>>;

/// A computation with what its bindings add: data dimensions, reductions, and arrays that are written but lack k.
template <class Computation, class Table, class Arguments = typename Computation::arguments,
          class Slots = indices<Arguments::size>>
struct bound_program;

template <class Computation, class Table, class... Names, int... Slots>
struct bound_program<Computation, Table, types<Names...>, std::integer_sequence<int, Slots...>> {
    using source = typename Computation::lowered;

    template <class Traits, int Slot>
    static constexpr bool is_flat() {
        if constexpr (!Traits::is_array)
            return source::code.slots[Slot].flat;
        else if constexpr (has_axis(Traits::along, 2))
            return false;
        else if constexpr (Traits::gives != summary::none)
            return true;
        else  // If nothing has levels, the domain is a plane, and nothing can race.
            return !dataflow_of<source>.slots[Slot].written.empty() && (Table::has_levels || source::code.has_sweep());
    }
    template <class Traits, int Slot>
    using slot = lowered_slot<Traits::kind, source::code.slots[Slot].hint, is_flat<Traits, Slot>(),
                              typename Traits::form, source::code.slots[Slot].axis, Traits::gives>;

    using lowered =
        detail::lowered<typename source::stages, types<slot<traits_in<Table, Names>, Slots>...>, source::fuse>;

    using precision = typename Table::precision;

    static auto find_entries() {
        using given = types<typename traits_in<Table, Names>::template entry<precision>...>;
        if constexpr (std::is_floating_point_v<precision>)
            return given{};
        else
            return with_floating_temporaries<
                lowered, given,
                std::integer_sequence<bool, (argument_traits<Names>::is_temporary &&
                                             std::is_same_v<element_in<typename argument_traits<Names>::type>,
                                                            stencil::precision>)...>>::settle();
    }
    using entries = decltype(find_entries());

    template <int Stage>
    using stage = typed_stage<lowered, Stage, real_for<precision>, entries>;

    /// Completes the slots of one item. Throws `error` if a bound number would leave the range of float.
    template <int... Stages>
    static void check_numbers(bound_slot* slots, std::integer_sequence<int, Stages...> /*stages*/) {
        (stage<Stages>::check(), ...);
        if constexpr (std::is_integral_v<precision>)
            (set_element(slots[Slots], sizeof(element_of<typename entries::template at<Slots>>)), ...);
        (check_narrowing<stage<Stages>>(slots), ...);
    }
    static void check_numbers(bound_slot* slots) { check_numbers(slots, indices<lowered::stages::size>{}); }
};

// Each check returns whether it passed, so that one mistake gives one error.

#define STENCIL_DETAIL_UNLESS(condition, refusal) \
    if constexpr (condition) {                    \
        refuse::refusal<name>();                  \
        return std::false_type{};                 \
    } else

template <class Computation, class Binding, bool Lists>
constexpr auto check_binding() {
    using name = typename Binding::argument;
    using traits = traits_of<Binding>;
    constexpr int slot = Computation::template slot_of<name>();
    constexpr slot_flow flow = dataflow_of<typename Computation::lowered>.slots[slot];
    constexpr bool written = !flow.written.empty();
    constexpr bool is_bound = Computation::lowered::masked && Computation::lowered::code.is_a_bound(slot);

    // clang-format off
    if constexpr (!std::is_same_v<typename Computation::arguments::template at<slot>, name>) return std::false_type{}; else
    STENCIL_DETAIL_UNLESS(is_bound && !std::is_integral_v<decltype(Binding::value)>, bound_not_integer)
    STENCIL_DETAIL_UNLESS(written && !traits::is_array && traits::kind != slot_kind::reduction, number_is_written)
    STENCIL_DETAIL_UNLESS(written && traits::is_const, const_is_written)
    STENCIL_DETAIL_UNLESS(written && traits::is_array && !(has_axis(traits::along, 0) && has_axis(traits::along, 1)), points_race)
    STENCIL_DETAIL_UNLESS(written && std::is_unbounded_array_v<typename traits::form>, unsized_is_written)
    STENCIL_DETAIL_UNLESS(written && Lists && !traits::is_list, shared_is_written)
    STENCIL_DETAIL_UNLESS(flow.indexed && !std::is_array_v<typename traits::form>, wrong_components)
    return std::true_type{};
    // clang-format on
}

#undef STENCIL_DETAIL_UNLESS

template <class Argument, int Count>
constexpr auto check_bound_once() {
    constexpr bool needed = argument_traits<Argument>::kind == slot_kind::argument;
    if constexpr (Count == 0 && needed) refuse::missing_binding<Argument>();
    if constexpr (Count > 1) refuse::repeated_binding<Argument>();
    return std::bool_constant<Count == 1 || !needed>{};
}

template <class Computation, class... Bindings, class... Arguments>
constexpr auto check_bindings(types<Arguments...> arguments) {
    if constexpr (!(is_binding<Bindings> && ...)) {
        refuse::not_a_binding<Bindings...>();
        return std::false_type{};
    } else if constexpr (constexpr bool lists = (traits_of<Bindings>::is_list || ...);
                         !(decltype(check_binding<Computation, Bindings, lists>())::value &&
                           ...)) {  // NOLINT(bugprone-branch-clone)
        return std::false_type{};
    } else if constexpr (!(decltype(check_bound_once<
                                    Arguments, times_among<Arguments, typename Bindings::argument...>>())::value &&
                           ...)) {
        return std::false_type{};
    } else {
        using lowered = typename bound_program<Computation, binding_table<Bindings...>>::lowered;
        return check_program<lowered, decltype(arguments)>(typename lowered::stages{});
    }
}

}  // namespace stencil::detail
