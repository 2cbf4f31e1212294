// The part of cores.hpp that is compiled once.
#pragma once

#include "stencil/places/cores.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

[[gnu::cold]] STENCIL_DETAIL_RUNTIME std::string name_of(const core_range& range) {
    if (range.node >= 0) return formatted("host NUMA node %d", range.node);
    if (range.count > 1) return formatted("host cores %d to %ld", range.first, long{range.first} + range.count - 1);
    return formatted(range.count == 1 ? "host core %d" : "host", range.first);
}

[[gnu::cold]] inline cpu_set_t allowed_cores() {
    cpu_set_t all{};
    sched_getaffinity(getpid(), sizeof all, &all);
    // With OMP_PROC_BIND, the runtime has already kept the first thread to one of its places.
    host_threads().add_bound_cores(all);
    return all;
}

[[gnu::cold]] inline int node_of_core(int number) {
    for (int node = 0; node < CPU_SETSIZE; ++node) {
        char path[64];
        std::snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/node%d", number, node);
        if (::access(path, F_OK) == 0) return node;
    }
    return 0;
}

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
STENCIL_DETAIL_ONE_PER_PROGRAM const std::vector<host_core>& cores_at_first_use() {
    static const auto* const all = [] {
        const cpu_set_t allowed = allowed_cores();
        auto* const found = new std::vector<host_core>;
        for (int number = 0; number < CPU_SETSIZE; ++number)
            if (CPU_ISSET(static_cast<std::size_t>(number), &allowed)) found->push_back({number, node_of_core(number)});
        return found;
    }();
    return *all;
}

// A weak declaration in the header would not take the definition out of a static library.
STENCIL_DETAIL_RUNTIME const std::vector<host_core>& host_cores() { return cores_at_first_use(); }

[[gnu::noinline]] inline cpu_set_t set_of(const core_range& range) {
    cpu_set_t set{};
    int n = 0;
    for (const host_core& core : host_cores()) {
        if (range.node >= 0 ? core.node == range.node : n >= range.first && n - range.first < range.count)
            CPU_SET(static_cast<std::size_t>(core.number), &set);
        ++n;
    }
    return set;
}

STENCIL_DETAIL_RUNTIME int count_of(const core_range& range) {
    const cpu_set_t set = set_of(range);
    const int count = CPU_COUNT(&set);
    if (range.node >= 0 && count == 0)
        fail("this process has no cores on NUMA node %d. Use a node of place_grid::numa_nodes().", range.node);
    if (count < range.count)
        fail("there are no %d cores from core %d on: this process may use cores 0 to %zu. Ask for fewer.", range.count,
             range.first, host_cores().size() - 1);
    return count;
}

STENCIL_DETAIL_RUNTIME void core_scope::enter(const core_range& range) {
    const cpu_set_t wanted = set_of(range);
    moved_ = sched_getaffinity(0, sizeof earlier_, &earlier_) == 0 && !CPU_EQUAL(&earlier_, &wanted) &&
             sched_setaffinity(0, sizeof wanted, &wanted) == 0;
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
