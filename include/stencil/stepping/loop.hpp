// A call of `iterate` without its types.
#pragma once

#include <limits>
#include <numeric>

#include "stencil/fill_halo.hpp"
#include "stencil/runtime/time_steps.hpp"
#include "stencil/stepping/sparse_work.hpp"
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

    bool has_open_conditions() const { return std::ranges::any_of(halos, &halo_rule::is_open); }

    /// Whether the contents must be back in the caller's arrays after each step, as a condition may read them there.
    bool exposes_contents() const {
        return has_open_conditions() &&
               std::ranges::any_of(owners, [this](const rotating_owners& set) { return set.is_exposed(members); });
    }

    /// After how many steps all the contents are back in their arrays.
    index_t rotation_period() const {
        index_t period = 1;
        for (const std::vector<int>& set : time_levels.sets) period = std::lcm(period, std::ssize(set));
        return period;
    }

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
    void check(const program& code, const std::vector<bound_slot>& slots) const {
        if (count < 0 || count >= max_index)
            fail("iterate cannot do %td steps. Give it a number from 0 to 2^56 - 1.", count);
        if (first < 0 || first >= max_index)
            fail("the first step cannot be %td. Give it a number from 0 to 2^56 - 1.", first);
        for (const observer_rule& each : observers)
            if (each.period < 1) fail("stencil::every cannot have a period of %td steps. Use 1 or more.", each.period);
        if (blocks.steps < 0 || !all_within(blocks.tile, 0))
            fail(
                "the steps and tile sizes of stencil::hint::time_blocks cannot be negative, or 2^56 or more. Use 0 for "
                "the default.");
        for (const slot_info& slot : code.slots)
            if (slot.kind == slot_kind::step && steps().upper - 1 > std::numeric_limits<int>::max())
                fail("'stencil::step_number' is an int, which cannot count to %td. Use fewer steps.",
                     steps().upper - 1);
        check_series(sparse, steps());
        for (const sparse_rule& rule : sparse)
            for (const bound_slot& slot : slots)
                if (slot.is_reduction()) rule.check_apart(bytes_of(slot.reduction()), true, slot.name);
        for (index_t item = 0; item < std::ssize(slots); item += code.slots.size)
            for (const std::vector<int>& set : time_levels.sets)
                for (const int slot : set) check_alike(slots.begin()[item + set[0]], slots.begin()[item + slot]);
    }

private:
    static void check_alike(const bound_slot& a, const bound_slot& b) {
        if (a.size() != b.size())
            fail(
                "'%s' (%td x %td x %td) and '%s' (%td x %td x %td) rotate, but have different shapes. Give them one "
                "shape.",
                a.name, a.size().i, a.size().j, a.size().k, b.name, b.size().i, b.size().j, b.size().k);
        if (a.components() != b.components())
            fail("'%s' and '%s' rotate, but have %td and %td components. Give them the same number.", a.name, b.name,
                 a.components(), b.components());
    }
};

/// The slot of a program's item that has the array of `slot` after some turns.
inline int source_of(const rotations& time_levels, int count, int slot, index_t turns) {
    return slot - slot % count + time_levels.source(slot % count, turns);
}

/// The swaps that leave each array of a set with what its slot has after some turns. They take the points that all
/// the arrays have.
struct set_swaps {
    std::vector<array_pair> pairs{};
    box points{whole_axis(), whole_axis(), whole_axis()};

    set_swaps(const std::vector<bound_array>& arrays, const dimensions& dims, index_t turns) {
        for (const bound_array& array : arrays) points = intersection(points, own_points(array, array.at.memory));
        const index_t size = std::ssize(arrays);
        std::vector<index_t> held(arrays.size());  // Whose contents each array has.
        for (index_t n = 0; n < size; ++n) held.begin()[n] = n;
        for (index_t n = 0; n < size; ++n) {
            auto wanted = held.begin() + n;
            while (*wanted != (n + size - turns % size) % size) ++wanted;
            if (wanted == held.begin() + n) continue;
            const bound_array &a = arrays.begin()[n], &b = arrays.begin()[wanted - held.begin()];
            for (index_t component = 0; component < a.at.components.count * dims.count(1); ++component)
                pairs.push_back({component_of(a.at, dims, component), component_of(b.at, dims, component), a.element});
            std::swap(*wanted, held.begin()[n]);
        }
    }
};

}  // namespace stencil::detail
