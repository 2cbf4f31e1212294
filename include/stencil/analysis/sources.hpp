// Which writes a read of a temporary can see.
#pragma once

#include <initializer_list>

#include "stencil/analysis/program.hpp"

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
                writes_.add({stage, a.at.k, a.certain, latest_[a.slot]});
                latest_[a.slot] = writes_.size() - 1;
            }
    }

    /// Whether nothing can have written the points that `stage` writes in `slot`, which are therefore zero.
    constexpr bool is_first(int stage, int slot) const {
        const stage_info& writer = code_.stages[stage];
        for (int n = latest_[slot]; n >= 0; n = writes_[n].earlier) {
            const write& w = writes_[n];
            if (w.dk != 0) return false;
            if (w.stage < stage && (writer.floats() || reaches(w, writer.interval()))) return false;
        }
        return true;
    }

    /// What `reader` finds in `slot` at an offset of `dk`, when it runs on the levels `on`.
    constexpr sources sources_of(int reader, int slot, int dk, const levels& on) const {
        const levels wanted = shifted(on, {dk, dk});
        sources found;
        buffer<levels> maybe;
        buffer<levels> surely;
        bool anywhere = false;
        // The order of the stages does not tell when a write at an offset lands, so nothing hides those.
        for (int n = latest_[slot]; n >= 0; n = writes_[n].earlier) {
            const write& w = writes_[n];
            if ((found.certain && w.dk == 0) || !precedes(w, reader, dk) || !reaches(w, wanted)) continue;
            found.stages.add(w.stage);
            const stage_info& writer = code_.stages[w.stage];
            const bool assigns = w.dk == 0 && (w.certain || is_first(w.stage, slot));
            if (writer.floats()) {
                anywhere = true;
                found.certain = assigns;
                continue;
            }
            maybe.add(shifted(writer.interval(), {w.dk, w.dk}));
            if (!assigns) continue;
            surely.add(writer.interval());
            found.certain = shortest_to_cover({surely.begin(), surely.size()}, wanted) <= shortest_;
        }
        found.shortest = anywhere ? 0 : shortest_to_cover({maybe.begin(), maybe.size()}, wanted);
        return found;
    }

    /// Whether a stage up to `last` changes a point of `slot` after `reader` has read it at an offset of `dk`.
    constexpr bool overwritten(int reader, int slot, int dk, int last) const {
        for (int n = latest_[slot]; n >= 0; n = writes_[n].earlier)
            if (writes_[n].stage <= last && !precedes(writes_[n], reader, dk)) return true;
        return false;
    }

    /// Whether `slot` has just one write.
    constexpr bool written_once(int slot) const { return writes_[latest_[slot]].earlier < 0; }

private:
    struct write {
        int stage = 0;
        int dk = 0;
        bool certain = false;
        int earlier = -1;  ///< The write to the same slot before this one.
    };

    constexpr bool precedes(const write& w, int reader, int dk) const {
        const stage_info& stage = code_.stages[reader];
        if (code_.stages[w.stage].pass != stage.pass || !stage.in_sweep() || w.dk == dk) return w.stage < reader;
        return (w.dk > dk) == (stage.direction == order::forward);
    }

    constexpr bool reaches(const write& w, const levels& wanted) const {
        const stage_info& writer = code_.stages[w.stage];
        return writer.floats() || may_meet(shifted(writer.interval(), {w.dk, w.dk}), wanted, shortest_);
    }

    program code_;
    index_t shortest_;
    buffer<int> latest_;
    buffer<write> writes_;
};

}  // namespace stencil::detail
