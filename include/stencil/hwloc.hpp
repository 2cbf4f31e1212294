// Has the whole program take the sizes of the caches from hwloc. One file includes this, and the program links hwloc.
#pragma once

#include <hwloc.h>

#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
STENCIL_DETAIL_ONE_PER_PROGRAM void caches_from_hwloc(cache_sizes& sizes) {
    hwloc_topology_t machine = nullptr;
    if (hwloc_topology_init(&machine) != 0) return;
    // Upwards from the first processor that the job may use.
    hwloc_obj_t part = hwloc_topology_load(machine) == 0 ? hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0) : nullptr;
    for (; part != nullptr; part = part->parent) {
        if (hwloc_obj_type_is_dcache(part->type) == 0 || part->attr->cache.size == 0) continue;
        const auto bytes = static_cast<index_t>(part->attr->cache.size);
        const index_t sharers = greatest(hwloc_bitmap_weight(part->cpuset), 1);
        const bool is_shared = hwloc_get_nbobjs_inside_cpuset_by_type(machine, part->cpuset, HWLOC_OBJ_CORE) > 1;
        if (part->type == HWLOC_OBJ_L2CACHE) sizes.own = is_shared ? bytes / sharers : bytes;
        if (part->type != HWLOC_OBJ_L1CACHE) sizes = {sizes.own, bytes, sharers};
    }
    hwloc_topology_destroy(machine);
}

}  // namespace stencil::detail
