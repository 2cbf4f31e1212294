// A computation as plain values: what the rest of the analysis works on. Arguments and temporaries are numbered slots.
#pragma once

#include "stencil/analysis/containers.hpp"
#include "stencil/analysis/levels.hpp"
#include "stencil/analysis/trace.hpp"
#include "stencil/language/hints.hpp"
#include "stencil/language/stage.hpp"

namespace stencil::detail {

struct stage_info {
    int pass = 0;
    order direction = order::parallel;
    bool limited = false;  ///< It was given an interval.
    index_t lower = 0, upper = long_column;
    workload work{};
    slice<const access> accesses{};

    constexpr bool in_sweep() const { return direction != order::parallel; }
    /// Whether it computes its temporaries on whichever levels are needed.
    constexpr bool floats() const { return !in_sweep() && !limited; }
    constexpr levels interval() const { return levels_between(lower, upper); }
};

struct slot_info {
    bool temporary = false;
    home hint = home::automatic;
};

struct program {
    slice<const stage_info> stages;
    slice<const slot_info> slots;
    bool fuse = true;

    /// The first stage of the pass that holds stage `n`, and the one past its last.
    constexpr int pass_begin(int n) const {
        while (n > 0 && stages[n - 1].pass == stages[n].pass) --n;
        return n;
    }
    constexpr int pass_end(int n) const {
        while (n + 1 < stages.size && stages[n + 1].pass == stages[n].pass) ++n;
        return n + 1;
    }
};

/// The first parameter that stands for the same slot as `slot`.
template <int... Slots>
constexpr int first_parameter(int slot) {
    int position = 0;
    static_cast<void>(((Slots != slot && ++position > 0) && ...));
    return position;
}

template <class Tracer, int... Slots>
constexpr auto accesses_by_slot() {
    constexpr int slot_of[] = {Slots..., 0};
    list<access, trace_of<Tracer>.accesses.size> result;
    for (access a : trace_of<Tracer>.accesses) {
        a.slot = slot_of[a.slot];
        a.read = a.read || !a.written;  // A point that is named is loaded, used or not.
        result.add(a);
    }
    return result;
}

// The types below name a computation by functors and integers alone. nvcc cannot have a string in a kernel's
// template arguments, however deeply nested.

template <class Functor, int Pass, order Order, bool Limited, index_t Lower, index_t Upper, int... Slots>
struct lowered_stage {
    using functor = Functor;
    using slots = std::integer_sequence<int, Slots...>;
    using tracer_type = tracer<Functor, first_parameter<Slots...>(Slots)...>;

    template <class Tracer = tracer_type>
    static constexpr auto accesses = accesses_by_slot<Tracer, Slots...>();

    static constexpr stage_info info() {
        return {Pass, Order, Limited, Lower, Upper, trace_of<tracer_type>.work, all_of(accesses<>)};
    }
};

/// `Type` is void for an argument, and for a temporary that has the precision of the fields.
template <bool Temporary, class Type, home Hint>
struct lowered_slot {
    using type = Type;
    static constexpr slot_info info{Temporary, Hint};
};

template <class Stages, class Slots, bool Fuse>
struct lowered;

template <class... Stages, class... Slots, bool Fuse>
struct lowered<types<Stages...>, types<Slots...>, Fuse> {
    using stages = types<Stages...>;
    using slots = types<Slots...>;

    static constexpr list<stage_info, stages::size> stage_table{{Stages::info()...}, stages::size};
    static constexpr list<slot_info, slots::size> slot_table{{Slots::info...}, slots::size};
    static constexpr int widest_cast = greatest_of({0, Stages::info().work.widest_cast...});
    static constexpr program code{all_of(stage_table), all_of(slot_table), Fuse};
};

}  // namespace stencil::detail
