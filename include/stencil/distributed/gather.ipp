// The part of gather.hpp that is compiled once.
#pragma once

#include "stencil/distributed/gather.hpp"

namespace stencil::detail {

inline void check_whole(const part_set& field, const bound_array& array, bool written) {
    const shape size = field.size();
    if (array.size != size)
        fail(
            "the whole array has %td x %td x %td points, but the distributed field has %td x %td x %td. Give them one "
            "size.",
            array.size.i, array.size.j, array.size.k, size.i, size.j, size.k);
    if (array.at.components.count != field.components)
        fail("the whole array has %td components, but the distributed field has %td. Give them the same number.",
             array.at.components.count, field.components);
    if (written && overlaps_itself(bytes_of(array, field.dims, own_points(array, array.at.memory))))
        fail("the strides of the whole array make different points overlap. Give each point its own element.");
    synchronize(array.place);
}

STENCIL_DETAIL_RUNTIME void copy_whole(const part_set& field, const bound_array& array, int root, bool to_array) {
    composite_state& place = field.home();
    const std::lock_guard lock(place.in_use);
    transport& link = *place.link;
    const signature call = signature(to_array ? "gather" : "scatter").add(field.serial, root);
    together(link, call, [&] {
        if (root < every_rank || root >= link.ranks)
            fail("there is no rank %d to be the root. There are 0 to %d.", root, link.ranks - 1);
        if (is_root(link, root)) check_whole(field, array, to_array);
    });
    const std::vector<box> bounds = from_all_ranks(link, own_points(array, array.at.memory));

    // Its buffers may be as large as the field, so they are not kept.
    halo_exchanger once(link);
    const auto add = [&](int block, int rank) {
        const box points = intersection(field.owned(block), bounds.begin()[rank]);
        const endpoint whole{-1 - rank, rank,
                             host_reaches(array.place) ? execution_place::host() : owner_of(array.place), &array,
                             corner_of(points)};
        const endpoint part = field.end_at(block, corner_of(points));
        once.add(to_array ? part : whole, to_array ? whole : part, size_of(points), field.dims);
    };
    together(link, call, [&] {
        for (int block = 0; block < place.layout.size(); ++block) {
            if (to_array && field.is_replica(block)) continue;
            if (root != every_rank || !to_array)
                add(block, root == every_rank ? place.rank_of(block) : root);
            else
                for (int rank = 0; rank < link.ranks; ++rank) add(block, rank);
        }
        once.reserve();
    });
    deferred_error own;
    once.deliver(own);
    own.attempt([&] {
        if (is_root(link, root)) synchronize(array.place);
    });
    if (!to_array) field.dirty = true;
    agree(link, own, call);
}

}  // namespace stencil::detail
