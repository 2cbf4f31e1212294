// Adds computations to a Python module. It needs nanobind.
#pragma once

// Python's header must come first.
#include "stencil/interop/python/function.hpp"
#include "stencil/interop/python/zeros.hpp"
// And then the rest.
#include <pthread.h>

#include "stencil/interop/exporter.hpp"
#include "stencil/stencil.hpp"

namespace stencil {
namespace detail::py {

/// A child has none of its parent's threads, and g++'s OpenMP would wait for them for ever.
inline void end_teams_before_forks() {
    static const int registered = pthread_atfork([] { host_threads().end_threads(); }, nullptr, nullptr);
    static_cast<void>(registered);
}

inline void add_export(nb::module_& target, exported_function f) {
    end_teams_before_forks();
    add_function(target, std::move(f));
    if (!nb::hasattr(target, "zeros")) add_zeros(target);
}

}  // namespace detail::py

namespace python {

/// Adds a function that runs `computation`, with a keyword for each argument, and gives the module `zeros`. There may
/// follow, in any order: declarations from `stencil::as`, bindings to fixed values, `precisions`, `hint::one_layout`
/// and a description. Throws `error` if the module has that name already.
template <detail::any_backend Backend, detail::any_computation Computation, class... Given>
void def(nanobind::module_& target, const char* name, const Backend& backend, const Computation& computation,
         const Given&... given) {
    detail::py::add_export(target, detail::export_function<false>(name, backend, computation, given...));
}

/// Likewise for `iterate`, with its clauses. The function also takes `steps` and `first_step`, and the domain is its
/// own to give.
template <detail::any_backend Backend, detail::any_computation Computation, class... Given>
void def_iterate(nanobind::module_& target, const char* name, const Backend& backend, const Computation& computation,
                 const Given&... given) {
    detail::py::add_export(target, detail::export_function<true>(name, backend, computation, given...));
}

}  // namespace python
}  // namespace stencil
