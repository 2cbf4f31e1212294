// The loop from one observer to the next, and what it does when an observer has changed what is bound.
#pragma once

#include <algorithm>
#include <exception>

#include "stencil/stepping/loop.hpp"

namespace stencil::detail {

/// What a rank tells the others at a stop. Each flag holds for all if it does for any.
inline constexpr std::uint64_t call_ends = 1, memory_changed = 2, contents_exposed = 4;

/// Passes the memory of the rotating fields on after each step, as a loop with `swap` would, so that a boundary
/// condition that reads a field finds its argument's contents. At the end each has its own memory again.
class field_rotation {
public:
    explicit field_rotation(const time_loop& loop) : loop_(loop), is_needed_(loop.has_open_conditions()) {}
    field_rotation(const field_rotation&) = delete;
    field_rotation& operator=(const field_rotation&) = delete;
    ~field_rotation() {
        for (std::size_t n = 0; n < loop_.owners.size(); ++n)
            for (index_t turn = turns_; turn % std::ssize(loop_.time_levels.sets[n]) != 0; ++turn)
                loop_.owners[n].rotate();
    }

    void turn() {
        if (!is_needed_) return;
        for (const rotating_owners& set : loop_.owners) set.rotate();
        ++turns_;
    }

private:
    const time_loop& loop_;
    bool is_needed_;
    index_t turns_ = 0;
};

/// For two slots of one kind.
inline bool has_same_memory(const bound_slot& a, const bound_slot& b) {
    if (a.is_reduction()) return a.reduction().variable == b.reduction().variable;
    if (const auto* const parts = a.find<bound_parts>())
        return parts->field == b.parts() && parts->identity == b.find<bound_parts>()->identity;
    if (!a.is_array()) return true;
    const bound_array &first = a.array(), &second = b.array();
    return first.at.origin == second.at.origin && first.at.steps == second.at.steps &&
           first.at.memory == second.at.memory && first.place == second.place;
}

/// Whether an observer has given something other memory. Throws `error` if it has changed a shape.
inline bool has_other_memory(const std::vector<bound_slot>& before, const std::vector<bound_slot>& now) {
    if (now.size() != before.size())
        fail("an observer has changed the length of the lists. End the call, and start another with the new ones.");
    bool moved = false;
    for (std::size_t n = 0; n < now.size(); ++n) {
        const bound_slot &a = before[n], &b = now[n];
        if (a.size() != b.size() || a.components() != b.components())
            fail(
                "an observer has changed the shape of '%s' from %td x %td x %td to %td x %td x %td, or its components. "
                "End the call, and start another with the new array.",
                a.name, a.size().i, a.size().j, a.size().k, b.size().i, b.size().j, b.size().k);
        moved = moved || !has_same_memory(a, b);
    }
    return moved;
}

/// `stepper.advance(steps)` does some steps, leaves all as the caller expects it, and returns the step that it has
/// come to. `stepper.agree(flags, failure)` joins the flags of all who take part, or throws on all.
progress run_loop(const time_loop& loop, auto& stepper) {
    const std::vector<bound_slot> bound = loop.observers.empty() ? std::vector<bound_slot>() : loop.find_memory();
    const auto exposure = [&loop] { return loop.exposes_contents() ? contents_exposed : 0; };
    std::uint64_t flags = loop.has_open_conditions() ? stepper.agree(exposure(), nullptr) : 0;
    index_t step = loop.first;
    while (step < loop.steps().upper && (flags & (call_ends | memory_changed)) == 0) {
        const span segment{step, (flags & contents_exposed) != 0 ? step + 1 : loop.next_stop(step)};
        step = stepper.advance(segment);
        if (step < segment.upper || (step < loop.steps().upper && loop.interrupts && loop.interrupts(step)))
            return {step - loop.first};
        const auto is_due = [&](const observer_rule& each) { return loop.time_before(step) % each.period == 0; };
        if (std::ranges::none_of(loop.observers, is_due)) continue;

        std::exception_ptr failure;
        try {
            for (const observer_rule& each : loop.observers)
                if (is_due(each) && !each.goes_on(loop.time_before(step))) flags |= call_ends;
            if (step == loop.steps().upper) flags |= call_ends;
            if ((flags & call_ends) == 0 && has_other_memory(bound, loop.find_memory())) flags |= memory_changed;
        } catch (...) {
            failure = std::current_exception();
        }
        flags = stepper.agree(flags == 0 && failure == nullptr ? exposure() : flags, failure);
    }
    return {step - loop.first, (flags & (call_ends | memory_changed)) == memory_changed};
}

}  // namespace stencil::detail
