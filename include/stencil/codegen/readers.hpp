// Reads all that is not an array in memory: cells, numbers, positions and structs. Each has `read` as a `memory_reader`
// has.
#pragma once

#include <cstdint>
#include <type_traits>

#include "stencil/codegen/memory_reader.hpp"

namespace stencil::detail {

/// Where the point at an offset lies in an array that holds a box of offsets. If it is flat, all levels are one.
struct box_index {
    int origin = 0;
    int step_j, step_k;

    STENCIL_FN box_index(const extent& points, bool flat, offset centre = {})
        : step_j(width(points.i)), step_k(flat ? 0 : width(points.i) * width(points.j)) {
        origin = (*this)(centre.i - points.i.lower, centre.j - points.j.lower, centre.k - points.k.lower);
    }
    STENCIL_FN int operator()(int i, int j, int k) const { return origin + i + j * step_j + k * step_k; }
};

/// In the order of an array's elements.
template <class Form, class... Subscripts>
STENCIL_FN int component_number([[maybe_unused]] index_t first = 0, [[maybe_unused]] Subscripts... rest) {
    if constexpr (std::rank_v<Form> == 0) {
        return 0;
    } else {
        constexpr int each = dimensions_of<std::remove_extent_t<Form>>.count();
        return static_cast<int>(first) * each + component_number<std::remove_extent_t<Form>>(rest...);
    }
}

template <class T, class Data, class Form>
struct cell_reader {
    using type = T;

    const Data* cells;
    box_index index;

    template <class L, class... Subscripts>
    STENCIL_DETAIL_INLINE Data read(offset at, Subscripts... component) const {
        constexpr int components = dimensions_of<Form>.count();
        return cells[index(at.i, at.j, at.k) * components + component_number<Form>(component...)];
    }
};

template <class Entry>
struct number_reader {
    using type = typename Entry::stored;

    std::uintptr_t bits;

    template <class L>
    STENCIL_DETAIL_INLINE auto read(offset /*at*/) const {
        type constant;
        __builtin_memcpy(&constant, &bits, sizeof constant);
        return L::broadcast(constant);
    }
};

template <int Axis>
struct position_reader {
    using type = int;

    index_t first_lane;
    index_t nk;

    template <class L>
    STENCIL_DETAIL_INLINE auto read(offset at) const {
        const auto first = L::broadcast(static_cast<int>(first_lane + along(at, Axis)));
        return Axis == 0 ? L::template compute<op::add, int>(first, L::numbers()) : first;
    }

    template <class L, class Level>
    STENCIL_DETAIL_INLINE auto gather(offset at, [[maybe_unused]] const Level& level) const {
        auto all = read<L>(at);
        for (int lane = 0; Axis == 2 && lane < L::count; ++lane)
            L::template set<int>(all, lane, static_cast<int>(level_asked(level, lane, first_lane, nk)));
        return all;
    }
    template <class L, class Level>
    STENCIL_DETAIL_INLINE static auto codes_of(const Level& /*level*/) {
        return L::broadcast(0);
    }
};

template <class Entry>
struct struct_reader {};

template <class Struct, class Precision>
struct struct_reader<members<Struct, Precision>> {
    const Struct* whole;
};

}  // namespace stencil::detail
