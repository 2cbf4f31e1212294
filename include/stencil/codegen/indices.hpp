// Indices that are known only at run time. Each is kept within its range; a policy of lanes that checks reports it too.
#pragma once

#include <cstdint>
#include <type_traits>

#include "stencil/codegen/value.hpp"
#include "stencil/language/shape.hpp"

namespace stencil::detail {

/// The first three are offsets that a declaration does not allow.
enum class stray { offset_i, offset_j, offset_k, level, component, write };

struct stray_access {
    stray what;
    int slot;
    index_t index;
    span allowed;
};

template <class Lanes>
STENCIL_FN index_t kept_to(span allowed, index_t index, [[maybe_unused]] stray what, [[maybe_unused]] int slot) {
    if constexpr (Lanes::checks)
        if (!allowed.holds(index)) Lanes::report(stray_access{what, slot, index, allowed});
    return clamped(index, allowed.lower, allowed.upper - 1);
}

/// An index as a whole number in each lane.
template <computed Index>
using whole_index = value<
    std::conditional_t<std::is_integral_v<typename Index::type> && sizeof(typename Index::type) == 8, index_t, int>,
    typename Index::context_type>;

/// Never so large that a level cannot be added to it.
template <operand Index>
STENCIL_FN index_t index_in(const Index& index, [[maybe_unused]] int lane) {
    if constexpr (plain<Index>)
        return clamped(op::cast<index_t>::on(+index), -max_index, max_index);
    else
        return index_in(Index::lanes::at(whole_index<Index>(index).data, lane), 0);
}

/// The size of a data dimension of an array of this form.
template <class Form, int Dimension>
STENCIL_FN index_t dimension_size(index_t first) {
    return Dimension == 0 && std::is_unbounded_array_v<Form> ? first
                                                             : greatest<index_t>(std::extent_v<Form, Dimension>, 1);
}

}  // namespace stencil::detail
