// Runs any computation on fields of doubles.
#pragma once

#include <stencil/stencil.hpp>
#include <vector>

namespace test {

/// One for each slot; those of temporaries are not used.
using views = std::vector<stencil::view<double>>;

template <class Backend, class Computation>
void bind_and_run(const Backend& backend, Computation computation, const views& arrays) {
    namespace detail = stencil::detail;
    const auto binding = [&]<class Name>(Name name) {
        if constexpr (detail::argument_traits<Name>::is_temporary)
            return boost::hana::make_tuple();
        else
            return boost::hana::make_tuple(name = arrays[Computation::template slot_of<Name>()]);
    };
    [&]<class... Names>(detail::types<Names...>) {
        boost::hana::unpack(boost::hana::flatten(boost::hana::make_tuple(binding(Names{})...)),
                            [&](const auto&... bindings) { stencil::run(backend, computation, bindings...); });
    }(typename Computation::arguments{});
}

}  // namespace test
