// The point evaluator that all back ends share. It runs one body as a pure function from loads to cells; the back end
// then stores the cells in its own way.
#pragma once

#include "stencil/backend/evaluator/one_lane.hpp"
#include "stencil/backend/evaluator/stage_call.hpp"

namespace stencil::detail {

/// Where a guarded loop may write: a field in its tile only, and a temporary also beyond the domain's edge.
struct ownership {
    box field, temporary;
};

STENCIL_FN ownership owned_by(const box& tile, const shape& size) { return {tile, widened(tile, {}, size)}; }

template <class Job, class Body, class Lanes, class Cells = indices<Body::value.cells.size>,
          class Calls = indices<Body::value.calls.size>>
class evaluation;

template <class Job, class Body, class Lanes, int... Cells, int... Calls>
class evaluation<Job, Body, Lanes, std::integer_sequence<int, Cells...>, std::integer_sequence<int, Calls...>> {
public:
    using frame_type = frame<Job, Body, Lanes>;

    template <int Cell>
    struct cell_facts : port_facts<Job, Body, Body::value.cells[Cell].port> {
        static constexpr int port = Body::value.cells[Cell].port;
        static constexpr bool read = Body::value.cells[Cell].read;
        static constexpr bool kept = Body::value.cells[Cell].kept;
        static constexpr bool stored = Body::value.cells[Cell].stored;
        static constexpr bool guarded = cell_facts::shared && Job::planned::value.loops[Body::loop].guarded;

        STENCIL_FN static offset at() {
            constexpr offset result = Body::value.cells[Cell].at;
            return result;
        }
    };

    /// Loads and computes at `point`, and in the further lanes at the points that follow it in i.
    STENCIL_DETAIL_INLINE evaluation(const cursor* cursors, position point, const ownership& owned)
        : frame_(cursors, point), owned_(owned) {
        (load<Cells>(), ...);
        (call<Calls>(), ...);
    }

    /// Stores all lanes. `Store::put<Facts>(address, data)` does so for each cell that needs no guard.
    template <class Store>
    STENCIL_DETAIL_INLINE void store_with() {
        (store<Cells, Store>(), ...);
    }

    STENCIL_DETAIL_INLINE void store() { store_with<plain_store>(); }
    STENCIL_DETAIL_INLINE void store_some(span lanes) { (store_some<Cells>(lanes), ...); }

private:
    struct plain_store {
        template <class Facts, class Data>
        STENCIL_DETAIL_INLINE static void put(std::uintptr_t address, Data data) {
            Lanes::template store<typename Facts::element>(address, data);
        }
    };

    template <class Facts>
    STENCIL_DETAIL_INLINE auto& data() {
        return frame_.template cell<Facts::port>(Facts::at());
    }
    template <class Facts>
    STENCIL_DETAIL_INLINE std::uintptr_t address() const {
        return frame_.template address<Facts::port>(Facts::at());
    }

    /// The lanes in which the loop may write the cell.
    template <class Facts>
    STENCIL_DETAIL_INLINE span permitted() const {
        const box& own = Facts::temporary ? owned_.temporary : owned_.field;
        const position& point = frame_.point;
        if (!own.j.holds(point.j + Facts::at().j) || !own.k.holds(point.k)) return {};
        return intersection(span{own.i.lower - point.i, own.i.upper - point.i}, {0, Lanes::count});
    }

    template <int Cell>
    STENCIL_DETAIL_INLINE void load() {
        using facts = cell_facts<Cell>;
        using type = typename facts::element;
        if constexpr (facts::kept && facts::guarded)
            data<facts>() = Lanes::template load_some<type>(address<facts>(), permitted<facts>());
        else if constexpr (facts::read || facts::kept)
            data<facts>() = Lanes::template load<type>(address<facts>());
        else
            data<facts>() = typename Lanes::template of<type>{};
    }

    template <int Call>
    STENCIL_DETAIL_INLINE void call() {
        constexpr detail::call made = Body::value.calls[Call];
        stage_call<frame_type, made.stage>::run(frame_, made.at);
    }

    template <int Cell, class Store>
    STENCIL_DETAIL_INLINE void store() {
        using facts = cell_facts<Cell>;
        if constexpr (facts::guarded)
            store_some<Cell>({0, Lanes::count});
        else if constexpr (facts::stored)
            Store::template put<facts>(address<facts>(), data<facts>());
    }

    template <int Cell>
    STENCIL_DETAIL_INLINE void store_some([[maybe_unused]] span lanes) {
        using facts = cell_facts<Cell>;
        if constexpr (facts::stored) {
            if constexpr (facts::guarded) lanes = intersection(lanes, permitted<facts>());
            Lanes::template store_some<typename facts::element>(address<facts>(), data<facts>(), lanes);
        }
    }

    frame_type frame_;
    ownership owned_;
};

/// The pieces of the k axis for the root stages from `First` to before `Last`.
template <class Planned, int First, int Last>
inline constexpr auto pieces = pieces_of<2 * (Last - First)>(Planned::value, First, Last);

}  // namespace stencil::detail
