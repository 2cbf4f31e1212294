// Decides how a stage is evaluated in a call with given types, and holds its graph if it has one.
#pragma once

#include "stencil/codegen/typed_trace.hpp"
#include "stencil/passes/lowered.hpp"
#include "stencil/passes/schedule.hpp"

namespace stencil::detail {

/// A list of a finished trace's stores, as `schedule_of` takes it.
template <class Tracer, bool Narrowed = false>
struct traced_stores {
    static constexpr graph all{trace_of<Tracer>.nodes, trace_of<Tracer>.accesses};
    static constexpr int stores = Narrowed ? trace_of<Tracer>.notes.narrowed : trace_of<Tracer>.stores;
};

template <class Tracer>
inline constexpr auto tables_of = Tracer::final_tables();
/// The pointer to a member that a node names.
template <class Tracer, int Parameter, int Number>
inline constexpr auto member_of = item<Parameter>(tables_of<Tracer>).template member<Number>();

/// Whether a trace with types has found only points that the analysis knows.
constexpr bool are_known(slice<const access> found, slice<const access> analysed) {
    const auto has = [&analysed](const access& point) {
        for (const access* a = analysed.first; a != analysed.first + analysed.size; ++a)
            if (a->slot == point.slot && a->at.i == point.at.i && a->at.j == point.at.j &&
                a->indices.bits == point.indices.bits && (a->at.k == point.at.k || point.at.k == 0))
                return true;
        return false;
    };
    // Each point would have to be sought among hundreds, so there the counts must do.
    if (found.size > 64) return found.size <= analysed.size;
    for (const access& point : found)
        if (!has(point)) return false;
    return true;
}

/// What any kind of stage has, whatever the types.
template <class Lowered, int Number>
struct stage_in_program {
    using stage = typename Lowered::stages::template at<Number>;
    using functor = typename stage::functor;
    static constexpr stage_info info = Lowered::code.stages[Number];
    static constexpr bool may_stray = info.may_stray();
    template <int Slot>
    static constexpr bool is_written = writes(info, Slot);
};

template <class Lowered, int Number, class Real, class Entries,
          class Slots = typename Lowered::stages::template at<Number>::slots>
struct typed_stage;

template <class Lowered, int Number, class Real, class Entries, int... Slots>
struct typed_stage<Lowered, Number, Real, Entries, std::integer_sequence<int, Slots...>>
    : stage_in_program<Lowered, Number> {
    using base = stage_in_program<Lowered, Number>;
    using base::info;
    using typename base::functor;
    using typename base::stage;
    template <int Slot>
    using entry = typename Entries::template at<Slot>;

    template <int Slot>
    static constexpr bool is_in_column = info.has_own_columns && works_in_column(info, Slot);
    using subject = typed_subject<functor, Real,
                                  typed_parameter<entry<Slots>, writes(info, Slots), Lowered::code.slots[Slots].flat,
                                                  first_parameter<Slots...>(Slots)>...>;

    static constexpr bool tries_graph = !info.by_lane && !info.work.is_sampled && info.work.effort <= max_graph_effort;
    using traced = tracer<subject, tries_graph ? trace_goal::graph : trace_goal::notes>;
    using code = schedule_of<traced_stores<traced>>;

    /// A path with types takes more steps of constant evaluation than one without, and a compiler may not allow them.
    static constexpr bool is_traceable() {
        if constexpr (declared<functor>)
            return false;
        else if constexpr (info.work.longest <= recorder::max_effort / 4)
            return true;
        else
            return can_finish<traced>();
    }

    static constexpr bool has_graph() {
        if constexpr (tries_graph) {
            if constexpr (is_traceable()) {
                if constexpr (!are_known(trace_of<traced>.accesses, trace_of<typename stage::inspector>.accesses))
                    refuse::accesses_depend_on_type<functor>();
                return !trace_of<traced>.work.is_sampled && can_schedule<traced_stores<traced>>;
            }
        }
        return false;
    }

    static constexpr int widest() {
        if constexpr (has_graph())
            return code::totals.widest;
        else if constexpr (!declared<functor>)
            return needs_shadows() ? int{sizeof(double)} : info.work.widest_cast;
        else
            return info.work.widest_cast;
    }

    static constexpr bool keeps_integers = (has_bound_integer<entry<Slots>> || ...);
    static constexpr bool has_bound_doubles = !declared<functor> && (has_bound_double<entry<Slots>> || ...);

    /// Whether a call of the functor itself would go wrong without the shadows of its numbers.
    static constexpr bool needs_shadows() {
        constexpr bool has_floats =
            (std::is_same_v<Real, float> || ... || std::is_same_v<element_of<entry<Slots>>, float>);
        if constexpr (has_floats || keeps_integers)
            if constexpr (is_traceable()) return trace_of<traced>.notes.needs_exact_numbers;
        return true;
    }

    /// Refuses what a bound integer leaves open to two readings.
    static constexpr auto check() {
        if constexpr (keeps_integers && !declared<functor>) {
            if constexpr (!is_traceable())
                refuse::too_long_for_numbers<functor>();
            else if constexpr (trace_of<traced>.notes.divides_bound_integer)
                refuse::divides_bound_integer<functor>();
            else if constexpr (trace_of<traced>.notes.assigns_bound_integer)
                refuse::assigns_bound_integer<functor>();
        }
    }

    /// Whether it assigns floating point to a slot that holds integers.
    template <int Slot>
    static constexpr bool truncates() {
        constexpr int parameter = first_parameter<Slots...>(Slot);
        if constexpr (!writes(info, Slot)) {
            return false;
        } else if constexpr (has_typed_accessors<functor>) {
            return std::is_floating_point_v<
                element_in<typename accessor_types<functor>::template at<parameter>::held_type>>;
        } else if constexpr (!is_traceable()) {
            refuse::temporary_needs_type<functor>();
            return false;
        } else {
            for (const access& a : trace_of<traced>.accesses)
                if (a.slot == parameter && a.truncates) return true;
            return false;
        }
    }
};

}  // namespace stencil::detail
