// What is refused of a call over lists.
#pragma once

#include <initializer_list>
#include <string>

#include "stencil/runtime/checks.hpp"

namespace stencil::detail {

struct list_length {
    const char* name = nullptr;  ///< Null for what is no list.
    index_t items = 0;
};

int common_length(std::initializer_list<list_length> lengths);

/// `all` has the slots of one item after another. Returns the size of the domain, as `check_call` does.
STENCIL_DETAIL_LAZY shape check_items(call_checker check, const program& code, const dataflow& flow,
                                      slice<bound_slot> all, const request& asked, const placement& stages);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/runtime/list_checks.ipp"
#endif
