// The point evaluator that all back ends share. It runs one body as a pure function from loads to cells; the back end
// then stores the cells in its own way.
#pragma once

#include "stencil/codegen/one_lane.hpp"
#include "stencil/codegen/site.hpp"
#include "stencil/codegen/stage_call.hpp"
#include "stencil/codegen/total.hpp"

namespace stencil::detail {

template <class Job, class Body, int Cell>
struct cell_facts : port_facts<Job, Body, Body::value.cells[Cell].port> {
    static constexpr int number = Cell;
    static constexpr int port = Body::value.cells[Cell].port;
    static constexpr int component = Body::value.cells[Cell].component;
    static constexpr bool read = Body::value.cells[Cell].read;
    static constexpr bool kept = Body::value.cells[Cell].kept || Body::value.cells[Cell].gap;
    static constexpr bool stored = Body::value.cells[Cell].stored;
    /// Otherwise it has been loaded, and memory still has its value unless a stage has changed that.
    static constexpr bool must_store =
        Body::is_boundary || (!read && !kept) || !cell_facts::shared || cell_facts::temporary;
    /// The loop passes over points where it must not write this cell.
    static constexpr bool guarded = cell_facts::shared && Job::planned::value.loops[Body::loop].guarded;
    /// It may lie outside its array.
    static constexpr bool clipped = Body::clips && !cell_facts::temporary;

    STENCIL_FN static offset at() {
        constexpr offset result = Body::value.cells[Cell].at;
        return result;
    }

    template <class Lanes>
    STENCIL_FN static auto address(const auto& where, const position& point) {
        const auto array = where.template array<cell_facts::slot>();
        return address_of<typename cell_facts::element, Lanes, cell_facts::depth>(
            array, point, at(), component_shift<typename cell_facts::form>(array, component));
    }
};

/// The cells' numbers are no parameters of the class, as the compiler would copy them all for each cell's functions.
template <class Job, class Body, class Lanes, class Site = site>
class evaluation {
    using all_cells = indices<Body::value.cells.size>;
    using all_calls = indices<Body::value.calls.size>;
    template <int Cell>
    using facts_of = cell_facts<Job, Body, Cell>;
    static constexpr bool in_place = frame<Job, Body, Lanes, Site>::in_place;
    static constexpr bool has_parts = std::is_base_of_v<site, Site>;
    template <int Cell, bool Keeps = has_parts && facts_of<Cell>::reduces>
    struct total_for : std::type_identity<no_total> {};
    template <int Cell>
    struct total_for<Cell, true>
        : std::type_identity<total<typename facts_of<Cell>::entry, Lanes, typename Job::real>> {};

    template <int... Cells>
    static record<typename total_for<Cells>::type...> totals_for(std::integer_sequence<int, Cells...>);

public:
    /// What many evaluations on one level have given to the reductions.
    struct totals {
        decltype(totals_for(all_cells{})) each;

        /// Adds them to the thread's parts.
        STENCIL_DETAIL_INLINE void flush(const site& where, index_t k) { flush(where, k, all_cells{}); }

    private:
        template <int... Cells>
        STENCIL_DETAIL_INLINE void flush([[maybe_unused]] const site& where, [[maybe_unused]] index_t k,
                                         std::integer_sequence<int, Cells...> /*cells*/) {
            (flush_cell<Cells>(where, k), ...);
        }
        template <int Cell, class Facts = facts_of<Cell>>
        STENCIL_DETAIL_INLINE void flush_cell([[maybe_unused]] const site& where, [[maybe_unused]] index_t k) {
            if constexpr (Facts::reduces) item<Cell>(each).flush(where.part<Facts::slot, typename Facts::entry>(k));
        }
    };

    /// Loads and computes at `point`, and in the further lanes at the points that follow it in i.
    STENCIL_DETAIL_INLINE evaluation(const Site& where, position point) : frame_(where, point) {
        compute(all_cells{}, all_calls{});
    }

    /// Stores all lanes. `way.put<Facts>(address, data)` does so for each cell that needs no guard.
    template <class Store>
    STENCIL_DETAIL_INLINE void store_with([[maybe_unused]] Store&& way, [[maybe_unused]] totals& sums) {
        report({0, Lanes::count});
        if constexpr (!in_place) store(way, sums, all_cells{});
    }

