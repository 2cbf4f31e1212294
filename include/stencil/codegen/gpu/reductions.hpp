// Combines the values of a reduction: in each thread, then in each block, then over the grid. The order is fixed, or
// else does not matter, so equal calls on one kind of device give equal results.
#pragma once

#include "stencil/codegen/gpu/thread.hpp"
#include "stencil/codegen/gpu/unit.hpp"

namespace stencil::detail {

/// All the threads of a block call it, and the first gets the result. It takes shared memory for a part for each.
template <class Part>
STENCIL_DETAIL_DEVICE Part merged_in_block(const auto& self, Part own) {
    Part* const parts = reinterpret_cast<Part*>(self.shared_memory());
    const unsigned thread = self.in_block();
    self.barrier();
    parts[thread] = own;
    for (unsigned count = self.block_size(); count > 1; count = (count + 1) / 2) {
        self.barrier();
        if (const unsigned other = thread + (count + 1) / 2; other < count) {
            own.merge(parts[other]);
            parts[thread] = own;
        }
    }
    return own;
}

/// How many parts the blocks share for each level of a reduction that is atomic, so that they seldom meet.
STENCIL_FN index_t atomic_copies(index_t levels) { return levels > 1024 ? 1 : 32; }

/// One thread's share of a reduction. `parts` has one for each block, or for each thread if they do not cooperate.
template <class Reduction, class Thread, bool IsAtomic = Reduction::is_atomic>
struct thread_total {
    using part = typename Reduction::part;

    part own;

    /// As a constant, g++ would clear it together with the padding, and then keep it in local memory.
    STENCIL_DETAIL_INLINE thread_total() : own(part::start()) {}

    STENCIL_DETAIL_INLINE void add(typename Reduction::type value, const position& point, std::uintptr_t /*parts*/,
                                   index_t /*copy*/, index_t /*nk*/) {
        if constexpr (Reduction::kind == summary::located)
            own.merge({value, point});
        else
            own.add(value);
    }

    STENCIL_DETAIL_DEVICE void finish(const Thread& self, std::uintptr_t parts) const {
        part* const entries = Thread::template in_global<part>(parts);
        if constexpr (Thread::cooperates) {
            const part all = merged_in_block(self, own);
            if (self.in_block() == 0) entries[self.block()] = all;
        } else {
            entries[self.block() * self.block_size() + self.in_block()] = own;
        }
    }
};

/// Here `parts` has `atomic_copies` for each level, and the thread updates the one that its block's number picks.
template <class Reduction, class Thread>
struct thread_total<Reduction, Thread, true> {
    using part = typename Reduction::part;
    using word = unsigned long long;

    double high = 0, low = 0;  ///< Most of an exact sum over all levels.

    STENCIL_DETAIL_INLINE void add(typename Reduction::type value, const position& point, std::uintptr_t parts,
                                   index_t copy, index_t nk) {
        if constexpr (Reduction::kind == summary::by_level) {
            update(part_in(parts, point.k, copy, nk), value);
        } else {
            double new_high = high, new_low = low;
            if (add_to_pair(new_high, new_low, value) != 0) [[unlikely]] {
                update(part_in(parts, 0, copy, 1), low);
                update(part_in(parts, 0, copy, 1), value);
                new_high = high;
                new_low = 0;
            }
            high = new_high;
            low = new_low;
        }
    }

    STENCIL_DETAIL_DEVICE void finish([[maybe_unused]] const Thread& self,
                                      [[maybe_unused]] std::uintptr_t parts) const {
        if constexpr (Reduction::kind != summary::by_level) {
            update(part_in(parts, 0, self.block(), 1), high);
            update(part_in(parts, 0, self.block(), 1), low);
        }
    }

private:
    STENCIL_DETAIL_INLINE static word* part_in(std::uintptr_t parts, index_t level, index_t copy, index_t levels) {
        const index_t copies = atomic_copies(levels);
        return Thread::template in_global<word>(
            parts + static_cast<std::uintptr_t>(level * copies + (copy & (copies - 1))) * sizeof(part));
    }

