// Checks a call from another language, and runs the code that suits its arrays. It is the same for every computation.
#pragma once

#include "stencil/interop/origins.hpp"

namespace stencil::detail {

/// The first array whose type is the precision decides, and a written one before an input.
const variant& variant_for(const exported_function& f, const foreign_value* values);

/// Exchanges an axis with i.
template <class Triple>
constexpr Triple transposed(Triple triple, int axis) {
    const auto first = triple.i;
    triple.i = along(triple, axis);
    along(triple, axis) = first;
    return triple;
}

constexpr axes transposed(axes all, int axis) {
    return has_axis(all, 0) == has_axis(all, axis) ? all : static_cast<axes>(static_cast<int>(all) ^ (1 | 1 << axis));
}

/// Leaves each reduction's result in its value. Throws `error`, with nothing written, if the call is refused.
void call_exported(const variant& code, const foreign_call& given);

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/interop/call.ipp"
#endif