    STENCIL_DETAIL_INLINE void store(totals& sums) { store_with(plain_store{}, sums); }
    STENCIL_DETAIL_INLINE void store_some([[maybe_unused]] span lanes, [[maybe_unused]] totals& sums) {
        report(lanes);
        store_some(lanes, sums, all_cells{});
    }

private:
    template <int... Cells, int... Calls>
    STENCIL_DETAIL_INLINE void compute(std::integer_sequence<int, Cells...> /*cells*/,
                                       std::integer_sequence<int, Calls...> /*calls*/) {
        if constexpr (!in_place) (load<Cells>(), ...);
        (call_facts<Calls>::type::run(frame_, {call_facts<Calls>::i, call_facts<Calls>::j, call_facts<Calls>::k}), ...);
    }
    template <class Store, int... Cells>
    STENCIL_DETAIL_INLINE void store([[maybe_unused]] Store& way, [[maybe_unused]] totals& sums,
                                     std::integer_sequence<int, Cells...> /*cells*/) {
        (store<Cells>(way, sums), ...);
    }
    template <int... Cells>
    STENCIL_DETAIL_INLINE void store_some([[maybe_unused]] span lanes, [[maybe_unused]] totals& sums,
                                          std::integer_sequence<int, Cells...> /*cells*/) {
        (store_some<Cells>(lanes, sums), ...);
    }

    template <int... Calls>
    static constexpr bool any_strays(std::integer_sequence<int, Calls...> /*calls*/) {
        return (Job::template stage<Body::value.calls[Calls].stage>::may_stray || ...);
    }
    static constexpr bool may_stray = any_strays(all_calls{});

    /// The lanes that are not stored may have seen what an earlier vector wrote.
    STENCIL_DETAIL_INLINE void report([[maybe_unused]] span lanes) const {
        if constexpr (may_stray)
            if (Lanes::any(Lanes::template convert<bool, int>(frame_.fault))) [[unlikely]]
                for (auto lane = static_cast<int>(lanes.lower); lane < lanes.upper; ++lane)
                    if (const int code = Lanes::at(frame_.fault, lane); code != 0)
                        frame_.where.template report<Job>(Lanes::at(frame_.faulty_stage, lane), code);
    }

    struct plain_store {
        template <class Facts, class Data>
        STENCIL_DETAIL_INLINE static void put(auto address, Data data) {
            Lanes::template store<typename Facts::element>(address, data);
        }
    };

    template <class Facts>
    STENCIL_DETAIL_INLINE auto& data() {
        return frame_.template cell<Facts::port>(Facts::at(), Facts::component);
    }
    template <class Facts>
    STENCIL_DETAIL_INLINE auto address() const {
        return Facts::template address<Lanes>(frame_.where, frame_.point);
    }

    /// Of some lanes, those in which the loop may write the cell: a field in its tile and its array only, and a
    /// temporary also beyond the domain's edge.
    template <class Facts>
    STENCIL_DETAIL_INLINE span permitted(span lanes) const {
        [[maybe_unused]] const Site& where = frame_.where;
        if constexpr (Facts::guarded) {
            const box own = Facts::is_confined ? where.tile : widened(where.tile, {}, where.size);
            lanes = intersection(lanes, lanes_in(own, frame_.point, {0, Facts::at().j}, Lanes::count));
        }
        if constexpr (Facts::clipped && Facts::at().k != 0 && !Facts::in_halo)
            if (!span{0, where.size.k}.holds(frame_.point.k + Facts::at().k)) return {};
        if constexpr (Facts::clipped && !Facts::reduces)
            lanes = intersection(
                lanes, lanes_in(where.template array<Facts::slot>()->memory, frame_.point, Facts::at(), Lanes::count));
        return lanes;
    }

