// One call of `iterate`, with its types.
#pragma once

#include <boost/hana/filter.hpp>

#include "stencil/backend/openmp.hpp"
#include "stencil/run/items.hpp"
#include "stencil/stepping/lowering.hpp"
#include "stencil/stepping/steps.hpp"

namespace stencil::detail {

struct repeated_on_host {
    static constexpr costs limits = [] {
        costs own = executor<backend::openmp>::limits;
        own.repeated = true;
        return own;
    }();
};

/// Calls `action`, which is `run_steps` or `describe_steps`, for a call on one place.
template <class Computation, class Result, class Backend, class Table>
Result with_step_job(const Backend& backend, const time_loop& loop, const Table& values,
                     Result (*action)(const time_loop&, const step_job&, const std::vector<bound_slot>&,
                                      const execution_place&)) {
    constexpr bool may_block = std::is_same_v<Backend, backend::openmp> && !Table::has_lists;
    using items = item_calls<Computation, Table, std::conditional_t<may_block, repeated_on_host, executor<Backend>>>;
    using lowered = typename items::lowered;
    const std::vector<bound_slot> slots = items::slots_of(values, items::count_of(values));
    loop.check(lowered::code, slots);
    const execution_place place = place_of(backend, {slots.data(), static_cast<int>(slots.size())});
    // A step fills halos before it comes to the kernels.
    if constexpr (verifies_code<Backend>) executor<Backend>::template verify<typename items::job_type>(place);
    const auto launch = [&backend](slice<bound_slot> all, const invocation& call, bool waits) {
        items::launch(waits ? backend : queued(backend), all, call);
    };
    const auto present = presence_on(backend, place);
    // NOLINTNEXTLINE(misc-const-correctness): changed for some back ends.
    step_job job{lowered::code, dataflow_of<lowered>, items::job_type::planned::value, items::check, launch, present};
    if constexpr (requires { backend.asynchronous; }) job.asynchronous = backend.asynchronous;
    if constexpr (may_block) {
        static constexpr host_code compiled = executor<Backend>::template code_for<typename items::job_type>();
        job.host = &backend;
        job.compiled = &compiled;
    }
    return action(loop, job, slots, place);
}

inline namespace STENCIL_DETAIL_TARGET {

/// Calls `action(loop, table)` with the clauses and the bindings among `given`.
template <class Computation, class Result, class Backend, class Action, class... Given>
Result with_loop(const Backend& backend, index_t steps, Action action, const Given&... given) {
    const auto is_bound = []<class Each>(const Each* /*each*/) { return hana::bool_c<is_binding<Each>>; };
    return hana::unpack(hana::filter(hana::make_tuple(&given...), is_bound),
                        [&]<class... Bindings>(const Bindings*... bindings) -> Result {
                            if constexpr (decltype(check_bindings<Computation, Bindings...>(
                                              typename Computation::arguments{}))::value) {
                                using table = binding_table<Bindings...>;
                                const table values(*bindings...);
                                using builder = loop_builder<Computation, table, Backend, Given...>;
                                return action(builder(backend, steps, values, given...).loop, values);
                            } else {
                                return {};
                            }
                        });
}

}  // namespace STENCIL_DETAIL_TARGET
}  // namespace stencil::detail
