// The tiers of a launch, and the checks that hold on any hardware.
#pragma once

#include <vector>

#include "stencil/language/shape.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil {

/// One level of a launch. Each group of a tier has `width` members, which are groups of the next tier, or threads.
struct tier {
    /// 0 leaves it to the back end.
    index_t width = 0;
    /// The bytes that the threads of each group share. They start undefined, and are aligned to 8.
    index_t scratch = 0;
    /// Whether the threads of a group can wait for one another.
    bool barrier = false;
};

namespace detail {

inline constexpr int most_tiers = 3;

/// A back end that can launch specialises it, with a `thread` and `run(options, places, hierarchy, body)`.
template <class Backend>
struct launcher {};

struct hierarchy {
    int count = 0;
    index_t places = 1;
    tier tiers[most_tiers]{};
    /// The threads of one group of each tier, once `settle` has run.
    index_t group_size[most_tiers]{};

    STENCIL_FN bool has(int n) const { return n >= 0 && n < most_tiers && n < count; }
    STENCIL_FN index_t size() const { return group_size[0]; }
    STENCIL_FN index_t groups(int n) const { return size() / group_size[n]; }

    /// The members of one group that lie at one place, or 0 if that is open.
    index_t local_width(int n) const { return tiers[n].width / (n == 0 ? places : 1); }
    void set_local_width(int n, index_t width) { tiers[n].width = width * (n == 0 ? places : 1); }

    /// Or -1.
    int outermost_barrier() const {
        for (int n = 0; n < count; ++n)
            if (tiers[n].barrier) return n;
        return -1;
    }

    /// No width may be open.
    void settle() {
        index_t threads = 1;
        for (int n = count; n-- > 0;) group_size[n] = threads = capped_product(threads, tiers[n].width);
        if (threads >= too_many_bytes)
            fail("the tiers of a launch have too many threads to count. Use smaller widths.");
    }
};

inline hierarchy hierarchy_of(const std::vector<tier>& tiers, index_t places) {
    if (tiers.empty() || std::ssize(tiers) > most_tiers)
        fail("a launch cannot have %zu tiers. Give it from 1 to %d, outermost first.", tiers.size(), most_tiers);
    hierarchy all{.places = places};
    for (const tier& each : tiers) {
        if (each.width < 0)
            fail("tier %d has a negative width, %td. Use 0 to leave it to the back end.", all.count, each.width);
        if (each.scratch < 0) fail("tier %d has a negative scratch, %td. Use 0 for none.", all.count, each.scratch);
        check_bytes(each.scratch, "the scratch of a tier");
        all.tiers[all.count++] = each;
    }
    const index_t outer = all.tiers[0].width;
    if (all.count == most_tiers) {
        if (outer != 0 && outer != places)
            fail(
                "the first of three tiers has a member for each place, so its width must be %td and not %td. Leave it "
                "open, or launch on a grid of that many places.",
                places, outer);
        all.tiers[0].width = places;
    } else if (outer % places != 0) {
        fail(
            "tier 0 has a width of %td, which the grid's %td places cannot share evenly. Use a multiple, or leave it "
            "open.",
            outer, places);
    }
    return all;
}

/// What a body can do wrong that shows only as it runs. It starts at zero in a device's memory.
enum class launch_fault : unsigned { none, no_such_tier, no_barrier };

[[noreturn, gnu::cold]] inline void refuse_body(launch_fault fault) {
    if (fault == launch_fault::no_such_tier)
        fail("the body names a tier that its launch lacks. Number the tiers from 0, outermost first.");
    fail("the body waits at a tier that has no barrier. Set that tier's 'barrier'.");
}

}  // namespace detail
}  // namespace stencil
