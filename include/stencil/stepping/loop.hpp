// A call of `iterate` without its types.
#pragma once

#include <limits>

#include "stencil/fill_halo.hpp"
#include "stencil/language/function.hpp"
#include "stencil/runtime/time_steps.hpp"
#include "stencil/stepping/sparse_rule.hpp"
#include "stencil/stepping/swap.hpp"

namespace stencil::detail {

struct halo_rule {
    int slot;
    side_kinds sides;
    bool is_open;  ///< Some condition of the caller's may read what the steps change.
    /// Fills one side, on the back end, or else on the calling thread.
    std::function<void(int side, const halo_task& task, bool on_backend)> fill;
};

struct observer_rule {
    index_t period;
    std::function<bool(index_t)> goes_on;
};

using word_list = std::vector<std::uintptr_t>;

/// What is bound to the arguments of one set that rotates.
struct rotating_owners {
    /// Whether a condition may have the address of any, as it may of what is no field, or has it among its members.
    std::function<bool(const word_list& members)> is_exposed;
    /// If they are all fields, gives each the memory of the one before it.
    std::function<void()> rotate;
};

/// With lists, a slot stands for that of every item.
struct time_loop {
    index_t first = 0, count = 0;
    const domain* where = nullptr;
    hint::time_blocks blocks{};
    rotations time_levels{};
    std::vector<halo_rule> halos{};
    word_list members{};                ///< Of the caller's conditions.
    std::vector<sparse_rule> sparse{};  ///< Sources come first.
    std::vector<observer_rule> observers{};
    std::function<void(const execution_place&, const std::vector<array_pair>&, const box&)> swap{};
    std::vector<rotating_owners> owners{};  ///< For each set.
    /// Gives the slots of all that is bound, and then the series, as they are now.
    std::function<std::vector<bound_slot>()> find_memory{};
    /// If there is one, it is asked now and then, with the number of the next step, whether to end the call.
    std::function<bool(index_t)> interrupts{};

    bool has_open_conditions() const;

    /// Whether the contents must be back in the caller's arrays after each step, as a condition may read them there.
    bool exposes_contents() const;

    /// After how many steps all the contents are back in their arrays.
    index_t rotation_period() const;

    /// Once `check` has passed.
    span steps() const { return {first, first + count}; }

    /// The step before which the next observer is due, or the end.
    index_t next_stop(index_t step) const {
        index_t stop = steps().upper;
        for (const observer_rule& each : observers) stop = step + least(stop - step, each.period - step % each.period);
        return stop;
    }

    /// No two stops are further apart.
    index_t longest() const {
        index_t most = count;
        for (const observer_rule& each : observers) most = least(most, each.period);
        return most;
    }

    /// Whether anything but the computation writes a slot's array.
    bool changes(int slot) const {
        bool found = time_levels.period_of(slot) > 1;
        for (const halo_rule& rule : halos) found = found || rule.slot == slot;
        for (const sparse_rule& rule : sparse) found = found || (rule.slot == slot && rule.injects);
        return found;
    }

    bool has_points(int slot) const {
        for (const sparse_rule& rule : sparse)
            if (rule.slot == slot) return true;
        return false;
    }

    /// What holds on any place. `slots` has those of one item after another.
    void check(const program& code, const std::vector<bound_slot>& slots) const;

private:
    static void check_alike(const bound_slot& a, const bound_slot& b);
};

/// The steps that were done, and whether the rest must follow with the bindings taken anew.
struct progress {
    index_t steps = 0;
    bool goes_on = false;
};

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/stepping/loop.ipp"
#endif
