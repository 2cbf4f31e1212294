// The number that a functor sees when it runs: one value for each lane.
#pragma once

#include <concepts>
#include <type_traits>

#include "stencil/ir/containers.hpp"
#include "stencil/language/element.hpp"
#include "stencil/language/number.hpp"

namespace stencil::detail {

/// Stands in for a fork where none is needed: there is one lane, or the functor never branches on data.
struct no_fork {};

/// `Fork` decides where a branch goes when the lanes disagree.
template <class Lanes, class Real, class Fork>
struct context {
    using lanes = Lanes;
    using real = Real;
    static constexpr bool forks = !std::is_same_v<Fork, no_fork>;
    /// Null in a value that was made of plain numbers alone, and so is the same in every lane.
    using link = std::conditional_t<forks, Fork*, no_fork>;
};

/// Whether `?:` should turn a `From` into a `To` rather than the other way round.
template <class From, class To>
concept widens_to = std::is_same_v<std::common_type_t<From, To>, To>;

/// Whether `?:` may turn a `Plain` into a `T`. Where C++ would have chosen a wider type, it must not compile.
template <class Plain, class T>
concept fits_in =
    std::is_floating_point_v<T> || (std::is_signed_v<T> && !std::is_floating_point_v<Plain> && widens_to<Plain, T>);

template <class T, class Context>
struct value : number_base {
    using type = T;
    using context_type = Context;
    using lanes = typename Context::lanes;
    using data_type = typename lanes::template of<T>;
    using link = typename Context::link;
    template <class Other>
    using variable =
        value<std::conditional_t<std::is_same_v<Other, precision>, typename Context::real, Other>, Context>;

    data_type data{};
    [[no_unique_address]] link fork{};

    constexpr value() = default;
    constexpr value(const value&) = default;
    STENCIL_FN value(data_type all, link to) : data(all), fork(to) {}

    template <plain Plain>
    STENCIL_FN explicit(!fits_in<Plain, T>) value(Plain constant)
        : data(lanes::template broadcast<T>(op::cast<T>::on(constant))) {}

    template <class From>
    STENCIL_FN explicit(!widens_to<From, T>) value(const value<From, Context>& other)
        : data(lanes::template convert<T, From>(other.data)), fork(other.fork) {}

    // Not defaulted, as what is assigned to keeps its link.
    STENCIL_FN value& operator=(const value& other) {  // NOLINT(bugprone-unhandled-self-assignment)
        data = other.data;
        join(other);
        return *this;
    }
    template <operand Other>
        requires(!std::is_same_v<Other, value>)
    STENCIL_FN value& operator=(Other other) {
        return *this = value(other);  // NOLINT(misc-unconventional-assign-operator)
    }

    template <operand Other>
    STENCIL_FN const value& operator=(Other /*other*/) const {  // NOLINT(misc-unconventional-assign-operator)
        refuse::read_access_assigned<Other>();
        return *this;
    }

    template <std::same_as<bool> Bool>
    STENCIL_FN operator Bool() const {
        const auto condition = lanes::template convert<bool, T>(data);
        if constexpr (lanes::count == 1) {
            return condition;
        } else {
            if constexpr (Context::forks)
                if (fork != nullptr) return fork->decide(condition);
            return condition[0] != 0;
        }
    }

    template <class Other>
    STENCIL_FN void join([[maybe_unused]] const Other& other) {
        if constexpr (Context::forks && number<Other>)
            if (fork == nullptr) fork = other.fork;
    }
};

/// An input narrower than int is promoted at once, so that `c ? in() : -1` has the type that it has in C++.
template <class Value>
using promoted = std::conditional_t<std::is_same_v<typename Value::type, bool>, Value,
                                    value<decltype(+typename Value::type{}), typename Value::context_type>>;

template <class T>
struct operand_traits {
    using type = T;
    using held = bool;
    using context_type = void;
};
template <plain T>
    requires std::is_enum_v<T>
struct operand_traits<T> : operand_traits<decltype(+T{})> {};
template <class T, class Context>
struct operand_traits<value<T, Context>> {
    using type = T;
    using held = T;
    using context_type = Context;
};

template <class T>
concept computed = !std::is_void_v<typename operand_traits<T>::context_type>;

// Not the `decltype` of a function, which nvcc 12.4 can take for another.
template <class First, class... Rest>
struct first_computed : std::conditional_t<computed<First>, operand_traits<First>, first_computed<Rest..., void>> {};
template <class... Operands>
using context_of = typename first_computed<Operands...>::context_type;

/// As in C++, but a plain number never widens floating-point data, and beside integers has the fields' precision.
template <class Real, class... Operands>
using common_element =
    std::conditional_t<std::is_floating_point_v<std::common_type_t<typename operand_traits<Operands>::held...>>,
                       std::common_type_t<typename operand_traits<Operands>::held...>,
                       std::conditional_t<(std::is_floating_point_v<Operands> || ...), Real,
                                          std::common_type_t<typename operand_traits<Operands>::type...>>>;

/// Vector math is slow on arguments outside a function's domain, which is just what a branch keeps from it, as in
/// `if (q > 0) log(q)`. So the lanes that are not on the current path are given a harmless one.
template <class Op, class T, class Context>
STENCIL_FN auto argument_for(const value<T, Context>& operand) {
    using lanes = typename Context::lanes;
    if constexpr (Context::forks && Op::cost >= op::transcendental_cost)
        if (operand.fork != nullptr)
            return lanes::template select<T>(operand.fork->active, operand.data,
                                             lanes::broadcast(T(std::is_same_v<Op, op::acosh> ? 2 : 0.5)));
    return operand.data;
}

template <class Op, class... Operands>
    requires(computed<Operands> || ...)
STENCIL_FN auto perform(Op /*operation*/, const Operands&... operands) {
    using shared = context_of<Operands...>;
    using real = typename shared::real;
    using left = typename operand_traits<typename types<Operands...>::template at<0>>::type;
    using type =
        working_type<Op, std::conditional_t<Op::kind == op::family::shifting, left, common_element<real, Operands...>>,
                     real>;
    if constexpr (Op::integers_only && std::is_floating_point_v<type>) refuse::bits_of_floating_point<Op>();
    value<std::conditional_t<Op::kind == op::family::comparison, bool, type>, shared> result(
        shared::lanes::template compute<Op, type>(argument_for<Op>(value<type, shared>(operands))...), {});
    (result.join(operands), ...);
    return result;
}

template <class Condition, class A, class B>
    requires(computed<Condition> || computed<A> || computed<B>)
STENCIL_FN auto perform(op::select /*operation*/, const Condition& condition, const A& a, const B& b) {
    using shared = context_of<Condition, A, B>;
    using type = common_element<typename shared::real, A, B>;
    value<type, shared> result(
        shared::lanes::template select<type>(value<bool, shared>(condition).data, value<type, shared>(a).data,
                                             value<type, shared>(b).data),
        {});
    result.join(condition);
    result.join(a);
    result.join(b);
    return result;
}

template <class To, computed A>
STENCIL_FN auto perform(op::cast<To> /*operation*/, const A& a) {
    return value<To, typename A::context_type>(a);
}

}  // namespace stencil::detail
