// Injects into a distributed field, or samples it, once.
#pragma once

#include <bit>

#include "stencil/distributed/run.hpp"
#include "stencil/sparse.hpp"

namespace stencil::detail {

void apply_rules_once(const part_set& field, const std::vector<sparse_rule>& rules, place_check check);

template <class Backend, class T, axes Axes>
void apply_sparse(const Backend& backend, bound_distributed<T, Axes> target, const std::vector<sparse_rule>& rules) {
    apply_rules_once(*target.set, rules, place_check_for(backend));
}

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/sparse.ipp"
#endif
