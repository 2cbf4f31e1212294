// Where each stage must run and each slot is touched, found by following reads back from the caller's fields.
#pragma once

#include "stencil/analysis/guarded_reads.hpp"
#include "stencil/analysis/rules.hpp"
#include "stencil/analysis/sources.hpp"

namespace stencil::detail {

/// A stage reads, at an offset, what another wrote to a temporary.
struct dependence {
    int reader = 0, writer = 0, slot = 0;
    offset at{};
    int read = 0;  ///< The same for all the dependences of one access.
    // As in that access.
    bool any_level = false, any_component = false, weak = false;
    unsigned guards = 0;
};

struct slot_flow {
    region read{};
    region written{};
    bool zeroed = false;     ///< A read may find a point that was not assigned, so the memory must start as zeros.
    bool used = false;       ///< Not all its reads are weak.
    bool any_level = false;  ///< Some read finds its level at run time. It counts as one of the whole column.
    bool at_levels = false;  ///< Some access does not.
    bool indexed = false;    ///< Some access has an index in [].
    bool in_halo = false;    ///< It is an argument that an adjoint writes beyond the domain.
};

/// Lists have an entry for each stage or slot.
struct dataflow {
    slice<const region> regions;  ///< Empty for a dead stage.
    slice<const slot_flow> slots;
    slice<const dependence> dependences;  ///< By falling pass of the reader.
    index_t shortest_column = 1;
    verdict refusal{};
};

struct original_program {
    program code;
    dataflow flow;
};

class dataflow_solver {
public:
    buffer<region> regions;
    buffer<slot_flow> slots;
    buffer<dependence> dependences;
    index_t shortest_column;
    verdict refusal;

    constexpr explicit dataflow_solver(const program& code)
        : regions(code.stages.size),
          slots(code.slots.size),
          shortest_column(shortest_for_intervals(code)),
          code_(code),
          history_(code),
          linked_(code.stages.size) {
        for (int n = 0; n < code.stages.size && refusal.what == fault::none; ++n) refusal = check_stage(code, n);
        if (refusal.what != fault::none) return;

        const bool has_effect = start_from_fields();
        for (int last = code.stages.size; last > 0 && refusal.what == fault::none;) {
            const int first = code.pass_begin(last - 1);
            solve_pass(first, last);
            last = first;
        }
        for (int n = 0; n < code.stages.size && refusal.what == fault::none; ++n)
            regions[n].empty() ? check_dead(n) : note_accesses(n);
        for (const stage_info& stage : code.stages)
            if (stage.original != nullptr)
                shortest_column = greatest(shortest_column, stage.original->flow.shortest_column);
        if (!has_effect && refusal.what == fault::none) refusal.what = fault::writes_no_field;
    }

private:
    constexpr bool start_from_fields() {
        bool any = false;
        for (int n = 0; n < code_.stages.size; ++n)
            for (const access& a : code_.stages[n].accesses) {
                if (!a.written || code_.slots[a.slot].temporary) continue;
                any = true;
                if (code_.stages[n].writes_halo()) {
                    regions[n] = code_.stages[n].keeps_to.area;
                    continue;
                }
                regions[n].levels = code_.stages[n].interval();
                const levels target = shifted(regions[n].levels, {a.at.k, a.at.k});
                const levels column = whole_column;
                if (!code_.stages[n].varies())
                    shortest_column = greatest(shortest_column, shortest_to_cover({&column, 1}, target));
            }
        return any;
    }

    /// In a sweep a stage may need a later one, from an earlier level. Without a cycle that drifts sideways, the
    /// regions settle within one round for each stage.
    constexpr void solve_pass(int first, int last) {
        const int own = dependences.size();
        for (int round = 0; round <= last - first + 1; ++round) {
            int unsettled = -1;
            const int known = dependences.size();
            for (int d = own; d < known; ++d)
                if (widen_writer(dependences[d])) unsettled = d;
            for (int n = last - 1; n >= first; --n)
                if (!regions[n].empty() && !linked_[n]) link(n);
            if (!code_.stages[first].in_sweep() || (unsettled < 0 && dependences.size() == known)) return;
            if (dependences.size() != known) round = -1;
            if (round > last - first) refuse_growth(own);
        }
    }

    /// Blames a read at a horizontal offset whose writer is still growing.
    constexpr void refuse_growth(int own) {
        for (int d = own; d < dependences.size(); ++d) {
            const dependence edge = dependences[d];
            const bool sideways = edge.at.i != 0 || edge.at.j != 0;
            const bool inside = code_.stages[edge.writer].pass == code_.stages[edge.reader].pass;
            if (widen_writer(edge) && inside && (sideways || refusal.what == fault::none))
                refusal = {fault::extent_grows, edge.reader, edge.slot};
        }
    }

    constexpr void link(int reader) {
        linked_[reader] = true;
        regions[reader].levels = simplified(regions[reader].levels, shortest_column);
        for (const access& a : code_.stages[reader].accesses) {
            if (!code_.slots[a.slot].temporary) continue;
            if (a.written && (a.at.k != 0 || code_.spans_column(a))) slots[a.slot].zeroed = true;
            if (!a.read) continue;
            const sources found = history_.sources_of(reader, a, regions[reader].levels);
            const index_t shortest = a.weak                        ? 0
                                     : found.shortest != no_column ? found.shortest
                                                                   : shortest_for_needs(reader, a, reader, 0);
            if (shortest == no_column)
                refusal = {fault::reads_unwritten_temporary, reader, a.slot};
            else
                shortest_column = greatest(shortest_column, shortest);
            if (!found.certain) slots[a.slot].zeroed = true;
            const int read = dependences.size();
            for (const int writer : found.stages)
                widen_writer(dependences.add(
                    {reader, writer, a.slot, a.at, read, a.any_level, a.any_component, a.weak, a.guards}));
        }
    }

