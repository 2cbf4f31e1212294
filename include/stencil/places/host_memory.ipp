// The part of host_memory.hpp that is compiled once.
#pragma once

#include "stencil/places/host_memory.hpp"

STENCIL_DETAIL_BEGIN_QUICK_TO_COMPILE
namespace stencil::detail {

/// Asks Linux. sysconf would give the last level of a whole AMD socket, most of which a core cannot use.
[[gnu::cold]] inline index_t cache_size(const char* file, index_t usual_kilobytes) {
    index_t kilobytes = usual_kilobytes;
    if (std::FILE* const text = std::fopen(file, "r")) {
        if (std::fscanf(text, "%td", &kilobytes) != 1) kilobytes = usual_kilobytes;
        std::fclose(text);
    }
    return kilobytes << 10;
}

/// The file has a bit for each processor, in words of hexadecimal digits.
[[gnu::cold]] inline index_t count_processors(const char* file) {
    index_t count = 0;
    if (std::FILE* const text = std::fopen(file, "r")) {
        for (unsigned word = 0; std::fscanf(text, "%x,", &word) == 1;) count += __builtin_popcount(word);
        std::fclose(text);
    }
    return count > 0 ? count : 8;
}

STENCIL_DETAIL_RUNTIME const cache_sizes& host_caches() {
    static const cache_sizes sizes = [] {
        cache_sizes found{cache_size("/sys/devices/system/cpu/cpu0/cache/index2/size", 512),
                          cache_size("/sys/devices/system/cpu/cpu0/cache/index3/size", 16384),
                          count_processors("/sys/devices/system/cpu/cpu0/cache/index3/shared_cpu_map")};
        if (const auto ask = &caches_from_hwloc) ask(found);
        return found;
    }();
    return sizes;
}

STENCIL_DETAIL_RUNTIME index_t available_memory() {
    index_t kilobytes = 0;
    if (std::FILE* const text = std::fopen("/proc/meminfo", "r")) {
        if (std::fscanf(text, "MemTotal: %*s kB MemFree: %*s kB MemAvailable: %td", &kilobytes) != 1) kilobytes = 0;
        std::fclose(text);
    }
    return kilobytes << 10;
}

}  // namespace stencil::detail
STENCIL_DETAIL_END_QUICK_TO_COMPILE
