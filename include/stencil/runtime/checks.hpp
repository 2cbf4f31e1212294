// What is refused at run time, before anything is written. These checks are made in release builds too.
#pragma once

#include "stencil/places/addresses.hpp"
#include "stencil/runtime/domain.hpp"
#include "stencil/runtime/place.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::detail {

/// Returns the size of the domain, which is all zeros if there is nothing to do. Each array then counts from the
/// domain's origin.
shape check_plain_call(const pending_call& call, const request& asked, const placement& stages);

/// Likewise for a program with sweeps, intervals or computed levels.
shape check_column_call(const pending_call& call, const request& asked, const placement& stages);

/// Likewise for a masked program, which also gets its `stages`.
shape check_masked_call(const pending_call& call, const request& asked, const placement& stages);

using call_checker = decltype(&check_plain_call);

/// A file compiles only the one that it needs.
template <class Lowered>
inline constexpr call_checker check_call = Lowered::masked                 ? check_masked_call
                                           : Lowered::code.needs_columns() ? check_column_call
                                                                           : check_plain_call;

/// Room for the placement of a program's stages, if it is masked.
template <class Lowered>
struct placement_for {
    static constexpr int count = Lowered::masked ? Lowered::stages::size : 1;
    box limits[std::size_t{count}];
    box runs[std::size_t{count}];

    placement view() { return {{limits, count}, {runs, count}}; }
};

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/runtime/checks.ipp"
#endif
