// Puts a graph into words.
#pragma once

#include <string>

#include "stencil/language/error.hpp"
#include "stencil/passes/schedule.hpp"

namespace stencil::detail {

/// A line for each step. `names` has those of the functor's arguments.
STENCIL_DETAIL_LAZY std::string graph_in_words(const schedule_row* rows, const char* const* names);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/runtime/graph_text.ipp"
#endif
