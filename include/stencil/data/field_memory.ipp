// The part of field_memory.hpp that is compiled once.
#pragma once

#include "stencil/data/field_memory.hpp"

namespace stencil::detail {

/// Large blocks all start on a huge page, so each field is moved on by a different number of cache lines.
inline index_t next_stagger() {
    static std::atomic<unsigned> made{0};
    return index_t{made.fetch_add(1, std::memory_order_relaxed) % 16} * 9 * cache_line;
}

/// The bytes from one of each to the next.
struct field_pitches {
    index_t line, row, plane, component, whole;
};

[[gnu::cold]] inline field_pitches pitches_of(const shape& size, const halo& width, index_t element,
                                              const dimensions& dims, index_t components, data_place place) {
    check_sizes("size", size);
    check_sizes("halo", width);
    const index_t line = place == data_place::host() ? cache_line : device_line;
    const index_t row = row_pitch(capped_product(size.i + 2 * width.i, element), line);
    const index_t plane = row_pitch(capped_product(row, size.j + 2 * width.j), line);
    const index_t one = capped_product(plane, size.k + 2 * width.k);
    const index_t component = dims.rank > 0 ? row_pitch(one, line) : one;
    return {line, row, plane, component, capped_product(component, dims.rank > 0 ? components * dims.count(1) : 1)};
}

STENCIL_DETAIL_RUNTIME index_t field_bytes(const shape& size, const halo& width, index_t element,
                                           const dimensions& dims, index_t components, data_place place) {
    const field_pitches own = pitches_of(size, width, element, dims, components, resolved(place));
    // With its alignment and its stagger, and in whole pages if the allocator may map it by itself.
    if (own.whole >= huge_page / 2) return rounded_up(own.whole + 16384, huge_page);
    const index_t bytes = own.whole + 4 * own.line + 256;
    return bytes < 65536 ? bytes : rounded_up(bytes, 4096);
}

/// It is `cold` so as to be compiled for size, which takes less time.
[[gnu::cold]] inline field_memory lay_out_field(const shape& size, const halo& width, index_t element,
                                                const dimensions& dims, index_t components, data_place place) {
    place = resolved(place);
    const auto [line, row, plane, component, bytes] = pitches_of(size, width, element, dims, components, place);
    const shape all{size.i + 2 * width.i, size.j + 2 * width.j, size.k + 2 * width.k};
    const index_t lead =
        (line == cache_line && bytes >= huge_page ? next_stagger() : 0) + -(width.i * element) % line + line;
    auto storage = allocating("a field", [] { return shared<field_storage>(std::in_place); });
    storage->block = memory_block(place, lead + bytes, "a field");
    std::byte* const start = storage->block.data() + lead;
    const box points = moved(box_of(all), {-width.i, -width.j, -width.k});
    std::byte* const origin = points.empty() ? start : start + width.i * element + width.j * row + width.k * plane;
    return {std::move(storage),  start, origin, bytes, points, {1, row / element, plane / element},
            component / element, place};
}

// A caller of a cold function would be compiled for size too.
STENCIL_DETAIL_RUNTIME field_memory allocate_field(const shape& size, const halo& width, index_t element,
                                                   const dimensions& dims, index_t components, data_place place) {
    return lay_out_field(size, width, element, dims, components, place);
}

/// Calls `action(first, count)` for all the parts of a field's bytes. Like a kernel on tiles, it gives each thread one
/// run of the memory, so that pages are first touched where they will be used.
template <class Action>
void in_thread_shares(index_t bytes, Action action) {
    in_shares(divided_up(bytes, huge_page), bytes > huge_page, [&](span pages) {
        for (index_t first = pages.lower * huge_page; first < pages.upper * huge_page; first += huge_page)
            action(first, static_cast<std::size_t>(least(huge_page, bytes - first)));
    });
}

STENCIL_DETAIL_RUNTIME void clear_bytes(data_place place, std::byte* start, index_t bytes) {
    if (!host_reaches(place)) return clear_on_device(place, start, bytes);
    in_thread_shares(bytes, [start](index_t first, std::size_t count) { std::memset(start + first, 0, count); });
}

STENCIL_DETAIL_RUNTIME void fill_elements(data_place place, std::byte* start, index_t count, index_t element,
                                          std::uint64_t bits) {
    synchronize(place);
    if (!host_reaches(place)) return fill_on_device(place, start, count, element, bits);
    for (index_t filled = element; filled < 8; filled *= 2) bits |= bits << 8 * filled;
    in_thread_shares(count * element, [start, bits](index_t first, std::size_t bytes) {
        const std::size_t whole = bytes / sizeof bits * sizeof bits;
        for (std::size_t n = 0; n < whole; n += sizeof bits) std::memcpy(start + first + n, &bits, sizeof bits);
        std::memcpy(start + first + whole, &bits, bytes - whole);
    });
}

}  // namespace stencil::detail
