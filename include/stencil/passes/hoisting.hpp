// Splits a graph in two: the costly values that no time step changes, and the rest, which loads them. It does so once
// the multiply-adds are chosen, so the two parts give the bits of the whole.
#pragma once

#include "stencil/passes/canonical_order.hpp"

namespace stencil::detail {

/// Of each node: whether it needs a costly function in each lane, and follows from constant parameters alone.
constexpr buffer<bool> find_costly_invariants(slice<const node> nodes, slice<const access> points,
                                              slice<const bool> is_constant) {
    const buffer<bool> invariant(nodes.size);
    buffer<bool> costly(nodes.size);
    for (int n = 0; n < nodes.size; ++n) {
        const node& x = nodes.first[n];
        bool own = x.what != opcode::store && (!x.has_point() || is_constant[points[x.point()].slot]);
        bool has_function = x.varies == spread::point && cost_of(x) >= op::transcendental_cost;
        for (const int operand : {x.a, x.b, x.c}) {
            own = own && (operand < 0 || invariant.items[operand]);
            has_function = has_function || (operand >= 0 && costly.items[operand]);
        }
        invariant.items[n] = own;
        costly.items[n] = own && has_function;
    }
    return costly;
}

/// One part, in the form of a trace. Each hoisted value has a parameter of its own, after the functor's.
class hoisting {
public:
    buffer<node> nodes;
    buffer<access> points;
    int stores = -1;
    buffer<scalar> types;  ///< Of the hoisted values. There are none unless they pay for their loads.
    buffer<bool> is_read;  ///< Of each of the functor's parameters, by this part.
    int saved = 0;         ///< In additions.

    /// `is_constant` has an entry for each parameter. The `prologue` is the part that stores the values.
    constexpr hoisting(const graph& traced, int traced_stores, slice<const bool> is_constant, bool prologue) {
        const open_graph whole(traced, traced_stores);
        nodes.append(whole.built.nodes);
        points.append(whole.points);
        const survey before = survey_of(whole.results, is_constant.size);
        // One function that feeds several values takes fewer arrays than they do.
        for (const bool functions_alone : {false, true}) {
            const buffer<int> chosen = choose(whole.results, is_constant, functions_alone);
            buffer<node> own;
            for (const int n : chosen) {
                const std::uint64_t point = point_bits(points.count);
                points.add({is_constant.size + own.count});
                own.add({opcode::store, nodes[n].type, n, -1, -1, point});
                nodes[n] = {opcode::load, nodes[n].type, -1, -1, -1, point, spread::point};
            }
            const survey after = survey_of(whole.results, is_constant.size);
            saved = before.cost - after.cost;
            // A further stream from memory takes about as long as a function.
            const int streams = chosen.count + after.arrays - before.arrays;
            const bool pays = 2 * saved >= op::transcendental_cost * (2 * streams + 1);
            if (prologue || !pays)
                for (const int n : chosen) nodes[n] = whole.built.nodes[n];
            if (pays) {
                for (const node& store : own) types.add(store.type);
                add_stores(prologue ? own : whole.results, is_constant.size);
                return;
            }
            points.truncate(whole.points.count);
        }
    }

private:
    constexpr void add_stores(const buffer<node>& results, int parameters) {
        is_read.append(survey_of(results, parameters).is_read);
        for (node store : results) {
            store.b = stores;
            stores = nodes.count;
            nodes.add(store);
        }
    }

    /// The last floating-point values, or functions, that are invariant. Those in an arm stay, as few points may need
    /// them.
    constexpr buffer<int> choose(const buffer<node>& results, slice<const bool> is_constant,
                                 bool functions_alone) const {
        const buffer<bool> invariant = find_costly_invariants(all_of(nodes), all_of(points), is_constant);
        const buffer<bool> is_needed(nodes.count);
        buffer<int> chosen;
        for (const node& store : results) is_needed.items[store.a] = true;
        for (int n = nodes.count - 1; n >= 0; --n) {
            const node& x = nodes.items[n];
            if (!is_needed.items[n]) continue;
            if (invariant.items[n] && x.type >= scalar::f32 &&
                (!functions_alone || cost_of(x) >= op::transcendental_cost)) {
                chosen.add(n);
                continue;
            }
            const bool has_arms =
                x.what == opcode::select || x.what == opcode::logical_and || x.what == opcode::logical_or;
            for (const int operand : {x.a, has_arms ? -1 : x.b, has_arms ? -1 : x.c})
                if (operand >= 0) is_needed.items[operand] = true;
        }
        return chosen;
    }

    struct survey {
        buffer<bool> is_read;
        int cost = 0, arrays = 0;
    };

    /// Of the nodes that some stores need.
    constexpr survey survey_of(const buffer<node>& results, int parameters) const {
        survey found{buffer<bool>(parameters), 0, 0};
        const buffer<bool> is_live(nodes.count);
        for (const node& store : results) is_live.items[store.a] = true;
        for (int n = nodes.count - 1; n >= 0; --n) {
            const node& x = nodes.items[n];
            if (!is_live.items[n]) continue;
            for (const int operand : {x.a, x.b, x.c})
                if (operand >= 0) is_live.items[operand] = true;
            if (x.varies == spread::point) found.cost += cost_of(x);
            if (!x.has_point() || points[x.point()].slot >= parameters) continue;
            if (!std::exchange(found.is_read[points[x.point()].slot], true) && x.varies == spread::point)
                ++found.arrays;
        }
        return found;
    }
};

}  // namespace stencil::detail
