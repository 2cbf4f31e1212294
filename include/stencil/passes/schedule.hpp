// Takes a traced graph through the passes, to the table from which code is generated.
#pragma once

#include "stencil/passes/canonical_order.hpp"
#include "stencil/passes/guards.hpp"
#include "stencil/passes/index_checks.hpp"

namespace stencil::detail {

/// All that the code for an operand depends on, as a template argument.
struct operand_form {
    scalar type = scalar::untyped;  ///< If there is none.
    spread varies = spread::call;
    bool is_constant = false;
    /// The bytes that each lane would need for it, if it is the same in all. It need then not be a vector.
    int width = 0;

    static constexpr int bits = 12;

    constexpr unsigned packed() const {
        return static_cast<unsigned>(static_cast<int>(type) | static_cast<int>(varies) << 4 | int{is_constant} << 6 |
                                     width << 7);
    }
    static constexpr operand_form of(std::uint64_t packed) {
        return {static_cast<scalar>(packed & 15), static_cast<spread>(packed >> 4 & 3), (packed >> 6 & 1) != 0,
                static_cast<int>(packed >> 7 & 31)};
    }
};

/// Steps of one shape share their code, which keeps a file quick to compile.
struct step_call {
    /// The forms of the result and the three operands, and then the opcode. A load has its parameter as its first
    /// operand.
    std::uint64_t shape = 0;
    /// The node, or minus the block, if the shape does not say all. Otherwise `alike`.
    int own = alike;
    int place = 0;
    std::uint64_t a = 0, b = 0, c = 0;  ///< The operands' arguments, or the offset of a load.

    static constexpr int alike = 1 << 30;
};

/// The node, the point, the step and the block that have one number.
struct schedule_row {
    /// A store that changes its point only in a costly arm has that arm's condition as `b`, and its side as `detail`.
    node x{};
    unsigned form = 0;
    std::uint64_t argument = 0;  ///< The bits of a constant, or else the node's place among those of its type.
    int lazy = -1;               ///< Its place among the lazy nodes.
    int own_step = 0;            ///< That of a lazy node.
    access point{};
    int step = 0;
    step_call call{};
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
        for (int n = 0; n < placed.steps.count; ++n) {
            const int step = rows[n].step = placed.steps.items[n];
            rows[n].call = call_for(step);
            if (step >= 0) rows[step].own_step = n;
        }
        for (int n = 0; n < totals.blocks; ++n) rows[n].block = placed.blocks.items[n];
    }

private:
    constexpr void add_node(slice<const node> all, int n, const guard_placer& placed) {
        schedule_row& row = rows[n];
        node& x = row.x = all.first[n];
        if (x.what == opcode::subscript) return;
        const bool is_constant = x.what == opcode::constant;
        row.argument = is_constant ? x.bits : static_cast<std::uint64_t>(totals.of_type[static_cast<int>(x.type)]++);
        if (placed.is_lazy.items[n]) row.lazy = totals.lazy++;
        int width = 0;
        if (x.varies == spread::point)
            totals.widest = greatest(totals.widest, size_of(x.type));
        else  // What is loaded as one number stays one.
            width = x.what <= opcode::stray ? 16 : greatest(size_of(x.type), size_of(all.first[x.a].type));
        row.form = operand_form{x.type, x.varies, is_constant, width}.packed();
        if (x.what == opcode::store && totals.blocks > 1) guard_store(x, all, placed);
    }

    constexpr step_call call_for(int n) const {
        if (n < 0) return {0, n};
        const schedule_row& row = rows[n];
        const node& x = row.x;
        constexpr int bits = operand_form::bits;
        step_call call{row.form | static_cast<std::uint64_t>(x.what) << 4 * bits,
                       x.what < opcode::convert || row.lazy >= 0 ? n : step_call::alike,
                       static_cast<int>(row.argument)};
        if (x.what == opcode::load && x.a < 0 && x.b < 0) {
            const access& point = rows[x.point()].point;
            return {call.shape | static_cast<std::uint64_t>(point.slot) << bits,
                    point.indices.rank > 0 ? n : step_call::alike,
                    call.place,
                    bits_of(point.at.i),
                    bits_of(point.at.j),
                    bits_of(point.at.k)};
        }
        const auto add = [&](int operand, int shift, std::uint64_t& argument) {
            call.shape |= std::uint64_t{operand < 0 ? operand_form{}.packed() : rows[operand].form} << shift;
            if (operand >= 0) argument = rows[operand].argument;
            if (operand >= 0 && rows[operand].lazy >= 0) call.own = n;
        };
        add(x.a, bits, call.a), add(x.b, 2 * bits, call.b), add(x.c, 3 * bits, call.c);
        return call;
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
    static constexpr int size = 16;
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
