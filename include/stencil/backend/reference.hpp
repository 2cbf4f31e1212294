// The reference back end: the meaning of a computation, as plain loops.
#pragma once

#include "stencil/backend/executor.hpp"
#include "stencil/codegen/evaluator.hpp"
#include "stencil/runtime/scratch.hpp"

namespace stencil {
namespace backend {

/// Runs one stage at a time on one thread, with every temporary in a field of its own. For checking, not for speed:
/// it throws `error` as soon as a functor breaks its declarations, or computes an index that is out of range.
struct reference {
    execution_place place{};
};

}  // namespace backend

namespace detail {

// nvcc's device pass emits no host code, but would refuse the evaluator's host-and-device functions if they threw.
#if defined(__CUDA_ARCH__)
using checked_lane = one_lane;
#else
struct checked_lane : one_lane {
    static constexpr bool checks = true;
    [[noreturn, gnu::cold]] static void report(const auto& found) { throw found; }  // NOLINT(*-by-value-*)
};
#endif

/// Computes one level of one stage.
struct level_function {
    void (*run)(const site&, span, span, index_t);
    const char* functor;
};

/// `cursors` and `arrays` have room for each slot.
void run_stages(const plan& p, const invocation& call, cursor* cursors, scratch_array* arrays,
                const level_function* loops);

template <>
struct executor<backend::reference> {
    static constexpr const char* name = "reference";
    static constexpr bool on_device = false;
    /// Without fusion, each stage is a loop, and each sweep or parallel stage a kernel.
    static constexpr costs limits{.fuse = false};

    template <class Job>
    static void run(const backend::reference& /*backend*/, const invocation& call) {
        cursor cursors[std::size_t{Job::slot_count}];
        scratch_array arrays[std::size_t{Job::slot_count}];

        run_stages(Job::planned::value, call, cursors, arrays,
                   level_functions<Job>(indices<Job::planned::value.loops.size>{}));
    }

    template <class Action>
    static void for_points(const backend::reference& /*backend*/, execution_place /*place*/, const box& points,
                           const Action& action) {
        for_each_in(points, action);
    }

private:
    template <class Job, int Loop, int Stage = Job::planned::value.loops[Loop].first>
    static void run_level(const site& where, span points, span rows, index_t k) {
        using body = body_of<typename Job::planned, Loop, Job::planned::value.code.stages[Stage].lower, 1, Job::masked>;
        evaluate_singly<Job, body, checked_lane>(where, points, rows, k);
    }

    template <class Job, int... Loops>
    static const level_function* level_functions(std::integer_sequence<int, Loops...> /*loops*/) {
        using stages = typename Job::planned::lowered::stages;
        static constexpr level_function table[] = {
            {&run_level<Job, Loops>,
             signature_with<typename stages::template at<Job::planned::value.loops[Loops].first>::functor>()}...};
        return table;
    }
};

}  // namespace detail
}  // namespace stencil

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/backend/reference.ipp"
#endif
