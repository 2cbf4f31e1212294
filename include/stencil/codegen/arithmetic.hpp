// The operations on values, and the type in which each is done.
#pragma once

#include <cstdint>
#include <type_traits>

#include "stencil/codegen/value.hpp"

namespace stencil::detail {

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
/// `if (q > 0) log(q)`. So the lanes that are not `active` are given a harmless one.
template <class Op, class T, class Lanes, class Data>
STENCIL_FN Data harmless(typename Lanes::template of<bool> active, Data argument) {
    return Lanes::template select<T>(active, argument, Lanes::broadcast(T(std::is_same_v<Op, op::acosh> ? 2 : 0.5)));
}

template <class Op, class T, class Context, class Operand>
STENCIL_FN auto argument_for(const Operand& operand) {
    using lanes = typename Context::lanes;
    if constexpr (Context::forks && Op::cost >= op::transcendental_cost && number<Operand>)
        if (operand.fork != nullptr) return harmless<Op, T, lanes>(operand.fork->active, data_as<T, lanes>(operand));
    return data_as<T, lanes>(operand);
}

/// Whether an operand is an integer that may be below zero.
template <class Operand>
STENCIL_FN bool may_be_negative([[maybe_unused]] const Operand& operand) {
    if constexpr (plain<Operand>)
        return static_cast<double>(operand) < 0;
    else
        return origin_of(operand) != origin::natural && std::is_signed_v<typename Operand::type>;
}

/// The origin of the result of `Op`, done in the floating-point type `T`. Bound integers never wrap below zero.
template <class Op, class T, class... Operands>
STENCIL_FN origin origin_after(const Operands&... operands) {
    origin kind = origin::integer;
    ((kind = greatest(kind, origin_of(operands))), ...);
    if (kind <= origin::whole && (Op::kind == op::family::floating || std::is_same_v<Op, op::divide>))
        kind = origin::free;
    if (kind == origin::natural &&
        (std::is_same_v<Op, op::subtract> || std::is_same_v<Op, op::negate> || (may_be_negative(operands) || ...)))
        kind = origin::whole;
    return kind > origin::whole && !std::is_same_v<T, float> ? origin::field : kind;
}

template <class Op, class Exact, class Result, class... Operands>
STENCIL_FN void compute_exactly(Result& result, origin kind, const Operands&... operands) {
    using lanes = typename Result::lanes;
    using type = typename Result::type;
    const auto exact = lanes::template compute<Op, Exact>(exactly_as<Exact, lanes>(operands)...);
    note_exact<lanes>(exact);
    if constexpr (std::is_same_v<type, bool>) {
        result.data = exact;
    } else {
        result.data = lanes::template convert<type, Exact>(exact);
        result.shadow.kind = kind;
        if constexpr (std::is_integral_v<Exact>)
            result.shadow.whole = lanes::template convert<std::int64_t, Exact>(exact);
        else
            result.shadow.real = exact;
    }
}

/// Returns false if the operands' own type `T` will do.
template <class Op, class T, class Result, class... Operands>
STENCIL_FN bool compute_in_shadow(Result& result, origin kind, const Operands&... operands) {
    if constexpr (Result::context_type::keeps_integers && Op::kind != op::family::floating &&
                  !std::is_same_v<Op, op::divide>) {
        if (kind == origin::whole) return compute_exactly<Op, std::int64_t>(result, kind, operands...), true;
        if (kind == origin::natural) return compute_exactly<Op, std::uint64_t>(result, kind, operands...), true;
    }
    if constexpr (std::is_same_v<T, float>)
        if (kind == origin::free || kind == origin::wide)
            return compute_exactly<Op, double>(result, kind, operands...), true;
    if constexpr (Result::shadowed) result.shadow.kind = kind;
    return false;
}

/// What `&&` or `||` leaves of one operand's code: nothing where the other is sound and settles the result.
template <class Op, class Lanes, class Own, class Other>
STENCIL_FN auto stray_beside([[maybe_unused]] const Own& own, [[maybe_unused]] const Other& other) {
    using codes = typename Lanes::template of<int>;
    if constexpr (number<Own>) {
        auto settles = data_as<bool, Lanes>(other);
        if constexpr (std::is_same_v<Op, op::logical_and>)
            settles = Lanes::template compute<op::logical_not, bool>(settles);
        if constexpr (number<Other>)
            settles = Lanes::template compute<op::logical_and, bool>(
                settles, Lanes::template compute<op::equal, int>(other.stray, codes{}));
        return Lanes::template select<int>(settles, codes{}, own.stray);
    } else {
        return codes{};
    }
}
template <class Op, class Lanes, class A, class B>
STENCIL_FN auto stray_of_logic(const A& a, const B& b) {
    return Lanes::template compute<op::maximum, int>(stray_beside<Op, Lanes>(a, b), stray_beside<Op, Lanes>(b, a));
}

template <class Op, class... Operands>
    requires(computed<Operands> || ...)
STENCIL_FN auto perform(Op /*operation*/, const Operands&... operands) {
    using shared = context_of<Operands...>;
    using real = typename shared::real;
    using lanes = typename shared::lanes;
    using left = typename operand_traits<typename types<Operands...>::template at<0>>::type;
    using type =
        working_type<Op, std::conditional_t<Op::kind == op::family::shifting, left, common_element<real, Operands...>>,
                     real>;
    value<std::conditional_t<Op::kind == op::family::comparison, bool, type>, shared> result;
    if constexpr (Op::integers_only && std::is_floating_point_v<type>) {
        refuse::bits_of_floating_point<Op>();
    } else if constexpr (has_shadow<type, shared>) {
        if (!compute_in_shadow<Op, type>(result, origin_after<Op, type>(operands...), operands...))
            result.data = lanes::template compute<Op, type>(argument_for<Op, type, shared>(operands)...);
        if constexpr (lanes::traces && std::is_same_v<Op, op::divide>)
            if (((origin_of(operands) <= origin::whole) && ...)) result.data.owner->notes.divides_bound_integer = true;
    } else if constexpr (shared::forks) {
        result.data = lanes::template compute<Op, type>(argument_for<Op, type, shared>(operands)...);
    } else {
        result.data = lanes::template compute<Op, type>(data_as<type, lanes>(operands)...);
    }
    if constexpr (shared::forks || shared::checks) (result.join(operands), ...);
    if constexpr (shared::checks && Op::kind == op::family::logical && sizeof...(Operands) == 2)
        result.stray = stray_of_logic<Op, lanes>(operands...);
    return result;
}

template <class Condition, class A, class B>
    requires(computed<Condition> || computed<A> || computed<B>)
STENCIL_FN auto perform(op::select /*operation*/, const Condition& condition, const A& a, const B& b) {
    using shared = context_of<Condition, A, B>;
    using lanes = typename shared::lanes;
    using type = common_element<typename shared::real, A, B>;
    value<bool, shared> chosen;
    chosen.data = data_as<bool, lanes>(condition);
    value<type, shared> result;
    bool is_done = false;  // NOLINT(misc-const-correctness): changed if it has a shadow.
    if constexpr (has_shadow<type, shared>)
        is_done = compute_in_shadow<op::select, type>(result, origin_after<op::select, type>(a, b), chosen, a, b);
    if (!is_done)
        result.data = lanes::template select<type>(chosen.data, data_as<type, lanes>(a), data_as<type, lanes>(b));
    if constexpr (shared::forks || shared::checks) {
        value<bool, shared> first, second;
        first.join(a);
        second.join(b);
        if constexpr (shared::checks)
            first.stray = second.stray = lanes::template select<int>(chosen.data, first.stray, second.stray);
        result.join(condition);
        result.join(first);
        result.join(second);
    }
    return result;
}

template <class To, computed A>
STENCIL_FN auto perform(op::cast<To> /*operation*/, const A& a) {
    value<To, typename A::context_type> result(data_as<To, typename A::lanes, false>(a), {});
    result.join(a);
    return result;
}

/// An index as a whole number in each lane.
template <computed Index>
using whole_index = std::conditional_t<std::is_integral_v<typename Index::type> && sizeof(typename Index::type) == 8,
                                       std::int64_t, int>;

}  // namespace stencil::detail
