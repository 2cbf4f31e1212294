// Puts into words what is decided for one run: its threads, its tiles and its stores.
#pragma once

#include <string>

#include "stencil/backend/openmp/options.hpp"
#include "stencil/backend/openmp/phase.hpp"

namespace stencil::detail {

STENCIL_DETAIL_LAZY std::string choices_in_words(const backend::openmp& options, const host_code& code,
                                                 const invocation& call);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/backend/openmp/choices.ipp"
#endif
