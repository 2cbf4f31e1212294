// Finds which arguments of a run no step changes, and compiles the run with their costly functions hoisted.
#pragma once

#include "stencil/backend/openmp.hpp"
#include "stencil/codegen/hoisted_program.hpp"
#include "stencil/stepping/sequence.hpp"
#include "stencil/stepping/step_job.hpp"

namespace stencil::detail {

template <class Name, class Computation, class... Names>
constexpr bool is_written_by(types<Names...> /*arguments*/) {
    if constexpr (times_among<Name, Names...> == 0)
        return false;
    else
        return !dataflow_of<typename Computation::lowered>.slots[Computation::template slot_of<Name>()].written.empty();
}

/// `Part` is a step, or anything that `iterate` takes after it.
template <class Name, class Part>
inline constexpr bool is_changed_by = times_rotated<Name, Part> > 0;
template <class Name, class... Rules>
inline constexpr bool is_changed_by<Name, boundary_clause<Name, Rules...>> = true;
template <class Name, class... Series>
inline constexpr bool is_changed_by<Name, sparse_clause<Name, true, Series...>> = true;
template <class Name, class Item>
inline constexpr bool is_changed_by<Name, snapshot_clause<Name, true, Item>> = true;
template <class Name, class Computation, class... Own>
inline constexpr bool is_changed_by<Name, applied<Computation, Own...>> =
    is_written_by<Name, Computation>(typename Computation::arguments{});
template <class Name, class... Parts>
inline constexpr bool is_changed_by<Name, sequence_t<Parts...>> = (is_changed_by<Name, Parts> || ...);

template <class Job, int Slot>
constexpr bool is_only_read() {
    constexpr const plan& p = Job::planned::value;
    return !p.code.slots[Slot].temporary && p.code.slots[Slot].kind != slot_kind::step &&
           p.flow.slots[Slot].written.empty();
}

template <class Job, class Hardware, class Constant, class Stages = indices<Job::planned::lowered::stages::size>>
struct hoisted_tables;

template <class Job, class Hardware, class Constant, int... Stages>
struct hoisted_tables<Job, Hardware, Constant, std::integer_sequence<int, Stages...>> {
    using program = hoisted_program<Job, Constant>;
    using host = executor<backend::openmp>;

    template <class Lowered, class Entries, class Limits>
    static constexpr host_code compiled = host::code_for<job_for<Lowered, typename Job::real, Limits, Entries>>();

    template <int Stage>
    static constexpr prologue_code prologue_of() {
        using own = typename program::template hoisting_in<Stage>;
        if constexpr (own::count == 0) {
            return {};
        } else {
            using split = typename program::template split<Stage>;
            return {&compiled<typename split::prologue_program, typename split::prologue_entries, host>,
                    all_of(own::slot_of), all_of(own::template part<true>::tables.types)};
        }
    }

    static constexpr prologue_code prologues[sizeof...(Stages)] = {prologue_of<Stages>()...};
    static constexpr hoisted_code value{
        &compiled<typename decltype(program::find_program())::type, decltype(program::find_entries()), Hardware>,
        {prologues, sizeof...(Stages)}};
};

/// Null if there is nothing to hoist. The parts are the step and its clauses.
template <class Job, class Hardware, class... Names, int... Slots, class... Parts>
const hoisted_code* hoisted_code_for(types<Names...> /*arguments*/, std::integer_sequence<int, Slots...> /*slots*/,
                                     types<Parts...> /*parts*/) {
    if constexpr (times_among<no_hoisting_hint, Parts...> == 0) {
        using constant =
            std::integer_sequence<bool, (is_only_read<Job, Slots>() && !is_changed_by<Names, sequence_t<Parts...>>)...>;
        if constexpr (hoisted_program<Job, constant>::exists) return &hoisted_tables<Job, Hardware, constant>::value;
    }
    return nullptr;
}

}  // namespace stencil::detail
