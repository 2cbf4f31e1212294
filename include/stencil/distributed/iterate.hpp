// Steps on a composite place. The ranks agree once before all the steps, and once at each stop.
#pragma once

#include <deque>
#include <numeric>

#include "stencil/distributed/fill_halo.hpp"
#include "stencil/distributed/sparse.hpp"
#include "stencil/iterate.hpp"

namespace stencil::detail {

class parted_stepper {
public:
    /// `slots` has those of one item after another. Throws `error` on all ranks, with nothing written, if the call is
    /// refused on any.
    parted_stepper(const time_loop& loop, const parted_job& job, spread& place, const std::vector<bound_slot>& slots,
                   outcome own, signature call)
        : loop_(loop), job_(job), place_(place), slots_(slots), count_(job.code.slots.size), call_(call) {
        own.attempt([&] {
            loop.check(job.code, slots);
            for (int n = 0; n < std::ssize(slots); ++n) check_field(n);
            for (const sparse_rule& rule : loop.sparse)
                sparse_.emplace_back(rule, field_in(rule.slot, 0), loop.longest());
        });
        detail::agree(*place.link, own, summary());

        index_t period = 1;
        for (const std::vector<int>& set : loop.levels.sets) period = std::lcm(period, std::ssize(set));
        forget_halos();
        for (index_t turn = 0; turn < period; ++turn) {
            std::vector<bound_slot> turned = slots;
            for (int n = 0; n < std::ssize(slots); ++n)
                turned.begin()[n].parts = slots.begin()[source_of(loop.levels, count_, n, turn)].parts;
            turns_.emplace_back(job, place, std::move(turned), true).prepare({loop.where}, {}, call_);
        }
    }

    /// A rank that fails takes part in all the exchanges up to the stop.
    void advance(span steps) {
        outcome own;
        own.attempt([&] {
            for (parted_sparse& work : sparse_) work.begin(steps);
        });
        forget_halos();  // An observer may have written on one rank.
        for (index_t step = steps.lower; step < steps.upper; ++step) run_step(step, step - steps.lower, own);
        own.attempt([&] {
            rotate(steps.size());
            for (const execution_place& each : place_.places) each.wait();
            for (parted_sparse& work : sparse_) work.end();
        });
        forget_halos();
        detail::agree(*place_.link, own, call_);
        for (parted_call& turn : turns_) turn.finish_reductions();
        for (parted_sparse& work : sparse_) work.deliver();
    }

    bool agree(bool goes_on) const {
        std::uint64_t stops = goes_on ? 0 : 1;
        detail::agree(*place_.link, {}, call_, stops);
        return stops == 0;
    }

private:
    const part_set& field_in(int slot, index_t turn) const {
        return *slots_.begin()[source_of(loop_.levels, count_, slot, turn)].parts;
    }

    void check_field(int n) const {
        const bound_slot& slot = slots_.begin()[n];
        if (slot.parts == nullptr) return;
        check_same_place(*slot.parts, place_, std::string("'").append(slot.name).append("'").c_str());
        for (const bound_slot& other : slots_)
            if (loop_.changes(n % count_) && &other != &slot && other.parts == slot.parts)
                fail("'%s' changes between steps, and overlaps '%s'. Give it a field of its own.", slot.name,
                     other.name);
        for (const halo_rule& rule : loop_.halos)
            for (index_t turn = 0; rule.slot == n % count_ && turn < loop_.levels.period_of(rule.slot); ++turn)
                prepare_boundary(field_in(n, turn), rule.sides);
    }

    const signature& summary() {
        call_.add("iterate").add(loop_.first, loop_.count);
        for (const std::vector<int>& set : loop_.levels.sets)
            for (const int slot : set) call_.add(slot, set.size());
        for (const halo_rule& rule : loop_.halos) add_sides(call_.add(rule.slot), rule.sides);
        for (const sparse_rule& rule : loop_.sparse) add_points(call_, rule);
        for (const observer_rule& rule : loop_.observers) call_.add(rule.period);
        return call_;
    }

    void forget_halos() const {
        for (const bound_slot& slot : slots_)
            if (slot.parts != nullptr) slot.parts->dirty = true;
    }

    void run_step(index_t step, index_t turn, outcome& own) {
        for (const halo_rule& rule : loop_.halos)
            for (int n = rule.slot; n < std::ssize(slots_); n += count_)
                fill_boundary(field_in(n, turn), rule.sides, own,
                              [&rule](int side, const halo_task& task) { rule.fill(side, task, true); });
        turns_.begin()[turn % std::ssize(turns_)].repeat(step, own);
        for (std::size_t n = 0; n < sparse_.size(); ++n) {
            const part_set& field = field_in(loop_.sparse[n].slot, turn);
            own.attempt([&] { sparse_[n].apply(field, step); });
            if (loop_.sparse[n].injects) field.dirty = true;
        }
    }

    void rotate(index_t turns) const {
        for (int first = 0; first < std::ssize(slots_); first += count_)
            for (const std::vector<int>& set : loop_.levels.sets)
                for (const int block : place_.own) {
                    std::vector<bound_slot> arrays;
                    arrays.reserve(set.size());
                    for (const int slot : set) arrays.push_back(field_in(first + slot, 0).slots[place_.part_of(block)]);
                    const set_swaps swaps(arrays, job_.code.slots[set[0]].dims, turns);
                    loop_.swap(place_.place_of(block), swaps.pairs, swaps.points);
                }
    }

    const time_loop& loop_;
    const parted_job& job_;
    spread& place_;
    const std::vector<bound_slot>& slots_;
    int count_;
    signature call_;
    std::deque<parted_sparse> sparse_;
    std::deque<parted_call> turns_;  ///< Until all the sets are as they began.
};

template <class Computation, class Backend, class Table>
index_t iterate_in_parts(const Backend& backend, const time_loop& loop, const Table& values) {
    using program = parted_program<Computation, Table, Backend>;
    const Backend queues = queued(backend);
    const parted_job job = program::job(queues);
    outcome own;
    const std::vector<bound_slot> slots = program::slots_of(values, own);
    spread* const place = place_among(slots, own);
    if (place == nullptr) {
        loop.check(job.code, {});
        return loop.count;
    }
    parted_stepper steps(loop, job, *place, slots, own, signature(executor<Backend>::name));
    return run_loop(loop, steps);
}

}  // namespace stencil::detail
