// The host's cores and NUMA nodes, and keeping a thread to some of them.
#pragma once

#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <vector>

#include "stencil/language/error.hpp"
#include "stencil/places/host_threads.hpp"

namespace stencil::detail {

/// `count` cores from `first` on, or those of a `node`, or with neither the whole host.
struct core_range {
    int first = 0, count = 0;
    int node = -1;

    constexpr bool is_whole() const { return count == 0 && node < 0; }
};

std::string name_of(const core_range& range);

struct host_core {
    int number = 0;  ///< Linux's.
    int node = 0;
};

/// Those that the process could use when it first asked.
const std::vector<host_core>& host_cores();

/// For less than the whole host. Throws `error` unless the process has them all.
int count_of(const core_range& range);

/// Keeps the calling thread to the cores for as long as it lives.
class core_scope {
public:
    explicit core_scope(const core_range& range) {
        if (!range.is_whole()) enter(range);
    }
    core_scope(const core_scope&) = delete;
    core_scope& operator=(const core_scope&) = delete;
    ~core_scope() {
        if (moved_) sched_setaffinity(0, sizeof earlier_, &earlier_);
    }

private:
    void enter(const core_range& range);

    cpu_set_t earlier_;
    bool moved_ = false;
};

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/places/cores.ipp"
#endif
