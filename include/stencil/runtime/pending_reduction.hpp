// The parts of a reduction that several calls have found, and that its variable does not have yet.
#pragma once

#include <vector>

#include "stencil/runtime/bound_reduction.hpp"

namespace stencil::detail {

template <class = void>
struct pending_reduction {
    bound_reduction target;  ///< It has been checked.
    std::vector<std::byte> parts;

    explicit pending_reduction(const bound_reduction& checked)
        : target(checked), parts(static_cast<std::size_t>(checked.bytes())) {
        clear();
    }

    void clear() { target.start(parts.data()); }

    void finish() {
        target.finish(parts.data());
        clear();
    }
};

}  // namespace stencil::detail
