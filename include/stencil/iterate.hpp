// Applies a computation step after step.
#pragma once

#include "stencil/describe.hpp"
#include "stencil/stepping/call.hpp"

namespace stencil::inline STENCIL_DETAIL_TARGET {

/// Runs `computation` so many times, with bindings as in `run` and clauses, in any order: `rotate`,
/// `boundary_conditions`, `inject`, `sample`, `every`, `first_step`, a `domain` and `hint::time_blocks`. Returns the
/// number of steps done. Throws `error`, with nothing written, if any step would be refused.
template <detail::any_backend Backend, detail::any_computation Computation, class Steps, class... Given>
index_t iterate(const Backend& backend, const Computation& /*computation*/, const Steps& steps, const Given&... given) {
    index_t done = 0;
    const auto run = [&]<class Table>(detail::time_loop loop, const Table& values) {
        loop.first += done;
        loop.count -= done;
        if constexpr (Table::in_parts)
            return iterate_in_parts<Computation>(backend, loop, values);  // It comes with the distributed fields.
        else
            return detail::with_step_job<Computation, detail::progress>(backend, loop, values, detail::run_steps);
    };
    if constexpr (std::is_integral_v<Steps>) {
        for (detail::progress last{0, true}; last.goes_on; done += last.steps)
            last = detail::allocating("the tables of the steps", [&] {
                return detail::with_loop<Computation, detail::progress>(backend, static_cast<index_t>(steps), run,
                                                                        given...);
            });
        return done;
    } else {
        detail::refuse::not_a_clause<Steps>();
        return 0;
    }
}

template <detail::any_computation Computation, class... Rest>
auto iterate(const Computation& /*computation*/, const Rest&... /*rest*/) {
    detail::refuse::no_backend<Rest...>();
}

/// With the arguments of `iterate`: the plan of one step, and then whether steps are blocked in time, or why not. On
/// one place with OpenMP, it throws what `iterate` would.
template <detail::any_backend Backend, detail::any_computation Computation, std::integral Steps, class... Given>
[[nodiscard("describe returns the text; print it")]] std::string describe(const Backend& backend,
                                                                          const Computation& /*computation*/,
                                                                          const Steps& steps, const Given&... given) {
    const auto write = [&]<class Table>([[maybe_unused]] const detail::time_loop& loop,
                                        [[maybe_unused]] const Table& values) {
        std::string blocks = "step by step, as ";
        if constexpr (Table::in_parts)
            blocks += "the parts exchange their halos after each";
        else if (loop.exposes_contents())
            blocks +=
                "a boundary condition may read a rotating array by its address, so each step swaps the contents back; "
                "see boundary::local";
        else if constexpr (Table::has_lists)
            blocks += "the items of lists take each step together";
        else if constexpr (std::is_same_v<Backend, backend::openmp>)
            blocks = detail::with_step_job<Computation, std::string>(backend, loop, values, detail::describe_steps);
        else
            blocks += "only the openmp back end blocks in time";
        return detail::describe_plan<Computation, Table>(backend).append(blocks).append("\n");
    };
    return detail::with_loop<Computation, std::string>(backend, static_cast<index_t>(steps), write, given...);
}

}  // namespace stencil::inline STENCIL_DETAIL_TARGET
