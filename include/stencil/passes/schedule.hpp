// Takes a traced graph through the passes, to the table from which code is generated.
#pragma once

#include "stencil/passes/canonical_order.hpp"
#include "stencil/passes/guards.hpp"
#include "stencil/passes/index_checks.hpp"

namespace stencil::detail {

/// The node, the point, the step and the block that have one number.
struct schedule_row {
    /// A store that changes its point only in a costly arm has that arm's condition as `b`, and its side as `detail`.
    node x{};
    int place = 0;  ///< Of the node, among those of its type.
    int lazy = -1;  ///< Likewise among the lazy ones.
    /// The bytes that each lane would need for it. A node that is the same in all lanes need not be a vector.
    int width = 0;
    access point{};
    int step = 0;
    guarded_block block{};
};

struct schedule_totals {
    int rows = 0, blocks = 0, lazy = 0;
    int of_type[scalar_types::size]{};
    int widest = 0;  ///< In bytes, of the values that differ among the lanes.
};

template <int Capacity>
struct graph_schedule {
    schedule_row rows[std::size_t{Capacity}]{};
    schedule_totals totals;

    /// If there are more rows than it has room for, it has only their number.
    constexpr graph_schedule(const graph& traced, int stores) {
        open_graph all(traced, stores);
        for (const access& point : all.points)
            if (point.any_level || point.indices.rank > 0) {
                const index_checker checked(all);
                break;
            }
        const graph closed = all.close();
        const guard_placer placed(closed.nodes);
        totals.blocks = placed.blocks.count;
        totals.rows = greatest_of({closed.nodes.size, closed.points.size, placed.steps.count, totals.blocks});
        if (totals.rows > Capacity) return;
        for (int n = 0; n < closed.nodes.size; ++n) add_node(closed.nodes, n, placed);
        for (int n = 0; n < closed.points.size; ++n) rows[n].point = closed.points.first[n];
        for (int n = 0; n < placed.steps.count; ++n) rows[n].step = placed.steps.items[n];
        for (int n = 0; n < totals.blocks; ++n) rows[n].block = placed.blocks.items[n];
    }

private:
    constexpr void add_node(slice<const node> all, int n, const guard_placer& placed) {
        schedule_row& row = rows[n];
        node& x = row.x = all.first[n];
        if (x.what == opcode::subscript) return;
        row.place = totals.of_type[static_cast<int>(x.type)]++;
        if (placed.is_lazy.items[n]) row.lazy = totals.lazy++;
        if (x.varies == spread::point)
            totals.widest = greatest(totals.widest, size_of(x.type));
        else  // What is loaded as one number stays one.
            row.width = x.what <= opcode::stray ? 16 : greatest(size_of(x.type), size_of(all.first[x.a].type));
        if (x.what == opcode::store && totals.blocks > 1) guard_store(x, all, placed);
    }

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

/// nvcc copies the whole of a constant each time that it looks into one, so a long table is read a page at a time.
struct schedule_page {
    static constexpr int size = 32;
    schedule_row rows[size]{};

    constexpr explicit schedule_page(const schedule_row* first) {
        for (int n = 0; n < size; ++n) rows[n] = first[n];
    }
};

/// `Traced` has a constant `all`, which is a graph, and its list of `stores`.
template <class Traced>
struct schedule_of {
    template <int Capacity>
    static constexpr graph_schedule<Capacity> sized{Traced::all, Traced::stores};

    // Made once with a guess at its size, and again only if that was too small.
    static constexpr int guess =
        (greatest(Traced::all.nodes.size, Traced::all.points.size) / schedule_page::size + 1) * schedule_page::size;
    static constexpr int capacity =
        greatest(guess, ((sized<guess>.totals.rows - 1) / schedule_page::size + 1) * schedule_page::size);
    static constexpr schedule_totals totals = sized<capacity>.totals;

    template <int Page>
    static constexpr schedule_page page{sized<capacity>.rows + Page * schedule_page::size};
    template <int N>
    static constexpr schedule_row find_row() {
        if constexpr (capacity == schedule_page::size)
            return sized<capacity>.rows[N];
        else
            return page<N / schedule_page::size>.rows[N % schedule_page::size];
    }
};

template <class Code, int N>
inline constexpr schedule_row row_of = Code::template find_row<N>();

/// Compilers limit the steps of a constant expression, which a large graph with many arms may exceed.
template <class Traced>
concept can_schedule = Traced::all.nodes.size <= 128 || requires {
    typename std::bool_constant<(graph_schedule<schedule_of<Traced>::guess>(Traced::all, Traced::stores).totals.rows >
                                 0)>;
};

}  // namespace stencil::detail
