// The runs on one place have been checked each by itself. This checks their arrays against what happens between them.
#pragma once

#include <list>

#include "stencil/data/overlap_search.hpp"
#include "stencil/stepping/checked_run.hpp"

namespace stencil::detail {

template <class = void>
class variable_checks {
public:
    /// Throws `error` if the call is refused.
    variable_checks(const time_loop& loop, const std::list<checked_run<>>& runs, const execution_place& place)
        : loop_(loop) {
        std::vector<index_t> first;
        for (int n = 0; n < std::ssize(loop.variables); ++n) {
            first.push_back(std::ssize(all_));
            for (const bound_slot& slot : loop.variable(n).items) all_.push_back({n, &slot});
        }
        for (const checked_run<>& each : runs)
            for (int n = 0; n < each.total(); ++n)
                if (const auto* const array = each.turns.begin()[n].template find<bound_array>()) {
                    box& touched = all_.begin()[first.begin()[each.run.variable_of(n)] + each.run.item_of(n)].touched;
                    touched = hull(touched, moved(array->touched, array->start));
                }
        std::erase_if(all_, [](const entry& each) { return !each.slot->is_array(); });

        for (const entry& each : all_) check_alone(each, place);
        for (const snapshot_rule& rule : loop.snapshots) check_snapshots(rule, place);
        check_changed_apart();
        for (const halo_rule& rule : loop.halos)
            for (index_t item = 0; item < std::ssize(loop.variable(rule.variable).items); ++item)
                for (index_t turn = 0; turn < loop.time_levels.period_of(rule.variable); ++turn)
                    if (const bound_array& array = loop.slot_after(rule.variable, item, turn).array();
                        !box_of(array.size).empty())
                        check_halo(array, loop.variable(rule.variable).dims, nullptr, rule.sides, place);
    }

    /// To the loop's watch, where the back end has them.
    void show_inputs(const execution_place& place, with_present present) const {
        std::vector<loop_input> inputs;
        for (const entry& each : all_)
            if (loop_.is_input(each.variable))
                inputs.push_back({*each.slot, loop_.variable(each.variable).dims, points_used(each), place});
        std::vector<slot_use> uses;
        for (loop_input& each : inputs)
            if (!each.points.empty()) uses.push_back({&each.slot, each.dims});
        present(uses, [&] { loop_.leg->watch_inputs(loop_, inputs); });
    }

private:
    struct entry {
        int variable;
        const bound_slot* slot;
        box touched{};  ///< By the runs, in its own indices.
    };

    /// All that a call may touch of an array.
    box points_used(const entry& each) const {
        const bound_array& array = each.slot->array();
        const bool is_whole = loop_.changes(each.variable) || loop_.has_points(each.variable);
        return own_points(array, is_whole ? array.at.memory : each.touched);
    }
    byte_array bytes_used(const entry& each) const {
        return bytes_of(each.slot->array(), loop_.variable(each.variable).dims, points_used(each));
    }

    void check_alone(const entry& each, const execution_place& place) const {
        const char* const name = each.slot->name;
        const bool changed = loop_.changes(each.variable);
        const byte_array own = bytes_used(each);
        if (!own.empty()) check_reach(name, each.slot->array().place, place);
        for (const sparse_rule& rule : loop_.sparse)
            rule.check_apart(own, changed || loop_.variable(each.variable).is_written, name);
        if (loop_.has_points(each.variable))
            for (const entry& other : all_)
                if (&other != &each && loop_.variable(other.variable).is_written && overlap(own, bytes_used(other)))
                    fail(
                        "'%s' has sparse points or snapshots, and overlaps '%s', which is written. Give it memory of "
                        "its own.",
                        name, other.slot->name);
        if (changed && overlaps_itself(own))
            fail(
                "'%s' changes between steps, but its strides make different points overlap. Give each point its own "
                "element.",
                name);
    }

    void check_snapshots(const snapshot_rule& rule, const execution_place& place) const {
        const loop_variable& own = loop_.variable(rule.variable);
        for (span due = rule.items_for(loop_.numbers_of(loop_.steps())); due.size() > 0; ++due.lower) {
            const bound_array& item = rule.items.begin()[due.lower].array();
            const byte_array bytes = bytes_of(item, own.dims, own_points(item, item.at.memory));
            if (!bytes.empty()) check_reach("a snapshot", item.place, place);
            if (!rule.restores && overlaps_itself(bytes))
                fail(
                    "the strides of snapshot %td of '%s' make different points overlap. Give each point its own "
                    "element.",
                    due.lower, own.items[0].name);
            for (const entry& other : all_)
                if ((!rule.restores || loop_.changes(other.variable) || loop_.variable(other.variable).is_written) &&
                    overlap(bytes, bytes_used(other)))
                    fail("snapshot %td of '%s' overlaps '%s'. Give it memory of its own.", due.lower, own.items[0].name,
                         other.slot->name);
        }
    }

    void check_changed_apart() const {
        overlap_search<> arrays(static_cast<int>(all_.size()));
        for (int n = 0; n < std::ssize(all_); ++n)
            arrays.add(n, bytes_used(all_.begin()[n]), loop_.changes(all_.begin()[n].variable));
        arrays.run([this](int changed, int other) {
            const entry &a = all_.begin()[changed], &b = all_.begin()[other];
            if (overlap(bytes_used(a), bytes_used(b)))
                fail("'%s' changes between steps, and overlaps '%s', perhaps in a halo. Give it memory of its own.",
                     a.slot->name, b.slot->name);
        });
    }

    const time_loop& loop_;
    std::vector<entry> all_;
};

}  // namespace stencil::detail
