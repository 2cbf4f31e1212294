// Copies between an argument and a list of arrays, every so many steps.
#pragma once

#include <vector>

#include "stencil/runtime/slot_bytes.hpp"
#include "stencil/stepping/swap.hpp"

namespace stencil::detail {

/// Which item of a list belongs to which step.
struct snapshot_times {
    index_t period = 1;
    index_t first_step = 0, first_item = 0;

    /// -1 if there is none.
    index_t item_at(index_t step) const {
        return step >= first_step && (step - first_step) % period == 0 ? first_item + (step - first_step) / period : -1;
    }
    /// Those of some steps.
    span items_for(span steps) const {
        const auto before = [this](index_t step) {
            return first_item + divided_up(greatest<index_t>(step - first_step, 0), period);
        };
        return {before(steps.lower), before(steps.upper)};
    }
};

struct snapshot_rule : snapshot_times {
    int variable;
    bool restores;
    std::vector<bound_slot> items;

    /// Throws `error` unless the list has an array like the argument's for each of these steps that needs one.
    void check(const bound_slot& own, span steps) const {
        if (period < 1)
            fail("the snapshots of '%s' cannot have a period of %td steps. Use 1 or more.", own.name, period);
        const span needed = items_for(steps);
        if (needed.size() > 0 && needed.upper > std::ssize(items))
            fail("there are %zu snapshots of '%s', but step %td needs number %td. Make the list longer.", items.size(),
                 own.name, first_step + (needed.upper - 1 - first_item) * period, needed.upper - 1);
        for (index_t n = needed.lower; n < needed.upper; ++n)
            if (const bound_slot& each = items.begin()[n]; each.size() != own.size() || each.end(0) != own.end(0) ||
                                                           each.end(1) != own.end(1) || each.end(2) != own.end(2))
                fail(
                    "snapshot %td of '%s' has %td x %td x %td points, which are not the argument's %td x %td x %td. "
                    "Make it like that array.",
                    n, own.name, each.size().i, each.size().j, each.size().k, own.size().i, own.size().j, own.size().k);
    }
};

/// The copies of each component, which take the points that both arrays have.
struct snapshot_copy {
    std::vector<array_pair> pairs{};
    box points;

    snapshot_copy(const snapshot_rule& rule, const bound_array& own, const bound_array& item, const dimensions& dims)
        : points(own_points(own, intersection(own.at.memory, item.at.memory))) {
        const bound_array &to = rule.restores ? own : item, &from = rule.restores ? item : own;
        for (int n = 0; n < dims.count(); ++n)
            pairs.push_back({component_of(to.at, dims, n), component_of(from.at, dims, n), own.element, true});
    }
};

}  // namespace stencil::detail
