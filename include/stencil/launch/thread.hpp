// What the body of a launch is given.
#pragma once

#include "stencil/launch/hierarchy.hpp"

namespace stencil::detail {

/// Is told of each loop of a thread over its share, for a dry run. This one ignores them.
struct no_witness {
    STENCIL_FN static void expect_item(bool /*any*/) {}
    STENCIL_FN static void see_item() {}
};

/// Evenly spaced items, for a range-based `for`.
template <class Witness>
struct item_range {
    index_t first = 0, count = 0, step = 1;
    Witness witness{};

    struct iterator {
        // Unsigned, as the step beyond the last item may overflow.
        std::size_t item, step;
        index_t left;
        Witness witness;

        STENCIL_FN index_t operator*() const {
            witness.see_item();
            return static_cast<index_t>(item);
        }
        STENCIL_FN iterator& operator++() {
            item += step;
            --left;
            return *this;
        }
        STENCIL_FN bool operator==(const iterator& other) const { return left == other.left; }
    };

    STENCIL_FN iterator begin() const {
        witness.expect_item(count > 0);
        return {static_cast<std::size_t>(first), static_cast<std::size_t>(step), count, witness};
    }
    STENCIL_FN iterator end() const { return {0, 0, 0, witness}; }
    STENCIL_FN index_t size() const { return count; }

    /// One of `parts` runs of neighbours.
    STENCIL_FN item_range block(index_t part, index_t parts) const {
        const index_t each = count / parts, extra = count % parts;
        return {first + (part * each + least(part, extra)) * step, each + (part < extra ? 1 : 0), step, witness};
    }
    /// Every `parts`-th item.
    STENCIL_FN item_range strided(index_t part, index_t parts) const {
        if (part >= count) return {};
        return {first + part * step, (count - part - 1) / parts + 1, step * parts, witness};
    }
};

/// `Hardware` has the thread's `rank()`, `rank(tier)`, `scratch(tier)`, `barrier(tier)` and `report(fault)`, has a
/// `witness`, and says whether neighbouring threads should take neighbouring items, `coalesces`.
template <class Hardware>
class launch_thread {
    using item_range = detail::item_range<decltype(Hardware::witness)>;

public:
    STENCIL_FN launch_thread(const hierarchy& all, const Hardware& hardware) : all_(&all), hardware_(hardware) {}

    /// Among all the threads of the launch. Those of a group are consecutive.
    STENCIL_FN index_t rank() const { return hardware_.rank(); }
    STENCIL_FN index_t size() const { return all_->size(); }

    /// Which member of its group at that tier this thread is, or is in.
    STENCIL_FN index_t rank(int tier) const { return exists(tier) ? hardware_.rank(tier) : 0; }
    /// The tier's width.
    STENCIL_FN index_t size(int tier) const { return exists(tier) ? all_->tiers[tier].width : 1; }

    /// This thread's part of the items from 0 to `count`, which all the threads divide between them.
    STENCIL_FN item_range share(index_t count) const {
        if constexpr (Hardware::coalesces) {
            const index_t local = size() / all_->places;
            return items(count).block(rank() / local, all_->places).strided(rank() % local, local);
        } else {
            return items(count).block(rank(), size());
        }
    }
    /// Likewise, divided between the members of a group. The threads within one member get the same items.
    STENCIL_FN item_range share(index_t count, int tier) const {
        if (!exists(tier)) return {};
        if (all_->count == 1) return share(count);
        return Hardware::coalesces && tier == all_->count - 1 ? items(count).strided(rank(tier), size(tier))
                                                              : items(count).block(rank(tier), size(tier));
    }

    /// The memory of this thread's group at that tier, or null if the tier has none.
    STENCIL_FN void* scratch(int tier) const {
        return exists(tier) && all_->tiers[tier].scratch > 0 ? hardware_.scratch(tier) : nullptr;
    }

    /// Returns when all the threads of the group at that tier have called it, and shows what they wrote before.
    STENCIL_FN void barrier(int tier) const {
        if (!exists(tier)) return;
        if (all_->tiers[tier].barrier)
            hardware_.barrier(tier);
        else
            hardware_.report(launch_fault::no_barrier);
    }

private:
    STENCIL_FN item_range items(index_t count) const { return {0, greatest<index_t>(count, 0), 1, hardware_.witness}; }

    STENCIL_FN bool exists(int tier) const {
        if (all_->has(tier)) return true;
        hardware_.report(launch_fault::no_such_tier);
        return false;
    }

    const hierarchy* all_;
    Hardware hardware_;
};

}  // namespace stencil::detail
