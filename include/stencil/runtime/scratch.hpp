// Lays out the temporaries, and the parts of reductions, that live in memory.
#pragma once

#include <cstring>

#include "stencil/places/host_memory.hpp"
#include "stencil/runtime/invocation.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

/// An array in the scratch that serves one tile after another, or the whole domain.
struct scratch_array {
    index_t start = 0;  ///< In bytes, within the shared part of the scratch or within a thread's.
    index_t bytes = 0;
    cursor layout{};    ///< All but its origin.
    position corner{};  ///< Its first element, counted from the tile's first point.
    bool rotates = false;

    cursor for_tile(const std::byte* scratch, const box& tile) const {
        return at(reinterpret_cast<std::uintptr_t>(scratch), tile);
    }

    cursor at(std::uintptr_t scratch, const box& tile) const {
        cursor result = layout;
        result.origin =
            scratch + static_cast<std::uintptr_t>(start) +
            layout.address(-tile.i.lower - corner.i, -tile.j.lower - corner.j, rotates ? 0 : -tile.k.lower - corner.k);
        return result;
    }
};

/// An array that holds `cover` for any tile of at most `tile` points. Rows are aligned to a `line` at the tile's first
/// point. If `depth` is not zero, it has just so many levels.
[[gnu::noinline]] inline scratch_array array_for(const coverage& cover, const shape& tile, const shape& size,
                                                 index_t element, int depth = 0, index_t line = cache_line) {
    const box all = box_of(cover.area, size);
    scratch_array array{.rotates = depth != 0};
    shape count;
    for (int axis = 0; axis < 3; ++axis) {
        const extent::range overlap = along(cover.overlap, axis);
        const auto below = least<index_t>(least<index_t>(along(all, axis).lower, overlap.lower), 0);
        const auto above =
            greatest<index_t>(greatest<index_t>(along(all, axis).upper - along(size, axis), overlap.upper), 0);
        along(array.corner, axis) =
            axis == 0 && line > element && tile.i * element >= line ? -rounded_up(-below, line / element) : below;
        along(count, axis) = along(tile, axis) + above - along(array.corner, axis);
    }
    if (depth != 0) count.k = depth;
    const index_t row = row_pitch(capped_product(count.i, element), line);
    array.layout.steps = {element, row, row_pitch(capped_product(row, count.j), line)};
    array.bytes = capped_product(array.layout.steps.k, count.k);
    return array;
}

/// Repeats an array for each component.
[[gnu::noinline]] inline scratch_array with_components(scratch_array array, const dimensions& dims,
                                                       index_t line = cache_line) {
    if (dims.rank == 0) return array;
    const index_t step = row_pitch(array.bytes, line);
    for (int d = 0; d < dims.rank; ++d) array.layout.components.steps[d] = capped_product(step, dims.count(d + 1));
    array.bytes = capped_product(step, dims.count());
    return array;
}

/// As `array_for`, for the temporary in slot `n`, with all its components.
inline scratch_array array_for(const plan& p, int n, const coverage& cover, const shape& tile, const invocation& call,
                               index_t line = cache_line) {
    scratch_array array = array_for(cover, tile, call.size, call.slots[n].element(), p.slots[n].depth, line);
    array.layout.memory.k = {0, call.size.k};
    return with_components(array, p.code.slots[n].dims, line);
}

/// The row of a number that is `broadcast`, for tiles of at most `width` points in i.
inline scratch_array row_for(const plan& p, int n, index_t width, const invocation& call, index_t line = cache_line) {
    coverage cover;
    for (const phase_use& u : p.uses)
        if (u.what.slot == n) cover = hull(cover, u.touched);
    if (cover.area.empty()) return {};
    scratch_array row = array_for(cover, {width}, call.size, call.slots[n].element(), 0, line);
    row.bytes = row.layout.steps.j;
    row.layout.steps = {call.slots[n].element()};
    return row;
}

/// A thread has the parts of one reduction after another. These are the bytes of those before slot `n`.
inline index_t parts_before(const invocation& call, int n) {
    index_t bytes = 0;
    while (n-- > 0)
        if (const auto* const target = call.slots[n].find<bound_reduction>()) bytes += target->bytes();
    return bytes;
}

inline void start_parts(const invocation& call, std::byte* parts) {
    for (const bound_slot& slot : call.slots)
        if (const auto* const target = slot.find<bound_reduction>())
            target->start(std::exchange(parts, parts + target->bytes()));
}

inline cursor cursor_for(const invocation& call, int n, const std::byte* parts) {
    if (call.slots[n].is_broadcast()) return {reinterpret_cast<std::uintptr_t>(&call.slots[n].number().bits)};
    if (!call.slots[n].is_reduction()) return call.slots[n].to_cursor();
    return {reinterpret_cast<std::uintptr_t>(parts + parts_before(call, n))};
}

inline void deliver_parts(const invocation& call, std::byte* parts, index_t threads, index_t step) {
    for (const bound_slot& slot : call.slots) {
        const auto* const target = slot.find<bound_reduction>();
        if (target == nullptr) continue;
        for (index_t thread = 1; thread < threads; ++thread) target->merge(parts, parts + thread * step);
        target->deliver(std::exchange(parts, parts + target->bytes()));
    }
}

struct scratch_sizes {
    index_t shared = 0;
    index_t per_thread = 0;
};

/// Calls `place(slot, reserve(slot, bytes))` for each temporary that has a buffer and is `wanted(slot)`. Those of one
/// buffer and one `kind_of(slot)` share a single reservation, of the most `bytes_of(slot)` among them.
void place_temporaries(const plan& p, auto wanted, auto kind_of, auto bytes_of, auto reserve, auto place) {
    const auto shares = [&](int a, int b) {
        return p.slots[a].buffer == p.slots[b].buffer && kind_of(a) == kind_of(b) && wanted(b);
    };
    for (int n = 0; n < p.slots.size; ++n) {
        if (p.slots[n].buffer < 0 || !wanted(n)) continue;
        int first = 0;
        while (!shares(n, first)) ++first;
        if (first < n) continue;

        index_t bytes = 0;
        for (int m = n; m < p.slots.size; ++m)
            if (shares(n, m)) bytes = greatest(bytes, bytes_of(m));
        const auto memory = reserve(n, bytes);
        for (int m = n; m < p.slots.size; ++m)
            if (shares(n, m)) place(m, memory);
    }
}

/// The calling thread's scratch, with at least this many bytes. Throws `error` if they cannot be had.
inline std::byte* reserve_scratch(index_t bytes) {
    host_block& block = scratch_block();
    if (block.size() < bytes) {
        block = {};
        block = host_block(bytes, "the scratch for the temporaries");
    }
    return block.data();
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
