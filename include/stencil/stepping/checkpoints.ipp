// The part of checkpoints.hpp that is compiled once.
#pragma once

#include <cmath>
#include <vector>

#include "stencil/data/layout.hpp"
#include "stencil/language/error.hpp"
#include "stencil/stepping/checkpoints.hpp"

namespace stencil::detail {

/// The binomial coefficients for so many checkpoints. `most` segments can be reversed if none is advanced over more
/// than `repeats` times, and that is the fewest repeats that suffice.
struct binomial_reach {
    double repeats = 0, most = 1;
    double with_fewer_repeats = 0;

    binomial_reach(index_t segments, index_t checkpoints) {
        const auto count = static_cast<double>(segments), saved = static_cast<double>(checkpoints);
        if (checkpoints == 1) repeats = with_fewer_repeats = count - 1, most = count;
        while (most < count) {
            with_fewer_repeats = most;
            ++repeats;
            most = most * (saved + repeats) / repeats;
        }
    }
};

STENCIL_DETAIL_LAZY_RUNTIME checkpoint_plan plan_checkpoints(index_t steps, const adjoint_sizes& sizes,
                                                             index_t budget) {
    const index_t fewest = sizes.fixed + sizes.state + sizes.record;
    if (budget < fewest)
        fail(
            "a memory budget of %td bytes is too small for this adjoint, which needs at least %td: %td for one "
            "checkpoint, %td for what it reads in one step, and %td for derivatives that the call does not bind. More "
            "saves time.",
            budget, fewest, sizes.state, sizes.record, sizes.fixed);
    checkpoint_plan best{steps};
    double least_cost = -1;
    const index_t longest =
        sizes.record == 0 ? steps : least(steps, (budget - sizes.fixed - sizes.state) / sizes.record);
    for (index_t segment = longest; segment > 0; segment -= 1 + segment / 256) {
        const index_t segments = divided_up(steps, segment);
        const index_t spare = budget - sizes.fixed - segment * sizes.record;
        const auto checkpoints = clamped<index_t>(segments - 1, 1, sizes.state == 0 ? steps : spare / sizes.state);
        const binomial_reach reach(segments, checkpoints);
        const auto saved = static_cast<double>(checkpoints);
        const double advances = reach.repeats * static_cast<double>(segments) -
                                reach.with_fewer_repeats * (saved + reach.repeats) / (saved + 1);
        const double repeated = advances * static_cast<double>(segment);
        // To start a segment, with its copies, takes about as long as a few steps.
        if (const double cost = repeated + 4 * static_cast<double>(segments); least_cost < 0 || cost < least_cost) {
            least_cost = cost;
            best = {steps, segment, checkpoints};
        }
    }
    return best;
}

STENCIL_DETAIL_LAZY_RUNTIME void for_each_leg(const checkpoint_plan& plan,
                                              function_ref<void(const forward_leg&)> action) {
    const index_t segments = divided_up(plan.steps, plan.segment);
    const auto start_of = [&](index_t n) { return greatest<index_t>(plan.steps - (segments - n) * plan.segment, 0); };
    std::vector<index_t> saved{0};  // The segment at whose start each checkpoint is.
    forward_leg leg;
    for (index_t last = segments - 1, at = 0; last >= 0;) {
        index_t to = last;
        // With no checkpoint to spare, it goes straight to the last segment.
        if (const index_t usable = plan.checkpoints - std::ssize(saved) + 1; at < last && usable > 1) {
            const binomial_reach reach(last + 1 - at, usable);
            const double left = reach.with_fewer_repeats;
            const double right = left * static_cast<double>(usable) / (static_cast<double>(usable) + reach.repeats - 1);
            to = at +
                 clamped<index_t>(std::lround(least(left, static_cast<double>(last + 1 - at) - right)), 1, last - at);
        }
        leg.records = at == last;
        leg.steps = {start_of(at), start_of(leg.records ? at + 1 : to)};
        action(leg);
        if (!leg.records) {
            leg = {{}, -1, to < last ? std::ssize(saved) : -1, leg.is_first};
            if (to < last) saved.push_back(to);
            at = to;
            continue;
        }
        if (saved.back() == last && last > 0) saved.pop_back();
        --last;
        leg = {{}, std::ssize(saved) - 1, -1, false};
        at = saved.back();
    }
}

}  // namespace stencil::detail
