// Makes a derivative anew for the bindings of a call, which say what is a reduction, an integer or an ij array.
#pragma once

#include "stencil/data/alike.hpp"
#include "stencil/derivative/computation.hpp"
#include "stencil/run/bindings.hpp"

namespace stencil::detail {

template <class Name, class Traits>
constexpr auto element_for_copies() {
    if constexpr (std::is_same_v<Traits, value_traits<unbound<Name>>>)
        return std::type_identity<element_in<typename argument_traits<Name>::type>>{};
    else
        return std::type_identity<element_of<typename Traits::template entry<int>>>{};
}

template <class Traits>
inline constexpr bool is_extremum = Traits::gives == summary::column_min || Traits::gives == summary::column_max;
template <class Traits>
    requires(Traits::kind == slot_kind::reduction)
inline constexpr bool is_extremum<Traits> = !std::is_same_v<typename Traits::target::operation, op::add>;

/// In place of `plain_fields`.
template <class Computation, class Table, class Arguments = typename Computation::arguments>
struct bound_facts;
template <class Computation, class Table, class... Names>
struct bound_facts<Computation, Table, types<Names...>> {
    template <class Name, class Traits = traits_in<Table, Name>,
              class Element = typename decltype(element_for_copies<Name, Traits>())::type>
    using element =
        std::conditional_t<is_extremum<Traits>, int,
                           std::conditional_t<std::is_floating_point_v<Element> && !argument_traits<Name>::is_temporary,
                                              precision, Element>>;

    using lowered = typename bound_program<Computation, Table>::lowered;
    using elements = types<element<Names>...>;
    using gradients = std::integer_sequence<summary, traits_in<Table, derivative_of<Names>>::gives...>;
    static constexpr bool in_parts = Table::in_parts;
};

template <class Program>
constexpr bool writes_derivative(int slot) {
    const auto& recipe = Program::recipe();
    for (const recipe_stage& stage : recipe.stages)
        for (const access& a : part_of(recipe.accesses.items, stage.accesses))
            if (a.written &&
                recipe.parameters[static_cast<int>(stage.parameters.lower) + a.slot] == Program::count + slot)
                return true;
    return false;
}

/// Refuses a derivative that is bound to something that cannot hold it. Returns whether it passed.
template <class Name, class Program, class Table, int Slot>
constexpr auto check_derivative() {
    using own = traits_in<Table, Name>;
    using derivative = traits_in<Table, derivative_of<Name>>;
    constexpr slot_request request = Program::requests[Slot];
    constexpr bool is_given = !std::is_same_v<derivative, value_traits<unbound<derivative_of<Name>>>>;
    constexpr bool is_gradient =
        Program::is_adjoint && Program::asked.is_input(Slot) && !Program::asked.is_output(Slot);
    constexpr bool sums = derivative::gives != summary::none;
    constexpr bool has_levels = Table::has_levels || Program::original.code.has_sweep();
    if constexpr (!request.is_real && (request.is_named || is_given)) {
        refuse::has_no_derivative<Name>();
        return std::false_type{};
    } else if constexpr (is_given && is_gradient &&
                         (is_extremum<derivative> || (!sums && (!own::is_array || own::along != derivative::along ||
                                                                (has_levels && !has_axis(own::along, 2)))))) {
        refuse::gradient_needs_sum<Name>();
        return std::false_type{};
    } else if constexpr (is_given && Program::is_adjoint && !is_gradient && sums) {
        refuse::seed_is_a_sum<Name>();
        return std::false_type{};
    } else if constexpr (is_given && Program::is_adjoint && !is_gradient && !derivative::is_array &&
                         writes_derivative<Program>(Slot)) {
        refuse::seed_is_overwritten<Name>();
        return std::false_type{};
    } else if constexpr (!is_given && Program::is_adjoint && request.is_real && own::gives != summary::none) {
        refuse::missing_seed<Name>();
        return std::false_type{};
    } else if constexpr (is_given && !Program::is_adjoint && Program::asked.is_output(Slot) &&
                         (is_extremum<derivative> || sums != (own::gives != summary::none))) {
        refuse::tangent_of_sum<Name>();
        return std::false_type{};
    } else {
        return std::true_type{};
    }
}

template <class Program, class Table, class... Names, int... Slots>
constexpr auto check_derivatives(types<Names...> /*names*/, std::integer_sequence<int, Slots...> /*slots*/) {
    return std::bool_constant<(decltype(check_derivative<Names, Program, Table, Slots>())::value && ...)>{};
}

/// The computation that a call with these bindings runs.
template <class Computation, class... Bindings>
struct resolution : std::type_identity<Computation> {
    using spares = types<>;
};

/// An argument that the call itself binds, to a new field like that of the argument `Like`.
template <class Name, class Like>
struct spare {};

/// On distributed fields, an adjoint computes a field again in a spare one if it needs the new values' halo.
template <class Passes, class Program, int Slot>
constexpr auto spare_in() {
    if constexpr (constexpr added_slot own = Program::recipe().slots[Slot]; own.is_argument)
        return types<spare<typename Passes::template name_of<2 * Program::count + Slot>,
                           typename Passes::template original_name<own.of>>>{};
    else
        return types<>{};
}
template <class Passes, class Program, int... Slots>
auto spares_in(std::integer_sequence<int, Slots...> /*slots*/)
    -> decltype((types<>{} + ... + spare_in<Passes, Program, Slots>()));

template <class Table, class Spares>
struct spare_fields;
template <class Table, class... Names, class... Likes>
struct spare_fields<Table, types<spare<Names, Likes>...>> {
    hana::tuple<decltype(zeros_like(std::declval<const Table&>().template value<Likes>()))...> fields;
    hana::tuple<decltype(Names{} = std::declval<decltype(zeros_like(
                             std::declval<const Table&>().template value<Likes>()))&>())...>
        bindings;

    explicit spare_fields(const Table& values)
        : fields{zeros_like(values.template value<Likes>())...},
          bindings(hana::unpack(fields, [](auto&... each) { return hana::make_tuple((Names{} = each)...); })) {}
    spare_fields(const spare_fields&) = delete;
    spare_fields& operator=(const spare_fields&) = delete;
};

template <class Builder, class Computation, class Named, class... Hints, class... Bindings>
    requires(sizeof...(Bindings) > 0 && (is_binding<Bindings> && ...))
struct resolution<derivative_t<Builder, Computation, Named, Hints...>, Bindings...> {
    using table = binding_table<Bindings...>;
    using made = derivation<Builder, Computation, Named, bound_facts<Computation, table>>;
    using checked = decltype(check_derivatives<typename made::program, table>(typename Computation::arguments{},
                                                                              indices<Computation::arguments::size>{}));
    using type = decltype(made::passes::make().with(Hints{}...));
    using spares = decltype(spares_in<typename made::passes, typename made::program>(
        indices<table::in_parts ? made::program::recipe().slots.size : 0>{}));
};

template <class Computation, class... Bindings>
using resolved_for = typename resolution<Computation, Bindings...>::type;

}  // namespace stencil::detail
