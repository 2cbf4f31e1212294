// Cuts the stages into kernels, within which no tile needs what another writes.
//
// A temporary that stays within one kernel is private: each tile computes all that it needs of it, and so overlaps its
// neighbours. Any other slot is shared, and if a kernel writes one, then each tile may read only its own part. A cut
// cures that, but also makes temporaries shared, so the search starts with few cuts and adds more until none is needed.
#pragma once

#include "stencil/plan/parts.hpp"

namespace stencil::detail {

class kernel_cutter {
public:
    constexpr explicit kernel_cutter(draft& plan)
        : d_(plan), count_(plan.code.stages.size), cut_(count_ + 1), lockstep_(count_) {}

    constexpr void cut() {
        if (d_.limits.fuse)
            part_unrelated_passes();
        else
            for (int stage = 0; stage < count_; ++stage) isolate(stage);
        do {
            number_kernels();
            choose_private();
            find_overlaps();
        } while (part_columns() || limit_overlap() || remove_hazards());
    }

private:
    /// Gives a parallel stage a kernel of its own, or a sweep one in lockstep.
    constexpr void isolate(int stage) {
        const bool sweep = d_.code.stages[stage].in_sweep();
        const int first = sweep ? d_.code.pass_begin(stage) : stage;
        const int last = sweep ? d_.code.pass_end(stage) : stage + 1;
        cut_[first] = cut_[last] = true;
        lockstep_[first] = sweep;
    }

    /// Parallel stages and sweeps want tiles of different shapes, so they are joined only to keep a temporary private.
    constexpr void part_unrelated_passes() {
        int before = -1;
        int reach = -1;
        for (int stage = 0; stage < count_; ++stage) {
            if (!d_.is_root(stage)) continue;
            if (before >= 0 && reach < stage && d_.code.stages[before].in_sweep() != d_.code.stages[stage].in_sweep())
                cut_[d_.code.pass_begin(stage)] = true;
            for (const use& u : d_.footprint(stage))
                if (d_.code.slots[u.slot].temporary) reach = greatest(reach, d_.slots[u.slot].last_root);
            before = stage;
        }
    }

    /// A kernel is known by its first stage, until the loops are formed.
    constexpr void number_kernels() {
        while (d_.kernels.size() < count_) d_.kernels.add({});
        for (int stage = 0, kernel = 0; stage < count_; ++stage) {
            if (stage == 0 || cut_[stage]) {
                kernel = stage;
                d_.kernels[kernel] = {.lockstep = lockstep_[stage]};
            }
            d_.stages[stage].kernel = kernel;
            if (d_.is_root(stage) && needs_columns(stage)) d_.kernels[kernel].columns = true;
        }
    }

    constexpr bool needs_columns(int stage) const {
        for (const use& u : d_.footprint(stage))
            if (u.spans_column && d_.history.is_written(u.slot)) return true;
        return d_.code.stages[stage].in_sweep();
    }

    /// Which kind of private home a temporary gets is settled later.
    constexpr void choose_private() {
        for (int n = 0; n < d_.code.slots.size; ++n) {
            slot_plan& slot = d_.slots[n];
            if (!d_.code.slots[n].temporary || slot.first_root < 0) continue;
            const int kernel = d_.stages[slot.first_root].kernel;
            const bool local = d_.limits.fuse && kernel == d_.stages[slot.last_root].kernel && !lockstep_[kernel];
            const bool possible = !d_.limits.no_barriers || d_.kernels[kernel].columns;
            const bool wanted = d_.code.slots[n].hint != home::stored && !d_.code.slots[n].is_confined();
            slot.where = local && possible && wanted ? home::column : home::stored;
        }
        for (int stage = 0; stage < count_ && d_.limits.no_barriers; ++stage)
            for (const use& u : d_.footprint(stage))
                if (d_.is_root(stage) && u.reads && is_horizontal(u.from)) d_.slots[u.slot].where = home::stored;
    }

    constexpr void find_overlaps() {
        buffer<bool> known(count_);
        for (int stage = 0; stage < count_; ++stage) {
            d_.stages[stage].overlap = {};
            for (const use& u : d_.footprint(stage))
                known[stage] = known[stage] || (u.writes && d_.slots[u.slot].shared());
        }
        for (bool changed = true; changed;) {
            changed = false;
            for (const dependence& edge : d_.flow.dependences) {
                if (d_.slots[edge.slot].shared() || !known[edge.reader]) continue;
                stage_plan& writer = d_.stages[edge.writer];
                extent needed = sum(d_.stages[edge.reader].overlap, extent_at(edge.at));
                if (d_.kernels[writer.kernel].columns) needed.k = {};
                if (known[edge.writer]) needed = hull(needed, writer.overlap);
                if (known[edge.writer] && needed == writer.overlap) continue;
                writer.overlap = needed;
                known[edge.writer] = true;
                // Dependences come by falling reader, except within a sweep.
                changed = changed || d_.code.stages[edge.writer].in_sweep();
            }
        }
    }

