// Data on an extruded set. Each entry's column is looked up once, and its layers are then consecutive lanes.
#pragma once

#include "stencil/mesh/operand.hpp"

namespace stencil::mesh::detail {

template <mode Mode, class Form, int Arity, bool Partial>
struct column_operand : operand_base {
    using type = element_in<Form>;
    using shape = entry_shape<Arity, 0, Partial>;
    static constexpr int widest = sizeof(type), components = component_count<Form>, entries = shape::count;
    template <class S>
    using cells = gathered<Mode, Form, S, entries>;

    /// Each entry's column, with its layers counted as the loop counts them.
    template <class S>
    struct state {
        column found[std::size_t{entries}];
    };

    std::uintptr_t origin;
    index_t nodes;
    columns targets;
    entry_table<Arity> map;
    int offsets[std::size_t{entries}]{};
    bool streams;

    column_operand(const use& given, data_place place)
        : origin(given.slot.at.origin), nodes(given.on->nodes), targets(given.on->at(place)), map(given, place), streams(given.streams) {
        if constexpr (Arity > 0) std::ranges::copy(given.through->offsets, offsets);
    }

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return accessor<Mode, Form, S, shape, cell<Mode, type, S>>{own.cells, own.present};
    }

    template <class S>
    STENCIL_DETAIL_INLINE void open(state<S>& kept, int element, span& whole) const {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n) {
            const int target = map.template target<S>(element, n), offset = Arity > 0 ? offsets[n] : 0;
            const column own = Partial && target < 0 ? column{} : targets[target];
            kept.found[n] = {own.origin + offset, own.first - offset, own.last - offset};
            if (Partial || targets.periodic) whole = intersection(whole, kept.found[n].layers());
        }
    }

    /// A step ends where a periodic column does.
    template <class S>
    STENCIL_DETAIL_INLINE void limit(const state<S>& kept, int layer, int& count) const {
        if (!targets.periodic) return;
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n)
            if (const column& own = kept.found[n]; own.first < own.last) count = least(count, own.last - own.wrapped(layer));
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void gather(const state<S>& kept, cells<S>& own, const Step& at) const {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n) {
            const piece part = piece_of(kept.found[n], at);
            if constexpr (Partial) own.present[n] = Step::is_whole ? value<bool, S>(true) : value<bool, S>(S::lanes::among(part.lanes), {});
            if constexpr (Mode == mode::read || Mode == mode::read_write) {
                STENCIL_DETAIL_EACH
                for (int c = 0; c < components; ++c) {
                    const std::uintptr_t address = address_in<type>(part.address, c * nodes);
                    if constexpr (Step::is_whole)
                        own.cells[c * entries + n].data = S::lanes::template load<type>(address);
                    else if constexpr (S::width > 1)
                        own.cells[c * entries + n].data = S::lanes::template load_some<type>(address, part.lanes);
                    else if (!Partial || part.lanes.size() > 0)
                        own.cells[c * entries + n].data = S::template load<type, Mode>(address);
                }
            }
        }
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void scatter(state<S>& kept, const cells<S>& own, const Step& at) const {
        if constexpr (Mode != mode::read) {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < entries; ++n) {
                const piece part = piece_of(kept.found[n], at);
                STENCIL_DETAIL_EACH
                for (int c = 0; c < components; ++c) {
                    const std::uintptr_t address = address_in<type>(part.address, c * nodes);
                    const auto& given = own.cells[c * entries + n];
                    if constexpr (S::width > 1)
                        put_lanes<Mode>(address, given, at, streams, part.lanes);
                    else if ((!Partial || part.lanes.size() > 0) && is_stored(given))
                        S::template put<Mode>(address, held_in(given).data);
                }
            }
        }
    }

private:
    struct piece {
        std::uintptr_t address;  ///< Of lane 0, which may be missing.
        span lanes;
    };

    template <class Step>
    STENCIL_DETAIL_INLINE piece piece_of(const column& own, const Step& at) const {
        const int layer = !Step::is_whole && targets.periodic ? own.wrapped(at.layer) : at.layer;
        span lanes{0, at.count};
        if constexpr (Partial && !Step::is_whole) lanes = intersection(lanes, moved(own.layers(), -layer));
        return {address_in<type>(origin, own.origin + layer), lanes};
    }
};

}  // namespace stencil::mesh::detail
