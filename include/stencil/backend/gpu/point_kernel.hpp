// The kernel that calls an action at each point of a box: for halos, and for copies between layouts.
#pragma once

#include "stencil/codegen/gpu/thread.hpp"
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

    STENCIL_DETAIL_DEVICE void operator()(const Thread& self) const { run(self, self.block(), self.blocks()); }

    /// As one of some blocks that share the points.
    STENCIL_DETAIL_DEVICE void run(const Thread& self, index_t block, index_t sharing) const {
        for (index_t n = block * threads + self.i(); n < count(); n += sharing * threads) {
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

/// Several copies in one launch, such as all those that pack a message. Each has the same number of blocks.
template <class Thread, std::size_t Capacity>
class batch_copy_kernel {
public:
    static constexpr std::size_t capacity = Capacity;

    explicit batch_copy_kernel(std::span<const strided_copy> all) : count_(static_cast<unsigned>(all.size())) {
        for (std::size_t n = 0; n < all.size(); ++n) {
            copies_[n] = all[n];
            blocks_each_ = greatest(blocks_each_, static_cast<unsigned>(kernel_for(all[n]).blocks()));
        }
    }

    launch_shape shape() const { return {index_t{count_} * blocks_each_, {single::threads}}; }

    STENCIL_DETAIL_DEVICE void operator()(const Thread& self) const {
        const auto block = static_cast<unsigned>(self.block());
        kernel_for(copies_[block / blocks_each_]).run(self, block % blocks_each_, blocks_each_);
    }

private:
    using single = point_kernel<Thread, element_copier<Thread>>;

    STENCIL_FN static single kernel_for(const strided_copy& work) { return {box_of(work.size), {work}}; }

    strided_copy copies_[Capacity]{};
    unsigned count_, blocks_each_ = 1;
};

}  // namespace stencil::detail
