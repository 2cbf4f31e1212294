// Runs a computation: checks the bindings, and hands a plan to a back end.
#pragma once

#include "stencil/run/bindings.hpp"
#include "stencil/run/checks.hpp"

namespace stencil {
namespace detail {

template <class Computation, class Backend, class... Arguments, class... Bindings>
void run_on(const Backend& backend, const domain* given, types<Arguments...> arguments, const Bindings&... bindings) {
    if constexpr (decltype(check_bindings<Computation, Bindings...>(arguments))::value) {
        using lowered = typename Computation::lowered;
        using table = binding_table<Bindings...>;
        static constexpr const char* names[] = {argument_traits<Arguments>::text...};
        constexpr int count = sizeof...(Arguments);

        const table values(bindings...);
        bound_slot slots[] = {values.template slot<Arguments>()...};
        const shape size = check_call({dataflow_of<lowered>, names, {slots, count}}, given, backend.place);
        if (size.i == 0) return;
        using typed = job<planned<lowered, executor<Backend>>, typename table::real,
                          typename table::template element<Arguments>...>;
        executor<Backend>::template run<typed>(backend, {size, {slots, count}});
    }
}

}  // namespace detail

/// Runs `computation` on the interior of the fields that it writes. Each binding is `name = field`, `name = view` or
/// `name = number`, in any order. Throws `error`, with nothing written, if the fields do not suit the computation.
template <detail::any_backend Backend, detail::any_computation Computation, class... Bindings>
void run(const Backend& backend, const Computation& /*computation*/, const Bindings&... bindings) {
    detail::run_on<Computation>(backend, nullptr, typename Computation::arguments{}, bindings...);
}

/// Likewise, on the points of `where`. Intervals count from its first and last levels.
template <detail::any_backend Backend, detail::any_computation Computation, class... Bindings>
void run(const Backend& backend, const Computation& /*computation*/, const domain& where, const Bindings&... bindings) {
    detail::run_on<Computation>(backend, &where, typename Computation::arguments{}, bindings...);
}

}  // namespace stencil
