// The variables of one body at one point.
#pragma once

#include "stencil/codegen/accessors.hpp"
#include "stencil/codegen/memory_reader.hpp"

namespace stencil::detail {

template <class Job, class Body, int Port>
struct port_facts : slot_facts<Job, Body::value.ports[Port].slot> {
    static constexpr bool held = Body::value.ports[Port].held;
    static constexpr int cells = held ? volume(Body::value.ports[Port].box) * port_facts::components : 1;

    STENCIL_FN static box_index index(offset centre = {}) {
        constexpr extent points = Body::value.ports[Port].box;
        return {points, port_facts::flat, centre};
    }
};

template <class Data, int Count>
struct cell_array {
    Data at[std::size_t{Count}];
};

/// From the first component of an array to the one with this number in the order of its elements.
template <class Form, int Dimension = 0>
STENCIL_FN index_t component_shift([[maybe_unused]] const auto& array, [[maybe_unused]] int component) {
    if constexpr (std::rank_v<Form> == 0) {
        return 0;
    } else {
        using rest = std::remove_extent_t<Form>;
        constexpr int each = dimensions_of<rest>.count();
        return component / each * array->components.steps[Dimension] +
               component_shift<rest, Dimension + 1>(array, component % each);
    }
}

/// Cells that nothing touches cost nothing, as the compiler drops them.
template <class Job, class Body, class Lanes, class Site, class Ports = indices<Body::value.ports.size>>
struct frame;

template <class Job, class Body, class Lanes, class Site, int... Ports>
struct frame<Job, Body, Lanes, Site, std::integer_sequence<int, Ports...>> {
    using job = Job;
    using body = Body;
    using lanes = Lanes;
    template <int Port>
    using port = port_facts<Job, Body, Port>;
    template <int Slot>
    static constexpr int port_of = Body::value.port_of(Slot);

    const Site& where;
    position point;
    record<cell_array<typename Lanes::template of<typename port<Ports>::element>, port<Ports>::cells>...> cells;

    // NOLINTNEXTLINE(*-member-init): a cell is assigned before it is read.
    STENCIL_DETAIL_INLINE frame(const Site& tile, position first_lane) : where(tile), point(first_lane) {}

    template <int Port>
    STENCIL_DETAIL_INLINE auto& cell(offset at, int component) {
        return item<Port>(cells).at[port<Port>::index()(at.i, at.j, at.k) * port<Port>::components + component];
    }

    /// An accessor for a slot that the stage at `centre` only reads.
    template <int Slot, class Context>
    STENCIL_DETAIL_INLINE auto reader(offset centre, typename Context::link fork) {
        using facts = slot_facts<Job, Slot>;
        using number = value<typename facts::element, Context>;
        if constexpr (is_held<Slot>) {
            using accessor = cell_accessor<number, const typename number::data_type, typename facts::form>;
            return accessor{item<port_of<Slot>>(cells).at, port<port_of<Slot>>::index(centre), Slot, fork};
        } else if constexpr (is_array_entry<typename facts::entry>) {
            // A vector is used only where all its loads stay within the arrays.
            constexpr bool clips = Body::is_boundary && !facts::temporary && Lanes::count == 1;
            const auto array = where.template array<Slot>();
            using kind = array_kind<std::remove_const_t<decltype(array)>, facts::depth, facts::has_rows, clips,
                                    typename facts::form>;
            return memory_reader<number, kind>{array, Slot, point, centre, where.size.k, fork};
        } else {
            return reader_for<number>(typename facts::entry{}, where.template bits<Slot>(), centre, fork);
        }
    }

private:
    /// A slot that the functor never uses has no port.
    template <int Slot>
    static constexpr bool is_held = port_of<Slot> >= 0 && Body::value.ports[greatest(port_of<Slot>, 0)].held;

    template <class Number, class Entry>
    STENCIL_DETAIL_INLINE number_reader<Number> reader_for(Entry /*entry*/, const std::uintptr_t& bits,
                                                           offset /*centre*/, auto fork) const {
        return {bits, fork};
    }
    template <class Number, int Axis>
    STENCIL_DETAIL_INLINE position_reader<Number, Axis> reader_for(counter<Axis> /*entry*/, const std::uintptr_t& first,
                                                                   offset centre, auto fork) const {
        return {static_cast<index_t>(first) + along(point, Axis) + along(centre, Axis), where.size.k, fork};
    }
    template <class Number, class Struct, class Precision>
    STENCIL_DETAIL_INLINE auto reader_for(members<Struct, Precision> /*entry*/, const std::uintptr_t& address,
                                          offset /*centre*/, auto fork) const {
        return member_reader<typename Number::context_type, Struct, Precision>{reinterpret_cast<const Struct*>(address),
                                                                               fork};
    }
};

}  // namespace stencil::detail
