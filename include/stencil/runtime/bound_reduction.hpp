// A reduction without its type: its variable, and how parts of it are combined.
#pragma once

#include <cstddef>
#include <new>

#include "stencil/data/reduction.hpp"
#include "stencil/places/data_place.hpp"

namespace stencil::detail {

struct reduction_code {
    index_t part_bytes = 0;
    bool is_atomic = false, is_exact = false;  ///< As in `reduction`.
    void (*start)(void* part) = nullptr;
    // The points of `part` count from `origin`.
    void (*merge)(void* to, const void* part, const position& origin) = nullptr;
    void (*finish)(void* variable, const void* part, const position& origin) = nullptr;
    void (*reset)(void* variable) = nullptr;
};

template <class Reduction, class Part = typename Reduction::part, class Target = typename Reduction::target>
struct reduction_functions {
    static void start(void* part) { ::new (part) Part(Part::start()); }
    static void merge(void* to, const void* part, const position& origin) {
        static_cast<Part*>(to)->merge(counted_from(*static_cast<const Part*>(part), origin));
    }
    static void finish(void* variable, const void* part, const position& origin) {
        Reduction::finish(*static_cast<Target*>(variable), counted_from(*static_cast<const Part*>(part), origin));
    }
    static void reset(void* variable) { ::new (variable) Target(Reduction::neutral()); }

    static constexpr reduction_code code{sizeof(Part), Reduction::is_atomic, Reduction::is_exact, start, merge, finish,
                                         reset};
};

/// Lets a device keep a reduction's parts from one call to the next, so that only the last need wait.
struct carried_total {
    std::uintptr_t address = 0;  ///< On the device; null if nothing is carried.
    bool from_earlier = false, to_later = false;
};

/// Where the results go: one variable, or one for each level.
struct reduction_target {
    void* variable = nullptr;  ///< That of level 0.
    index_t variable_bytes = 0;
    span levels{0, 1};  ///< That have one.
    index_t step = 0;   ///< From one to the next, in bytes.

    STENCIL_DETAIL_INLINE std::uintptr_t address(index_t level) const {
        return reinterpret_cast<std::uintptr_t>(variable) + static_cast<std::uintptr_t>(level * step);
    }
};

struct bound_reduction : reduction_target {
    const reduction_code* code = nullptr;
    bool by_level = false;
    index_t count = 1;  ///< Of the parts that one thread has: one, or one for each level of the domain.
    position origin{};  ///< Of the domain, in the global one.
    /// If not null, it has such parts, which take a call's results in place of the variable.
    std::byte* pending = nullptr;
    data_place place{};  ///< Of the variable, once a back end that maps arrays has looked it up.
    carried_total carry{};

    index_t bytes() const { return count * code->part_bytes; }

    void start(std::byte* parts) const {
        for (index_t n = 0; n < count; ++n) code->start(parts + n * code->part_bytes);
    }

    void merge(std::byte* to, const std::byte* parts, const position& from = {}) const {
        for (index_t n = 0; n < bytes(); n += code->part_bytes) code->merge(to + n, parts + n, from);
    }

    /// Of parts whose points count from `from`.
    void finish(const std::byte* parts, const position& from = {}) const {
        for (auto n = greatest<index_t>(levels.lower, 0); n < least(levels.upper, count); ++n)
            code->finish(reinterpret_cast<void*>(address(n)), parts + n * code->part_bytes, from);
    }

    /// Takes what one call has found.
    void deliver(const std::byte* parts) const {
        pending != nullptr ? merge(pending, parts, origin) : finish(parts, origin);
    }

    /// Makes the levels count from another.
    void move_origin(index_t level) {
        if (!by_level) return;
        variable = reinterpret_cast<void*>(address(level));
        levels = moved(levels, -level);
    }
};

}  // namespace stencil::detail
