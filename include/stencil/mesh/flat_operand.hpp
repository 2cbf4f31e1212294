// Data on a set that is not extruded.
#pragma once

#include "stencil/mesh/operand.hpp"

namespace stencil::mesh::detail {

/// Each lane has an element of its own.
template <mode Mode, class Form, int Arity, bool Partial>
struct flat_operand : operand_base {
    using type = element_in<Form>;
    using shape = entry_shape<Arity, 0, Partial>;
    static constexpr int widest = sizeof(type), components = component_count<Form>, entries = shape::count;
    static constexpr bool needs_turns = Mode == mode::read_write && Arity > 0;
    static constexpr int moved_singly = Arity == 0 && components == 1 ? 0 : components * entries;
    static constexpr int looked_up = Arity;
    template <class S>
    using cells = gathered<Mode, Form, S, entries>;

    stored_as<type>* first;
    entry_table<Arity> map;
    bool streams;
    ghost_marker<Mode, Form, Arity> ghosts;

    flat_operand(const use& given, data_place place)
        : first(reinterpret_cast<stored_as<type>*>(given.slot.array().at.origin)),
          map(given, place),
          streams(given.streams),
          ghosts(given) {}

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return accessor<Mode, Form, S, shape, cell<Mode, type, S>>{own.cells, &own.fault, own.present};
    }

    template <class State, class Step, class S = typename Step::setting>
    STENCIL_DETAIL_INLINE void gather(const State& /*state*/, cells<typename Step::setting>& own,
                                      const Step& at) const {
        constexpr bool loads = Mode == mode::read || Mode == mode::read_write;
        if constexpr (is_one_vector<Step>) {
            if constexpr (loads)
                own.cells[0].data =
                    S::lanes::template load<type>(reinterpret_cast<std::uintptr_t>(first + at.element(0)));
        } else {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < entries; ++n) {
                column_of<S> found{*this, {}};
                STENCIL_DETAIL_EACH
                for (int lane = 0; lane < S::width; ++lane)
                    found.targets[lane] = map.template target<S>(at.element(lane), n);
                if constexpr (Partial) own.present[n] = lanes_from<bool, S>(presence<S>{found}, indices<S::width>{});
                if constexpr (loads) {
                    STENCIL_DETAIL_EACH
                    for (int c = 0; c < components; ++c)
                        own.cells[c * entries + n] = lanes_from<type, S>(loader<S>{found, c}, indices<S::width>{});
                }
            }
        }
    }

    template <class State, class Step, class S = typename Step::setting>
    STENCIL_DETAIL_INLINE void scatter(State& /*state*/, const cells<typename Step::setting>& own,
                                       const Step& at) const {
        if constexpr (Mode == mode::read) {
        } else if constexpr (is_one_vector<Step>) {
            put_lanes<Mode>(reinterpret_cast<std::uintptr_t>(first + at.element(0)), own.cells[0], at, streams);
        } else {
            const spilled<type, S, components * entries> numbers(own.cells);
            STENCIL_DETAIL_EACH
            for (int lane = 0; lane < S::width; ++lane) {
                if (!at.counts(lane)) continue;
                STENCIL_DETAIL_EACH
                for (int n = 0; n < entries; ++n) {
                    const index_t target = map.template target<S>(at.element(lane), n);
                    STENCIL_DETAIL_EACH
                    for (int c = 0; c < components; ++c)
                        if ((!Partial || target >= 0) && is_stored(own.cells[c * entries + n])) {
                            S::template put<Mode>(first + target * components + c, numbers(c * entries + n, lane));
                            ghosts.mark(target, c);
                        }
                }
            }
        }
    }

private:
    template <class Step>
    static constexpr bool is_one_vector =
        Step::is_whole && !Step::in_column && Arity == 0 && components == 1 && Step::setting::width > 1;

    /// One entry of each lane's element.
    template <class S>
    struct column_of {
        const flat_operand& data;
        index_t targets[std::size_t{S::width}];
    };
    template <class S>
    struct presence {
        const column_of<S>& found;
        STENCIL_FN bool operator()(int lane) const { return found.targets[lane] >= 0; }
    };
    template <class S>
    struct loader {
        const column_of<S>& found;
        int component;
        STENCIL_DETAIL_INLINE type operator()(int lane) const {
            const index_t target = found.targets[lane];
            return Partial && target < 0
                       ? type{}
                       : static_cast<type>(S::template load<Mode>(found.data.first + target * components + component));
        }
    };
};

/// In a loop over columns, all the layers share it. So it is read as a column starts, or combined as one ends.
template <mode Mode, class Form, int Arity, bool Partial>
struct base_operand : operand_base {
    using flat = flat_operand<Mode, Form, Arity, Partial>;
    using type = typename flat::type;
    static constexpr int widest = sizeof(type), entries = flat::entries, count = flat::components * entries;
    template <class S>
    using cells = gathered<Mode, Form, S, entries>;
    template <class S>
    using alone = setting<one_lane, typename S::real, method::values, typename S::thread>;

    template <class S>
    struct state {
        typename flat::template cells<alone<S>> once;
        value<type, S> sums[std::size_t{Mode == mode::read ? 1 : count}];
    };

    flat data;

    base_operand(const use& given, data_place place) : data(given, place) {}

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return flat::accessor_for(typename flat::template state<S>{}, own);
    }

    template <class S>
    STENCIL_DETAIL_INLINE void open(state<S>& kept, int element, span& /*whole*/) const {
        data.gather(kept, kept.once, step<alone<S>, true, false>{{element}});
        if constexpr (Mode != mode::read) {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < count; ++n) kept.sums[n] = value<type, S>(identity<Mode, type>());
        }
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void gather(const state<S>& kept, cells<S>& own, const Step& /*at*/) const {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n) own.present[n] = value<bool, S>(kept.once.present[n].data);
        if constexpr (Mode == mode::read) {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < count; ++n) own.cells[n] = value<type, S>(kept.once.cells[n].data);
        }
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void scatter(state<S>& kept, const cells<S>& own, const Step& at) const {
        if constexpr (Mode != mode::read) {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < count; ++n) kept.sums[n] = combined<Mode>(kept.sums[n], at.contribution(own.cells[n]));
        }
    }

    template <class S>
    STENCIL_DETAIL_INLINE void close(state<S>& kept, int element) const {
        if constexpr (Mode != mode::read) {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < count; ++n) kept.once.cells[n].held.data = across_lanes<Mode>(kept.sums[n]);
            data.scatter(kept, kept.once, step<alone<S>, true, false>{{element}});
        }
    }
};

}  // namespace stencil::mesh::detail
