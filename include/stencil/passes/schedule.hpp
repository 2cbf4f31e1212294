// Takes a traced graph through the passes, to the tables from which code is generated.
#pragma once

#include "stencil/passes/canonical_order.hpp"
#include "stencil/passes/guards.hpp"
#include "stencil/passes/index_checks.hpp"

namespace stencil::detail {

struct schedule_view {
    graph all;
    slice<const guarded_block> blocks;
    slice<const int> steps, lazy;
};

/// A store that changes its point only in a costly arm has that arm's condition as `b`, and its side as `detail`.
template <int Capacity>
struct graph_schedule {
    list<node, Capacity> nodes;
    list<access, Capacity> points;
    list<guarded_block, Capacity> blocks;
    list<int, Capacity> steps;
    list<int, Capacity> registers;  ///< Of each node, its number among those of its type.
    list<int, Capacity> lazy;       ///< Of each node, its number among the lazy ones, or -1.
    int lazy_count = 0;
    int counts[scalar_types::size]{};
    int widest = 0;  ///< In bytes, of the values that differ among the lanes.

    constexpr graph_schedule(const graph& traced, int stores) {
        open_graph all(traced, stores);
        for (const access& point : all.points)
            if (point.any_level || point.indices.rank > 0) {
                const index_checker checked(all);
                break;
            }
        const graph closed = all.close();
        const guard_placer placed(closed.nodes);
        for (node& x : all.built.nodes) {
            if (x.what == opcode::store && placed.blocks.count > 1) guard_store(x, closed.nodes, placed);
            if (x.varies == spread::point && x.what != opcode::subscript) widest = greatest(widest, size_of(x.type));
            if (registers.size == Capacity) continue;
            lazy.add(placed.is_lazy[registers.size] ? lazy_count++ : -1);
            registers.add(counts[static_cast<int>(x.type) % scalar_types::size]++);
        }
        nodes.assign(closed.nodes);
        points.assign(closed.points);
        blocks.assign(placed.blocks);
        steps.assign(placed.steps);
    }

    constexpr int needed() const { return greatest_of({nodes.size, points.size, blocks.size, steps.size}); }
    constexpr schedule_view view() const {
        return {{all_of(nodes), all_of(points)}, all_of(blocks), all_of(steps), all_of(lazy)};
    }

private:
    static constexpr void guard_store(node& store, slice<const node> all, const guard_placer& placed) {
        const node& choice = all[store.a];
        for (int side = 0; side < 2 && choice.what == opcode::select; ++side) {
            const node& kept = all[side == 1 ? choice.c : choice.b];
            if (kept.what != opcode::load || kept.point() != store.point() || !placed.guards(choice.a, side == 1))
                continue;
            store.b = choice.a;
            store.bits = point_bits(store.point(), side);
        }
    }
};

/// `Traced` has a constant `all`, which is a graph, and its list of `stores`.
template <class Traced>
struct schedule_of {
    template <int Capacity>
    static constexpr graph_schedule<Capacity> sized{Traced::all, Traced::stores};

    // Made once with a guess at its size, and again only if that was too small.
    static constexpr int guess = (greatest(Traced::all.nodes.size, Traced::all.points.size) / 32 + 1) * 32;
    static constexpr auto value = sized<greatest(guess, sized<guess>.needed())>;
};

}  // namespace stencil::detail
