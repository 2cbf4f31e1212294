// The part of composite_place.hpp that is compiled once.
#pragma once

#include "stencil/distributed/composite_place.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME void composite_state::arrange(const shape& domain_size, const decomposition& how) {
    size = domain_size;
    periodic = how.periodic;
    mode = how.mode;
    if (!all_within(size, 1))
        fail("a composite place cannot have %td x %td x %td points. Give it at least one.", size.i, size.j, size.k);
    if (!how.partitioner) fail("the decomposition has no partitioner. Use partitioners::blocked().");
    for (execution_place& place : places) {
        place = place.resolved();
        if (!place.is_host()) runtime_for(place).require(device_of(place.affine_data_place()));
        if (!cores_of(place).is_whole()) count_of(cores_of(place));
    }
    arrangement = places_for(size, how.places, link->ranks * std::ssize(places));
    layout = block_layout(size, arrangement, how.partitioner(size, arrangement));
    for (int block = 0; block < layout.size(); ++block)
        if (rank_of(block) == link->rank) own.push_back(block);
    threads.reserve(places.size());
}

STENCIL_DETAIL_RUNTIME signature composite_state::summary() const {
    signature all("composite_place");
    all.add(static_cast<int>(periodic), static_cast<int>(mode));
    for (int block = 0; block < layout.size(); ++block) all.add(layout.points(block)).add(layout.owner(block));
    return all;
}

}  // namespace stencil::detail
