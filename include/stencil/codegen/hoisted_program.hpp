// Turns a job into one that loads its hoisted values from further slots, and a prologue for each stage that has any.
#pragma once

#include "stencil/codegen/job.hpp"
#include "stencil/passes/hoisting.hpp"

namespace stencil::detail {

/// A `hoisting` as a constant.
template <int Nodes, int Points, int Parameters>
struct hoisting_tables {
    list<node, Nodes> nodes;
    list<access, Points> points;
    list<scalar, Nodes> types;
    list<bool, Parameters> is_read;
    int stores = -1, saved = 0;

    constexpr hoisting_tables() = default;
    constexpr explicit hoisting_tables(const hoisting& part) : stores(part.stores), saved(part.saved) {
        nodes.assign(part.nodes);
        points.assign(part.points);
        types.assign(part.types);
        is_read.assign(part.is_read);
    }
};

/// One part of a stage's graph, as `schedule_of` takes it.
template <class Traced, bool Prologue, bool... IsConstant>
struct hoisted_part {
    static constexpr list<bool, sizeof...(IsConstant)> is_constant{{IsConstant...}, sizeof...(IsConstant)};
    static constexpr int size = Traced::all.nodes.size;

    static constexpr int count_invariants() {
        int count = 0;
        for (const bool found : find_costly_invariants(Traced::all.nodes, Traced::all.points, all_of(is_constant)))
            count += int{found};
        return count;
    }
    static constexpr auto find_tables() {
        if constexpr (constexpr int most = count_invariants(); most == 0)
            return hoisting_tables<0, 0, 0>();
        else
            return hoisting_tables<size + most, Traced::all.points.size + most, sizeof...(IsConstant)>(
                hoisting(Traced::all, Traced::stores, all_of(is_constant), Prologue));
    }
    static constexpr auto tables = find_tables();
    static constexpr graph all{all_of(tables.nodes), all_of(tables.points), true};
    static constexpr int stores = tables.stores;
};

template <bool... Flags>
constexpr bool nth_flag(int n) {
    const bool all[] = {Flags...};
    return all[n];
}

/// `Constant` is a sequence with a bool for each slot.
template <class Job, int Number, class Constant,
          class Slots = typename Job::planned::lowered::stages::template at<Number>::slots>
struct stage_hoisting;

template <class Job, int Number, bool... IsConstant, int... Slots>
struct stage_hoisting<Job, Number, std::integer_sequence<bool, IsConstant...>, std::integer_sequence<int, Slots...>> {
    using typed = typename Job::template stage<Number>;
    static constexpr int parameters = sizeof...(Slots), widest = Job::widest;
    static constexpr list<int, parameters> slot_of{{Slots...}, parameters};
    template <bool Prologue>
    using part = hoisted_part<traced_stores<typename typed::traced>, Prologue, nth_flag<IsConstant...>(Slots)...>;

    /// The values of a stage at an edge would take the memory of the whole domain.
    static constexpr int find_count() {
        if constexpr (!generated<typename typed::functor> && typed::info.work.cost >= op::transcendental_cost &&
                      !typed::may_stray && !typed::info.on_boundary() && !typed::info.region_varies() &&
                      !typed::info.varies() && !Job::planned::value.flow.regions[Number].empty())
            if constexpr (typed::has_graph()) return part<false>::tables.types.size;
        return 0;
    }
    static constexpr int count = find_count();

    /// The hoisted values have the slots from `first` on. A prologue has a slot for each parameter.
    template <bool Prologue>
    static constexpr auto accesses_from(int first) {
        list<access, typed::info.accesses.size + count> all;
        for (access a : typed::info.accesses) {
            const int parameter = first_parameter<Slots...>(a.slot);
            if (!part<Prologue>::tables.is_read[parameter] && (Prologue || !writes(typed::info, a.slot))) continue;
            if (Prologue) a.slot = parameter;
            all.add(a);
        }
        for (int n = 0; n < count; ++n) all.add({first + n, {}, !Prologue, Prologue, Prologue});
        return all;
    }
};

/// In place of a `lowered_stage`.
template <class Hoisting, bool Prologue, int First, int... Slots>
struct hoisted_stage {
    using whole = typename Hoisting::typed;
    using functor = typename whole::functor;
    using slots = std::integer_sequence<int, Slots...>;
    using part = typename Hoisting::template part<Prologue>;
    /// That of the whole job, since the last bits of a math function depend on the number of lanes.
    static constexpr int widest = Hoisting::widest;
    static constexpr auto accesses = Hoisting::template accesses_from<Prologue>(First);

