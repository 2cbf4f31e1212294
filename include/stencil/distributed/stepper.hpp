// Takes a composite place through some steps. The ranks agree once before all of them, and once at each stop.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>

#include "stencil/distributed/boundary.hpp"
#include "stencil/distributed/call.hpp"
#include "stencil/distributed/sparse_work.hpp"
#include "stencil/stepping/observers.hpp"
#include "stencil/stepping/set_swaps.hpp"

namespace stencil::detail {

class distributed_stepper {
public:
    /// `slots` has those of one item after another. Throws `error` on all ranks, with nothing written, if the call is
    /// refused on any.
    distributed_stepper(const time_loop& loop, const distributed_job& job, composite_state& place,
                        const std::vector<bound_slot>& slots, deferred_error own, signature call)
        : loop_(loop), job_(job), place_(place), slots_(slots), count_(job.code.slots.size), call_(call) {
        const std::lock_guard lock(place.in_use);
        for (const bound_slot& slot : slots)
            if (slot.parts() != nullptr && slot.parts()->place.get() == &place) kept_ = slot.parts()->place;
        own.attempt([&] {
            loop.check(job.code, slots);
            for (int n = 0; n < std::ssize(slots); ++n) check_field(n);
            for (const halo_rule& rule : loop.halos)
                for (int n = rule.slot; n < std::ssize(slots); n += count_)
                    for (index_t turn = 0; turn < loop.time_levels.period_of(rule.slot); ++turn)
                        boundaries_.emplace_back(field_in(n, turn), rule.sides);
            for (const sparse_rule& rule : loop.sparse)
                sparse_.emplace_back(rule, field_in(rule.slot, 0), loop.longest());
        });
        detail::agree(*place.link, own, summary());

        forget_halos();
        for (index_t turn = 0; turn < loop.rotation_period(); ++turn) {
            std::vector<bound_slot> rotated = slots;
            for (int n = 0; n < std::ssize(slots); ++n)
                rotated.begin()[n].value = slots.begin()[source_of(loop.time_levels, count_, n, turn)].value;
            turns_.emplace_back(job, place, std::move(rotated), true).prepare({loop.where}, {}, call_);
        }
    }

    /// A rank that fails takes part in all the exchanges up to the stop.
    index_t advance(span steps) {
        const std::lock_guard lock(place_.in_use);
        // A condition may read a reduction's variable or a trace, which on one place each step brings up to date.
        const bool has_results = turns_[0].reduces() || !std::ranges::all_of(loop_.sparse, &sparse_rule::injects);
        const index_t stride = has_results && loop_.has_open_conditions() ? 1 : steps.size();
        field_rotation fields(loop_);
        forget_halos();  // An observer may have written on one rank.
        for (span part{steps.lower, steps.lower + stride}; part.lower < steps.upper; part = moved(part, stride)) {
            deferred_error own;
            own.attempt([&] {
                for (distributed_sparse& work : sparse_) work.begin(part);
            });
            for (index_t step = part.lower; step < part.upper; ++step, fields.turn())
                run_step(step, step - steps.lower, own);
            own.attempt([&] {
                if (part.upper == steps.upper) rotate(steps.size());
                for (const execution_place& each : place_.places) each.wait();
                for (distributed_sparse& work : sparse_) work.end();
            });
            if (part.upper == steps.upper || own.failed()) forget_halos();
            detail::agree(*place_.link, own, call_);
            for (distributed_call& turn : turns_) turn.finish_reductions();
            for (distributed_sparse& work : sparse_) work.deliver();
        }
        return steps.upper;
    }

    /// A rank whose observer has thrown gets that exception, and the others an `error` with its message.
    std::uint64_t agree(std::uint64_t flags, const std::exception_ptr& failure) const {
        try {
            meet(*place_.link, deferred_error(failure), signature(call_).add("observers"), flags);
        } catch (...) {
            if (failure != nullptr) std::rethrow_exception(failure);
            throw;
        }
        return flags;
    }

private:
    const part_set& field_in(int slot, index_t turn) const {
        return *slots_.begin()[source_of(loop_.time_levels, count_, slot, turn)].parts();
    }

    void check_field(int n) const {
        const bound_slot& slot = slots_.begin()[n];
        if (slot.parts() == nullptr) return;
        check_same_place(*slot.parts(), place_, std::string("'").append(slot.name).append("'").c_str());
        for (const bound_slot& other : slots_)
            if (loop_.changes(n % count_) && &other != &slot && other.parts() == slot.parts())
                fail("'%s' changes between steps, and overlaps '%s'. Give it a field of its own.", slot.name,
                     other.name);
    }

    const signature& summary() {
        call_.add("iterate").add(loop_.first, loop_.count);
        for (const std::vector<int>& set : loop_.time_levels.sets)
            for (const int slot : set) call_.add(slot, set.size());
        for (const halo_rule& rule : loop_.halos) add_sides(call_.add(rule.slot, rule.is_open), rule.sides);
        for (const sparse_rule& rule : loop_.sparse) add_points(call_, rule);
        for (const observer_rule& rule : loop_.observers) call_.add(rule.period);
        return call_;
    }

    void forget_halos() const {
        for (const bound_slot& slot : slots_)
            if (slot.parts() != nullptr) slot.parts()->dirty = true;
    }

    void run_step(index_t step, index_t turn, deferred_error& own) {
        auto boundary = boundaries_.begin();
        for (const halo_rule& rule : loop_.halos) {
            const index_t period = loop_.time_levels.period_of(rule.slot);
            for (int n = rule.slot; n < std::ssize(slots_); n += count_, boundary += period)
                boundary[turn % period].fill(own,
                                             [&rule](int side, const halo_task& task) { rule.fill(side, task, true); });
        }
        turns_.begin()[turn % std::ssize(turns_)].repeat(step, own);
        for (std::size_t n = 0; n < sparse_.size(); ++n) {
            const part_set& field = field_in(loop_.sparse[n].slot, turn);
            own.attempt([&] { sparse_[n].apply(field, step); });
            if (loop_.sparse[n].injects) field.dirty = true;
        }
    }

    void rotate(index_t turns) const {
        for (int first = 0; first < std::ssize(slots_); first += count_)
            for (const std::vector<int>& set : loop_.time_levels.sets)
                for (const int block : place_.own) {
                    std::vector<bound_array> arrays;
                    arrays.reserve(set.size());
                    for (const int slot : set)
                        arrays.push_back(field_in(first + slot, 0).arrays[place_.part_of(block)]);
                    const set_swaps<> swaps(arrays, job_.code.slots[set[0]].dims, turns);
                    loop_.swap(place_.place_of(block), swaps.pairs, swaps.points);
                }
    }

    std::shared_ptr<composite_state> kept_;  ///< An observer may replace all its fields.
    const time_loop& loop_;
    const distributed_job& job_;
    composite_state& place_;
    const std::vector<bound_slot>& slots_;
    int count_;
    signature call_;
    std::deque<distributed_boundary> boundaries_;  ///< For each rule, each item and each turn.
    std::deque<distributed_sparse> sparse_;
    std::deque<distributed_call> turns_;  ///< Until all the sets are as they began.
};

}  // namespace stencil::detail
