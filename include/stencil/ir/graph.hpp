// The arithmetic of one point as a graph in SSA form. Each node comes after its operands.
#pragma once

#include <cstdint>

#include "stencil/ir/access.hpp"
#include "stencil/ir/opcode.hpp"

namespace stencil::detail {

/// Where a node's value can differ.
enum class spread : unsigned char {
    call,  ///< Only from call to call: it follows from constants and bound numbers.
    row,   ///< From row to row, but not among the lanes of a vector.
    point,
};

/// How the computed level of a load counts. `anchored` has a bound in place of an index, as in `level(end - 1)`.
enum class level_kind : unsigned char { relative, absolute, anchored };

struct node {
    opcode what = opcode::constant;
    scalar type = scalar::untyped;  ///< Of the result.
    int a = -1, b = -1, c = -1;     ///< The operands.
    /// Of a constant, its bits. One that `has_point` has that in the low half, and a `detail` in the high.
    std::uint64_t bits = 0;
    spread varies = spread::call;

    STENCIL_FN int point() const { return static_cast<int>(bits & 0xFFFFFFFF); }
    STENCIL_FN int detail() const { return static_cast<int>(bits >> 32); }
    constexpr bool has_point() const {
        return what == opcode::load || what == opcode::member || what == opcode::stray || what == opcode::store;
    }
    constexpr bool is_indexed_load() const { return what == opcode::load && (a >= 0 || b >= 0); }
};

constexpr int cost_of(const node& x) { return opcode_costs[static_cast<int>(x.what)]; }

constexpr std::uint64_t point_bits(int point, int detail = 0) {
    return static_cast<std::uint64_t>(point) | static_cast<std::uint64_t>(detail) << 32;
}

/// Its results are its stores and reports, which come last.
struct graph {
    slice<const node> nodes;
    slice<const access> points;
    bool is_contracted = false;  ///< Its multiply-adds have been chosen.
};

/// Numbers values: to add a node that is there already gives the one that is there.
class graph_builder {
public:
    buffer<node> nodes;
    /// The nodes that have been asked for on the current path, in that order.
    buffer<int> trail;

    constexpr int add(node added) {
        // A call takes many steps of constant evaluation, so this makes none for a node that is known.
        int& head =
            heads_[(static_cast<unsigned>(added.what) + 7U * static_cast<unsigned>(added.a) +
                    31U * static_cast<unsigned>(added.b) + 101U * static_cast<unsigned>(added.c) + added.bits % 1021) %
                   buckets];
        int n = head - 1;
        for (; n >= 0; n = links_.items[n].next)
            if (const node& known = nodes.items[n]; known.a == added.a && known.b == added.b &&
                                                    known.what == added.what && known.bits == added.bits &&
                                                    known.c == added.c && known.type == added.type)
                break;
        if (n < 0) {
            if (added.a >= 0 && nodes.items[added.a].varies > added.varies) added.varies = nodes.items[added.a].varies;
            if (added.b >= 0 && nodes.items[added.b].varies > added.varies) added.varies = nodes.items[added.b].varies;
            if (added.c >= 0 && nodes.items[added.c].varies > added.varies) added.varies = nodes.items[added.c].varies;
            n = nodes.count;
            nodes.add(added);
            links_.add({head - 1, 0});
            head = n + 1;
        }
        if (int& place = links_.items[n].place; place >= trail.count || trail.items[place] != n) {
            place = trail.count;
            trail.add(n);
        }
        return n;
    }

    template <class T>
    constexpr int constant(T number) {
        return add({opcode::constant, scalar_of<T>, -1, -1, -1, bits_of(number)});
    }
    constexpr int select(int condition, int a, int b) {
        return a == b ? a : add({opcode::select, nodes[a].type, condition, a, b});
    }

    /// Whether a node is among the first `length` of the trail.
    constexpr bool is_on_trail(int n, int length) const {
        return links_.items[n].place < length && trail.items[links_.items[n].place] == n;
    }

    /// Adds a node of another graph with all that it needs, depth first. `number` says what each node there is here,
    /// or has -1.
    constexpr int copy(const node* from, int root, int* number) {
        if (root < 0) return root;
        // A chain of operations may be longer than a compiler lets a function recurse.
        buffer<int> waiting(1, root);
        while (number[root] < 0) {
            const int n = waiting.items[waiting.count - 1];
            node x = from[n];
            const int missing = x.a >= 0 && number[x.a] < 0   ? x.a
                                : x.b >= 0 && number[x.b] < 0 ? x.b
                                : x.c >= 0 && number[x.c] < 0 ? x.c
                                                              : -1;
            if (missing >= 0) {
                waiting.add(missing);
                continue;
            }
            if (x.a >= 0) x.a = number[x.a];
            if (x.b >= 0) x.b = number[x.b];
            if (x.c >= 0) x.c = number[x.c];
            number[n] = add(x);
            --waiting.count;
        }
        return number[root];
    }

private:
    static constexpr unsigned buckets = 509;

    struct link {
        int next;   ///< In its bucket.
        int place;  ///< On the trail, if it is there.
    };

    buffer<link> links_;
    int heads_[buckets]{};
};

}  // namespace stencil::detail
