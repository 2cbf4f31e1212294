// Follows each index that may be out of range to where its value is used. What a choice discards is no fault.
#pragma once

#include "stencil/passes/canonical_order.hpp"

namespace stencil::detail {

/// Gives each value a code, which is zero unless the value depends on such an index. Of two codes the greater counts.
class index_checker {
public:
    /// Adds a report to the results, if the graph has computed indices.
    constexpr explicit index_checker(open_graph& all) : built_(all.built), codes_(built_.nodes.count, -1) {
        for (int n = 0; n < codes_.count; ++n) codes_[n] = code_for(built_.nodes[n]);
        int worst = -1;
        for (const node& store : all.results) worst = either(worst, codes_[store.a]);
        if (worst >= 0) all.results.add({opcode::report, scalar::i32, worst, -1, -1, 0, spread::point});
    }

private:
    constexpr int code_for(node x) {
        const int a = code_of(x.a), b = code_of(x.b), c = code_of(x.c);
        if (x.what == opcode::select) return either(a, chosen(x.a, b, c));
        if (x.what == opcode::logical_and || x.what == opcode::logical_or)
            return either(unless_decided(a, x.b, x.what), unless_decided(b, x.a, x.what));
        if (!x.is_indexed_load()) return either(a, either(b, c));
        x.what = opcode::stray;
        x.type = scalar::i32;
        return either(either(a, b), built_.add(x));
    }

    constexpr int code_of(int n) const { return n < 0 ? -1 : codes_[n]; }

    constexpr int either(int a, int b) {
        return a < 0 || a == b ? b : b < 0 ? a : built_.add({opcode::maximum, scalar::i32, a, b});
    }

    constexpr int chosen(int condition, int a, int b) {
        if (a == b) return a;
        const int none = built_.constant(0);
        return built_.select(condition, a < 0 ? none : a, b < 0 ? none : b);
    }

    /// The code of one operand of && or ||, unless the other is sound and settles the result.
    constexpr int unless_decided(int code, int other, opcode what) {
        if (code < 0) return code;
        const int open = what == opcode::logical_and ? chosen(other, code, -1) : chosen(other, -1, code);
        if (codes_[other] < 0) return open;
        return built_.select(built_.add({opcode::convert, scalar::boolean, codes_[other]}), code, open);
    }

    graph_builder& built_;
    buffer<int> codes_;
};

}  // namespace stencil::detail
