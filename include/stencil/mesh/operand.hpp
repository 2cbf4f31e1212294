// An argument as a kernel has it, and the steps in which the kernel uses it.
#pragma once

#include "stencil/mesh/accessor.hpp"
#include "stencil/mesh/call.hpp"

namespace stencil::mesh::detail {

/// The elements, or the layers of a column, that the lanes take in one call of the functor. A `Whole` step has all
/// the lanes, consecutive elements, and no end of a column.
template <class S, bool Whole, bool InColumn>
struct step {
    using setting = S;
    static constexpr bool is_whole = Whole, in_column = InColumn;

    /// Spare lanes repeat the last element.
    index_t elements[std::size_t{Whole || InColumn ? 1 : S::width}]{};
    int count = S::width;
    int layer = 0;
    index_t first_node = 0;  ///< In a column.
    /// After the call: the lanes whose results count, unless `all_count`.
    typename S::mask active{};
    bool all_count = true;
    bool is_split = false;  ///< Other lanes still wait for their paths.

    STENCIL_FN index_t element(int lane) const {
        return InColumn ? elements[0] : Whole ? elements[0] + lane : elements[lane];
    }
    STENCIL_FN index_t node(int lane) const { return InColumn ? first_node + lane : element(lane); }
    STENCIL_FN bool counts(int lane) const { return all_count || S::lanes::at(active, lane) != 0; }

    /// `own` in the lanes that count, and `other` in the rest.
    template <class T>
    STENCIL_DETAIL_INLINE value<T, S> chosen(const value<T, S>& own, const value<T, S>& other) const {
        return all_count ? own : value<T, S>(S::lanes::template select<T>(active, own.data, other.data), {});
    }
    template <mode Mode, class T>
    STENCIL_DETAIL_INLINE value<T, S> contribution(const output<Mode, T, S>& given) const {
        return chosen(given.held, value<T, S>(identity<Mode, T>()));
    }
};

/// Lanes whose numbers are `each(lane)`.
template <class T, class S, class Each, int... Lanes>
STENCIL_DETAIL_INLINE value<T, S> lanes_from(const Each& each, std::integer_sequence<int, Lanes...> /*lanes*/) {
    return {S::lanes::template join<T>(static_cast<stored_as<T>>(each(Lanes))...), {}};
}

/// The numbers of some cells in plain memory, from which single lanes cost less than from registers.
template <class T, class S, int Count>
struct spilled {
    stored_as<T> numbers[std::size_t{Count}][std::size_t{S::width}];

    template <class Cell>
    STENCIL_DETAIL_INLINE explicit spilled(const Cell* cells) {
        STENCIL_DETAIL_EACH
        for (int n = 0; n < Count; ++n)
            if constexpr (S::width == 1)
                numbers[n][0] = held_in(cells[n]).data;
            else
                S::lanes::template store<T>(reinterpret_cast<std::uintptr_t>(numbers[n]), held_in(cells[n]).data);
    }

    STENCIL_DETAIL_INLINE T operator()(int n, int lane) const { return static_cast<T>(numbers[n][lane]); }
};

/// Stores a cell's lanes, or combines them with what is there. Only a step that is not whole keeps to `lanes`.
template <mode Mode, class Cell, class Step>
STENCIL_DETAIL_INLINE void put_lanes(std::uintptr_t address, const Cell& given, const Step& at, bool streams,
                                     [[maybe_unused]] span lanes = {}) {
    using number = std::remove_cvref_t<decltype(held_in(given))>;
    using type = typename number::type;
    using all = typename number::lanes;
    if (!is_stored(given)) return;
    number result = held_in(given), earlier;
    if (combines(Mode) || !at.all_count)
        earlier.data =
            Step::is_whole ? all::template load<type>(address) : all::template load_some<type>(address, lanes);
    if constexpr (combines(Mode)) result = combined<Mode>(earlier, result);
    result = at.chosen(result, earlier);
    if constexpr (!Step::is_whole)
        all::template store_some<type>(address, result.data, lanes);
    else if (Mode == mode::write && streams && at.all_count && address % (all::count * sizeof(type)) == 0)
        all::template stream<type>(address, result.data);
    else
        all::template store<type>(address, result.data);
}

/// Each operand is made from a `use` and the place of the loop. It has `cells<S>` for one step, and
/// `accessor_for(state, cells)`. It hides those of these members for which it has work, in the order of their use.
struct operand_base {
    /// The bytes of its widest number, which set how many lanes there are.
    static constexpr int widest = sizeof(int);
    /// The elements of a flat loop must take turns.
    static constexpr bool needs_turns = false;
    /// The numbers that each lane of a flat loop moves by itself.
    static constexpr int moved_singly = 0;

    /// The arity of its map, if it looks that up for each element.
    static constexpr int looked_up = 0;

    /// What it keeps from one step to the next.
    template <class S>
    struct state {};

    /// Starts a column, and narrows the layers on which steps can be whole.
    template <class State>
    STENCIL_FN void open(State& /*state*/, int /*element*/, span& /*whole*/) const {}
    /// Finds the column that the steps of this one prefetch.
    template <class State>
    STENCIL_FN void look_ahead(State& /*state*/, int /*element*/) const {}
    template <class State>
    STENCIL_FN void prefetch(const State& /*state*/, int /*layer*/) const {}
    /// Shortens a step that is not whole.
    template <class State>
    STENCIL_FN void limit(const State& /*state*/, int /*layer*/, int& /*count*/) const {}
    template <class State, class Cells, class Step>
    STENCIL_FN void gather(const State& /*state*/, Cells& /*cells*/, const Step& /*at*/) const {}
    template <class State, class Cells, class Step>
    STENCIL_FN void scatter(State& /*state*/, const Cells& /*cells*/, const Step& /*at*/) const {}
    template <class State>
    STENCIL_FN void close(State& /*state*/, int /*element*/) const {}
    /// Calls `sink.add<Mode, T>(word, number)` for each global result, after a thread's last step.
    template <class State, class Sink>
    STENCIL_FN void finish(const State& /*state*/, const Sink& /*sink*/) const {}
    /// On the host: calls `action(reduction, word)` for each.
    void for_each_total(const auto& /*action*/) const {}
};

/// Notes which numbers of its ghosts an operand has written. Only integers that are written through a map need that.
template <mode Mode, class Form, int Arity>
struct ghost_marker {
    explicit ghost_marker(const use& /*given*/) {}
    STENCIL_FN void mark(index_t /*node*/, int /*component*/) const {}
    static constexpr bool marks = false;
};
template <class Form, int Arity>
    requires(Arity > 0 && std::is_integral_v<element_in<Form>>)
struct ghost_marker<mode::write, Form, Arity> {
    static constexpr bool marks = true;
    unsigned char* bytes;
    index_t first_ghost;

    explicit ghost_marker(const use& given)
        : bytes(given.marks), first_ghost(bytes != nullptr ? given.on->own_nodes : max_index) {}

    STENCIL_DETAIL_INLINE void mark(index_t node, int component) const {
        if (node >= first_ghost) bytes[(node - first_ghost) * component_count<Form> + component] = 1;
    }
};

/// The map of an operand. `Arity` is 0 if it is direct.
template <int Arity>
struct entry_table {
    const int* entries = nullptr;

    entry_table(const use& given, data_place place) {
        if constexpr (Arity > 0) entries = given.through->entries->at(place);
    }

    template <class S>
    STENCIL_DETAIL_INLINE index_t target(index_t element, int n) const {
        return Arity == 0 ? element : S::load(entries + element * Arity + n);
    }
};

}  // namespace stencil::mesh::detail
