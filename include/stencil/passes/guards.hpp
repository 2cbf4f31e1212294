// Puts the nodes of each costly arm in a block, which is skipped where no lane takes the arm.
#pragma once

#include "stencil/ir/graph.hpp"

namespace stencil::detail {

/// In additions. A cheaper arm costs less to compute than a branch costs when it is predicted wrongly.
inline constexpr int costly_arm = 48;
/// Within an arm of this cost, that risk is small beside the rest, and one division is worth a branch.
inline constexpr int heavy_arm = 256;

/// Nodes and inner blocks that are needed only where a condition has one value. The first block has no condition.
struct guarded_block {
    int condition = -1;
    bool side = true;
    int first = 0, count = 0;  ///< Among the steps.
};

class guard_placer {
public:
    buffer<guarded_block> blocks;
    /// A node, or minus the number of a block. Constants and subscripts take no step.
    buffer<int> steps;
    /// Of each node. A costly one that only some arms need waits until the first of those is taken.
    buffer<bool> is_lazy;

    constexpr explicit guard_placer(slice<const node> nodes)
        : is_lazy(nodes.size), nodes_(nodes), arm_of_(nodes.size, -1), arms_(1) {
        find_arms();
        for (int n = 0; n < nodes.size; ++n)
            if (nodes.first[n].what != opcode::constant && nodes.first[n].what != opcode::subscript) steps.add(n);
        for (int n = 1; n < arms_.count; ++n)
            if (is_costly(n)) gather(n);
        form_blocks();
    }

    /// Whether one side of a condition has a block.
    constexpr bool guards(int condition, bool side) const {
        for (const guarded_block& each : blocks)
            if (each.condition == condition && each.side == side) return true;
        return false;
    }

private:
    /// A set of conditions with their sides: its parent's and one more, which is a later node than those.
    struct arm {
        int parent = 0, condition = -1;
        bool side = true;
        int cost = 0;  ///< With its descendants'.
        int first_child = 0, sibling = 0;
    };

    /// A node is in the arm of the conditions that all its uses share, or in the nearest costly one around that.
    constexpr void find_arms() {
        for (int n = nodes_.size - 1; n >= 0; --n) {
            const node& x = nodes_.first[n];
            // What is the same at all points stays outside, where a compiler can take it out of the loop.
            const int own = arm_of_.items[n] = arm_of_.items[n] < 0 || x.varies == spread::call ? 0 : arm_of_.items[n];
            const int cost = cost_of(x);
            if (cost < op::transcendental_cost || !defer(n, cost)) arms_.items[own].cost += cost;
            const bool chooses = x.what == opcode::select || x.what == opcode::logical_and;
            if (x.a >= 0) use(x.a, own);
            if (x.b >= 0) use(x.b, chooses || x.what == opcode::logical_or ? with(own, x.a, chooses) : own);
            if (x.c >= 0) use(x.c, chooses ? with(own, x.a, false) : own);
        }
        for (int n = arms_.count - 1; n > 0; --n) arms_[arms_[n].parent].cost += arms_[n].cost;
        for (int& own : arm_of_)
            while (own > 0 && !is_costly(own)) own = arms_.items[own].parent;
    }

    /// Returns false unless each user of a node is in an arm within the node's own. Each of those arms then bears its
    /// cost.
    constexpr bool defer(int n, int cost) {
        buffer<int> arms;
        for (int user = n + 1; user < nodes_.size; ++user) {
            const node& x = nodes_.first[user];
            if (x.a != n && x.b != n && x.c != n) continue;
            if (arm_of_[user] == arm_of_[n] || nodes_[n].varies != spread::point || x.what < opcode::convert)
                return false;
            arms.add(arm_of_[user]);
        }
        for (const int arm_of_user : arms)
            if (!is_within(arm_of_user, arm_of_[n])) return false;
        for (const int arm_of_user : arms) arms_[arm_of_user].cost += cost;
        return is_lazy[n] = true;
    }

    constexpr bool is_costly(int own) const {
        const arm& x = arms_.items[own];
        return x.cost >= costly_arm ||
               (x.cost > op::divide::cost && x.parent > 0 && arms_.items[x.parent].cost >= heavy_arm);
    }

    constexpr void use(int n, int within) {
        int& own = arm_of_.items[n];
        own = own < 0 || own == within ? within : shared(own, within);
    }

