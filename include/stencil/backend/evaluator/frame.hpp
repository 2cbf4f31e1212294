// The variables of one body at one point.
#pragma once

#include "stencil/analysis/plan/body.hpp"
#include "stencil/backend/evaluator/accessors.hpp"

namespace stencil::detail {

/// The facts about one port of a body, as constants of scalar type, which device code can use.
template <class Job, class Body, int Port>
struct port_facts {
    static constexpr int slot = Body::value.ports[Port].slot;
    static constexpr bool held = Body::value.ports[Port].held;
    static constexpr int cells = held ? volume(Body::value.ports[Port].box) : 1;
    static constexpr int depth = Job::planned::value.slots[slot].depth;
    static constexpr bool shared = Job::planned::value.slots[slot].shared();
    static constexpr bool temporary = Job::planned::value.code.slots[slot].temporary;
    static constexpr bool number = is_uniform<typename Job::template binding<slot>>;
    using element = typename Job::template element<slot>;

    STENCIL_FN static box_index index(offset centre = {}) {
        constexpr extent points = Body::value.ports[Port].box;
        return {points, centre};
    }
};

template <class Data, int Count>
struct cell_array {
    Data at[std::size_t{Count}];
};

/// Cells that nothing touches cost nothing, as the compiler drops them.
template <class Job, class Body, class Lanes, class Ports = indices<Body::value.ports.size>>
struct frame;

template <class Job, class Body, class Lanes, int... Ports>
struct frame<Job, Body, Lanes, std::integer_sequence<int, Ports...>> {
    using job = Job;
    using body = Body;
    using lanes = Lanes;
    template <int Port>
    using port = port_facts<Job, Body, Port>;
    template <int Slot>
    static constexpr int port_of = Body::value.port_of(Slot);

    const cursor* cursors;  ///< One for each slot.
    position point;
    record<cell_array<typename Lanes::template of<typename port<Ports>::element>, port<Ports>::cells>...> cells;

    // NOLINTNEXTLINE(*-member-init): a cell is assigned before it is read.
    STENCIL_DETAIL_INLINE frame(const cursor* slots, position first_lane) : cursors(slots), point(first_lane) {}

    template <int Port>
    STENCIL_DETAIL_INLINE auto& cell(offset at) {
        return item<Port>(cells).at[port<Port>::index()(at)];
    }

    template <int Port>
    STENCIL_DETAIL_INLINE std::uintptr_t address(offset at) const {
        return address_of<typename port<Port>::element, Lanes, port<Port>::depth>(cursors[port<Port>::slot], point, at);
    }

    /// An accessor for a slot that the stage at `centre` only reads.
    template <int Port, class Context>
    STENCIL_DETAIL_INLINE auto reader(offset centre, typename Context::link fork) {
        using facts = port<Port>;
        using number = value<typename facts::element, Context>;
        if constexpr (facts::number)
            return number_reader<number>{cursors[facts::slot].origin, fork};
        else if constexpr (facts::held)
            return cell_reader<number>{item<Port>(cells).at, facts::index(centre), fork};
        else
            return memory_reader<number, facts::depth>{cursors[facts::slot], point, centre, fork};
    }
};

}  // namespace stencil::detail
