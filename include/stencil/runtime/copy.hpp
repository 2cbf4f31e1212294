// Checks and does a copy between two arrays, whatever their type.
#pragma once

#include "stencil/places/transfer.hpp"
#include "stencil/runtime/place.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::detail {

void copy_and_wait(const bound_array& to, const bound_array& from, const dimensions& dims, const domain* part);

void copy_on(execution_place place, const bound_array& to, const bound_array& from, const dimensions& dims,
             const domain* part);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/runtime/copy.ipp"
#endif
