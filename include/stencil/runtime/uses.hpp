// Which memory a call uses, for a back end whose device keeps copies of it.
#pragma once

#include <vector>

#include "stencil/language/function_ref.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::detail {

/// As `with_arrays_present`, for one back end and place.
using with_present = function_ref<void(const std::vector<slot_use>& uses, function_ref<void()> launches)>;

/// Adds what is bound to slot `n`, if the program uses its memory on a domain of this size.
STENCIL_DETAIL_LAZY void add_use(std::vector<slot_use>& uses, const program& code, const dataflow& flow, int n,
                                 bound_slot& bound, const shape& size);

/// `all` has the slots of one item after another.
STENCIL_DETAIL_LAZY std::vector<slot_use> uses_in(const program& code, const dataflow& flow, slice<bound_slot> all,
                                                  const shape& size);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/runtime/uses.ipp"
#endif
