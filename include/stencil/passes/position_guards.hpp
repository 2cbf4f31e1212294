// Finds the tests of the position that hold wherever a load's value is used, as in `if (k() > 0) u(0, 0, -1)`.
#pragma once

#include "stencil/ir/graph.hpp"
#include "stencil/language/argument.hpp"
#include "stencil/language/shape.hpp"

namespace stencil::detail {

/// What a parameter of a functor stands for. A position and a size have an axis.
struct parameter_role {
    slot_kind kind = slot_kind::argument;
    int axis = 0;
};

/// Narrows the `guards` of points, which start with all their bits set. The graph may grow between calls.
class position_guard_finder {
public:
    buffer<position_test> tests;

    constexpr position_guard_finder(const buffer<node>& nodes, buffer<access>& points, const parameter_role* roles)
        : nodes_(nodes), points_(points), roles_(roles) {}

    /// Notes that a value is used where the tests `known` hold.
    constexpr void use(int root, unsigned known) {
        while (known_.count < nodes_.count) known_.add(all_bits);
        buffer<int> changed;
        const auto narrow = [&](int n, unsigned holds) {
            if (n < 0 || (known_.items[n] & holds) == known_.items[n]) return;
            known_.items[n] &= holds;
            changed.add(n);
        };
        narrow(root, known);
        while (changed.count > 0) {
            const int n = changed.items[--changed.count];
            const node& x = nodes_.items[n];
            const unsigned own = known_.items[n];
            const bool logical = x.what == opcode::logical_and || x.what == opcode::logical_or;
            const bool chooses = x.what == opcode::select, side = x.what != opcode::logical_or;
            if (x.what == opcode::load) points_[x.point()].guards &= own;
            narrow(x.a, logical ? own | implied(x.b, side) : own);
            narrow(x.b, logical || chooses ? own | implied(x.a, side) : own);
            narrow(x.c, chooses ? own | implied(x.a, false) : own);
        }
    }

    /// The tests that hold where a condition has this value.
    constexpr unsigned implied(int condition, bool side, int depth = 0) {  // NOLINT(misc-no-recursion)
        const node& x = nodes_[condition];
        if (depth > max_depth) return 0;
        if (x.what == opcode::logical_not) return implied(x.a, !side, depth + 1);
        if (x.what >= opcode::less && x.what <= opcode::not_equal) return test_for(x, side);
        if (x.what != opcode::logical_and && x.what != opcode::logical_or) return 0;
        const unsigned a = implied(x.a, side, depth + 1), b = implied(x.b, side, depth + 1);
        return side == (x.what == opcode::logical_and) ? a | b : a & b;
    }

    /// Of a point's guards, those that may keep it from reaching beyond an array.
    static constexpr unsigned useful(const access& point, slice<const position_test> all) {
        if (point.guards == all_bits || point.written) return 0;
        unsigned along_offset = 0;
        for (int n = 0; n < all.size; ++n)
            if (along(point.at, all[n].axis) != 0) along_offset |= 1U << n;
        return point.guards & along_offset;
    }

    static constexpr unsigned all_bits = ~0U;

private:
    static constexpr int max_depth = 12, max_tests = 31;

    /// A position, one other number and a constant, each with a factor.
    struct sum_of_terms {
        int position = -1, other = -1;  ///< Their parameters.
        int position_factor = 0, other_factor = 0;
        index_t constant = 0;
    };

    /// Returns false if the node is no such sum.
    constexpr bool add_terms(sum_of_terms& sum, int n, int sign, int depth) const {  // NOLINT(misc-no-recursion)
        const node& x = nodes_[n];
        if (x.what == opcode::add || x.what == opcode::subtract)
            return depth < max_depth && add_terms(sum, x.a, sign, depth + 1) &&
                   add_terms(sum, x.b, x.what == opcode::add ? sign : -sign, depth + 1);
        if (x.what == opcode::constant) {
            const auto whole = from_bits<index_t>(x.bits);
            if ((x.type != scalar::i32 && x.type != scalar::i64) || whole < -(1 << 20) || whole > 1 << 20) return false;
            sum.constant += sign * whole;
            return true;
        }
        if (x.what != opcode::load) return false;
        const access& point = points_[x.point()];
        const parameter_role role = roles_[point.slot];
        const bool is_position = role.kind == slot_kind::position;
        int& parameter = is_position ? sum.position : sum.other;
        if (point.any_level || point.indices.rank > 0 || (parameter >= 0 && parameter != point.slot)) return false;
        parameter = point.slot;
        (is_position ? sum.position_factor : sum.other_factor) += sign;
        if (is_position) sum.constant += sign * index_t{along(point.at, role.axis)};
        return true;
    }

    constexpr unsigned test_for(const node& comparison, bool side) {
        sum_of_terms sum;
        if (!add_terms(sum, comparison.a, 1, 0) || !add_terms(sum, comparison.b, -1, 0)) return 0;
        const int sign = sum.position_factor;
        if ((sign != 1 && sign != -1) || (sum.other >= 0 && sum.other_factor != -sign)) return 0;

        using relation = position_test::relation;
        position_test test{roles_[sum.position].axis, relation::at, false, -1, -sign * sum.constant};
        if (sum.other >= 0) {
            const parameter_role other = roles_[sum.other];
            test.from_end = other.kind == slot_kind::size && other.axis == test.axis;
            if (!test.from_end && other.kind != slot_kind::argument) return 0;
            if (!test.from_end) test.slot = sum.other;
        }
        const opcode what = comparison.what;
        if (what == opcode::equal || what == opcode::not_equal) {
            if (side != (what == opcode::equal)) test.is = relation::not_at;
        } else {
            const bool below = (what == opcode::less || what == opcode::less_equal) == (sign > 0);
            if (below != (what == opcode::less || what == opcode::greater)) ++test.shift;
            test.is = below == side ? relation::below : relation::from;
        }
        int n = 0;
        while (n < tests.count && tests[n] != test) ++n;
        if (n == max_tests) return 0;
        if (n == tests.count) tests.add(test);
        return 1U << n;
    }

    const buffer<node>& nodes_;
    buffer<access>& points_;
    const parameter_role* roles_;
    buffer<unsigned> known_;  ///< Of each node.
};

}  // namespace stencil::detail
