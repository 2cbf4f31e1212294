// Exports computations to C and Fortran.
#pragma once

#include "stencil/interop/c/registry.hpp"
#include "stencil/interop/exporter.hpp"
#include "stencil/stencil.hpp"

/// At namespace scope, in a source of `stencil_add_fortran_library` or `stencil_add_c_library`:
/// `STENCIL_EXPORT(name, backend, computation, ...);`. There may follow, in any order: declarations from `stencil::as`,
/// bindings to fixed values, `precisions`, `hint::one_layout` and a description.
#define STENCIL_EXPORT(name, ...) STENCIL_DETAIL_EXPORT(STENCIL_DETAIL_LIBRARY, name, __VA_ARGS__)

// The second level expands the library's name.
#define STENCIL_DETAIL_EXPORT(library, name, ...) STENCIL_DETAIL_EXPORT_FROM(library, name, __VA_ARGS__)
#define STENCIL_DETAIL_EXPORT_FROM(library, name, ...)                                                           \
    extern "C" const ::stencil::detail::exported_function* stencil_export_##library##_##name() {                 \
        static const auto* const made = new auto(::stencil::detail::export_function<false>(#name, __VA_ARGS__)); \
        return made;                                                                                             \
    }                                                                                                            \
    static const ::stencil::detail::c::registration stencil_registration_##name {                                \
        stencil_export_##library##_##name, #library                                                              \
    }
