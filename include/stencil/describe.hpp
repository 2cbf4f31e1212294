// Says how a back end would run a computation.
#pragma once

#include <string>

#include "stencil/run/bindings.hpp"
#include "stencil/run/description.hpp"

namespace stencil {
namespace detail {

template <class Argument, class... Bindings>
constexpr int bytes_per_element() {
    using named = typename argument_traits<Argument>::type;
    if constexpr (sizeof...(Bindings) == 0) {
        return sizeof(std::conditional_t<std::is_void_v<named>, double, named>);
    } else {
        using type = typename binding_table<Bindings...>::template element<Argument>;
        return is_uniform<type> ? 0 : sizeof(type);
    }
}

template <class Computation, class Backend, class... Bindings, class... Stages, class... Arguments>
std::string describe_plan(const Backend& backend, types<Stages...> /*stages*/, types<Arguments...> /*arguments*/) {
    const char* const functors[] = {signature_with<typename Stages::functor>()...};
    const char* const slots[] = {argument_traits<Arguments>::text...};
    const int bytes[] = {bytes_per_element<Arguments, Bindings...>()...};
    const plan& p = planned<typename Computation::lowered, executor<Backend>>::value;
    return plan_writer(p, {functors, slots, bytes}, executor<Backend>::limits)
        .write(executor<Backend>::name + (" on " + backend.place.name()));
}

}  // namespace detail

/// The plan, as text for a person: kernels, homes, k-caches, halos, and bytes and operations per point. Without
/// bindings, every argument counts as a field of doubles. The wording may change between releases.
template <detail::any_backend Backend, detail::any_computation Computation, class... Bindings>
[[nodiscard("describe returns the text; print it")]] std::string describe(const Backend& backend,
                                                                          const Computation& /*computation*/,
                                                                          const Bindings&... /*bindings*/) {
    using arguments = typename Computation::arguments;
    if constexpr (sizeof...(Bindings) > 0) detail::check_bindings<Computation, Bindings...>(arguments{});
    return detail::describe_plan<Computation, Backend, Bindings...>(backend, typename Computation::lowered::stages{},
                                                                    arguments{});
}

}  // namespace stencil
