// Merges what the two sides of a branch have computed into one expression.
//
// A trace does not see where the sides join, so each side includes all that follows the branch. The choice is pushed
// down through what they have in common, to the values that the arms really set. So branches add, and do not multiply.
#pragma once

#include "stencil/ir/graph.hpp"

namespace stencil::detail {

/// While a functor is traced, its stores form a list through `b`, by falling point. `c` is the value that a store
/// replaces, and its `detail` says whether some path leaves that.
class if_converter {
public:
    constexpr explicit if_converter(graph_builder& built) : built_(built) {}

    /// Of two lists of stores. The first `known` nodes of the builder's trail were computed before the branch.
    constexpr int merge(int condition, int known, int taken, int other) {
        condition_ = condition;
        known_ = known;
        ++round_;
        while (memos_.count < built_.nodes.count) memos_.add({});

        buffer<node> stores;
        while (taken >= 0 || other >= 0) {
            const int first = taken < 0 ? -1 : built_.nodes[taken].point();
            const int second = other < 0 ? -1 : built_.nodes[other].point();
            const node x = built_.nodes[first >= second ? taken : other];
            const node y = built_.nodes[second >= first ? other : taken];
            node& both = stores.add(x);
            both.a = choose(first >= second ? x.a : x.c, second >= first ? y.a : y.c, 0);
            both.bits = point_bits(x.point(), int{first != second} | x.detail() | y.detail());
            if (first >= second) taken = x.b;
            if (second >= first) other = y.b;
        }
        int list = -1;
        for (int n = stores.count - 1; n >= 0; --n) {
            stores[n].b = list;
            list = built_.add(stores[n]);
        }
        return list;
    }

private:
    /// Further down, a choice stays where it is: compilers limit the depth of recursion.
    static constexpr int max_depth = 160;

    /// The node for `condition ? p : q`.
    constexpr int choose(int p, int q, int depth) {  // NOLINT(misc-no-recursion)
        if (p == q) return p;
        if (const memo& seen = memos_.items[p]; seen.round == round_ && seen.other == q) return seen.result;
        node x = built_.nodes.items[p];
        const node y = built_.nodes.items[q];
        int result = 0;
        if (x.what == opcode::subscript || (depth < max_depth && are_alike(x, y) && !built_.is_on_trail(p, known_) &&
                                            !built_.is_on_trail(q, known_))) {
            if (x.a != y.a) x.a = choose(x.a, y.a, depth + 1);
            if (x.b != y.b) x.b = choose(x.b, y.b, depth + 1);
            if (x.c != y.c) x.c = choose(x.c, y.c, depth + 1);
            result = built_.add(x);
        } else {
            result = built_.select(condition_, p, q);
        }
        memos_.items[p] = {round_, q, result};
        return result;
    }

    /// Whether they differ only in the values of their operands.
    constexpr bool are_alike(const node& x, const node& y) const {
        if (x.what != y.what || x.type != y.type || x.bits != y.bits) return false;
        if (x.what != opcode::load) return x.a >= 0 && built_.nodes.items[x.a].type == built_.nodes.items[y.a].type;
        for (node s = x, t = y;; s = built_.nodes[s.a], t = built_.nodes[t.a]) {
            if (s.b >= 0 && built_.nodes[s.b].type != built_.nodes[t.b].type) return false;
            if (s.a < 0) return true;
        }
    }

    struct memo {
        int round = 0, other = 0, result = 0;
    };

    graph_builder& built_;
    buffer<memo> memos_;
    int condition_ = 0, known_ = 0, round_ = 0;
};

}  // namespace stencil::detail
