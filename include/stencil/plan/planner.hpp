// The planner: its steps in order, and the plan as a constant.
#pragma once

#include "stencil/plan/footprints.hpp"
#include "stencil/plan/homes.hpp"
#include "stencil/plan/inlining.hpp"
#include "stencil/plan/kernels.hpp"
#include "stencil/plan/loops.hpp"

namespace stencil::detail {

template <int Stages, int Slots, int Uses>
struct plan_tables {
    list<stage_plan, Stages> stages;
    list<slot_plan, Slots> slots;
    list<loop_plan, Stages> loops;
    list<phase_plan, Stages> phases;
    list<phase_use, Uses> uses;
    list<kernel_plan, Stages> kernels;
    list<use, Uses> footprints;
    list<int, Stages> footprint_ends;

    constexpr plan_tables(const program& code, const dataflow& flow, const costs& limits) {
        draft d(code, flow, limits);
        inliner(d).choose();
        find_footprints(d);
        kernel_cutter(d).cut();
        loop_fuser(d).fuse();
        collect_uses(d);
        choose_homes(d);

        stages.assign(d.stages);
        slots.assign(d.slots);
        loops.assign(d.loops);
        phases.assign(d.phases);
        uses.assign(d.uses);
        kernels.assign(d.kernels);
        footprints.assign(d.footprints);
        footprint_ends.assign(d.footprint_ends);
    }

    constexpr plan view(const program& code, const dataflow& flow) const {
        return {code,           flow,         all_of(stages),  all_of(slots),      all_of(loops),
                all_of(phases), all_of(uses), all_of(kernels), all_of(footprints), all_of(footprint_ends)};
    }
};

/// `Hardware::limits` holds a back end's costs.
template <class Lowered, class Hardware>
struct planned {
    using lowered = Lowered;
    static constexpr costs limits = Hardware::limits;

    template <int Uses>
    static constexpr plan_tables<Lowered::stages::size, Lowered::slots::size, Uses> tables{
        Lowered::code, dataflow_of<Lowered>, Hardware::limits};

    // Planned once with a guess at the number of uses, and again only if that was too few.
    static constexpr int guess = 4 * Lowered::stages::size + Lowered::slots::size;
    static constexpr plan value =
        tables<greatest(guess, tables<guess>.footprints.size)>.view(Lowered::code, dataflow_of<Lowered>);
};

}  // namespace stencil::detail
