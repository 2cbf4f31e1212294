// Combines the values of a reduction: in each thread, then in each block, then over the grid. The order is fixed, so
// equal calls on one kind of device give equal results.
#pragma once

#include "stencil/codegen/gpu/thread.hpp"
#include "stencil/codegen/gpu/unit.hpp"

namespace stencil::detail {

/// All the threads of a block call it, and the first gets the result. It takes a word of shared memory for each.
template <class Reduction, class T>
STENCIL_DETAIL_DEVICE T combined_in_block(const auto& self, T own) {
    T* const values = reinterpret_cast<T*>(self.shared_memory());
    const unsigned thread = self.in_block();
    self.barrier();
    values[thread] = own;
    for (unsigned count = self.block_size(); count > 1; count = (count + 1) / 2) {
        self.barrier();
        if (const unsigned other = thread + (count + 1) / 2; other < count)
            values[thread] = own = Reduction::combine(own, values[other]);
    }
    return own;
}

template <class Unit, class Slots = indices<Unit::job::slot_count>>
struct thread_totals;

template <class Unit, int... Slots>
struct thread_totals<Unit, std::integer_sequence<int, Slots...>> {
    using thread = typename Unit::thread;
    template <int Slot>
    static constexpr bool reduces = slot_facts<typename Unit::job, Slot>::reduces && Unit::slots.used[Slot];
    template <int Slot>
    using entry = typename Unit::job::template entry<Slot>;

    record<total<std::conditional_t<reduces<Slots>, entry<Slots>, void>, one_lane>...> each;

    /// `parts` has, for each slot, the address of an entry for each block, or for each thread if they do not cooperate.
    STENCIL_DETAIL_DEVICE void finish(const thread& self, const std::uintptr_t* parts) {
        (finish_slot<Slots>(self, parts), ...);
    }

private:
    template <int Slot>
    STENCIL_DETAIL_DEVICE void finish_slot([[maybe_unused]] const thread& self,
                                           [[maybe_unused]] const std::uintptr_t* parts) {
        if constexpr (reduces<Slot>) {
            using type = typename entry<Slot>::type;
            type* const entries = thread::template in_global<type>(parts[Slot]);
            if constexpr (thread::cooperates) {
                const type all = combined_in_block<entry<Slot>>(self, item<Slot>(each).data);
                if (self.in_block() == 0) entries[self.block()] = all;
            } else {
                entries[self.block() * self.block_size() + self.in_block()] = item<Slot>(each).data;
            }
        }
    }
};

/// What one block does after a kernel with a reduction. If threads do not cooperate, the first does it all.
struct fold_task {
    std::uintptr_t parts = 0;
    index_t count = 0;
    std::uintptr_t total = 0;  ///< Of the launches of one call.
    bool is_first = false;
    std::uintptr_t variable = 0;  ///< If not null, it takes the total.
};

template <class Reduction>
struct fold;

template <class Op, class T>
struct fold<reduction<Op, T>> : fold_task {
    using target = reduction<Op, T>;
    using type = typename target::type;

    template <class Thread>
    STENCIL_DETAIL_DEVICE void operator()(const Thread& self) const {
        if (!Thread::cooperates && self.in_block() != 0) return;
        type all = target::identity();
        for (index_t n = self.in_block(); n < count; n += Thread::cooperates ? self.block_size() : 1)
            all = target::combine(all, Thread::template in_global<type>(parts)[n]);
        if constexpr (Thread::cooperates) all = combined_in_block<target>(self, all);
        if (self.in_block() != 0) return;
        type& sum = *Thread::template in_global<type>(total);
        sum = is_first ? all : target::combine(sum, all);
        if (variable == 0) return;
        T& result = *Thread::template in_global<T>(variable);
        target::assign(result, target::combine(result, sum));  // NOLINT(*-signed-char-misuse)
    }
};

}  // namespace stencil::detail
