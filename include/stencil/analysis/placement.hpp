// Where the stages really run on one domain, regions and bounds that are given at run time considered. The compiler
// works it out for a huge domain, and a run of a masked program for its own.
#pragma once

#include "stencil/analysis/dataflow.hpp"

namespace stencil::detail {

/// The points to which a stage is limited, counted from a run's first point, which lies at `where.origin`.
constexpr box limits_of(const stage_info& stage, const part& where) {
    const auto range = [](span limits, index_t origin, index_t length) {
        if (limits == plane_limits::none) return whole_axis();
        return moved({level_in(limits.lower, length), level_in(limits.upper, length)}, -origin);
    };
    return {range(stage.plane.i, where.origin.i, where.global_size.i),
            range(stage.plane.j, where.origin.j, where.global_size.j),
            stage.floats() ? whole_axis() : range({stage.lower, stage.upper}, where.origin.k, where.global_size.k)};
}

/// The points that an access touches from the points `from`. One at any level counts for the domain's.
constexpr box reached(const box& from, offset at, bool any_level, const shape& size) {
    if (from.empty()) return {};
    box to = moved(from, {at.i, at.j, at.k});
    if (any_level) to.k = {0, size.k};
    return to;
}

/// Has an entry for each stage.
struct placement {
    slice<box> limits;
    slice<box> runs;  ///< The smallest box that holds all the points where the stage is needed and not ruled out.

    /// Fills `runs` from `limits`. The last two arguments are as in `guarded_points`.
    template <class Integers>
    constexpr void solve(const program& code, const dataflow& flow, const shape& size, const part& where,
                         const Integers& integer_in) const {
        for (int n = 0; n < code.stages.size; ++n) {
            runs[n] = {};
            for (const access& a : code.stages[n].accesses)
                if (a.written && !code.slots[a.slot].temporary)
                    runs[n] = intersection(
                        code.stages[n].writes_halo() ? box_of(code.stages[n].keeps_to.area, size) : box_of(size),
                        limits[n]);
        }
        for (bool changed = true; changed;) {
            changed = false;
            for (const dependence& edge : flow.dependences) {
                const box from =
                    guarded_points(code.stages[edge.reader], edge.guards, runs[edge.reader], where, integer_in);
                box needed = reached(from, edge.at, edge.any_level, size);
                if (needed.empty()) continue;
                if (!code.stages[edge.writer].floats()) needed.k = whole_axis();
                if (code.slots[edge.slot].is_confined() && !code.stages[edge.writer].writes_halo())
                    needed = intersection(needed, box_of(size));
                if (code.stages[edge.writer].in_halo == halo_write::adds)
                    needed = box_of(code.stages[edge.writer].keeps_to.area, size);
                needed = intersection(needed, limits[edge.writer]);
                if (needed.empty() || hull(runs[edge.writer], needed) == runs[edge.writer]) continue;
                runs[edge.writer] = hull(runs[edge.writer], needed);
                // Dependences come by falling reader, except within a sweep.
                changed = changed || code.stages[edge.writer].in_sweep();
            }
        }
    }

    /// The points of a slot that are read.
    template <class Integers>
    constexpr box read_from(const program& code, int slot, const shape& size, const part& where,
                            const Integers& integer_in) const {
        box all{};
        for (int n = 0; n < code.stages.size; ++n)
            for (const access& a : code.stages[n].accesses)
                if (a.slot == slot && a.read)
                    all = hull(all, reached(guarded_points(code.stages[n], a.guards, runs[n], where, integer_in), a.at,
                                            a.any_level, size));
        return all;
    }

