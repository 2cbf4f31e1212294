// The part of exchange.hpp that is compiled once.
#pragma once

#include <functional>

#include "stencil/mesh/exchange.hpp"

namespace stencil::mesh::detail {

STENCIL_DETAIL_RUNTIME void update_ghosts(transport& link, const border& shared, void* values, index_t node_bytes) {
    deferred_error result;
    const std::function<void(const node_mover&)> move = [](const node_mover& nodes) {
        for_each_in(nodes.points(), nodes);
    };
    const exchange_site site{
        link, result, move, {reinterpret_cast<std::uintptr_t>(values), 1, node_bytes, node_bytes, 1}, mode::read, {}};
    exchange messages(shared, node_bytes, data_place::host());
    messages.start_update(site);
    link.wait();
    messages.finish_update(site);
    result.rethrow();
}

}  // namespace stencil::mesh::detail
