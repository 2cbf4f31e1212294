// The part of map.hpp that is compiled once.
#pragma once

#include "stencil/mesh/map.hpp"

namespace stencil::mesh::detail {

STENCIL_DETAIL_RUNTIME shared_links composed(const links& first, const links& second) {
    if (first.to != second.from)
        fail("%s cannot be followed by %s, which starts from another set.", first.name().c_str(),
             second.name().c_str());
    links both{first.from, second.to, first.arity * second.arity, first.partial || second.partial};
    for (int n = 0; n < both.arity; ++n)
        both.set_offset(n, first.offsets[n / second.arity] + second.offsets[n % second.arity]);
    both.fill([&](int element, int n) {
        const int middle = first(element, n / second.arity);
        if (middle >= first.to.size())
            fail("%s reaches ghosts, which have no entries. Compose the maps before they are divided.",
                 first.name().c_str());
        return middle < 0 ? missing : second(middle, n % second.arity);
    });
    return std::make_shared<links>(std::move(both));
}

STENCIL_DETAIL_RUNTIME shared_links joined(const links& first, const links& second) {
    if (first.from != second.from || first.to != second.to)
        fail("%s cannot be joined to %s. They must be between the same two sets.", first.name().c_str(),
             second.name().c_str());
    links both{first.from, first.to, first.arity + second.arity, first.partial || second.partial};
    std::ranges::copy(second.offsets, std::ranges::copy(first.offsets, both.offsets.begin()).out);
    both.fill(
        [&](int element, int n) { return n < first.arity ? first(element, n) : second(element, n - first.arity); });
    return std::make_shared<links>(std::move(both));
}

STENCIL_DETAIL_RUNTIME shared_links to_itself(const set& base, int arity) {
    links made{base, base, arity};
    made.fill([](int element, int /*n*/) { return element; });
    return std::make_shared<links>(std::move(made));
}

}  // namespace stencil::mesh::detail
