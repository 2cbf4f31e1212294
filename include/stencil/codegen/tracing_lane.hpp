// The policy of lanes with which values add nodes to a graph, in place of computing.
#pragma once

#include <type_traits>

#include "stencil/codegen/one_lane.hpp"
#include "stencil/passes/trace/recorded.hpp"
#include "stencil/passes/trace/recorder.hpp"

namespace stencil::detail {

/// Whether an operation on floating-point constants is sure to be a constant expression.
template <class Op, class T>
constexpr bool can_fold(T x, T y = 1, T z = 1) {
    constexpr opcode what = opcode_of<Op>;
    const auto within = [](T number, double limit) { return double{number} > -limit && double{number} < limit; };
    constexpr double limit = sizeof(T) == 4 ? 1e18 : 1e150;
    if (Op::kind == op::family::comparison || what == opcode::select || what == opcode::negate ||
        what == opcode::minimum || what == opcode::maximum || what == opcode::clamp || what == opcode::absolute ||
        what == opcode::identity || what == opcode::as_floating)
        return x == x && y == y && z == z;  // NOLINT(misc-redundant-expression)
    if (!within(x, limit) || !within(y, limit) || !within(z, limit)) return false;
    if (what == opcode::divide) return !within(y, 1 / limit);
    if (what == opcode::sqrt) return x >= 0;
    if (what == opcode::log || what == opcode::log10) return x > 0;
    if (what == opcode::pow) return x == 0 ? y > 0 : x > 0 && !within(x, 1e-4) && within(x, 1e4) && within(y, 8);
    if (what == opcode::exp || what == opcode::sin || what == opcode::cos || what == opcode::tanh) return within(x, 80);
    return Op::kind == op::family::wrapping || Op::kind == op::family::rounding;
}

struct tracing_lane {
    static constexpr int count = 1;
    using single = tracing_lane;
    static constexpr bool traces = true;

    template <class T>
    using of = symbol;

    template <plain T>
    static constexpr symbol broadcast(T a) {
        return {nullptr, 0, bits_of(a)};
    }
    template <class T>
    static constexpr symbol broadcast(const symbol& a) {
        return a;
    }

    template <class To, class From>
    static constexpr symbol convert(const symbol& a) {
        if constexpr (scalar_of<To> == scalar_of<From>)
            return a;
        else if (a.owner == nullptr)
            return {nullptr, 0, bits_of(op::cast<To>::on(from_bits<From>(a.bits))), a.is_known};
        else
            return {a.owner, a.owner->operate(opcode::convert, scalar_of<To>, 0, a.node)};
    }

    template <class Op, class T, class... More>
    static constexpr symbol compute(const symbol& a, const More&... more) {
        recorder* owner = a.owner;
        ((owner = owner != nullptr ? owner : more.owner), ...);
        if constexpr (opcode_of<Op> == opcode::select) {
            return select<T>(convert<bool, T>(a), more...);
        } else if (owner == nullptr) {
            return fold<Op, T>(a, more...);
        } else {
            constexpr scalar type = Op::kind == op::family::comparison ? scalar::boolean : scalar_of<T>;
            return {owner, owner->operate(opcode_of<Op>, type, Op::cost,
                                          a.owner != nullptr ? a.node : owner->node_of(a, scalar_of<T>),
                                          (more.owner != nullptr ? more.node : owner->node_of(more, scalar_of<T>))...)};
        }
    }

    template <class T>
    static constexpr symbol select(const symbol& condition, const symbol& a, const symbol& b) {
        recorder* const owner = condition.owner != nullptr ? condition.owner : a.owner != nullptr ? a.owner : b.owner;
        if (owner == nullptr)
            return {nullptr, 0, condition.bits != 0 ? a.bits : b.bits, condition.is_known && a.is_known && b.is_known};
        return {owner, owner->operate(opcode::select, scalar_of<T>, 1, owner->node_of(condition, scalar::boolean),
                                      owner->node_of(a, scalar_of<T>), owner->node_of(b, scalar_of<T>))};
    }

    /// A variable keeps its recorder.
    template <class T>
    static constexpr void assign(symbol& target, const symbol& given, bool truncates) {
        if (target.owner != nullptr && truncates) target.owner->note_truncation(target);
        if (target.owner != nullptr && given.owner == nullptr)
            target.node = target.owner->node_of(given, scalar_of<T>);
        else
            target = given;
    }

    /// A branch on a constant that is not known stops the trace.
    static constexpr bool decide(const symbol& condition) {
        if (condition.owner != nullptr) return condition.owner->fork(condition.node);
        return condition.is_known ? condition.bits != 0
                                  : cannot_tell_which_way_this_branch_goes_so_use_stencil_select();
    }

    /// For a copy of a bound integer that is assigned floating point. C++ would truncate that, which a user may mean
    /// among bound numbers, but not with a value from a field.
    static constexpr void note_fraction(const symbol& variable, const symbol& given) {
        if (given.owner == nullptr || given.owner->built.nodes[given.node].varies == spread::call)
            variable.owner->notes.assigns_bound_integer = true;
    }

    /// Lists a double that becomes a float, if the host can work it out before the run.
    static constexpr void note_narrowed(const symbol& exact) {
        if (exact.owner == nullptr) return;
        graph_builder& built = exact.owner->built;
        int& list = exact.owner->notes.narrowed;
        if (built.nodes[exact.node].varies != spread::call) return;
        for (int n = list; n >= 0; n = built.nodes[n].b)
            if (built.nodes[n].a == exact.node) return;
        if (const int point = bound_number_in(built.nodes, exact.node); point >= 0)
            list = built.add({opcode::store, scalar::f64, exact.node, list, -1, point_bits(point)});
    }

private:
    template <class Op, class T, class... Symbols>
    static constexpr symbol fold(const Symbols&... operands) {
        // NOLINTNEXTLINE(misc-const-correctness): changed for some operations.
        bool is_known = (operands.is_known && ...);
        if constexpr (std::is_floating_point_v<T>)
            is_known = is_known && can_fold<Op, T>(from_bits<T>(operands.bits)...);
        return {nullptr, 0, is_known ? bits_of(on_scalars<Op>(from_bits<T>(operands.bits)...)) : 0, is_known};
    }

    /// The point of one that a node follows from, or -1. A decay that ends in zero is no fault, and does not count.
    static constexpr int bound_number_in(const buffer<node>& nodes, int n,
                                         int depth = 0) {  // NOLINT(misc-no-recursion)
        if (n < 0 || depth > 12) return -1;
        const node& x = nodes[n];
        if (x.what == opcode::load || x.what == opcode::member) return x.point();
        if (x.what == opcode::exp || x.what == opcode::exp2 || x.what == opcode::erfc) return decays;
        const int a = bound_number_in(nodes, x.a, depth + 1), b = bound_number_in(nodes, x.b, depth + 1);
        return a == decays || b == decays ? decays : a >= 0 ? a : b;
    }
    static constexpr int decays = -2;
};

}  // namespace stencil::detail
