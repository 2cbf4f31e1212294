// Does the steps of a call on one place. It is the same code for every computation and back end.
#pragma once

#include <list>

#include "stencil/backend/openmp/wavefront.hpp"
#include "stencil/stepping/observers.hpp"
#include "stencil/stepping/sparse_work.hpp"
#include "stencil/stepping/time_levels.hpp"

namespace stencil::detail {

template <class = void>
class stepper {
public:
    /// `slots` has those of one item after another. Throws `error`, with nothing written, if the call is refused.
    stepper(const time_loop& loop, const step_job& job, const std::vector<bound_slot>& slots,
            const execution_place& place)
        : loop_(loop),
          job_(job),
          place_(place),
          time_levels_(loop, job.code, job.flow, slots, place, job.check),
          slots_(slots),
          each_{loop.time_levels} {
        for (const halo_rule& rule : loop.halos)
            for (int n = rule.slot; n < std::ssize(slots); n += job.code.slots.size)
                for (int axis = 0; axis < 3; ++axis) add_fill(rule, n, axis);
        for (const sparse_rule& rule : loop.sparse) add_sparse(rule);
        if (idle()) return;
        for (const bound_slot& slot : slots)
            if (slot.is_reduction() && !place.is_host() && !job.asynchronous && totals_.data() == nullptr)
                totals_ = memory_block(place.affine_data_place(), std::ssize(slots) * part_bytes, "the reductions");
        if (job.host == nullptr) return;
        const invocation first = call_with(time_levels_.turns.data());
        blocks_ = time_tiler<>(*job.host, job.compiled->p, first, each_, job.compiled->lanes)
                      .choose(longest_block(), loop.blocks);
    }
    stepper(const stepper&) = delete;
    stepper& operator=(const stepper&) = delete;

    const time_tiling& blocks() const { return blocks_; }

    std::uint64_t agree(std::uint64_t flags, const std::exception_ptr& failure) const {
        if (failure != nullptr) std::rethrow_exception(failure);
        // A device keeps its reductions' totals until a stop, so a condition that may read one needs a stop after each
        // step.
        return flags | (totals_.data() != nullptr && loop_.has_open_conditions() ? contents_exposed : 0);
    }

    index_t advance(span steps) {
        std::vector<bound_slot> turns = time_levels_.turns;
        const bool waits = !job_.asynchronous || !loop_.observers.empty() || !sparse_.empty();
        span part{steps.lower, steps.lower};
        job_.present(uses_in(turns), [&] {
            for (sparse_work<>& work : sparse_) work.begin(steps);
            const index_t stride = loop_.interrupts && waits ? steps_between_questions() : steps.size();
            do {
                part = {part.upper, least(part.upper + stride, steps.upper)};
                run_part(turns, part, steps);
                if (waits) place_.wait();
            } while (part.upper < steps.upper && !loop_.interrupts(part.upper));
            for (const sparse_work<>& work : sparse_) work.end(part.upper);
        });
        return part.upper;
    }

private:
    bool idle() const { return time_levels_.size.i == 0; }

    // A call that may be interrupted asks where the contents are in the caller's arrays anyway. Where that is depends
    // on the sizes and not on a clock, so that each call gives the same bits.

    /// How many steps have about so many additions.
    index_t steps_with(double work) const {
        const double each =
            work_in(job_.p, time_levels_.size) * static_cast<double>(slots_.size()) / job_.code.slots.size;
        return static_cast<index_t>(clamped(work / greatest(each, 1.0), 1.0, 1024.0));
    }
    index_t longest_block() const {
        if (!loop_.interrupts) return loop_.longest();
        const int threads = threads_for(*job_.host, std::numeric_limits<double>::infinity());
        return least(loop_.longest(), steps_with(3e9 * threads));
    }
    index_t steps_between_questions() const {
        const index_t period = loop_.rotation_period();
        const index_t wanted = !place_.is_host() ? steps_with(1e10) : blocks_.why_not == nullptr ? blocks_.steps : 1;
        return greatest(period, wanted / period * period);
    }

    /// Does a `part` of some steps. It starts with the contents in the caller's arrays, and leaves them there.
    void run_part(const std::vector<bound_slot>& turns, span part, span steps) {
        const auto arrange = [&](index_t step, bound_slot* slots) {
            time_levels_.arrange(turns, step - part.lower, step, slots);
        };
        const auto swap_back = [&](index_t done) {
            if (const step_task last = rotation(turns, done); last.run) last.run(nullptr, 0, nullptr);
        };
        if (blocks_.why_not == nullptr && part.size() > 1) {
            const step_task last = rotation(turns, part.size());
            return run_time_blocks(*job_.host, *job_.compiled, call_with(turns.data()), each_, blocks_, part,
                                   last.run ? &last : nullptr, arrange);
        }
        index_t step = part.lower;
        try {
            for (field_rotation fields(loop_); step < part.upper; ++step, fields.turn()) {
                arrange(step, slots_.data());
                run_step(step, steps);
            }
        } catch (...) {
            if (place_.is_host()) swap_back(step - part.lower);
            throw;
        }
        swap_back(part.size());
    }

    invocation call_with(const bound_slot* slots) const {
        return {time_levels_.size, {slots, job_.code.slots.size}, time_levels_.runs.data(), place_};
    }

