// What `iterate_adjoint` makes of each name of a call: which change, which have derivatives, and which it must record.
#pragma once

#include "stencil/stepping/adjoint_arrays.hpp"
#include "stencil/stepping/call.hpp"

namespace stencil::detail::inline STENCIL_DETAIL_TARGET {

template <bool... Wanted, class... Ts>
constexpr auto those_if(types<Ts...> /*all*/) {
    return (types<>{} + ... + std::conditional_t<Wanted, types<Ts>, types<>>{});
}

/// `Table` has the call's bindings, and `Whole` is a sequence of the step's parts and all that follows it in the call.
template <class Table, class Whole>
struct adjoint_names;

template <class... Bindings, class Whole>
struct adjoint_names<binding_table<Bindings...>, Whole> {
    using table = binding_table<Bindings...>;
    using all = types<typename Bindings::argument...>;

    template <class Name>
    static constexpr bool is_bound = is_among<Name>(all{});
    template <class Given>
    static constexpr bool binds_derivative() {
        if constexpr (is_binding<Given>)
            return (std::is_same_v<typename Given::argument, derivative_of<typename Bindings::argument>> || ...);
        else
            return false;
    }

    /// An array that the steps change.
    template <class Name>
    static constexpr bool is_state() {
        if constexpr (!is_bound<Name>)
            return false;
        else
            return traits_in<table, Name>::is_array && traits_in<table, Name>::gives == summary::none &&
                   is_changed_by<Name, Whole>;
    }
    /// The call makes an array for it.
    template <class Name>
    static constexpr bool has_own_derivative() {
        if constexpr (!is_state<Name>())
            return false;
        else
            return std::is_floating_point_v<typename traits_in<table, Name>::field_element> &&
                   !is_bound<derivative_of<Name>>;
    }
    template <class Name>
    static constexpr bool has_derivative() {
        if constexpr (!is_bound<Name>)
            return false;
        else
            return has_own_derivative<Name>() || is_bound<derivative_of<Name>>;
    }

    /// Those to differentiate a part by. It has no adjoint if there are none.
    template <class Computation, class... Own>
    static constexpr auto variables_of(const applied<Computation, Own...>* /*part*/) {
        return variables_among<typename Own::argument...>(typename Computation::arguments{});
    }
    static constexpr types<> variables_of(const void* /*clause*/) { return {}; }
    template <class Part>
    using variables = decltype(variables_of(std::declval<const Part*>()));

    template <class Name, class Part>
    static constexpr bool is_in_adjoint_of() {
        if constexpr (variables<Part>::size == 0)
            return false;
        else
            return takes<Name>(static_cast<const Part*>(nullptr));
    }

    // Each is a tuple of `copies_of`.
    static auto checkpoints() { return copies_for(those_if<is_state<typename Bindings::argument>()...>(all{})); }
    static auto derivatives() {
        return copies_for(those_if<has_own_derivative<typename Bindings::argument>()...>(all{}));
    }
    template <class Adjoint>
    static auto records() {
        return copies_for(those_if<is_recorded<Adjoint, typename Bindings::argument>()...>(all{}));
    }

private:
    template <class Name, class Computation, class... Own>
    static constexpr bool takes(const applied<Computation, Own...>* /*part*/) {
        return is_among<Name>(typename Computation::arguments{}) && times_among<Name, typename Own::argument...> == 0;
    }

    template <class... Own, class... Names>
    static constexpr auto variables_among(types<Names...> arguments) {
        return those_if<is_variable<Names, Own...>()...>(arguments);
    }
    template <class Name, class... Own>
    static constexpr bool is_variable() {
        if constexpr (has_derivative<Name>() && times_among<Name, Own...> == 0)
            return traits_in<table, Name>::gives == summary::none;
        else
            return false;
    }

    template <class Adjoint, class Name>
    static constexpr bool is_recorded() {
        if constexpr (!is_state<Name>() || !is_among<Name>(typename Adjoint::arguments{}))
            return false;
        else
            return !flow_of<Adjoint, Name>().read.empty();
    }

    template <class... Names>
    static auto copies_for(types<Names...> /*names*/) {
        return hana::tuple<
            copies_of<Names, decltype(zeros_like(std::declval<const table&>().template value<Names>()))>...>{};
    }
};

}  // namespace stencil::detail::inline STENCIL_DETAIL_TARGET
