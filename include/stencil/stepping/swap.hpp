// Exchanges the contents of arrays, in place.
#pragma once

#include <cstring>
#include <vector>

#include "stencil/backend/executor.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// One component of each of two arrays.
struct array_pair {
    cursor first, second;
    index_t element;
};

/// For a device's threads. If it `Copies`, the second array keeps its contents.
template <class Thread, bool Copies = false>
struct element_swapper {
    array_pair arrays;

    STENCIL_DETAIL_INLINE void operator()(position at) const {
        if (arrays.element == 8) return swap<std::uint64_t>(at);
        if (arrays.element == 4) return swap<std::uint32_t>(at);
        return arrays.element == 2 ? swap<std::uint16_t>(at) : swap<std::uint8_t>(at);
    }

private:
    template <class Word>
    STENCIL_DETAIL_INLINE void swap(position at) const {
        Word* const first = Thread::template in_global<Word>(arrays.first.address(at.i, at.j, at.k));
        Word* const second = Thread::template in_global<Word>(arrays.second.address(at.i, at.j, at.k));
        const Word held = *first;
        *first = *second;
        if constexpr (!Copies) *second = held;
    }
};

/// For the host's threads. It takes a piece of a row through all the swaps, while that is in the cache.
struct row_swapper {
    static constexpr index_t piece = 1024;
    static constexpr double cost = piece;

    const std::vector<array_pair>& swaps;
    span row;

    static box pieces_of(const box& points) { return {{0, divided_up(points.i.size(), piece)}, points.j, points.k}; }

    void operator()(position at) const {
        const index_t i = row.lower + at.i * piece;
        const index_t count = least(piece, row.upper - i);
        for (const auto& [first, second, element] : swaps) {
            const std::uintptr_t a = first.address(i, at.j, at.k), b = second.address(i, at.j, at.k);
            const bool dense = first.steps.i == element && second.steps.i == element;
            const index_t in_lines = dense ? count * element / cache_line * cache_line : 0;
            for (index_t n = 0; n < in_lines; n += cache_line) swap<cache_line>(a, n, b, n);
            const auto one = element == 8 ? swap<8> : element == 4 ? swap<4> : element == 2 ? swap<2> : swap<1>;
            for (index_t n = in_lines / element; n < count; ++n) one(a, n * first.steps.i, b, n * second.steps.i);
        }
    }

private:
    template <std::size_t Bytes>
    static void swap(std::uintptr_t a, index_t a_on, std::uintptr_t b, index_t b_on) {
        void* const first = reinterpret_cast<void*>(a + static_cast<std::uintptr_t>(a_on));
        void* const second = reinterpret_cast<void*>(b + static_cast<std::uintptr_t>(b_on));
        std::byte held[2][Bytes];
        std::memcpy(held[0], first, Bytes);
        std::memcpy(held[1], second, Bytes);
        std::memcpy(first, held[1], Bytes);
        std::memcpy(second, held[0], Bytes);
    }
};

/// Does the swaps in order.
template <class Backend>
void run_swaps(const Backend& backend, const execution_place& place, const std::vector<array_pair>& swaps,
               const box& points) {
    using own = executor<Backend>;
    if (points.empty() || swaps.empty()) return;
    if constexpr (own::on_device) {
        for (const array_pair& each : swaps)
            own::for_points(backend, place, points, element_swapper<typename own::thread>{each});
        own::finish(backend, place);
    } else {
        own::for_points(backend, place, row_swapper::pieces_of(points), row_swapper{swaps, points.i});
    }
}

}  // namespace stencil::detail
