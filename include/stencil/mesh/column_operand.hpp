// Data on an extruded set. Each entry's column is looked up once, and its layers are then consecutive lanes.
#pragma once

#include <algorithm>

#include "stencil/mesh/operand.hpp"

namespace stencil::mesh::detail {

template <mode Mode, class Form, int Arity, bool Partial>
struct column_operand : operand_base {
    using type = element_in<Form>;
    using shape = entry_shape<Arity, 0, Partial>;
    static constexpr int widest = sizeof(type), components = component_count<Form>, entries = shape::count;
    template <class S>
    using cells = gathered<Mode, Form, S, entries>;

    /// Where entries are at different offsets, one's vector overlaps the one that another has just stored, and the load
    /// would wait for that store. So the contributions of some steps are held, and then combined an entry at a time.
    template <class S>
    static constexpr bool may_hold = combines(Mode) && S::width > 1 && entries > 1 && components* entries <= 32;
    template <class S>
    struct held_steps {
        static constexpr int most = components * entries <= 12 ? 16 : 8;

        int count = 0, layer = 0;  ///< They follow one another from that layer on.
        typename value<type, S>::data_type numbers[std::size_t{components} * entries][most];
    };

    template <class S>
    struct state {
        column found[std::size_t{entries}];  ///< With their layers counted as the loop counts them.
        std::uintptr_t coming[std::size_t{entries}];
        bool repeats;  ///< The second half of those seem to repeat the first, as in a prism. It only saves prefetches.
        std::conditional_t<may_hold<S>, held_steps<S>, no_fork> held;
    };

    stored_as<type>* first;
    index_t nodes;
    columns targets;
    entry_table<Arity> map;
    int offsets[std::size_t{entries}]{};
    bool streams, holds = false;
    ghost_marker<Mode, Form, Arity> ghosts;

    column_operand(const use& given, data_place place)
        : first(reinterpret_cast<stored_as<type>*>(given.slot.array().at.origin)),
          nodes(given.on->nodes),
          targets(given.on->at(place)),
          map(given, place),
          streams(given.streams),
          ghosts(given) {
        if constexpr (Arity > 0) {
            std::ranges::copy(given.through->offsets, offsets);
            holds = !given.through->is_level();
        }
    }

    template <class S>
    STENCIL_FN static auto accessor_for(const state<S>& /*state*/, cells<S>& own) {
        return accessor<Mode, Form, S, shape, cell<Mode, type, S>>{own.cells, &own.fault, own.present};
    }

    template <class S>
    STENCIL_DETAIL_INLINE void open(state<S>& kept, int element, span& whole) const {
        find<S>(kept.found, element);
        if (!Partial && !targets.periodic) return;
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n) whole = intersection(whole, kept.found[n].layers());
    }

