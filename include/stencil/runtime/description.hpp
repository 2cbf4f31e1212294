// The text of `describe`.
#pragma once

#include <string>

#include "stencil/language/error.hpp"
#include "stencil/places/execution_place.hpp"
#include "stencil/plan/parts.hpp"

namespace stencil::detail {

/// What a plan does not know: names, and the bytes for each point, which are zero for what lacks an axis.
struct plan_labels {
    const char* const* functors;  ///< Each from `signature_with`.
    const char* const* slots;
    const int* bytes;
};

/// `group` is the most items of lists that are taken at once.
STENCIL_DETAIL_LAZY std::string plan_in_words(const plan& p, const plan_labels& labels, const costs& limits,
                                              const char* backend, const execution_place& place, int group);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/runtime/description.ipp"
#endif
