// Chooses the multiply-adds of a graph. A compiler would choose other ones in each body of a loop, and the last bits of
// a point would then depend on its place in a row or a tile.
#pragma once

#include "stencil/ir/graph.hpp"

namespace stencil::detail {

/// Merges each floating-point product into the sum or difference that is its only use. Of two, it takes the first
/// operand. The product itself is left without a use.
constexpr void contract(buffer<node>& nodes, const buffer<node>& results) {
    // NOLINTNEXTLINE(misc-const-correctness): its items are changed.
    buffer<int> uses(nodes.count);
    for (const node& store : results) ++uses.items[store.a];
    for (int n = nodes.count - 1; n >= 0; --n) {
        const node& x = nodes.items[n];
        if (uses.items[n] == 0) continue;
        if (x.a >= 0) ++uses.items[x.a];
        if (x.b >= 0) ++uses.items[x.b];
        if (x.c >= 0) ++uses.items[x.c];
    }
    for (node& x : nodes) {
        const bool adds = x.what == opcode::add;
        if ((!adds && x.what != opcode::subtract) || x.type < scalar::f32) continue;
        // A product that is the same along a row is better left outside the loop.
        const auto merges = [&](int n) {
            return nodes.items[n].what == opcode::multiply && uses.items[n] == 1 && nodes.items[n].varies == x.varies;
        };
        const bool first = merges(x.a);
        if (!first && !merges(x.b)) continue;
        const node& product = nodes.items[first ? x.a : x.b];
        x.what = adds ? opcode::multiply_add : first ? opcode::multiply_subtract : opcode::subtract_product;
        x.c = first ? x.b : x.a;
        x.a = product.a;
        x.b = product.b;
    }
}

}  // namespace stencil::detail
