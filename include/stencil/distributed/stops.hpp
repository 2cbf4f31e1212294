// Where a run must stop for an exchange, because it reads beyond its part what it has just written.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "stencil/distributed/reach.hpp"
#include "stencil/plan/parts.hpp"

namespace stencil::detail {

class stop_list {
public:
    /// The halos of a slot go on some levels. Those that an adjoint has added to go back, on all.
    struct refresh {
        int slot;
        span levels;
    };

    std::vector<std::vector<refresh>> stops;  ///< In the order in which a back end meets them.

    stop_list() = default;

    /// `wanted` has what is exchanged of each slot.
    stop_list(const plan& p, const std::vector<reach>& wanted, index_t nk)
        : after_(std::make_unique<bool[]>(static_cast<std::size_t>(p.phases.size))),
          reads_(wanted.size(), {p.phases.size, -1}),
          first_refresh_(wanted.size(), p.phases.size) {
        for (int phase = 0; phase < p.phases.size; ++phase)
            for (const phase_use& u : p.uses_of(p.phases[phase]))
                if (wanted.begin()[u.what.slot] != reach{} && u.what.reads &&
                    beyond_part(p.code, u.touched.area) != extent{})
                    reads_.begin()[u.what.slot] = {least(reads_.begin()[u.what.slot].lower, phase), phase};
        // What has been added to a halo goes to its owner before any other use of that slot.
        for (int n = 0; n < p.stages.size; ++n)
            for (const use& u : p.footprint(n))
                if (const stage_info& stage = p.code.stages[n]; p.stages[n].kind == role::root &&
                                                                returns_halo(p.code, p.flow, u.slot) &&
                                                                (!stage.only_adds() || !u.writes))
                    reads_.begin()[u.slot] = {0, p.stages[n].phase};
        for (const kernel_plan& kernel : p.kernels) kernel.lockstep ? add_levels(p, kernel, nk) : add_kernel(p, kernel);
    }

    /// As in `exchange_stops`.
    const bool* after() const { return after_.get(); }

    /// Whether the halo that a slot has at the start is never read.
    bool refreshes_first(int slot) const {
        return after_ != nullptr && first_refresh_.begin()[slot] < reads_.begin()[slot].lower;
    }

private:
    static bool changes_copies(const plan& p, const phase_use& u) {
        return u.what.writes &&
               (!returns_halo(p.code, p.flow, u.what.slot) || beyond_part(p.code, u.written.area) != extent{});
    }

    void add_kernel(const plan& p, const kernel_plan& kernel) {
        const int last = kernel.last_phase - 1;
        std::vector<refresh> all;
        for (const phase_use& u : p.uses_of(kernel)) {
            const int slot = u.what.slot;
            if (!changes_copies(p, u) || reads_.begin()[slot].upper <= last ||
                std::ranges::count(all, slot, &refresh::slot) > 0)
                continue;
            all.push_back({slot, whole_axis()});
            first_refresh_.begin()[slot] = least(first_refresh_.begin()[slot], last);
        }
        add(last, std::move(all));
    }

    void add_levels(const plan& p, const kernel_plan& kernel, index_t nk) {
        for (index_t level = 0; level < nk; ++level)
            for (int phase = kernel.first_phase; phase < kernel.last_phase; ++phase) {
                const index_t k = p.phases[phase].direction == order::backward ? nk - 1 - level : level;
                std::vector<refresh> all;
                for (const phase_use& u : p.uses_of(p.phases[phase]))
                    if (changes_copies(p, u) && reads_.begin()[u.what.slot].upper >= kernel.first_phase)
                        all.push_back({u.what.slot, u.what.spans_column
                                                        ? whole_axis()
                                                        : span{k + u.what.to.k.lower, k + u.what.to.k.upper + 1}});
                add(phase, std::move(all));
            }
    }

    void add(int phase, std::vector<refresh> all) {
        if (all.empty()) return;
        after_[static_cast<std::size_t>(phase)] = true;
        stops.push_back(std::move(all));
    }

    std::unique_ptr<bool[]> after_;
    std::vector<extent::range> reads_;  ///< For each slot, the first and the last phase that read its halo.
    std::vector<int> first_refresh_;
};

}  // namespace stencil::detail
