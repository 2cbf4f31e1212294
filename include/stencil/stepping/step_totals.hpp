// Keeps the results of the reductions on one place from step to step, so that their variables get them once, at a stop.
#pragma once

#include <list>

#include "stencil/runtime/pending_reduction.hpp"
#include "stencil/stepping/checked_run.hpp"
#include "stencil/stepping/resets.hpp"

namespace stencil::detail {

template <class = void>
class step_totals {
public:
    step_totals(const time_loop& loop, std::list<checked_run<>>& runs, const execution_place& place) : place_(place) {
        index_t bytes = 0;
        for (checked_run<>& each : runs)
            for (int n = 0; n < each.total(); ++n) {
                const auto* const target = each.turns.begin()[n].template find<bound_reduction>();
                if (target == nullptr) continue;
                const bool is_kept =
                    !each.is_idle() && !loop.is_read(each.run.slots.begin()[n].reduction()) &&
                    (place.is_host() ? !loop.has_open_conditions() : !each.job.asynchronous || target->code->is_exact);
                entry& own = all_.emplace_back(entry{&each, n, is_kept, pending_reduction<>(*target), bytes});
                if (is_kept && !place.is_host()) bytes += target->bytes();
                for (auto slot = static_cast<std::size_t>(n); is_kept && place.is_host() && slot < each.turns.size();
                     slot += each.run.slots.size())
                    each.turns[slot].reduction().pending = own.found.parts.data();
            }
        if (bytes > 0) carried_ = memory_block(place.affine_data_place(), bytes, "the reductions");
    }

    /// Whether a device keeps any. Its variable then gets it in the last step before a stop, which waits.
    bool are_carried() const { return carried_.data() != nullptr; }

    /// For the current slots of a run. Returns whether it must wait.
    bool carry(checked_run<>& run, bool is_last) {
        bool waits = false;
        for (entry& own : all_) {
            if (own.run != &run || !own.is_kept || place_.is_host()) continue;
            run.current.begin()[own.slot].reduction().carry = {
                reinterpret_cast<std::uintptr_t>(carried_.data() + own.start), std::exchange(own.has_parts, !is_last),
                !is_last};
            waits = is_last;
        }
        return waits;
    }

    void reset(int variable) {
        for (entry& own : all_) {
            if (own.run->run.variable_of(own.slot) != variable) continue;
            own.found.clear();
            own.has_parts = false;
            const bound_reduction& target = own.run->mapped.begin()[own.slot].reduction();
            // No kernel that is queued writes the variable of one that is kept.
            const bool by_host =
                (own.is_kept || own.run->is_idle()) && host_reaches(target.place) && !is_beyond_host(target.variable);
            reset_variable(by_host ? execution_place::host() : place_, target);
        }
    }

    void finish() {
        for (entry& own : all_)
            if (own.is_kept && place_.is_host()) own.found.finish();
    }

private:
    struct entry {
        checked_run<>* run;
        int slot;
        bool is_kept;               ///< Otherwise something reads its variable, which gets each run's result.
        pending_reduction<> found;  ///< On the host.
        index_t start;              ///< On a device, as is the next.
        bool has_parts = false;
    };

    execution_place place_;
    std::list<entry> all_;
    memory_block carried_;
};

}  // namespace stencil::detail
