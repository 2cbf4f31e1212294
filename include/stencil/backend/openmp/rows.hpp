// The innermost loops: one body over the rows of one level of a tile.
#pragma once

#include "stencil/backend/evaluator.hpp"
#include "stencil/backend/openmp/simd_lanes.hpp"

namespace stencil::detail {

/// Whether nothing in a slot's kernel loads it, so that its stores may bypass the cache.
constexpr bool only_written(const plan& p, int loop, int slot) {
    const kernel_plan& kernel = p.kernels[p.stages[p.loops[loop].first].kernel];
    for (const phase_use& u : p.uses_of(kernel))
        if (u.what.slot == slot && (u.what.reads || u.what.keeps)) return false;
    return p.slots[slot].shared() && !p.loops[loop].guarded && !kernel.lockstep;
}

template <class Job, class Body, class Lanes, class Cells = indices<Body::value.cells.size>,
          class Fronts = indices<Body::value.fronts.size>>
class vector_rows;

/// Needs rows of at least one vector. So as to load nothing beyond a row, the first and last vectors overlap their
/// neighbours, and store only the lanes that are new.
template <class Job, class Body, class Lanes, int... Cells, int... Fronts>
class vector_rows<Job, Body, Lanes, std::integer_sequence<int, Cells...>, std::integer_sequence<int, Fronts...>> {
    using point_evaluation = evaluation<Job, Body, Lanes>;
    template <int Cell>
    using cell = typename point_evaluation::template cell_facts<Cell>;
    template <int Slot>
    static constexpr bool streams = only_written(Job::planned::value, Body::loop, Slot);
    static constexpr index_t lanes = Lanes::count;

public:
    /// Does as many whole groups of the body's rows as `rows` holds, and returns the first row that is left.
    STENCIL_DETAIL_SIMD static index_t run(const cursor* cursors, span points, span rows, index_t k,
                                           const ownership& owned, bool may_stream) {
        index_t j = rows.lower;
        for (; j + Body::rows <= rows.upper; j += Body::rows) {
            const index_t head = points_to_alignment(cursors, {points.lower, j, k});
            const bool stream =
                any_streams && may_stream && (aligned<Cells>(cursors, {points.lower + head, j, k}) && ...);
            const index_t last = points.upper - lanes;

            for (index_t from = points.lower, to = from + (head != 0 ? head : lanes); from < points.upper;
                 from = to, to += lanes) {
                const index_t i = least(from, last);
                (prefetch<Fronts>(cursors, {i, j, k}), ...);
                point_evaluation result(cursors, {i, j, k}, owned);
                if (to - i != lanes) [[unlikely]]
                    result.store_some({from - i, least(to - i, lanes)});
                else if (stream)
                    result.template store_with<streaming_store>();
                else
                    result.store();
            }
        }
        return j;
    }

private:
    static constexpr bool any_streams = ((cell<Cells>::stored && streams<cell<Cells>::slot>) || ...);

    /// The store to align: one that may stream if there is any.
    static constexpr int anchor =
        greatest_of({-1, (cell<Cells>::stored && (!any_streams || streams<cell<Cells>::slot>) ? Cells : -1)...});

    struct streaming_store {
        template <class Facts, class Data>
        STENCIL_DETAIL_SIMD static void put(std::uintptr_t address, Data data) {
            if constexpr (streams<Facts::slot>)
                Lanes::template stream<typename Facts::element>(address, data);
            else
                Lanes::template store<typename Facts::element>(address, data);
        }
    };

    template <class Port>
    STENCIL_DETAIL_SIMD static std::uintptr_t address(const cursor* cursors, position point, offset at) {
        return address_of<typename Port::element, Lanes, Port::depth>(cursors[Port::slot], point, at);
    }

    STENCIL_DETAIL_SIMD static index_t points_to_alignment(const cursor* cursors, position point) {
        if constexpr (anchor < 0) {
            return 0;
        } else {
            using facts = cell<anchor>;
            return static_cast<index_t>(-address<facts>(cursors, point, facts::at()) / sizeof(typename facts::element) %
                                        lanes);
        }
    }

    template <int Cell>
    STENCIL_DETAIL_SIMD static bool aligned(const cursor* cursors, position point) {
        using facts = cell<Cell>;
        return !streams<facts::slot> ||
               address<facts>(cursors, point, facts::at()) % (lanes * sizeof(typename facts::element)) == 0;
    }

    /// An output that is only written is left to the hardware, which does better.
    template <int Front>
    STENCIL_DETAIL_SIMD static void prefetch(const cursor* cursors, position point) {
        constexpr front row = Body::value.fronts[Front];
        using facts = port_facts<Job, Body, row.port>;
        if constexpr (!facts::number && !streams<facts::slot>)
            __builtin_prefetch(reinterpret_cast<const void*>(address<facts>(cursors, point, row.at) +
                                                             static_cast<std::uintptr_t>(cursors[facts::slot].ahead)));
    }
};

/// For rows shorter than a vector, and for any strides.
template <class Job, class Body>
STENCIL_DETAIL_SIMD void scalar_rows(const cursor* cursors, span points, span rows, index_t k, const ownership& owned) {
    // One loop for the whole plane: rows of one point cost no more than others, and the compiler makes one copy.
    if (points.size() <= 0) return;
    for (index_t i = points.lower, j = rows.lower; j < rows.upper;) {
        evaluation<Job, Body, one_lane>(cursors, {i, j, k}, owned).store();
        if (++i == points.upper) {
            i = points.lower;
            ++j;
        }
    }
}

}  // namespace stencil::detail