    /// A region is a hull, and may span levels on which nothing needs `reader`. This looks at just those on which
    /// `stage` does, through reads that add up to `shift` levels.
    constexpr index_t shortest_for_needs(int reader, const access& a, int stage, int shift) const {
        const stage_info& info = code_.stages[stage];
        bool own_levels = !info.floats();
        for (const access& w : info.accesses) own_levels = own_levels || (w.written && !code_.slots[w.slot].temporary);
        index_t shortest = 0;
        if (own_levels) {
            const sources found = history_.sources_of(
                reader, a, guarded_levels(code_.stages[reader], a, shifted(info.interval(), {shift, shift})));
            // Bounds that are given at run time may keep the read to what was written. If not, it finds zero.
            shortest = info.varies() && found.stages.size() > 0 ? 0 : found.shortest;
        }
        for (const dependence& edge : dependences) {
            if (!info.floats() || edge.writer != stage || shortest == no_column) continue;
            shortest =
                greatest(shortest, edge.any_level
                                       ? history_.sources_of(reader, a, shifted(whole_column, {shift, shift})).shortest
                                       : shortest_for_needs(reader, a, edge.reader, shift + edge.at.k));
        }
        return shortest;
    }

    /// A stage that nothing needs runs on no levels, but is still wrong if it reads what is written on none.
    constexpr void check_dead(int n) {
        for (const access& a : code_.stages[n].accesses)
            if (a.read && !a.weak && code_.slots[a.slot].temporary &&
                history_.sources_of(n, a, code_.stages[n].interval()).stages.size() == 0)
                refusal = {fault::reads_unwritten_temporary, n, a.slot};
    }

    /// Where a stage reads. On the rest of its region, one that keeps to some points only clears its temporaries.
    constexpr region working_region(int n) const {
        const stage_info& stage = code_.stages[n];
        if (stage.keeps_to.what == footing::kind::none || !stage.in_region) return regions[n];
        return {stage.keeps_to.area.plane, stage.floats() ? stage.keeps_to.area.levels : regions[n].levels};
    }

    /// Returns whether the writer's region changed.
    constexpr bool widen_writer(const dependence& edge) {
        region needed = shifted(working_region(edge.reader), extent_at(edge.at));
        if (edge.any_level) needed.levels = whole_column;
        if (!code_.stages[edge.writer].floats()) needed.levels = code_.stages[edge.writer].interval();
        if (code_.slots[edge.slot].is_confined() && !code_.stages[edge.writer].writes_halo())
            needed = {{}, code_.stages[edge.writer].interval()};
        if (code_.stages[edge.writer].in_halo == halo_write::adds) needed = code_.stages[edge.writer].keeps_to.area;
        const region before = regions[edge.writer];
        return (regions[edge.writer] = hull(before, needed)) != before;
    }

    constexpr void note_accesses(int n) {
        for (const access& a : code_.stages[n].accesses) {
            region touched = shifted(a.written ? regions[n] : working_region(n), extent_at(a.at));
            if (code_.spans_column(a)) touched.levels = whole_column;
            if (a.in_column && !code_.slots[a.slot].temporary && is_horizontal(regions[n].plane))
                refusal = {fault::column_beyond_domain, n, a.slot};
            slot_flow& slot = slots[a.slot];
            slot.used = slot.used || (a.read && !a.weak);
            (a.any_level ? slot.any_level : slot.at_levels) = true;
            slot.indexed = slot.indexed || a.indices.rank > 0;
            if (a.read) slot.read = hull(slot.read, touched);
            if (!a.written) continue;
            const bool is_temporary = code_.slots[a.slot].temporary;
            slot.in_halo = slot.in_halo || (!is_temporary && code_.stages[n].writes_halo());
            if (!is_temporary && !code_.stages[n].writes_halo()) touched = {{}, whole_column};
            slot.written = hull(slot.written, touched);
        }
    }

    program code_;
    write_history history_;
    buffer<bool> linked_;
};

template <int Stages, int Slots, int Dependences>
struct dataflow_tables {
    list<region, Stages> regions;
    list<slot_flow, Slots> slots;
    list<dependence, Dependences> dependences;
    index_t shortest_column = 1;
    verdict refusal;

    constexpr explicit dataflow_tables(const program& code) {
        const dataflow_solver solved(code);
        regions.assign(solved.regions);
        slots.assign(solved.slots);
        dependences.assign(solved.dependences);
        shortest_column = solved.shortest_column;
        refusal = solved.refusal;
    }
    constexpr dataflow view() const {
        return {all_of(regions), all_of(slots), all_of(dependences), shortest_column, refusal};
    }
};

template <class Lowered, int Dependences = 6 * Lowered::stages::size>
inline constexpr dataflow_tables<Lowered::stages::size, Lowered::slots::size, Dependences> dataflow_tables_of{
    Lowered::code};

/// Solved once with a guess at the number of dependences, and again only if that was too few.
template <class Lowered>
inline constexpr dataflow dataflow_of =
    dataflow_tables_of<Lowered, greatest(6 * Lowered::stages::size, dataflow_tables_of<Lowered>.dependences.size)>.view();

}  // namespace stencil::detail
