// Copies between an argument and a list of arrays, every so many steps.
#pragma once

#include <cstring>
#include <vector>

#include "stencil/runtime/slot_bytes.hpp"
#include "stencil/stepping/swap.hpp"

namespace stencil::detail {

/// Which item of a list belongs to which step.
struct snapshot_times {
    index_t period = 1;
    index_t first_step = 0, first_item = 0;
    /// Only the next run needs what is restored, so it may read the item itself.
    bool may_lend = false;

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

/// Takes the points that both arrays have.
struct snapshot_copy {
    static constexpr index_t band = 16;  ///< The rows that a thread of the host takes at once.

    const bound_array &to, &from;
    dimensions dims;
    box points = own_points(to, intersection(to.at.memory, from.at.memory));
    double cost = static_cast<double>(band * points.i.size());

    snapshot_copy(const snapshot_rule& rule, const bound_array& own, const bound_array& item,
                  const dimensions& components)
        : to(rule.restores ? own : item), from(rule.restores ? item : own), dims(components) {}

    /// On the calling thread.
    void run_within(box part) const {
        part = intersection(part, points);
        if (part.empty()) return;
        // One long copy need not load the lines that it overwrites.
        const bool joins_rows = to.padded && from.padded && to.at.steps.j == from.at.steps.j &&
                                to.at.steps.i == to.element && from.at.steps.i == to.element &&
                                part.i == to.at.memory.i && part.i == from.at.memory.i;
        for (int n = 0; n < dims.count(); ++n) {
            const cursor target = component_of(to.at, dims, n), source = component_of(from.at, dims, n);
            for (index_t k = part.k.lower; k < part.k.upper; ++k)
                for (index_t j = part.j.lower; j < (joins_rows ? part.j.lower + 1 : part.j.upper); ++j) {
                    const std::uintptr_t a = target.address(part.i.lower, j, k), b = source.address(part.i.lower, j, k);
                    if (target.steps.i == to.element && source.steps.i == to.element)
                        std::memcpy(reinterpret_cast<void*>(a), reinterpret_cast<const void*>(b),
                                    target.address(part.i.upper, joins_rows ? part.j.upper - 1 : j, k) - a);
                    else
                        copy_on_host({a, b, {target.steps.i}, {source.steps.i}, {part.i.size()}, to.element});
                }
        }
    }

    void operator()(position at) const {
        run_within({points.i, moved({0, band}, points.j.lower + at.j * band), {at.k, at.k + 1}});
    }
};

template <class Backend>
void run_copy(const Backend& backend, const execution_place& place, const snapshot_copy& copy) {
    using own = executor<Backend>;
    if (copy.points.empty()) return;
    if constexpr (own::on_device) {
        for (int n = 0; n < copy.dims.count(); ++n)
            own::for_points(backend, place, copy.points,
                            element_swapper<typename own::thread, true>{{component_of(copy.to.at, copy.dims, n),
                                                                         component_of(copy.from.at, copy.dims, n),
                                                                         copy.to.element}});
        own::finish(backend, place);
    } else {
        own::for_points(backend, place,
                        {{0, 1}, {0, divided_up(copy.points.j.size(), snapshot_copy::band)}, copy.points.k}, copy);
    }
}

}  // namespace stencil::detail
