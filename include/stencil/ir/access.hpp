// What is known of a functor once it has been traced, or has declared its accessors.
#pragma once

#include <cstdint>

#include "stencil/ir/containers.hpp"
#include "stencil/language/element.hpp"

namespace stencil::detail {

/// The indices in `[]` that lead to a component, in 16 bits each.
struct subscripts {
    static constexpr int unknown = 0xFFFE;  ///< Computed at run time. So counts a constant that is out of range here.

    std::uint64_t bits = 0;
    int rank = 0;

    STENCIL_FN subscripts then(index_t index) const {
        const auto entry = static_cast<std::uint64_t>(index < 0 || index > unknown ? unknown : index);
        return {rank < max_rank ? bits | entry << 16 * rank : bits, rank + 1};
    }
    constexpr int operator[](int n) const { return static_cast<int>(bits >> 16 * n & 0xFFFF); }
};

/// All that a functor does to one point of one argument.
struct access {
    int slot = 0;  ///< In a trace, the position of the parameter.
    offset at{};
    bool read = false;
    bool written = false;
    bool certain = false;    ///< Written on every path.
    bool any_level = false;  ///< The level is found at run time, and `at.k` is zero.
    subscripts indices{};

    // Lowering finds the rest.
    int component = 0;           ///< In the order of an array's elements, or -1 if the indices do not suit the slot.
    bool any_component = false;  ///< It is found at run time.
    bool weak = false;           ///< It counts as read only because it may keep its value.
};

/// Offsets go 0, 1, -1, 2, -2 and so on.
constexpr bool is_nearer(int a, int b) { return a == -b ? a > b : (a < 0 ? -a : a) < (b < 0 ? -b : b); }

/// A total order of the points of a trace: by parameter, and then outwards from the centre. Inlined stages are called
/// in this order, and in that of memory they keep more values alive, which slowed a biharmonic operator by a tenth.
constexpr bool comes_before(const access& a, const access& b) {
    if (a.slot != b.slot) return a.slot < b.slot;
    if (a.any_level != b.any_level) return b.any_level;
    if (a.at.k != b.at.k) return is_nearer(a.at.k, b.at.k);
    if (a.at.j != b.at.j) return is_nearer(a.at.j, b.at.j);
    if (a.at.i != b.at.i) return is_nearer(a.at.i, b.at.i);
    if (a.indices.rank != b.indices.rank) return a.indices.rank < b.indices.rank;
    return a.indices.bits < b.indices.bits;
}

struct workload {
    int paths = 0;
    int operations = 0;   ///< On the longest path.
    int cost = 0;         ///< Likewise, in additions.
    int widest_cast = 0;  ///< In bytes.
};

enum class trace_state { unfinished, complete, too_many_paths, too_many_accesses };

inline constexpr int max_accesses = 1024;

/// `Inspector` is a `tracer` or a `declarations`.
template <class Inspector>
inline constexpr auto trace_of = Inspector::finish();

}  // namespace stencil::detail
