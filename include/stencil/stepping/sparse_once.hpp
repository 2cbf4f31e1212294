// Applies sparse points outside a time loop, whatever the type of the array.
#pragma once

#include "stencil/runtime/uses.hpp"
#include "stencil/stepping/sparse_rule.hpp"

namespace stencil::detail {

/// Injects into an array, or samples it, with a rule for each component. It returns when it is done.
STENCIL_DETAIL_LAZY void apply_rules_once(bound_slot slot, const dimensions& dims, const execution_place& place,
                                          const std::vector<sparse_rule>& rules, with_present present);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/stepping/sparse_once.ipp"
#endif