    struct digit_adder {
        word* words;
        STENCIL_DETAIL_INLINE void operator()(int n, std::int64_t amount) const {
            Thread::add_atomically(words + n, static_cast<word>(amount));
        }
    };

    STENCIL_DETAIL_INLINE static void update(word* words, typename Reduction::word value) {
        using type = typename Reduction::word;
        using ranking = located_extremum<typename Reduction::operation, type>;
        if constexpr (Reduction::is_exact) {
            exact_sum::split(value, digit_adder{words});
        } else if constexpr (std::is_same_v<typename Reduction::operation, op::add>) {
            Thread::add_atomically(words, static_cast<word>(value));
        } else {
            // OpenACC has no atomic minimum. A thread that has displaced a better value than its own puts that back.
            for (word found = *static_cast<volatile word*>(words);
                 ranking::beats(value, __builtin_bit_cast(type, found));) {
                found = __builtin_bit_cast(word, value);
                value = __builtin_bit_cast(type, Thread::exchange_atomically(words, found));
            }
        }
    }
};

template <class Unit, class Slots = indices<Unit::job::slot_count>>
struct thread_totals;

template <class Unit, int... Slots>
struct thread_totals<Unit, std::integer_sequence<int, Slots...>> {
    using thread = typename Unit::thread;
    template <int Slot>
    static constexpr bool reduces = slot_facts<typename Unit::job, Slot>::reduces && Unit::slots.used[Slot];
    template <int Slot, bool Reduces = reduces<Slot>>
    struct total_for : std::type_identity<no_total> {};
    template <int Slot>
    struct total_for<Slot, true> : std::type_identity<thread_total<typename Unit::job::template entry<Slot>, thread>> {
    };

    record<typename total_for<Slots>::type...> each;

    /// `parts` has an address for each slot.
    STENCIL_DETAIL_DEVICE void finish(const thread& self, const std::uintptr_t* parts) {
        (finish_slot<Slots>(self, parts), ...);
    }

private:
    template <int Slot>
    STENCIL_DETAIL_DEVICE void finish_slot([[maybe_unused]] const thread& self,
                                           [[maybe_unused]] const std::uintptr_t* parts) {
        if constexpr (reduces<Slot>) item<Slot>(each).finish(self, parts[Slot]);
    }
};

/// What one block does after a kernel with a reduction.
struct fold_task {
    std::uintptr_t parts = 0;
    index_t count = 0;  ///< Of those, for each level.
    index_t levels = 1;
    std::uintptr_t total = 0;  ///< A part for each level, with all the launches of one call.
    bool is_first = false;
    reduction_target target{};  ///< If it has a variable, that takes the total.
    position origin{};
};

/// The threads share the parts. Of an atomic reduction they share the levels, and otherwise, if they do not cooperate,
/// the first does it all.
template <class Reduction>
struct fold : fold_task {
    using part = typename Reduction::part;

    template <class Thread>
    STENCIL_DETAIL_DEVICE void operator()(const Thread& self) const {
        constexpr bool shares_parts = Thread::cooperates && !Reduction::is_atomic;
        for (index_t level = shares_parts ? 0 : self.in_block(); level < levels; level += self.block_size()) {
            part all = part::start();
            for (index_t n = shares_parts ? self.in_block() : 0; n < count; n += shares_parts ? self.block_size() : 1)
                all.merge(Thread::template in_global<part>(parts)[level * count + n]);
            if constexpr (shares_parts) all = merged_in_block(self, all);
            if (shares_parts && self.in_block() != 0) return;

            part& kept = Thread::template in_global<part>(total)[level];
            if (!is_first) all.merge(kept);
            kept = all;
            if (target.variable != nullptr && target.levels.holds(level))
                Reduction::finish(*Thread::template in_global<typename Reduction::target>(target.address(level)),
                                  counted_from(all, origin));
        }
    }
};

/// The bytes of shared memory that each thread needs to merge a reduction's parts.
template <class Reduction>
inline constexpr index_t merging_bytes = Reduction::is_atomic ? 0 : sizeof(typename Reduction::part);

}  // namespace stencil::detail