    constexpr int child(int parent, int condition, bool side) {
        for (int n = arms_[parent].first_child; n > 0; n = arms_.items[n].sibling)
            if (arms_.items[n].condition == condition && arms_.items[n].side == side) return n;
        arms_.add({parent, condition, side, 0, 0, arms_[parent].first_child});
        return arms_[parent].first_child = arms_.count - 1;
    }

    // NOLINTBEGIN(misc-no-recursion)
    constexpr int with(int own, int condition, bool side) {
        const arm last = arms_[own];
        if (last.condition <= condition) return last.condition == condition ? own : child(own, condition, side);
        return child(with(last.parent, condition, side), last.condition, last.side);
    }

    constexpr int shared(int a, int b) {
        while (a != b && arms_.items[a].condition != arms_.items[b].condition) {
            int& later = arms_.items[a].condition > arms_.items[b].condition ? a : b;
            later = arms_.items[later].parent;
        }
        if (a == b) return a;
        const arm x = arms_[a], y = arms_[b];
        const int outer = shared(x.parent, y.parent);
        return x.side == y.side ? child(outer, x.condition, x.side) : outer;
    }
    // NOLINTEND(misc-no-recursion)

    constexpr bool is_within(int inner, int outer) const {
        while (inner > outer) inner = arms_.items[inner].parent;
        return inner == outer;
    }

    /// Brings an arm's steps together, but for those that need a choice which the arm itself feeds.
    constexpr void gather(int own) {
        int last = steps.count;
        while (!is_within(arm_of_[steps[last - 1]], own)) --last;
        for (int first = 0; first < last;)
            first = is_within(arm_of_[steps[first]], own) ? gather_some(own, first, last) : first + 1;
    }

    /// Sorts some steps into those that can come before the arm, the arm's, and the rest. Returns the first of those.
    constexpr int gather_some(int own, int first, int last) {
        enum turn { before, within, after };
        buffer<turn> turns(nodes_.size, before);
        buffer<int> unsorted;
        int later = 0;
        for (int at = first; at < last; ++at) {
            const int n = steps.items[at];
            const node& x = nodes_.first[n];
            int latest = before;
            const auto needs = [&](int other) {
                if (other >= 0 && turns.items[other] > latest) latest = turns.items[other];
            };
            needs(x.a), needs(x.b), needs(x.c);
            for (int s = x.a; s >= 0 && nodes_.first[s].what == opcode::subscript; s = nodes_[s].a) needs(nodes_[s].b);
            for (int around = arm_of_.items[n]; around > 0; around = arms_.items[around].parent)
                needs(arms_.items[around].condition);
            const bool inside = is_within(arm_of_.items[n], own);
            turns.items[n] = latest == after || (latest == within && !inside) ? after : inside ? within : before;
            later += int{turns.items[unsorted.add(n)] == after};
        }
        for (int part = before; part <= after; ++part)
            for (const int n : unsorted)
                if (turns.items[n] == part) steps.items[first++] = n;
        return last - later;
    }

    constexpr void form_blocks() {
        blocks.add({-1, true, 0, steps.count});
        if (arms_.count == 1) return;
        buffer<int> open(1), open_arms(1), owners, members;
        const auto put = [&](int step) {
            members.add(step);
            ++blocks[owners.add(open[open.count - 1])].count;
        };
        blocks[0].count = 0;
        for (const int n : steps) {
            while (!is_within(arm_of_[n], open_arms[open.count - 1])) open_arms.count = --open.count;
            while (open_arms[open.count - 1] != arm_of_[n]) {
                int next = arm_of_[n];
                while (arms_[next].parent != open_arms[open.count - 1]) next = arms_[next].parent;
                put(-blocks.count);
                open.add(blocks.count);
                open_arms.add(next);
                blocks.add({arms_[next].condition, arms_[next].side, 0, 0});
            }
            put(n);
        }
        while (steps.count < members.count) steps.add(0);
        int end = 0;
        for (guarded_block& each : blocks) each.first = end += each.count;
        for (int n = members.count - 1; n >= 0; --n) steps[--blocks[owners[n]].first] = members[n];
    }

    slice<const node> nodes_;
    buffer<int> arm_of_;
    buffer<arm> arms_;
};

}  // namespace stencil::detail