    template <class S>
    STENCIL_DETAIL_INLINE void look_ahead(state<S>& kept, int element) const {
        column found[std::size_t{entries}];
        find<S>(found, element);
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n) kept.coming[n] = address_of(found[n].origin);
        kept.repeats = entries % 2 == 0 && found[entries / 2].origin - found[0].origin == 1;
    }

    template <class S>
    STENCIL_DETAIL_INLINE void prefetch([[maybe_unused]] const state<S>& kept, [[maybe_unused]] int layer) const {
#if !defined(__CUDA_ARCH__)
        if (Mode == mode::write && streams) return;
        // Once for each cache line, and into L2, which can have more misses in flight than L1.
        if (static_cast<unsigned>(layer) % (cache_line / sizeof(type)) >= S::width) return;
        STENCIL_DETAIL_EACH
        for (int n = 0; n < components * entries; ++n) {
            if (n == components * (entries / 2) && kept.repeats) break;
            __builtin_prefetch(reinterpret_cast<const void*>(
                                   address_in<type>(kept.coming[n / components], n % components * nodes + layer)),
                               0, 2);
        }
#endif
    }

    /// A step ends where a periodic column does.
    template <class S>
    STENCIL_DETAIL_INLINE void limit(const state<S>& kept, int layer, int& count) const {
        if (!targets.periodic) return;
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n)
            if (const column& own = kept.found[n]; own.first < own.last)
                count = least(count, own.last - own.wrapped(layer));
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void gather(const state<S>& kept, cells<S>& own, const Step& at) const {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n) {
            const piece part = piece_of(kept.found[n], at);
            if constexpr (Partial)
                own.present[n] =
                    Step::is_whole ? value<bool, S>(true) : value<bool, S>(S::lanes::among(part.lanes), {});
            if constexpr (Mode == mode::read || Mode == mode::read_write) {
                STENCIL_DETAIL_EACH
                for (int c = 0; c < components; ++c) {
                    const index_t node = part.node + c * nodes;
                    if constexpr (Step::is_whole)
                        own.cells[c * entries + n].data = S::lanes::template load<type>(address_of(node));
                    else if constexpr (S::width > 1)
                        own.cells[c * entries + n].data =
                            S::lanes::template load_some<type>(address_of(node), part.lanes);
                    else if (!Partial || part.lanes.size() > 0)
                        own.cells[c * entries + n].data = static_cast<type>(S::template load<Mode>(first + node));
                }
            }
        }
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void scatter(state<S>& kept, const cells<S>& own, const Step& at) const {
        if constexpr (may_hold<S> && Step::is_whole) {
            if (holds) return hold(kept, own, at);
        }
        if constexpr (Mode != mode::read) {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < entries; ++n) {
                const piece part = piece_of(kept.found[n], at);
                STENCIL_DETAIL_EACH
                for (int c = 0; c < components; ++c) {
                    const index_t node = part.node + c * nodes;
                    const auto& given = own.cells[c * entries + n];
                    if constexpr (S::width > 1)
                        put_lanes<Mode>(address_of(node), given, at, streams, part.lanes);
                    else if ((!Partial || part.lanes.size() > 0) && is_stored(given))
                        S::template put<Mode>(first + node, held_in(given).data);
                    if constexpr (decltype(ghosts)::marks)
                        for (index_t lane = part.lanes.lower; lane < part.lanes.upper; ++lane)
                            if (is_stored(given) && at.counts(static_cast<int>(lane))) ghosts.mark(part.node + lane, c);
                }
            }
        }
    }

    template <class S>
    STENCIL_DETAIL_INLINE void close([[maybe_unused]] state<S>& kept, int /*element*/) const {
        if constexpr (may_hold<S>) {
            const int count = std::exchange(kept.held.count, 0);
            if (count == 0) return;
            STENCIL_DETAIL_EACH
            for (int n = 0; n < components * entries; ++n) {
                const index_t node = kept.found[n % entries].origin + n / entries * nodes + kept.held.layer;
                const std::uintptr_t start = address_of(node);
                for (int h = 0; h < count; ++h)
                    put_lanes<Mode>(address_in<type>(start, h * S::width), value<type, S>(kept.held.numbers[n][h], {}),
                                    step<S, true, true>{}, false);
            }
        }
    }

private:
    /// The node may lie outside the array.
    STENCIL_DETAIL_INLINE std::uintptr_t address_of(index_t node) const {
        return address_in<type>(reinterpret_cast<std::uintptr_t>(first), node);
    }

    template <class S>
    STENCIL_DETAIL_INLINE void find(column* found, int element) const {
        // The test is hoisted, so that columns of one height are found by a multiplication.
        if (targets.each == nullptr)
            find_in<S>({nullptr, targets.first, targets.last}, found, element);
        else
            find_in<S>(targets, found, element);
    }

    template <class S>
    STENCIL_DETAIL_INLINE void find_in(const columns& all, column* found, int element) const {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < entries; ++n) {
            const int target = static_cast<int>(map.template target<S>(element, n)),
                      offset = Arity > 0 ? offsets[n] : 0;
            const column own = Partial && target < 0 ? column{} : all[target];
            found[n] = {own.origin + offset, own.first - offset, own.last - offset};
        }
    }

    template <class S, class Step>
    STENCIL_DETAIL_INLINE void hold(state<S>& kept, const cells<S>& own, const Step& at) const {
        if (kept.held.count == kept.held.most || at.layer != kept.held.layer + kept.held.count * S::width) {
            close(kept, 0);
            kept.held.layer = at.layer;
        }
        const int h = kept.held.count++;
        STENCIL_DETAIL_EACH
        for (int n = 0; n < components * entries; ++n) kept.held.numbers[n][h] = at.contribution(own.cells[n]).data;
    }

    struct piece {
        index_t node;  ///< Of lane 0, which may be missing.
        span lanes;
    };

    template <class Step>
    STENCIL_DETAIL_INLINE piece piece_of(const column& own, const Step& at) const {
        const int layer = !Step::is_whole && targets.periodic ? own.wrapped(at.layer) : at.layer;
        span lanes{0, at.count};  // NOLINT(misc-const-correctness): changed if it is partial.

        if constexpr (Partial && !Step::is_whole) lanes = intersection(lanes, moved(own.layers(), -layer));
        return {own.origin + layer, lanes};
    }
};

}  // namespace stencil::mesh::detail
