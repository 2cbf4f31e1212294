// Gives a stage of its own to each expression that a stage takes, and to each that is the operand of a difference. The
// planner then chooses between recomputing and storing them, as for any temporary.
#pragma once

#include <type_traits>

#include "stencil/ir/containers.hpp"
#include "stencil/language/expression.hpp"
#include "stencil/language/stage.hpp"

namespace stencil::detail {

/// A temporary that belongs to one part of a joined computation, or to one stage, and so cannot clash with another's.
template <class Temporary, int Part>
struct scoped : argument_base {
private:
    friend argument_traits<scoped>;
    using inner = argument_traits<Temporary>;

    static constexpr auto label = concatenated(decimal<Part>(), name<2>("."), inner::label);
    static constexpr slot_kind kind = slot_kind::temporary;
    static constexpr axes along = inner::along;
    using type = typename inner::type;
};

template <class Name>
inline constexpr bool is_expression = false;
template <class... Parts>
inline constexpr bool is_expression<expression<Parts...>> = true;

template <class Stage>
inline constexpr bool takes_expressions = false;
template <class Functor, class I, class J, class K, class... Arguments>
inline constexpr bool takes_expressions<stage_t<Functor, I, J, K, Arguments...>> = (is_expression<Arguments> || ...);

// A formula is an expression without its names. Its leaves take a functor's accessors in order.

struct own_point {
    STENCIL_FN auto operator()(const auto& in) const { return in(); }
};
template <class Operation>
struct leaf {
    static constexpr int leaves = 1;
};
template <class Operation, class A, class B>
struct branch {
    static constexpr int leaves = A::leaves + B::leaves;
};

template <int First, class Operation, class Accessor>
STENCIL_FN auto formula_value(leaf<Operation> formula, const Accessor& in, const auto&... rest) {
    if constexpr (First == 0)
        return Operation{}(floating_accessor<Accessor>{in});
    else
        return formula_value<First - 1>(formula, rest...);
}
template <int First, class Operation, class A, class B>
STENCIL_FN auto formula_value(branch<Operation, A, B> /*formula*/, const auto&... in) {
    return Operation{}(formula_value<First>(A{}, in...), formula_value<First + A::leaves>(B{}, in...));
}

template <class Formula>
struct expression_functor {
    STENCIL_FN void operator()(auto result, auto... in) const { result() = formula_value<0>(Formula{}, in...); }
};

template <class Functor>
inline constexpr bool computes_expression = false;
template <class Formula>
inline constexpr bool computes_expression<expression_functor<Formula>> = true;

template <class Name>
inline constexpr bool holds_expression = is_expression<Name>;
template <class Name, int Part>
inline constexpr bool holds_expression<scoped<Name, Part>> = holds_expression<Name>;

template <class Formula, class... Leaves>
struct flattened {};

template <class Operation, class A, class... OfA, class B, class... OfB>
constexpr flattened<branch<Operation, A, B>, OfA..., OfB...> flatten_both(flattened<A, OfA...> /*a*/,
                                                                          flattened<B, OfB...> /*b*/) {
    return {};
}
template <class Name>
constexpr flattened<leaf<own_point>, Name> flatten(Name /*name*/) {
    return {};
}
template <class Operation, class A>
constexpr flattened<leaf<Operation>, A> flatten(expression<Operation, A> /*whole*/) {
    return {};
}
template <class Operation, class A, class B>
constexpr auto flatten(expression<Operation, A, B> /*whole*/) {
    return flatten_both<Operation>(flatten(A{}), flatten(B{}));
}

/// The stages of a pass so far. `Number` is that of the user's stage whose expressions are being added.
template <int Part, int Number, class... Stages>
struct stage_list {};

template <class Name, int Part, int Number>
using own_name = std::conditional_t<is_expression<Name>, scoped<scoped<Name, Number>, Part>, Name>;

template <class Stage, int Part, int Number, class... Stages>
constexpr auto with_stage(stage_list<Part, Number, Stages...> list) {
    if constexpr ((std::is_same_v<Stage, Stages> || ...))
        return list;
    else
        return stage_list<Part, Number, Stages..., Stage>{};
}

template <class Name, int Part, int Number, class... Stages, class Formula, class... Leaves>
constexpr auto with_expression(stage_list<Part, Number, Stages...> list, flattened<Formula, Leaves...> /*parts*/) {
    return with_stage<stage_t<expression_functor<Formula>, void, void, void, own_name<Name, Part, Number>,
                              own_name<Leaves, Part, Number>...>>((list << ... << Leaves{}));
}

template <int Part, int Number, class... Stages, argument Name>
constexpr auto operator<<(stage_list<Part, Number, Stages...> list, Name whole) {
    if constexpr (is_expression<Name>)
        return with_expression<Name>(list, flatten(whole));
    else
        return list;
}

template <class Stage, int Part, int Number, class... Stages>
constexpr stage_list<Part, Number + 1, Stages..., Stage> ended_with(stage_list<Part, Number, Stages...> /*list*/) {
    return {};
}

template <int Part, int Number, class... Stages, class Functor, class I, class J, class K, class... Arguments>
constexpr auto operator<<(stage_list<Part, Number, Stages...> list, stage_t<Functor, I, J, K, Arguments...> /*stage*/) {
    return ended_with<stage_t<Functor, I, J, K, own_name<Arguments, Part, Number>...>>((list << ... << Arguments{}));
}

template <int Part, int Number, class... Stages>
constexpr pass_t<order::parallel, Stages...> pass_of(stage_list<Part, Number, Stages...> /*list*/) {
    return {};
}

/// A pass of the part of a computation that has this number.
template <int Part, order Order, class... Stages>
constexpr auto without_expressions(pass_t<Order, Stages...> pass) {
    if constexpr (greatest_of({0, int{takes_expressions<Stages>}...}) == 0) {
        return pass;
    } else {
        if constexpr (Order != order::parallel) refuse::expression_in_sweep<Stages...>();
        return pass_of((stage_list<Part, 1>{} << ... << Stages{}));
    }
}

}  // namespace stencil::detail
