// Which writes a read of a temporary can see.
#pragma once

#include <initializer_list>

#include "stencil/ir/program.hpp"

namespace stencil::detail {

/// The shortest column in which no interval's bound from the start crosses one from the end.
constexpr index_t shortest_for_intervals(const program& code) {
    index_t from_start = 0;
    index_t from_end = 0;
    for (const stage_info& stage : code.stages)
        for (const index_t level : {stage.lower, stage.upper}) {
            if (is_from_end(level))
                from_end = greatest(from_end, long_column - level);
            else
                from_start = greatest(from_start, level);
        }
    return greatest<index_t>(from_start + from_end, 1);
}

/// The stages whose writes reach one read.
struct sources {
    buffer<int> stages{};
    bool certain = false;          ///< Every point that is read was assigned, whatever the data.
    index_t shortest = no_column;  ///< The shortest column in which every point may have been.
};

/// All the writes of a program, indexed for looking back from a read.
class write_history {
public:
    constexpr explicit write_history(const program& code)
        : code_(code), shortest_(shortest_for_intervals(code)), latest_(code.slots.size, -1) {
        for (int stage = 0; stage < code.stages.size; ++stage)
            for (const access& a : code.stages[stage].accesses) {
                if (!a.written) continue;
                const bool has_gaps = code.stages[stage].in_region || code.stages[stage].in_halo == halo_write::adds ||
                                      (code.slots[a.slot].hint == confined && !code.stages[stage].writes_halo());
                writes_.add(
                    {stage, a.any_level ? any_offset : a.at.k, a.component, a.certain && !has_gaps, latest_[a.slot]});
                latest_[a.slot] = writes_.size() - 1;
            }
    }

    /// Whether nothing can have written the points that `stage` writes in `slot`. It then sets them to zero where it
    /// does not assign them.
    constexpr bool is_first(int stage, int slot) const {
        const stage_info& writer = code_.stages[stage];
        if (writer.varies() || writer.in_halo == halo_write::adds || code_.slots[slot].flat) return false;
        for (int n = latest_[slot]; n >= 0; n = writes_[n].earlier) {
            const write& w = writes_[n];
            if (w.dk != 0) return false;
            if (w.stage < stage && (writer.floats() || reaches(w, writer.interval())) && also_writes(stage, slot, w))
                return false;
        }
        return true;
    }

    /// What `reader` finds by the access `a`, when it runs on the levels `on`.
    constexpr sources sources_of(int reader, const access& a, const levels& on) const {
        if (code_.spans_column(a)) return sources_in_column(reader, a);
        const levels wanted = shifted(on, {a.at.k, a.at.k});
        sources found;
        buffer<levels> maybe;
        buffer<levels> surely;
        bool anywhere = false;
        // The order of the stages does not tell when a write at an offset lands, so nothing hides those.
        for (int n = latest_[a.slot]; n >= 0; n = writes_[n].earlier) {
            const write& w = writes_[n];
            if (w.component != a.component || (found.certain && w.dk == 0) || !precedes(w, reader, a.at.k) ||
                !reaches(w, wanted))
                continue;
            found.stages.add(w.stage);
            const stage_info& writer = code_.stages[w.stage];
            const bool assigns = w.dk == 0 && (w.certain || is_first(w.stage, a.slot));
            if (writer.floats()) {
                anywhere = true;
                found.certain = assigns;
                continue;
            }
            maybe.add(w.dk == any_offset ? whole_column : shifted(writer.interval(), {w.dk, w.dk}));
            if (!assigns) continue;
            surely.add(writer.interval());
            found.certain = shortest_to_cover({surely.begin(), surely.size()}, wanted) <= shortest_;
        }
        found.shortest = anywhere ? 0 : shortest_to_cover({maybe.begin(), maybe.size()}, wanted);
        return found;
    }

    /// Whether a stage up to `last` changes a point after `reader` has read it by the access `a`.
    constexpr bool overwritten(int reader, const access& a, int last) const {
        for (int n = latest_[a.slot]; n >= 0; n = writes_[n].earlier) {
            const write& w = writes_[n];
            const bool before = code_.spans_column(a) || w.dk == any_offset
                                    ? w.stage < reader && !share_sweep(w.stage, reader)
                                    : precedes(w, reader, a.at.k);
            if (w.stage <= last && !before) return true;
        }
        return false;
    }

    constexpr bool is_written(int slot) const { return latest_[slot] >= 0; }

    /// The last stage before `stage` that writes `slot`, or -1.
    constexpr int writer_before(int stage, int slot) const {
        for (int n = latest_[slot]; n >= 0; n = writes_[n].earlier)
            if (writes_[n].stage < stage) return writes_[n].stage;
        return -1;
    }

private:
    /// Of a write at a computed level.
    static constexpr int any_offset = 1 << 30;

    struct write {
        int stage = 0;
        int dk = 0;
        int component = 0;
        bool certain = false;
        int earlier = -1;  ///< The write to the same slot before this one.
    };

    constexpr bool also_writes(int stage, int slot, const write& w) const {
        if (code_.slots[slot].dims.rank == 0) return true;
        for (const access& a : code_.stages[stage].accesses)
            if (a.written && a.slot == slot && a.component == w.component) return true;
        return false;
    }

    constexpr bool share_sweep(int a, int b) const {
        return code_.stages[a].pass == code_.stages[b].pass && code_.stages[a].in_sweep();
    }

    /// Which level is read is not known, so any writer will do, and what none wrote is zero.
    constexpr sources sources_in_column(int reader, const access& a) const {
        sources found;
        for (int n = latest_[a.slot]; n >= 0; n = writes_[n].earlier) {
            const write& w = writes_[n];
            const bool beside = share_sweep(w.stage, reader);
            if (w.component != a.component || (w.stage >= reader && !beside) || (found.certain && w.dk == 0)) continue;
            found.stages.add(w.stage);
            found.shortest = 0;
            if (!beside && a.any_level && w.dk == 0 && w.certain && !code_.stages[w.stage].limited)
                found.certain = true;
        }
        return found;
    }

    constexpr bool precedes(const write& w, int reader, int dk) const {
        if (!share_sweep(w.stage, reader) || w.dk == dk) return w.stage < reader;
        return w.dk == any_offset || (w.dk > dk) == (code_.stages[reader].direction == order::forward);
    }

    constexpr bool reaches(const write& w, const levels& wanted) const {
        const stage_info& writer = code_.stages[w.stage];
        return writer.floats() || w.dk == any_offset ||
               may_meet(shifted(writer.interval(), {w.dk, w.dk}), wanted, shortest_);
    }

    program code_;
    index_t shortest_;
    buffer<int> latest_;
    buffer<write> writes_;
};

}  // namespace stencil::detail
