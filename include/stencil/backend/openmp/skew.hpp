// Skews several steps, so that they can be done tile by tile, in place.
//
// Each kernel and step task is a pass over the domain. In a tile, a pass takes the tile's points less its own lag,
// which is just enough to keep it behind every earlier pass that it conflicts with. So a tile needs only the tiles that
// are not above it on any axis.
#pragma once

#include "stencil/runtime/time_steps.hpp"

namespace stencil::detail {

struct skewed_pass {
    int step = 0;  ///< Within the block.
    int kernel = -1;
    const step_task* other = nullptr;  ///< If it is no kernel.
    position lag{};
    bool in_cache = true;  ///< Earlier passes have touched all that it reads.
};

template <class = void>
class skewed_block {
public:
    std::vector<skewed_pass> passes;
    position lag{};  ///< The greatest.

    /// `last` follows the steps, unless it is null. Lags along i are whole vectors.
    skewed_block(const plan& p, const time_steps& each, int steps, const step_task* last, index_t lanes)
        : p_(p), time_levels_(each.time_levels), lanes_(lanes), arrays_(2 * static_cast<std::size_t>(p.slots.size)) {
        for (int step = 0; step < steps; ++step) {
            for (const step_task& work : each.before) add(step, work);
            for (int kernel = 0; kernel < p.kernels.size; ++kernel) add(step, kernel);
            for (const step_task& work : each.after) add(step, work);
        }
        if (last != nullptr) add(steps - 1, *last);
    }

private:
    /// The least lags that a later pass must have.
    struct history {
        position after_writes{}, after_all{};
        bool written = false, touched = false;
    };

    void add(int step, const step_task& work) {
        add({step, -1, &work}, [&](auto visit) {
            for (const int slot : work.slots) visit(slot, work.writes, work.reads);
        });
    }

    void add(int step, int kernel) {
        add({step, kernel}, [&](auto visit) {
            for (const phase_use& u : p_.uses_of(p_.kernels[kernel]))
                if (p_.slots[u.what.slot].shared() && is_memory(p_.code.slots[u.what.slot].kind))
                    visit(u.what.slot, u.what.writes, hull(u.touched.overlap, extent{}));
        });
    }

    void add(skewed_pass pass, auto for_uses) {
        const auto raise = [](position& lags, auto wanted) {
            for (int axis = 0; axis < 3; ++axis) along(lags, axis) = greatest(along(lags, axis), wanted(axis));
        };
        for_uses([&](int slot, bool writes, const extent& reads) {
            const history& own = history_of(slot, pass.step);
            pass.in_cache = pass.in_cache && own.touched;
            if (own.written)
                raise(pass.lag, [&](int axis) { return along(own.after_writes, axis) + along(reads, axis).upper; });
            if (writes) raise(pass.lag, [&](int axis) { return along(own.after_all, axis); });
        });
        pass.lag.i = (pass.lag.i + lanes_ - 1) / lanes_ * lanes_;
        for_uses([&](int slot, bool writes, const extent& reads) {
            history& own = history_of(slot, pass.step);
            raise(own.after_all, [&](int axis) { return along(pass.lag, axis) - along(reads, axis).lower; });
            if (writes) own.after_writes = pass.lag;
            own.written = own.written || writes;
            own.touched = true;
        });
        raise(lag, [&](int axis) { return along(pass.lag, axis); });
        passes.push_back(pass);
    }

    static bool is_memory(slot_kind kind) { return kind == slot_kind::argument || kind == slot_kind::temporary; }

    /// Temporaries that share a buffer are one array.
    history& history_of(int slot, int step) {
        const int buffer = p_.slots[slot].buffer;
        return arrays_.begin()[buffer >= 0 ? p_.slots.size + buffer : time_levels_.source(slot, step)];
    }

    const plan& p_;
    const rotations& time_levels_;
    index_t lanes_;
    std::vector<history> arrays_;
};

}  // namespace stencil::detail
