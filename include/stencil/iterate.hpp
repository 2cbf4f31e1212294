// Applies a computation step after step.
#pragma once

#include "stencil/describe.hpp"
#include "stencil/stepping/call.hpp"

namespace stencil::inline STENCIL_DETAIL_TARGET {

/// Does `step`, which is a computation or a `sequence`, so many times, with bindings as in `run` and clauses, in any
/// order: `rotate`, `boundary_conditions`, `inject`, `sample`, `reset`, `every`, `first_step`, a `domain` and
/// hints. Returns the number of steps done. Throws `error`, with nothing written, if any step would be
/// refused.
template <detail::any_backend Backend, detail::any_step Step, class Steps, class... Given>
index_t iterate(const Backend& backend, const Step& step, const Steps& steps, const Given&... given) {
    index_t done = 0;
    const auto run = [&]<class... Runs>(detail::time_loop& loop, [[maybe_unused]] detail::types<Runs...> runs) {
        loop.first += done;
        loop.count -= done;
        if constexpr ((Runs::table::in_parts || ...))
            return iterate_in_parts(backend, loop, runs);  // It comes with the distributed fields.
        else
            return detail::with_step_jobs<detail::progress, detail::types<Step, Given...>, Runs...>(backend, loop,
                                                                                                    detail::run_steps);
    };
    if constexpr (std::is_integral_v<Steps>) {
        for (detail::progress last{0, true}; last.goes_on; done += last.steps)
            last = detail::allocating("the tables of the steps", [&] {
                return detail::with_loop<detail::progress>(backend, step, static_cast<index_t>(steps), run, given...);
            });
        return done;
    } else {
        detail::refuse::not_a_clause<Steps>();
        return 0;
    }
}

template <detail::any_step Step, class... Rest>
auto iterate(const Step& /*step*/, const Rest&... /*rest*/) {
    detail::refuse::no_backend<Rest...>();
}

template <detail::any_backend Backend, class Computation, class... Own, class... Rest>
auto iterate(const Backend& /*backend*/, const detail::applied<Computation, Own...>& /*part*/,
             const Rest&... /*rest*/) {
    detail::refuse::misplaced_sequence<Backend>();
}

template <detail::any_backend Backend, class Step, class... Rest>
    requires(detail::is_sequence<Step> || detail::is_applied<Step>)
auto run(const Backend& /*backend*/, const Step& /*step*/, const Rest&... /*rest*/) {
    detail::refuse::misplaced_sequence<Backend>();
}

/// With the arguments of `iterate`: the plans of one step, and then whether steps are blocked in time, or why not. On
/// one place, where the steps could be blocked, it throws what `iterate` would.
template <detail::any_backend Backend, detail::any_step Step, std::integral Steps, class... Given>
[[nodiscard("describe returns the text; print it")]] std::string describe(const Backend& backend, const Step& step,
                                                                          const Steps& steps, const Given&... given) {
    const auto write = [&]<class... Runs>([[maybe_unused]] const detail::time_loop& loop,
                                          detail::types<Runs...> /*runs*/) {
        using parts [[maybe_unused]] = detail::types<Step, Given...>;
        std::string text, blocks = "step by step, as ";
        (text.append(detail::describe_plan<typename Runs::computation, typename Runs::table>(backend)), ...);
        if constexpr ((Runs::table::in_parts || ...))
            blocks += "the parts exchange their halos after each";
        else if (loop.exposes_contents())
            blocks +=
                "a boundary condition may read a rotating array by its address, so each step swaps the contents back; "
                "see boundary::local";
        else if constexpr ((Runs::table::has_lists || ...))
            blocks += "the items of lists take each step together";
        else if constexpr (std::is_same_v<Backend, backend::openmp>)
            blocks = detail::with_step_jobs<std::string, parts, Runs...>(backend, loop, detail::describe_steps);
        else if constexpr (((detail::slot_for_blocks<Runs, parts, Backend>() >= 0) || ...))
            blocks = std::ranges::any_of(loop.all_slots(), detail::is_on_host)
                         ? blocks + "far as can be told before the arrays are on the device"
                         : detail::with_step_jobs<std::string, parts, Runs...>(backend, loop, detail::describe_steps);
        else if constexpr (detail::blocks_on_device<Backend>)
            blocks +=
                "a device blocks only one parallel loop that assigns every point of one time level from the other and "
                "never reads it, with no boundary conditions, sparse points or snapshots";
        else
            blocks += "only the openmp and cuda back ends block in time";
        return text.append(blocks).append("\n");
    };
    return detail::with_loop<std::string>(backend, step, static_cast<index_t>(steps), write, given...);
}

}  // namespace stencil::inline STENCIL_DETAIL_TARGET
