// Copies between a distributed field and a whole array.
#pragma once

#include "stencil/distributed/part_set.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil {

/// As the root of a scatter or a gather, says that each rank has a whole array.
inline constexpr int every_rank = -1;

namespace detail {

inline bool is_root(const transport& link, int root) { return root == every_rank || root == link.rank; }

/// Copies the points that the parts own, as far as `array` has them too. That is used on the root alone.
void copy_whole(const part_set& field, const bound_array& array, int root, bool to_array);

}  // namespace detail
}  // namespace stencil

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/gather.ipp"
#endif
