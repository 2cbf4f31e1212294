// Makes one rank's part of a set. Each rank learns which of its elements the others have as ghosts.
#pragma once

#include <map>
#include <memory>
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

inline void set_bit(sequence<std::uint64_t>& words, index_t bit) { words[bit / 64] |= std::uint64_t{1} << bit % 64; }

/// Sets each bit that any rank has set.
inline void unite(transport& link, sequence<std::uint64_t>& words) {
    constexpr index_t most = 1 << 24;
    for (index_t first = 0; first < words.size(); first += most)
        link.unite_bits(&words[first], static_cast<int>(least(most, words.size() - first)));
}

using lists_by_rank = std::map<int, sequence<index_t>>;

std::shared_ptr<const layout> divided_set(const std::shared_ptr<group>& ranks, std::string name,
                                          sequence<index_t> numbers, const std::vector<ghost>& ghosts);

}  // namespace detail
}  // namespace stencil::mesh

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/division.ipp"
#endif