    void run_step(index_t step, span steps) {
        const bool carries = totals_.data() != nullptr, is_last = step + 1 == steps.upper;
        for (index_t n = 0; carries && n < std::ssize(slots_); ++n)
            if (slots_.begin()[n].is_reduction())
                slots_.begin()[n].reduction().carry = {
                    reinterpret_cast<std::uintptr_t>(totals_.data() + n * part_bytes), step > steps.lower, !is_last};
        for (const step_task& work : each_.before) work.run(slots_.data(), step, nullptr);
        if (!idle())
            job_.launch({slots_.data(), static_cast<int>(slots_.size())}, call_with(slots_.data()), carries && is_last);
        for (const step_task& work : each_.after) work.run(slots_.data(), step, nullptr);
    }

    std::vector<slot_use> uses_in(std::vector<bound_slot>& turns) const {
        std::vector<slot_use> uses;
        for (std::size_t n = 0; n < turns.size(); ++n) {
            const int slot = static_cast<int>(n) % job_.code.slots.size;
            if (loop_.changes(slot) || loop_.has_points(slot))
                uses.push_back({&turns[n], time_levels_.dims_of(slot),
                                loop_.changes(slot) || !job_.flow.slots[slot].written.empty()});
            else if (!idle())
                add_use(uses, job_.code, job_.flow, slot, turns[n], time_levels_.size);
        }
        return uses;
    }

    /// In the arrays' own indices.
    box points_of(const box* tile) const {
        return tile != nullptr ? moved(*tile, time_levels_.origin) : box{whole_axis(), whole_axis(), whole_axis()};
    }

    void add_fill(const halo_rule& rule, int slot, int axis) {
        const side_kinds& sides = rule.sides;
        const int lower = 2 * axis, upper = lower + 1;
        index_t width = 0;
        for (index_t turn = 0; turn < loop_.time_levels.period_of(rule.slot); ++turn) {
            const bound_array& array = time_levels_.array_in(slot, turn);
            const box points = own_points(array, array.at.memory);
            const span all = along(points, axis);
            width = greatest(width, greatest(-all.lower, all.upper - along(array.size, axis)));
        }
        if (width <= 0 || box_of(time_levels_.array_in(slot, 0).size).empty() ||
            !(sides.wraps(axis) || sides.inward[lower] || sides.inward[upper]))
            return;

        step_task fill{.slots = {slot}, .opaque = rule.is_open};
        // On a domain of its own, the halo's points need not count as the array's outermost ones.
        const bool on_interior =
            time_levels_.origin == position{} && time_levels_.size == time_levels_.array_in(slot, 0).size;
        const auto depth = static_cast<int>(least<index_t>(
            on_interior ? (sides.mirror[lower] || sides.mirror[upper] ? width - 1 : 0) : 2 * width, 1 << 20));
        along(fill.reads, axis) = {-depth, depth};
        if (sides.wraps(axis) || sides.custom[lower] || sides.custom[upper] || depth == 1 << 20)
            fill.whole = static_cast<axes>(1 << axis);
        fill.run = [this, &rule, slot, lower](const bound_slot* slots, index_t /*step*/, const box* tile) {
            const bound_array array = time_levels_.whole_array(slots[slot]);
            const box points = intersection(own_points(array, array.at.memory), points_of(tile));
            for (const int side : {lower, lower + 1})
                rule.fill(side, {array, time_levels_.dims_of(slot), {{}, array.size}, points, place_}, tile == nullptr);
        };
        each_.before.push_back(fill);
    }

    void add_sparse(const sparse_rule& rule) {
        const shape size = time_levels_.array_in(rule.slot, 0).size;
        const sparse_work<>& work = sparse_.emplace_back(rule, size, box_of(size), place_, loop_.longest());
        step_task own{{rule.slot}, rule.injects};
        for (int axis = 0; axis < 3 && !rule.injects; ++axis)
            along(own.reads, axis).lower = 1 - static_cast<int>(along(work.widest(), axis));
        own.run = [this, &rule, &work](const bound_slot* slots, index_t step, const box* tile) {
            const sparse_task task = work.task(time_levels_.whole_array(slots[rule.slot]), step);
            tile != nullptr ? task.run_within(points_of(tile)) : rule.run(place_, task);
        };
        each_.after.push_back(own);
    }

    /// What brings the contents back to the caller's arrays after so many turns. It is empty if they are there.
    step_task rotation(const std::vector<bound_slot>& slots, index_t turns) const {
        step_task own;
        std::vector<set_swaps<>> all;
        for (index_t first = 0; first < std::ssize(slots_); first += job_.code.slots.size)
            for (const std::vector<int>& set : loop_.time_levels.sets) {
                if (turns % std::ssize(set) == 0) continue;
                std::vector<bound_array> arrays;
                arrays.reserve(set.size());
                for (const int slot : set) arrays.push_back(time_levels_.whole_array(slots.begin()[first + slot]));
                own.slots.insert(own.slots.end(), set.begin(), set.end());
                all.emplace_back(arrays, time_levels_.dims_of(set[0]), turns);
            }
        if (all.empty()) return own;
        own.run = [this, all](const bound_slot* /*slots*/, index_t /*step*/, const box* tile) {
            for (const auto& [pairs, whole] : all) {
                const box points = intersection(whole, points_of(tile));
                tile != nullptr ? for_each_in(row_swapper::pieces_of(points), row_swapper{pairs, points.i})
                                : loop_.swap(place_, pairs, points);
            }
        };
        return own;
    }

    const time_loop& loop_;
    const step_job& job_;
    execution_place place_;
    checked_time_levels<> time_levels_;
    std::vector<bound_slot> slots_;  ///< Of the current step.
    time_steps each_;
    std::list<sparse_work<>> sparse_;
    memory_block totals_;  ///< Where a device carries its reductions from step to step.
    time_tiling blocks_{"the domain is empty"};
};

}  // namespace stencil::detail
