// Says how a back end would run a computation.
#pragma once

#include <string>

#include "stencil/run/lists.hpp"
#include "stencil/runtime/description.hpp"

namespace stencil {
namespace detail {

/// What a slot moves for each point of the domain.
template <class Table, class Name>
constexpr int bytes_of_slot() {
    using traits = traits_in<Table, Name>;
    using entry = typename traits::template entry<typename Table::precision>;
    if constexpr (traits::along == axes::ijk)
        return int{sizeof(element_of<entry>)} * greatest(dimensions_of<typename traits::form>.count(), 1);
    else
        return 0;
}

template <class Lowered, class Backend, class Table, class... Stages, class... Names>
std::string describe_plan(const Backend& backend, types<Stages...> /*stages*/, types<Names...> /*names*/) {
    const char* const functors[] = {signature_with<typename Stages::functor>()...};
    const char* const slots[] = {argument_traits<Names>::text...};
    const int bytes[] = {bytes_of_slot<Table, Names>()...};
    using own = executor<Backend>;
    return plan_in_words(planned<Lowered, own>::value, {functors, slots, bytes}, own::limits, own::name, backend.place,
                         Table::has_lists ? group_size(own::limits, int{sizeof...(Stages)}) : 1);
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
    using table = detail::binding_table<Bindings...>;
    using lowered = typename detail::bound_program<Computation, table>::lowered;
    return detail::describe_plan<lowered, Backend, table>(backend, typename lowered::stages{}, arguments{});
}

}  // namespace stencil
