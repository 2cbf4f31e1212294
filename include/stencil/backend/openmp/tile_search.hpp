// Searches for the tiles of a kernel whose phases pass temporaries to each other. Their overlap is computed twice, so
// a tile that fits the cache can be far slower than one that does not.
#pragma once

#include "stencil/runtime/invocation.hpp"
#include "stencil/runtime/tiles.hpp"

namespace stencil::detail {

/// One kernel of one call.
struct tile_problem {
    const plan& p;
    const kernel_plan& kernel;
    const invocation& call;
    shape size;  ///< Of the domain, or of a tile of a block of steps.
    index_t lanes;
    int threads;
    bool slides;
};

constexpr bool passes_temporaries(const plan& p, const kernel_plan& kernel) {
    for (const phase_use& u : p.uses_of(kernel))
        if (!p.slots[u.what.slot].shared() && p.slots[u.what.slot].buffer >= 0)
            return !kernel.columns && !kernel.lockstep;
    return false;
}

/// The tiles with the least estimated time. Axes of `asked` that are not zero are kept.
STENCIL_DETAIL_LAZY tiling search_tiles(const tile_problem& problem, const shape& asked);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/backend/openmp/tile_search.ipp"
#endif
