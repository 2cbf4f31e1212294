// Makes one rank's part of a set. Each rank learns which of its elements the others have as ghosts.
#pragma once

#include <map>
#include <unordered_map>

#include "stencil/mesh/integers.hpp"
#include "stencil/mesh/layout.hpp"

namespace stencil::mesh {

/// An element of another rank's, by its number in the whole set.
struct ghost {
    index_t number = 0;
    int owner = 0;
};

namespace detail {

using lists_by_rank = std::map<int, sequence<index_t>>;

std::shared_ptr<const layout> divided_set(const std::shared_ptr<group>& ranks, std::string name,
                                          sequence<index_t> numbers, const std::vector<ghost>& ghosts);

}  // namespace detail
}  // namespace stencil::mesh

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/division.ipp"
#endif