    template <int Cell, class Facts = facts_of<Cell>>
    STENCIL_DETAIL_INLINE void load() {
        using type = typename Facts::element;
        if constexpr (Facts::reduces)
            data<Facts>() = Lanes::broadcast(Facts::entry::identity());
        else if constexpr (Facts::kept && !Facts::read && (Facts::guarded || Facts::clipped))
            data<Facts>() = Lanes::template load_some<type>(address<Facts>(), permitted<Facts>({0, Lanes::count}));
        else if constexpr (Facts::read && Facts::clipped)
            data<Facts>() = Lanes::template load_some<type>(
                address<Facts>(),
                lanes_in(frame_.where.template array<Facts::slot>()->memory, frame_.point, Facts::at(), Lanes::count));
        else if constexpr (Facts::read || Facts::kept)
            data<Facts>() = Lanes::template load<type>(address<Facts>());
        else
            data<Facts>() = typename Lanes::template of<type>{};
    }

    struct skipped_call {
        STENCIL_DETAIL_INLINE static void run(const frame<Job, Body, Lanes, Site>& /*frame*/, offset /*centre*/) {}
    };
    template <int Call>
    struct call_facts {
        static constexpr call made = Body::value.calls[Call];
        static constexpr int i = made.at.i, j = made.at.j, k = made.at.k;
        using type =
            std::conditional_t<made.skipped, skipped_call, stage_call<frame<Job, Body, Lanes, Site>, made.stage>>;
    };

    template <int Cell, class Store, class Facts = facts_of<Cell>>
    STENCIL_DETAIL_INLINE void store([[maybe_unused]] Store& way, [[maybe_unused]] totals& sums) {
        if constexpr (Facts::guarded || Facts::clipped)
            store_some<Cell>({0, Lanes::count}, sums);
        else if constexpr (Facts::reduces)
            contribute<Cell>(data<Facts>(), sums);
        else if constexpr (Facts::stored)
            if (Facts::must_store || frame_.is_changed[Facts::port])
                way.template put<Facts>(address<Facts>(), data<Facts>());
    }

    template <int Cell, class Facts = facts_of<Cell>>
    STENCIL_DETAIL_INLINE void store_some([[maybe_unused]] span lanes, [[maybe_unused]] totals& sums) {
        if constexpr (Facts::reduces) {
            if (lanes = permitted<Facts>(lanes); lanes.size() > 0)
                contribute<Cell>(Lanes::template select<typename Facts::element>(
                                     Lanes::among(lanes), data<Facts>(), Lanes::broadcast(Facts::entry::identity())),
                                 sums);
        } else if constexpr (Facts::stored) {
            Lanes::template store_some<typename Facts::element>(address<Facts>(), data<Facts>(),
                                                                permitted<Facts>(lanes));
        }
    }

    template <int Cell, class Data, class Facts = facts_of<Cell>>
    STENCIL_DETAIL_INLINE void contribute(Data values, [[maybe_unused]] totals& sums) {
        const position first{frame_.point.i, frame_.point.j + Facts::at().j, frame_.point.k};
        if constexpr (has_parts)
            item<Cell>(sums.each).add(values, frame_.where.template part<Facts::slot, typename Facts::entry>(first.k),
                                      first);
        else
            frame_.where.template contribute<Facts::slot>(values, first);
    }

    frame<Job, Body, Lanes, Site> frame_;
};

/// The pieces of the k axis for the root stages from `First` to before `Last`.
template <class Planned, int First, int Last>
inline constexpr auto pieces = pieces_of<2 * (Last - First)>(Planned::value, First, Last);

/// Evaluates and stores the points of one level, one at a time.  With `one_lane` it suits any strides.
template <class Job, class Body, class Lane = one_lane>
STENCIL_DETAIL_INLINE void evaluate_singly(const site& where, span points, span rows, index_t k) {
    if (points.size() <= 0) return;
    typename evaluation<Job, Body, Lane>::totals sums;
    if constexpr (Lane::is_contiguous) {
        for (index_t j = rows.lower; j < rows.upper; ++j)
            for (index_t i = points.lower; i < points.upper; ++i)
                evaluation<Job, Body, Lane>(where, {i, j, k}).store(sums);
    } else {
        // One loop for the whole plane: rows of one point cost no more than others, and the compiler makes one copy.
        for (index_t i = points.lower, j = rows.lower; j < rows.upper;) {
            evaluation<Job, Body, Lane>(where, {i, j, k}).store(sums);
            if (++i == points.upper) {
                i = points.lower;
                ++j;
            }
        }
    }
    sums.flush(where, k);
}

}  // namespace stencil::detail
