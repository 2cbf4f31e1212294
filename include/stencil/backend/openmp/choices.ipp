// The part of choices.hpp that is compiled once.
#pragma once

#include <cstdio>
#include <vector>

#include "stencil/backend/openmp/choices.hpp"
#include "stencil/backend/openmp/schedule.hpp"

namespace stencil::detail {

STENCIL_DETAIL_LAZY_RUNTIME std::string choices_in_words(const backend::openmp& options, const host_code& code,
                                                         const invocation& call) {
    std::vector<tiling> tilings(static_cast<std::size_t>(code.p.kernels.size));
    std::vector<scratch_array> arrays(static_cast<std::size_t>(code.p.slots.size));
    schedule s{code.p,
               call,
               code.phases,
               code.lanes,
               {tilings.data(), code.p.kernels.size},
               {arrays.data(), code.p.slots.size}};
    s.threads = threads_for(options, work_in(s.p, call.size));
    lay_out(options, s);

    constexpr const char* reasons[] = {"as the threads need no smaller ones", "with the sizes that the option gives",
                                       "so that what is used again stays in the cache",
                                       "which have the least estimated time for overlap and cache misses"};
    char line[256];
    std::snprintf(line, sizeof line, "on %td x %td x %td points: %d thread%s, %td lanes, %td KiB of scratch\n",
                  call.size.i, call.size.j, call.size.k, s.threads, s.threads == 1 ? "" : "s", s.lanes,
                  divided_up(s.sizes.shared + capped_product(s.sizes.per_thread, s.threads), 1024));
    std::string text = line;
    for (int n = 0; n < s.tilings.size; ++n) {
        const tiling& own = s.tilings[n];
        std::snprintf(line, sizeof line, "  kernel %d: %td tile%s of %td x %td x %td, %s\n", n + 1, own.total(),
                      own.total() == 1 ? "" : "s", own.tile.i, own.tile.j, own.tile.k,
                      reasons[static_cast<int>(own.why)]);
        text.append(line);
        if (s.slides(s.p.kernels[n]) && own.count.k > 1)
            text.append("    each takes over levels of its temporaries from the tile below\n");
    }
    for (const bound_slot& slot : call.slots)
        if (is_transposed(slot))
            text.append("  '")
                .append(slot.name)
                .append("' is not contiguous in i, so ")
                .append(s.can_stage ? "it is copied a tile at a time\n" : "the loops take one point at a time\n");
    if (s.may_stream && !s.transposed)
        text.append("  write-only outputs bypass the cache, as ")
            .append(options.streaming == streaming::on ? "the option asks\n" : "the arrays would fill it\n");
    return text;
}

}  // namespace stencil::detail
