// The kernel that calls an action at each point of a box: for halos, and for copies between layouts.
#pragma once

#include "stencil/backend/gpu/thread.hpp"
#include "stencil/places/device_runtime.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

template <class Thread, class Action>
struct point_kernel {
    static constexpr int threads = 256;

    box points;
    Action action;

    STENCIL_FN index_t count() const { return points.i.size() * points.j.size() * points.k.size(); }
    /// Enough to fill any device; threads take further points in turn.
    index_t blocks() const { return least<index_t>(divided_up(count(), threads), 1 << 16); }

    STENCIL_DETAIL_DEVICE void operator()(const Thread& self) const {
        const index_t first = self.block() * threads + self.i();
        for (index_t n = first; n < count(); n += self.blocks() * threads) {
            const index_t row = n / points.i.size();
            const index_t level = row / points.j.size();
            action(position{points.i.lower + n - row * points.i.size(), points.j.lower + row - level * points.j.size(),
                            points.k.lower + level});
        }
    }
};

template <class Thread>
struct element_copier {
    strided_copy work;

    STENCIL_DETAIL_DEVICE void operator()(position at) const {
        switch (work.element) {
            case 1:
                return move<std::uint8_t>(at);
            case 2:
                return move<std::uint16_t>(at);
            case 4:
                return move<std::uint32_t>(at);
            default:
                return move<std::uint64_t>(at);
        }
    }

private:
    template <class Word>
    STENCIL_DETAIL_DEVICE static Word* element(position at, std::uintptr_t origin, const strides& steps) {
        return Thread::template in_global<Word>(
            origin + static_cast<std::uintptr_t>(at.i * steps.i + at.j * steps.j + at.k * steps.k));
    }

    template <class Word>
    STENCIL_DETAIL_DEVICE void move(position at) const {
        *element<Word>(at, work.to, work.to_steps) =
            work.from == 0 ? static_cast<Word>(work.pattern) : *element<Word>(at, work.from, work.from_steps);
    }
};

}  // namespace stencil::detail
