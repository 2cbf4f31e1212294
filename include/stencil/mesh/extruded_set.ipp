// The part of extruded_set.hpp that is compiled once.
#pragma once

#include "stencil/mesh/extruded_set.hpp"

namespace stencil::mesh::detail {

/// The side with each element replaced by the nodes of its column.
inline border_side extruded_side(const border_side& flat, const columns& shape) {
    sequence<index_t> nodes, starts;
    for (const index_t element : flat.nodes.items) {
        starts.push_back(nodes.size());
        const column own = shape[static_cast<int>(element)];
        for (int k = own.first; k < own.last; ++k) nodes.push_back(own.origin + k);
    }
    starts.push_back(nodes.size());
    std::vector<peer> peers;
    for (const peer& each : flat.peers) {
        peer& same = peers.emplace_back(peer{each.rank});
        for (const index_t pick : each.picks)
            for (index_t n = starts[pick]; n < starts[pick + 1]; ++n) same.picks.push_back(n);
    }
    return {table<index_t>(std::move(nodes)), std::move(peers)};
}

STENCIL_DETAIL_RUNTIME std::shared_ptr<const layout> extrude(const layout& base, columns shape, sequence<column> each) {
    index_t nodes = 0;
    int tallest = shape.last - shape.first;
    for (column& own : each) {
        own.origin = nodes - own.first;
        nodes += own.last - own.first;
        tallest = greatest(tallest, own.last - own.first);
    }
    const std::shared_ptr<layout> made(new layout{base.base, true, shape, table<column>(std::move(each)), tallest});
    const auto nodes_in = [&made](int count) {
        return count == 0 ? 0 : (*made)[count - 1].origin + (*made)[count - 1].last;
    };
    made->own_nodes = nodes_in(base.base->own);
    made->nodes = nodes_in(base.base->held);
    if (base.shared) {
        shape = made->at(data_place::host());
        // NOLINTNEXTLINE(*-make-unique): a table cannot be moved.
        made->shared.reset(
            new border{extruded_side(base.shared->own, shape), extruded_side(base.shared->ghost, shape)});
        made->token = ++base.base->ranks->sets_made;
    }
    return made;
}

STENCIL_DETAIL_RUNTIME std::shared_ptr<const layout> extrude(const layout& base, index_t layers, extrusion kind) {
    const auto check = [&] { checked_column(base, {0, layers}); };
    if (base.shared)
        together(*base.base->ranks->link,
                 signature("extruded_set").add(base.token, layers, int{kind == extrusion::periodic}), check);
    check();
    return extrude(base, {nullptr, 0, static_cast<int>(layers), kind == extrusion::periodic}, {});
}

STENCIL_DETAIL_RUNTIME std::shared_ptr<const layout> extrude(const layout& base, const std::vector<layer_range>& ranges,
                                                             extrusion kind) {
    sequence<column> each;
    on_all_ranks(*base.base, "extruded_set by columns", [&] {
        if (std::ssize(ranges) != base.own_nodes)
            fail("the extrusion of '%s' was given %zu ranges of layers, but needs one for each of %td elements.",
                 base.name(), ranges.size(), base.own_nodes);
        for (const layer_range& layers : ranges) each.push_back(checked_column(base, layers));
        each.resize(static_cast<std::size_t>(base.nodes));
    });
    if (base.shared) update_ghosts(*base.base->ranks->link, *base.shared, each.data(), sizeof(column));
    return extrude(base, {nullptr, 0, 0, kind == extrusion::periodic}, std::move(each));
}

}  // namespace stencil::mesh::detail