    /// Narrows the `limits` of the adjoint that starts at stage `first`, given its original's placement.
    template <class Integers>
    constexpr void follow(const program& code, int first, const placement& original, const shape& size,
                          const part& where, const Integers& integer_in) const {
        const program& source = code.stages[first].original->code;
        for (int n = first + 1; n < code.stages.size && code.stages[n].original == nullptr; ++n) {
            const stage_info& stage = code.stages[n];
            const auto [what, number, area] = stage.keeps_to;
            if (what == footing::kind::none || !stage.in_region) continue;
            box points = what == footing::kind::slot ? original.read_from(source, number, size, where, integer_in)
                                                     : original.runs[number];
            if (what == footing::kind::own_points) points = intersection(points, box_of(size));
            for (int writer = 0; what == footing::kind::slot && writer < source.stages.size; ++writer)
                for (const access& a : source.stages[writer].accesses)
                    if (a.slot == number && a.written)
                        points =
                            hull(points, intersection(reached(original.runs[writer], a.at, false, size), box_of(size)));
            if (!stage.floats() && !points.empty()) points.k = whole_axis();
            limits[n] = intersection(limits[n], points);
        }
    }
};

/// The placement on a whole domain that is so large that its ends do not interact.
class huge_placement {
public:
    static constexpr shape size{long_column, long_column, long_column};

    // NOLINTNEXTLINE(misc-no-recursion): an adjoint has the placement of its original.
    constexpr huge_placement(const program& code, const dataflow& flow)
        : code_(code), flow_(flow), limits_(code.stages.size), runs_(code.stages.size) {
        for (int n = 0; n < code.stages.size; ++n) limits_[n] = limits_of(code.stages[n], {{}, size});
        for (int n = 0; n < code.stages.size; ++n)
            if (const original_program* const source = code.stages[n].original; source != nullptr)
                view().follow(code, n, huge_placement(source->code, source->flow).view(), size, {{}, size},
                              no_integers);
        view().solve(code, flow, size, {{}, size}, no_integers);
    }

    /// How far a slot is read beyond the domain.
    constexpr extent extent_of(int slot) const {
        const box read = view().read_from(code_, slot, size, {{}, size}, no_integers);
        if (read.empty()) return {};
        const auto beyond = [](span s) {
            return extent::range{static_cast<int>(least<index_t>(s.lower, 0)),
                                 static_cast<int>(greatest<index_t>(s.upper - long_column, 0))};
        };
        return {beyond(read.i), beyond(read.j), beyond(read.k)};
    }

    /// Looks for a read of a temporary that leaves the regions of all its writers.
    constexpr verdict check() const {
        // The dependences of one read are consecutive.
        for (int first = 0, last = 0; first < flow_.dependences.size; first = last) {
            const dependence& edge = flow_.dependences[first];
            while (last < flow_.dependences.size && flow_.dependences[last].read == edge.read) ++last;
            const box from =
                guarded_points(code_.stages[edge.reader], edge.guards, runs_[edge.reader], {{}, size}, no_integers);
            // Bounds that are given at run time may keep the read to what was written. If not, it finds zero.
            if (!edge.weak && !code_.stages[edge.reader].region_varies() &&
                !covered({&edge, last - first}, reached(from, edge.at, false, size)))
                return {fault::reads_outside_region, edge.reader, edge.slot};
        }
        return {};
    }

private:
    constexpr placement view() const { return {{limits_.begin(), limits_.size()}, {runs_.begin(), runs_.size()}}; }

    /// A gap starts at the box's own lower bound or at a writer's upper one, along both axes.
    constexpr bool covered(slice<const dependence> edges, const box& wanted) const {
        for (const dependence& edge : edges)
            if (!code_.stages[edge.writer].in_region) return true;
        for (int a = -1; a < edges.size && !wanted.empty(); ++a)
            for (int b = -1; b < edges.size; ++b) {
                const index_t i = a < 0 ? wanted.i.lower : limits_[edges[a].writer].i.upper;
                const index_t j = b < 0 ? wanted.j.lower : limits_[edges[b].writer].j.upper;
                bool gap = wanted.i.holds(i) && wanted.j.holds(j);
                for (const dependence& edge : edges)
                    gap = gap && !(limits_[edge.writer].i.holds(i) && limits_[edge.writer].j.holds(j));
                if (gap) return false;
            }
        return true;
    }

    program code_;
    dataflow flow_;
    buffer<box> limits_;
    buffer<box> runs_;
};

/// All that the analysis has against a program.
template <class Lowered>
constexpr verdict verdict_on() {
    constexpr dataflow flow = dataflow_of<Lowered>;
    if constexpr (Lowered::masked && flow.refusal.what == fault::none)
        return huge_placement(Lowered::code, flow).check();
    else
        return flow.refusal;
}

}  // namespace stencil::detail