    /// Cuts before a stage that needs a private temporary of other columns, unless one sweep both writes and reads it.
    constexpr bool part_columns() {
        for (int stage = 0; stage < count_ && d_.limits.private_columns; ++stage) {
            if (!d_.is_root(stage) || !d_.kernels[d_.stages[stage].kernel].columns) continue;
            const int first = d_.code.stages[stage].in_sweep() ? d_.code.pass_begin(stage) : stage;
            for (const use& u : d_.footprint(stage))
                if (!d_.slots[u.slot].shared() && u.reads && is_horizontal(u.from) &&
                    d_.slots[u.slot].first_root < first)
                    return cut_[first] = true;
        }
        return false;
    }

    constexpr bool limit_overlap() {
        for (int stage = count_ - 1; stage >= 0; --stage) {
            const extent& overlap = d_.stages[stage].overlap;
            if (!d_.is_root(stage) || d_.code.stages[stage].in_sweep() || cut_[stage + 1]) continue;
            if (width(overlap.j) - 1 > d_.limits.overlap_j || width(overlap.k) - 1 > d_.limits.overlap_k)
                return cut_[stage + 1] = true;
        }
        return false;
    }

    /// Whether a stage reads one of the caller's fields while it computes a temporary beyond its part of the domain.
    constexpr bool reads_other_parts(int stage, const use& u) const {
        return d_.limits.in_parts && !d_.code.slots[u.slot].temporary && leaves_domain(d_.flow.regions[stage]) &&
               !d_.code.has_halo_write(u.slot, halo_write::adds);
    }

    /// What a stage adds to a halo goes to the part that owns it before any other stage touches that slot. Returns the
    /// last such stage before `stage`, or `stage` itself if one shares its sweep, or -1.
    constexpr int sender_for(int stage, int slot) const {
        const stage_info& own = d_.code.stages[stage];
        if (!d_.limits.in_parts || !d_.flow.slots[slot].in_halo || (own.only_adds() && writes(own, slot))) return -1;
        for (int n = own.in_sweep() ? d_.code.pass_end(stage) - 1 : stage; n >= 0; --n)
            if (d_.code.stages[n].only_adds() && writes(d_.code.stages[n], slot) && leaves_domain(d_.flow.regions[n]))
                return least(n, stage);
        return -1;
    }

    /// Returns whether it found any.
    constexpr bool remove_hazards() {
        buffer<int> last_writer(d_.code.slots.size, -1);
        buffer<int> last_stray(d_.code.slots.size, -1);  // The last stage to read beyond its tile.
        bool found = false;
        for (int stage = 0, start = 0; stage < count_; ++stage) {
            if (cut_[stage]) start = stage;
            if (!d_.is_root(stage) || lockstep_[start]) continue;
            int other = -1;
            for (const use& u : d_.footprint(stage)) {
                if (!d_.slots[u.slot].shared()) continue;
                const extent reach = sum(d_.stages[stage].overlap, u.from);
                const bool whole_columns = d_.kernels[d_.stages[stage].kernel].columns;
                const bool abroad = u.reads && reads_other_parts(stage, u);
                const bool strays = (u.reads && (is_horizontal(reach) || (is_vertical(reach) && !whole_columns))) ||
                                    (abroad && d_.code.stages[stage].in_sweep());
                other = greatest(other, sender_for(stage, u.slot));
                if (abroad) other = greatest(other, last_writer[u.slot]);
                if (u.writes) last_writer[u.slot] = stage;
                if (strays) last_stray[u.slot] = stage;
                if (u.writes) other = greatest(other, last_stray[u.slot]);
                if (strays) other = greatest(other, last_writer[u.slot]);
            }
            if (other < start) continue;
            found = true;
            start = separate(other, stage, start);
        }
        return found;
    }

    /// Puts a barrier between two stages, and returns where the kernel of the second now starts.
    constexpr int separate(int earlier, int stage, int start) {
        const bool sweep = d_.code.stages[stage].in_sweep();
        if (!sweep && earlier == stage) {
            // The conflict comes only from the stage's overlap, which only its readers need.
            cut_[stage + 1] = true;
            return start;
        }
        const int first = sweep ? d_.code.pass_begin(stage) : stage;
        if (earlier >= first) isolate(stage);
        cut_[first] = true;
        return first;
    }

    draft& d_;
    int count_;
    buffer<bool> cut_;       ///< A kernel starts at this stage.
    buffer<bool> lockstep_;  ///< Of the kernel that starts at this stage.
};

}  // namespace stencil::detail
