// The reference back end: the meaning of a computation, as plain loops.
#pragma once

#include "stencil/backend/evaluator.hpp"
#include "stencil/backend/scratch.hpp"

namespace stencil {
namespace backend {

/// Runs one stage at a time on one thread, with every temporary in a field of its own. For checking, not for speed.
struct reference {
    execution_place place{};
};

}  // namespace backend

namespace detail {

template <>
struct executor<backend::reference> {
    static constexpr const char* name = "reference";
    /// Without fusion, each stage is a loop, and each sweep or parallel stage a kernel.
    static constexpr costs limits{.fuse = false};

    template <class Job>
    static void run(const backend::reference& /*backend*/, const invocation& call) {
        cursor cursors[std::size_t{Job::slot_count}];
        scratch_array arrays[std::size_t{Job::slot_count}];
        run_stages(Job::planned::value, call, cursors, arrays,
                   level_functions<Job>(indices<Job::planned::value.loops.size>{}));
    }

private:
    using level_function = void (*)(const cursor*, const shape&, index_t);

    template <class Job, int Loop>
    static void run_level(const cursor* cursors, const shape& size, index_t k) {
        constexpr loop_plan loop = Job::planned::value.loops[Loop];
        using body = body_of<typename Job::planned, Loop, Job::planned::value.code.stages[loop.first].lower, 1>;
        const box points = box_of(loop.cover.area, size);
        if (!points.k.holds(k)) return;
        for (index_t j = points.j.lower; j < points.j.upper; ++j)
            for (index_t i = points.i.lower; i < points.i.upper; ++i)
                evaluation<Job, body, one_lane>(cursors, {i, j, k}, owned_by(box_of(size), size)).store();
    }

    template <class Job, int... Loops>
    static const level_function* level_functions(std::integer_sequence<int, Loops...> /*loops*/) {
        static constexpr level_function table[] = {&run_level<Job, Loops>...};
        return table;
    }

    static void run_stages(const plan& p, const invocation& call, cursor* cursors, scratch_array* arrays,
                           const level_function* run_loop) {
        index_t bytes = 0;
        for (int n = 0; n < p.slots.size; ++n) {
            if (p.slots[n].buffer < 0) continue;
            arrays[n] = array_for(p.slots[n].cover, call.size, call.size, call.slots[n].element);
            arrays[n].start = bytes;
            bytes = least(bytes + rounded_up(arrays[n].bytes, cache_line), too_many_bytes);
        }
        std::byte* const scratch = reserve_scratch(bytes);
        if (bytes > 0) std::memset(scratch, 0, static_cast<std::size_t>(bytes));
        for (int n = 0; n < p.slots.size; ++n)
            cursors[n] = p.slots[n].buffer < 0 ? call.slots[n].at : arrays[n].for_tile(scratch, {});

        for (const kernel_plan& kernel : p.kernels) {
            const phase_plan& first = p.phases[kernel.first_phase];
            const span levels =
                kernel.sweeps ? span{0, call.size.k} : box_of(p.loops[first.first_loop].cover.area, call.size).k;
            for (index_t n = 0; n < levels.size(); ++n) {
                const index_t k = first.direction == order::backward ? levels.upper - 1 - n : levels.lower + n;
                for (int loop = first.first_loop; loop < p.phases[kernel.last_phase - 1].last_loop; ++loop)
                    run_loop[loop](cursors, call.size, k);
            }
        }
    }
};

}  // namespace detail
}  // namespace stencil
