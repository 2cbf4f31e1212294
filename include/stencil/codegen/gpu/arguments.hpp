// What a kernel is given.
#pragma once

#include "stencil/codegen/gpu/unit.hpp"
#include "stencil/places/device_faults.hpp"
#include "stencil/runtime/tiles.hpp"

namespace stencil::detail {

struct array_argument {
    /// The origin of a private array counts from the start of its block's memory, and is the tile's first point.
    cursor at{};
    box exists{};  ///< The points that a window may load.

    // For a private array.
    index_t start = 0, elements = 0;
    bool on_chip = false;
};

/// Takes one comparison of 32 bits to test.
struct narrow_span {
    int lower = 0;
    unsigned count = 0;

    static narrow_span of(span all) {
        return all.size() <= 0 ? narrow_span{}
                               : narrow_span{static_cast<int>(all.lower), static_cast<unsigned>(all.size())};
    }
    STENCIL_FN bool holds(index_t n) const { return static_cast<unsigned>(n) - static_cast<unsigned>(lower) < count; }
};

struct loop_bounds {
    box points{};
    /// Where the first point of the fast body may be. They are empty unless all the loop's coordinates fit an int.
    narrow_span fast_i{}, fast_j{}, fast_k{};
};

struct grid_layout {
    shape size{};  ///< Of the domain.
    tiling tiles{};
    index_t tile_count = 0;
    position first{};  ///< Of the first tile.
    /// Each block's memory for the private arrays that are not on the chip.
    std::uintptr_t spill = 0;
    index_t spill_bytes = 0;
};

template <class Entry>
struct struct_copy {};
template <class Struct, class Precision>
struct struct_copy<members<Struct, Precision>> {
    alignas(Struct) std::byte bytes[sizeof(Struct)];
};

template <class Unit, class Entries = typename Unit::job::entries>
struct kernel_arguments;

template <class Unit, class... Entries>
struct kernel_arguments<Unit, types<Entries...>> {
    static constexpr int loop_count = Unit::value.last_loop - Unit::value.first_loop;
    static constexpr int stage_count = Unit::job::masked ? Unit::planned::lowered::stages::size : 1;

    grid_layout grid;
    array_argument arrays[std::size_t{greatest(Unit::slots.arrays.size, 1)}];
    /// Of a number or a position, as in `cursor`. Of a reduction, the address of its parts.
    std::uintptr_t bits[sizeof...(Entries)];
    loop_bounds loops[std::size_t{loop_count}];
    box runs[std::size_t{stage_count}];
    record<struct_copy<Entries>...> structs;
    fault_channel faults;

    template <int Slot>
    STENCIL_FN const array_argument& array() const {
        constexpr int position = Unit::slots.position[Slot];
        return arrays[position];
    }
    template <int Loop>
    STENCIL_FN const loop_bounds& bounds() const {
        constexpr int position = Loop - Unit::value.first_loop;
        return loops[position];
    }
};

}  // namespace stencil::detail
