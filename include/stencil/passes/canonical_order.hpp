// Compilers evaluate operands in different orders, and nvcc has one compiler trace for the host and another for the
// device. So the order of first touch must not outlive a trace.
#pragma once

#include "stencil/ir/graph.hpp"
#include "stencil/passes/contraction.hpp"

namespace stencil::detail {

/// The positions of the points, in the order of `comes_before`.
constexpr buffer<int> canonical_order(slice<const access> points) {
    buffer<int> order(points.size);
    for (int n = 0; n < points.size; ++n) order.items[n] = n;
    // Shell's sort takes few steps of constant evaluation, even for the longest trace.
    for (int gap = 121; gap > 0; gap /= 3)
        for (int n = gap; n < points.size; ++n) {
            const int next = order.items[n];
            int to = n;
            for (; to >= gap && comes_before(points.first[next], points.first[order.items[to - gap]]); to -= gap)
                order.items[to] = order.items[to - gap];
            order.items[to] = next;
        }
    return order;
}

/// A graph without its results, which passes may still add to.
struct open_graph {
    graph_builder built;
    buffer<access> points;
    buffer<node> results;

    /// Of a traced graph, what its list of `stores` needs: depth first from each store, in the order of the points,
    /// and with its multiply-adds.
    constexpr open_graph(const graph& traced, int stores) {
        const buffer<int> order = canonical_order(traced.points);
        buffer<int> rank(order.count), number(traced.nodes.size, -1);
        for (int n = 0; n < order.count; ++n) {
            rank.items[order.items[n]] = n;
            points.add(traced.points.first[order.items[n]]);
        }
        buffer<node> renamed(traced.nodes.size);
        for (int n = 0; n < renamed.count; ++n)
            if (node& x = renamed.items[n] = traced.nodes.first[n]; x.what == opcode::load || x.what == opcode::member)
                x.bits = point_bits(rank.items[x.point()], x.detail());
        for (; stores >= 0; stores = renamed[stores].b) {
            const node store{opcode::store,
                             renamed[stores].type,
                             renamed[stores].a,
                             -1,
                             -1,
                             point_bits(rank[renamed[stores].point()])};
            results.add(store);
            int to = results.count - 1;
            for (; to > 0 && results[to - 1].bits > store.bits; --to) results[to] = results[to - 1];
            results[to] = store;
        }
        if (!traced.is_contracted) contract(renamed, results);
        for (node& store : results) store.a = built.copy(renamed.items, store.a, number.items);
    }

    /// Puts the results after the other nodes.
    constexpr graph close() {
        for (const node& each : results) built.add(each);
        return {all_of(built.nodes), all_of(points)};
    }
};

}  // namespace stencil::detail