    template <class AllSlots>
    static constexpr stage_info info() {
        stage_info own = Prologue ? stage_info{0, order::parallel} : whole::info;
        own.accesses = all_of(accesses);
        own.work.cost = Prologue ? part::tables.saved : greatest(own.work.cost - part::tables.saved, 1);
        return own;
    }
};

template <class Stage>
inline constexpr bool is_hoisted_stage = false;
template <class Hoisting, bool Prologue, int First, int... Slots>
inline constexpr bool is_hoisted_stage<hoisted_stage<Hoisting, Prologue, First, Slots...>> = true;

template <class Lowered, int Number, class Real, class Entries, int... Slots>
    requires is_hoisted_stage<typename Lowered::stages::template at<Number>>
struct typed_stage<Lowered, Number, Real, Entries, std::integer_sequence<int, Slots...>>
    : stage_in_program<Lowered, Number> {
    using typename stage_in_program<Lowered, Number>::stage;
    using traced = typename stage::whole::traced;
    using code = schedule_of<typename stage::part>;
    static constexpr bool may_stray = false;

    static constexpr bool has_graph() { return true; }
    static constexpr int widest() { return stage::widest; }
};

template <class T>
using hoisted_slot = lowered_slot<slot_kind::argument, home::automatic, false, form_of<T>, 0>;

/// What becomes of a stage, if its hoisted values have the slots from `First` on.
template <class Job, class Hoisting, int First, class Slots = typename Hoisting::typed::stage::slots,
          class Parameters = indices<Hoisting::parameters>, class Values = indices<Hoisting::count>>
struct split_stage;

template <class Job, class Hoisting, int First, int... Slots, int... Parameters, int... Values>
struct split_stage<Job, Hoisting, First, std::integer_sequence<int, Slots...>,
                   std::integer_sequence<int, Parameters...>, std::integer_sequence<int, Values...>> {
    static constexpr int parameters = sizeof...(Slots);
    template <int Value>
    using type = type_of<Hoisting::template part<false>::tables.types[Value]>;
    using entries = types<type<Values>...>;
    using slots = types<hoisted_slot<type<Values>>...>;

    using rest = std::conditional_t<sizeof...(Values) == 0, typename Hoisting::typed::stage,
                                    hoisted_stage<Hoisting, false, First, Slots..., (First + Values)...>>;
    using prologue_program =
        lowered<types<hoisted_stage<Hoisting, true, parameters, Parameters..., (parameters + Values)...>>,
                types<typename Job::planned::lowered::slots::template at<Slots>..., hoisted_slot<type<Values>>...>,
                true>;
    using prologue_entries = types<typename Job::template entry<Slots>..., type<Values>...>;
};

template <class Job, class Constant, class Stages = indices<Job::planned::lowered::stages::size>>
struct hoisted_program;

template <class Job, class Constant, int... Stages>
struct hoisted_program<Job, Constant, std::integer_sequence<int, Stages...>> {
    template <int Stage>
    using hoisting_in = stage_hoisting<Job, Stage, Constant>;

    static constexpr int first_slot(int stage) {
        const int counts[] = {hoisting_in<Stages>::count...};
        int slot = Job::slot_count;
        while (stage-- > 0) slot += counts[stage];
        return slot;
    }
    static constexpr bool exists = first_slot(sizeof...(Stages)) > Job::slot_count;

    template <int Stage>
    using split = split_stage<Job, hoisting_in<Stage>, first_slot(Stage)>;

    static auto find_program() {
        using whole = typename Job::planned::lowered;
        using slots = decltype((typename whole::slots{} + ... + typename split<Stages>::slots{}));
        return std::type_identity<lowered<types<typename split<Stages>::rest...>, slots, whole::fuse>>{};
    }
    static auto find_entries() {
        return decltype((typename Job::entries{} + ... + typename split<Stages>::entries{})){};
    }
};

}  // namespace stencil::detail
