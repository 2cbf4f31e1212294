// The slots of a call on one place, checked for each rotation of their time levels.
#pragma once

#include "stencil/data/overlap_search.hpp"
#include "stencil/stepping/loop.hpp"
#include "stencil/stepping/set_swaps.hpp"
#include "stencil/stepping/step_job.hpp"

namespace stencil::detail {

template <class = void>
class checked_time_levels {
public:
    shape size{};       ///< All zeros if the runs have nothing to do.
    position origin{};  ///< From which the checked slots count.
    std::vector<box> runs;
    /// For one turn after another, until each array has been in each slot of its set: the slots of all the items.
    std::vector<bound_slot> turns;

    /// `given` has the slots of one item after another. Throws `error` if any step would be refused.
    checked_time_levels(const time_loop& loop, const program& code, const dataflow& flow,
                        const std::vector<bound_slot>& given, const execution_place& place, call_check check)
        : origin(loop.where != nullptr ? loop.where->origin : position{}),
          runs(2 * static_cast<std::size_t>(code.stages.size)),
          loop_(loop),
          code_(code),
          flow_(flow),
          given_(given),
          total_(static_cast<int>(given.size())) {
        index_t count = 1;
        for (int n = 0; n < total_; ++n) {
            periods_.push_back(loop.time_levels.period_of(n % code.slots.size));
            count = greatest(count, periods_.back());
        }
        for (index_t turn = 0; turn < count && total_ > 0; ++turn)
            check_turn(turn, {loop.where, nullptr, place}, check);
        if (size.i == 0) origin = {};
        for (int n = 0; n < total_; ++n) check_alone(n, place);
        check_changed_apart();
        for (const halo_rule& rule : loop.halos)
            for (int n = rule.slot; n < total_; n += code.slots.size)
                for (index_t turn = 0; turn < periods_.begin()[n]; ++turn)
                    if (!box_of(array_in(n, turn).size).empty())
                        check_halo(array_in(n, turn), dims_of(n), nullptr, rule.sides, place);
    }

    /// What the caller bound to the argument whose contents a slot has after some turns.
    const bound_slot& slot_after(int slot, index_t turn) const {
        return given_.begin()[source_of(loop_.time_levels, code_.slots.size, slot, turn)];
    }
    const bound_array& array_in(int slot, index_t turn) const { return slot_after(slot, turn).array(); }
    const dimensions& dims_of(int slot) const { return code_.slots[slot % code_.slots.size].dims; }

    /// Takes a step's slots from `from`, which is `turns` or a copy of it.
    void arrange(const std::vector<bound_slot>& from, index_t turn, index_t step, bound_slot* slots) const {
        for (int n = 0; n < total_; ++n) {
            slots[n] = from.begin()[turn % periods_.begin()[n] * total_ + n];
            if (code_.slots[n % code_.slots.size].kind == slot_kind::step) set_step_number(slots[n], step);
        }
    }

    /// A checked slot in its array's own indices.
    bound_array whole_array(const bound_slot& slot) const {
        bound_array array = slot.array();
        move_origin(array, negated(origin));
        return array;
    }

private:
    void check_turn(index_t turn, const request& asked, call_check check) {
        for (int n = 0; n < total_; ++n) {
            turns.push_back(slot_after(n, turn));
            turns.back().name = given_.begin()[n].name;
        }
        const int stages = code_.stages.size;
        try {
            size = check({turns.data() + turn * total_, total_}, asked,
                         {{runs.data() + stages, stages}, {runs.data(), stages}});
        } catch (const error& fault) {
            if (turn == 0) throw;
            throw error(with_rotation(fault.what(), turn));
        }
    }

    std::string with_rotation(std::string words, index_t turn) const {
        words.append(" That is once the arrays have rotated:");
        for (int n = 0; n < code_.slots.size; ++n)
            if (const bound_slot& array = slot_after(n, turn); array.name != given_.begin()[n].name)
                words.append(" '")
                    .append(given_.begin()[n].name)
                    .append("' has that of '")
                    .append(array.name)
                    .append("',");
        words.back() = '.';
        return words.append(" Each array of a set must suit all of its arguments.");
    }

    /// All that a call may touch of an array, in its own indices.
    byte_array bytes_used(int n) const {
        const bound_array& array = given_.begin()[n].array();
        const int slot = n % code_.slots.size;
        box points = moved(turns.begin()[n].array().touched, origin);
        if (loop_.has_points(slot)) points = hull(points, box_of(array.size));
        bool with_halo = periods_.begin()[n] > 1;
        for (const halo_rule& rule : loop_.halos) with_halo = with_halo || rule.slot == slot;
        return bytes_of(array, dims_of(n), own_points(array, with_halo ? array.at.memory : points));
    }

    bool is_written(int n) const { return !flow_.slots[n % code_.slots.size].written.empty(); }

    /// The runs have been checked against each other, but not against what happens between them.
    void check_alone(int n, const execution_place& place) const {
        const bound_slot& bound = given_.begin()[n];
        if (!bound.is_array()) return;
        const bool changed = loop_.changes(n % code_.slots.size);
        const byte_array own = bytes_used(n);
        if (!own.empty()) check_reach(bound.name, bound.array().place, place);
        for (const sparse_rule& rule : loop_.sparse) rule.check_apart(own, changed || is_written(n), bound.name);
        for (int other = 0; other < total_ && loop_.has_points(n); ++other)
            if (other != n && given_.begin()[other].is_array() && is_written(other) && overlap(own, bytes_used(other)))
                fail("'%s' has sparse points, and overlaps '%s', which is written. Give it memory of its own.",
                     bound.name, given_.begin()[other].name);
        if (changed && overlaps_itself(own))
            fail(
                "'%s' changes between steps, but its strides make different points overlap. Give each point its own "
                "element.",
                bound.name);
    }

    void check_changed_apart() const {
        overlap_search<> arrays(total_);
        for (int n = 0; n < total_; ++n)
            if (given_.begin()[n].is_array()) arrays.add(n, bytes_used(n), loop_.changes(n % code_.slots.size));
        arrays.run([this](int changed, int other) {
            if (overlap(bytes_used(changed), bytes_used(other)))
                fail("'%s' changes between steps, and overlaps '%s', perhaps in a halo. Give it memory of its own.",
                     given_.begin()[changed].name, given_.begin()[other].name);
        });
    }

    const time_loop& loop_;
    const program& code_;
    const dataflow& flow_;
    const std::vector<bound_slot>& given_;
    int total_;
    std::vector<index_t> periods_;
};

}  // namespace stencil::detail
