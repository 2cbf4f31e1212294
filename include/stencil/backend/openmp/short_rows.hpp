// The loop for a layer whose rows are shorter than a vector. Its arrays may end with it, so all accesses are masked.
#pragma once

#include "stencil/backend/openmp/prefetch.hpp"

namespace stencil::detail {

struct short_row_cursor : cursor {
    index_t length;
};

template <class T, class Lanes, int Depth>
STENCIL_FN first_lanes address_of(const short_row_cursor* array, const position& point, offset at, index_t shift) {
    return {address_of<T, Lanes, Depth>(static_cast<const cursor*>(array), point, at, shift), array->length};
}

template <class Job, class Body, class Ports = indices<Body::value.ports.size>>
class short_row_site;

template <class Job, class Body, int... Ports>
class short_row_site<Job, Body, std::integer_sequence<int, Ports...>> : public site {
public:
    STENCIL_DETAIL_SIMD short_row_site(const site& where, index_t length)
        : site(where), own_{{where.cursors[port_facts<Job, Body, Ports>::slot], length}...} {}

    template <int Slot>
    STENCIL_FN auto array() const {
        if constexpr (port_of<Slot> >= 0 && slot_facts<Job, Slot>::has_rows)
            return own_ + port_of<Slot>;
        else
            return cursors + Slot;
    }

private:
    template <int Slot>
    static constexpr int port_of = Body::value.port_of(Slot);

    short_row_cursor own_[sizeof...(Ports)];
};

constexpr bool may_have_short_rows(const plan& p, int number) {
    const loop_plan& loop = p.loops[number];
    if (!p.stages[loop.first].has_own_loop || p.code.stages[loop.first].plane.i == plane_limits::none) return false;
    for (const phase_use& u : p.uses_of(p.phases[loop.phase]))
        if (u.what.gathers || u.what.spans_column) return false;
    return true;
}

/// So few lines of a row are read that the hardware finds no stream.
template <class Job, class Body, class Lanes, int Port, class Facts = port_facts<Job, Body, Port>>
STENCIL_DETAIL_SIMD void prefetch_short_row([[maybe_unused]] const site& where, [[maybe_unused]] span points,
                                            [[maybe_unused]] index_t j, [[maybe_unused]] index_t k) {
    if constexpr (Facts::has_rows && Facts::shared && !Facts::reduces) {
        constexpr extent reach = Body::value.ports[Port].box;
        constexpr index_t rows_ahead = 8;
        for (const index_t i : {points.lower + reach.i.lower, points.upper - 1 + reach.i.upper})
            __builtin_prefetch(reinterpret_cast<const void*>(
                where.cursors[Facts::slot].address(i, j + reach.j.upper + rows_ahead, k + reach.k.upper)));
    }
}

template <class Job, class Body, class Lanes, int... Ports>
STENCIL_DETAIL_LOOPS void short_rows(const site& where, span points, span rows, index_t k,
                                     std::integer_sequence<int, Ports...> /*ports*/) {
    short_row_site<Job, Body> here(where, points.size());  // NOLINT(misc-const-correctness): for g++ 12.
    using point_evaluation = evaluation<Job, Body, Lanes, decltype(here)>;
    typename point_evaluation::totals sums;
    for (index_t j = rows.lower; j < rows.upper; ++j) {
        (prefetch_short_row<Job, Body, Lanes, Ports>(where, points, j, k), ...);
        point_evaluation(here, {points.lower, j, k}).store_some({0, points.size()}, sums);
    }
    sums.flush(where, k);
}

}  // namespace stencil::detail
