// Exports that must not compile, as in programs.cpp.
#include <stencil/export.hpp>

#include "support/vocabulary.hpp"

namespace {

struct second_component {
    STENCIL_FN void operator()(auto result, auto vector) const { result() = vector[1](); }
};

constexpr st::backend::reference plain{};
constexpr auto copying = only(copy{}, out, in);

}  // namespace

#if defined(EXPORT_WITHOUT_COMPONENTS)  // says "in" | must give its data dimensions
STENCIL_EXPORT(f, plain, only(second_component{}, out, in));
#elif defined(EXPORT_WITH_CLAUSE)    // says Only an iterate takes clauses
STENCIL_EXPORT(f, plain, copying, st::rotate(out, in));
#elif defined(EXPORT_WRITES_NUMBER)  // says "out" | number
STENCIL_EXPORT(f, plain, copying, out = st::as::number<>);
#elif defined(EXPORT_UNKNOWN_NAME)   // says "b" | unknown argument
STENCIL_EXPORT(f, plain, copying, b = st::as::number<>);
#elif defined(EXPORT_FIXES_ARRAY)    // says "in" | only a number or a struct can be fixed
STENCIL_EXPORT(f, plain, copying, in = st::view<double>());
#else
STENCIL_EXPORT(f, plain, copying, in = st::as::number<>);
#endif
