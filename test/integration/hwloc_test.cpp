// The sizes of the caches, on machines that hwloc makes up.
#include <cstdlib>
#include <stencil/hwloc.hpp>

#include "support/helpers.hpp"

TEST_CASE("the caches are those that hwloc gives") {
    const auto pretend = [](const char* machine) {
        setenv("HWLOC_SYNTHETIC", machine, 1);  // NOLINT(concurrency-mt-unsafe)
    };
    pretend("pack:2 l3:2(size=24000000) l2:6(size=3000000) l1d:1(size=32000) core:1 pu:2");
    const st::detail::cache_sizes& used = st::detail::host_caches();
    CHECK((used.own == 3'000'000 && used.shared == 24'000'000 && used.sharers == 12));

    // Cores share the second cache, and there is no third.
    pretend("pack:1 l2:4(size=8000000) l1d:8(size=64000) core:1 pu:1");
    st::detail::cache_sizes found;
    st::detail::caches_from_hwloc(found);
    CHECK((found.own == 1'000'000 && found.shared == 8'000'000 && found.sharers == 8));
}
