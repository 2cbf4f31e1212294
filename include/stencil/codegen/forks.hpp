// Branches on several lanes. The functor is called once for each of several paths, and every lane keeps the outputs of
// the path that it would have taken alone. No operation can trap, so the other lanes do no harm.
#pragma once

#include <cstdint>

#include "stencil/codegen/value.hpp"
#include "stencil/ir/trace.hpp"

namespace stencil::detail {

/// Takes every path, whatever the data. All its state but the mask is known to the compiler, which is left with
/// straight code and merges what the paths have in common.
///
/// The paths are counted off here rather than copied from the trace, because a compiler may evaluate operands in
/// another order at run time.
template <class Lanes>
struct every_path {
    using mask = typename Lanes::template of<bool>;

    mask active = Lanes::broadcast(true);
    std::uint64_t declined = 0;  ///< A bit for each fork, set where this path takes the false side.
    unsigned depth = 0;

    STENCIL_DETAIL_INLINE bool decide(mask condition) {
        const bool side = ((declined >> depth++) & 1U) == 0;
        active &= side ? condition : ~condition;
        return side;
    }

    STENCIL_DETAIL_INLINE void next() {
        constexpr std::uint64_t one = 1;
        const std::uint64_t untried = ~declined & ((one << depth) - 1);
        const std::uint64_t last = one << (63 - __builtin_clzll(untried | one));
        declined = (declined & (last - 1)) | last;
        depth = 0;
        active = Lanes::broadcast(true);
    }
};

/// The lanes that are on the current path, which takes the true side of a branch if any of them does.
template <class Lanes>
struct path_mask {
    using mask = typename Lanes::template of<bool>;

    mask active;
    bool is_split;  ///< Some lane has left the path.

    STENCIL_DETAIL_INLINE bool decide(mask condition) {
        if (!Lanes::any(active & condition)) return false;
        is_split = is_split || Lanes::any(active & ~condition);
        active &= condition;
        return true;
    }
};

/// Takes only paths that some lane needs, so at most one for each lane.
template <class Lanes>
struct needed_paths : path_mask<Lanes> {
    typename Lanes::template of<bool> waiting = Lanes::broadcast(true);

    STENCIL_DETAIL_INLINE needed_paths() : path_mask<Lanes>{Lanes::broadcast(true), false} {}

    /// Returns false once every lane has had its path.
    STENCIL_DETAIL_INLINE bool next() {
        this->active = waiting &= ~this->active;
        return Lanes::any(waiting);
    }
};

/// A wrongly predicted branch costs about as much as many cheap paths do, once their common work is merged.
constexpr bool takes_every_path(const workload& work) {
    return work.paths <= 64 && work.cost <= 96 && work.paths * work.cost <= 1536;
}

template <class Lanes, bool Branches, bool Every>
using fork_for = std::conditional_t<Lanes::count == 1 || !Branches, no_fork,
                                    std::conditional_t<Every, every_path<Lanes>, needed_paths<Lanes>>>;

}  // namespace stencil::detail
