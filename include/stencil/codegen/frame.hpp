// The variables of one body at one point.
#pragma once

#include "stencil/codegen/readers.hpp"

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

/// Whether a body is one call of a declared functor, which may as well work on the fields themselves.
template <class Body>
constexpr bool can_work_in_place(const plan& p, const Body& body, int loop) {
    if (body.calls.size != 1 || !p.code.stages[body.calls[0].stage].is_declared || p.loops[loop].guarded) return false;
    for (const cell& each : body.cells)
        if (const slot_info& slot = p.code.slots[body.ports[each.port].slot];
            !each.stored || slot.kind != slot_kind::argument || slot.accumulates())
            return false;
    return true;
}

/// Cells that nothing touches cost nothing, as the compiler drops them.
template <class Job, class Body, class Lanes, class Site, class Ports = indices<Body::value.ports.size>>
struct frame;

template <class Job, class Body, class Lanes, class Site, int... Ports>
struct frame<Job, Body, Lanes, Site, std::integer_sequence<int, Ports...>> {
    using job = Job;
    using body = Body;
    using lanes = Lanes;
    using site_type = Site;
    /// The cells are then not used. A bool in memory may be any byte.
    static constexpr bool in_place = Lanes::count == 1 && Lanes::is_contiguous && !Body::is_boundary &&
                                     (Job::array_sizes & 1) == 0 &&
                                     can_work_in_place(Job::planned::value, Body::value, Body::loop);
    template <int Port>
    using port = port_facts<Job, Body, Port>;
    template <int Slot>
    static constexpr int port_of = Body::value.port_of(Slot);

    const Site& where;
    position point;
    record<cell_array<typename Lanes::template of<typename port<Ports>::element>, port<Ports>::cells>...> cells;
    /// In each lane, the greatest code of a `stray_access`, and the stage that made it.
    typename Lanes::template of<int> fault{}, faulty_stage{};
    /// Of each port. It stays false if its stages have all skipped the arms that assign it.
    bool is_changed[greatest<std::size_t>(sizeof...(Ports), 1)]{};

    // NOLINTNEXTLINE(*-member-init): a cell is assigned before it is read.
    STENCIL_DETAIL_INLINE frame(const Site& tile, position first_lane) : where(tile), point(first_lane) {}

    template <int Port>
    STENCIL_DETAIL_INLINE auto& cell(offset at, int component) {
        return item<Port>(cells).at[port<Port>::index()(at.i, at.j, at.k) * port<Port>::components + component];
    }

    /// For a slot that the stage at `centre` only reads.
    template <int Slot>
    STENCIL_DETAIL_INLINE auto reader(offset centre) {
        using facts = slot_facts<Job, Slot>;
        using entry = typename facts::entry;
        using type = typename facts::element;
        if constexpr (is_held<Slot>) {
            return cell_reader<type, typename Lanes::template of<type>, typename facts::form>{
                item<port_of<Slot>>(cells).at, port<port_of<Slot>>::index(centre)};
        } else if constexpr (is_array_entry<entry>) {
            // Other vectors are used only where all their loads stay within the arrays.
            constexpr bool clips = Body::is_boundary && !facts::temporary && (Lanes::count == 1 || Job::masks_loads);
            auto array = where.template array<Slot>();
            using kind = array_kind<decltype(array), facts::depth, facts::has_rows, clips, typename facts::form,
                                    (clips && !Body::clips && Lanes::count > 1)>;
            return memory_reader<type, kind>{array, point, centre};
        } else if constexpr (is_number_entry<entry>) {
            return number_reader<entry>{where.template bits<Slot>()};
        } else if constexpr (is_struct_entry<entry>) {
            return struct_reader<entry>{
                reinterpret_cast<decltype(struct_reader<entry>::whole)>(where.template bits<Slot>())};
        } else if constexpr (facts::reduces) {
            return number_reader<uniform<type>>{};
        } else {
            constexpr int axis = Job::planned::value.code.slots[Slot].axis;
            return position_reader<axis>{
                static_cast<index_t>(where.template bits<Slot>()) + along(point, axis) + along(centre, axis),
                where.size.k};
        }
    }

    /// Likewise, at indices that are computed. It is just the reader if there are no levels or components to choose
    /// from.
    template <int Slot>
    STENCIL_DETAIL_INLINE auto indexed_reader(offset centre) {
        if constexpr (!is_held<Slot> && is_array_entry<typename Job::template entry<Slot>>)
            return gatherer<decltype(reader<Slot>(centre))>{reader<Slot>(centre), Slot, where.size.k,
                                                            slot_facts<Job, Slot>::temporary};
        else
            return reader<Slot>(centre);
    }

    /// A slot that the functor never uses has no port.
    template <int Slot>
    static constexpr bool is_held =
        !in_place && port_of<Slot> >= 0 && Body::value.ports[greatest(port_of<Slot>, 0)].held;
};

}  // namespace stencil::detail
