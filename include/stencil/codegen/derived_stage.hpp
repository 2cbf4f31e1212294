// Gives each stage of a derivative its graph, from that of the original's functor on the types of the call.
#pragma once

#include "stencil/codegen/typed_stage.hpp"
#include "stencil/derivative/graphs.hpp"
#include "stencil/derivative/program.hpp"

namespace stencil::detail {

template <class Entry>
inline constexpr parameter_type type_of_parameter{scalar_of<element_of<Entry>>, scalar_of<element_of<Entry>>,
                                                  spread_of<Entry>};
template <class T, class Stored>
inline constexpr parameter_type type_of_parameter<uniform<T, Stored>>{scalar_of<Stored>, scalar_of<T>, spread::call};

/// The stage that is differentiated, with the types of the first parameters of its derivative.
template <class Program, int Source, class Real, class Parameters,
          class Subject = typename Program::template subject<Source>, class Slots = typename Subject::stage::slots,
          class Numbers = indices<int{Slots::size()}>>
struct typed_source;
template <class Program, int Source, class Real, class Parameters, class Subject, int... Slots, int... Numbers>
struct typed_source<Program, Source, Real, Parameters, Subject, std::integer_sequence<int, Slots...>,
                    std::integer_sequence<int, Numbers...>> {
    static constexpr int count = Program::count;
    static constexpr source_stage source = Program::sources[Source];
    using functor = typename Subject::stage::functor;

    template <int Slot, int Number>
    using entry =
        std::conditional_t<(Slot < count), typename Parameters::template at<(Slot < count ? Number : 0)>, Real>;
    using traced = tracer<typed_subject<functor, Real,
                                        typed_parameter<entry<Slots, Numbers>, writes(source.info, Slots),
                                                        Program::original.code.slots[Slots % count].flat,
                                                        first_parameter<Slots...>(Slots)>...>,
                          trace_goal::graph>;
    static constexpr bool keeps_integers = (has_bound_integer<entry<Slots, Numbers>> || ...);
    static constexpr bool has_bound_doubles = (has_bound_double<entry<Slots, Numbers>> || ...);

    /// A derivative that is joined with other computations was made for plain fields.
    template <int Slot, class Entry>
    static constexpr bool suits(const slot_info& bound) {
        const slot_info& expected = Program::original.code.slots[Slot % count];
        if (Slot >= count || expected.temporary || is_built_in(expected.kind)) return true;
        return bound.gives == expected.gives &&
               (std::is_floating_point_v<element_of<Entry>> || !Program::active[Slot % count]);
    }
    static constexpr bool suits(const program& code, slice<const int> slots) {
        return (suits<Slots, entry<Slots, Numbers>>(code.slots[slots[Slots < count ? Numbers : 0]]) && ...);
    }

    static constexpr bool has_graph() {
        if constexpr (source.info.work.longest > recorder::max_effort / 4)
            if constexpr (!can_finish<traced>()) return false;
        return !trace_of<traced>.work.is_sampled;
    }
};

struct no_source {
    using functor = void;
    using traced = void;
    static constexpr bool keeps_integers = false, has_bound_doubles = false;
};

template <class Program, int Number, class Real, class Source, class... Entries>
struct derived_stores {
    static constexpr recipe_stage own = Program::recipe().stages[Number];
    static constexpr parameter_type types[] = {type_of_parameter<Entries>...};
    static constexpr stage_recipe recipe{own.what,
                                         part_of(Program::recipe().accesses.items, own.accesses),
                                         part_of(Program::recipe().terms.items, own.terms),
                                         part_of(Program::recipe().routes.items, own.routes),
                                         {types, int{sizeof...(Entries)}},
                                         scalar_of<Real>};

    static constexpr trace_view traced() {
        if constexpr (std::is_same_v<Source, no_source>)
            return {};
        else
            return trace_of<typename Source::traced>;
    }

    // Made once with a guess at its size, and again only if that was too small.
    template <int Capacity>
    static constexpr derived_tables<Capacity> sized{recipe, {traced().nodes, traced().accesses}, traced().stores};
    static constexpr int guess = 4 * (traced().nodes.size + recipe.accesses.size);
    static constexpr int capacity = greatest(guess, sized<guess>.needed());
    static constexpr graph all{all_of(sized<capacity>.nodes), all_of(sized<capacity>.points)};
    static constexpr int stores = sized<capacity>.stores;
};

template <class Lowered, int Number, class Real, class Entries, class Functor, int... Slots>
struct derived_stage;

template <class Lowered, int Number, class Real, class Entries, class Program, int Own, int... Slots>
struct derived_stage<Lowered, Number, Real, Entries, derived_functor<Program, Own>, Slots...>
    : stage_in_program<Lowered, Number> {
    using base = stage_in_program<Lowered, Number>;
    using functor = derived_functor<Program, Own>;
    template <int Slot>
    using entry = typename Entries::template at<Slot>;

    static constexpr bool is_linear =
        functor::own.what != recipe_stage::kind::tangent && functor::own.what != recipe_stage::kind::adjoint;
    using source =
        std::conditional_t<is_linear, no_source,
                           typed_source<Program, greatest(functor::own.source, 0), Real, types<entry<Slots>...>>>;
    using traced = typename source::traced;
    using stores = derived_stores<Program, Own, Real, source, entry<Slots>...>;
    using code = schedule_of<stores>;

    static constexpr bool has_bound_doubles = source::has_bound_doubles;
    static constexpr bool is_traceable() { return true; }
    static constexpr bool has_graph() { return true; }
    static constexpr int widest() { return code::totals.widest; }

    template <int Slot>
    static constexpr bool truncates() {
        return writes(base::info, Slot);
    }

    static constexpr auto check() {
        if constexpr (!is_linear) {
            using original = typename source::functor;
            if constexpr (!source::suits(Lowered::code, {base::stage::slot_of, int{sizeof...(Slots)}}))
                refuse::joined_derivative<original>();
            else if constexpr (!source::has_graph())
                refuse::not_differentiable<original>();
            else if constexpr (source::keeps_integers && trace_of<traced>.notes.divides_bound_integer)
                refuse::divides_bound_integer<original>();
            else if constexpr (source::keeps_integers && trace_of<traced>.notes.assigns_bound_integer)
                refuse::assigns_bound_integer<original>();
            else if constexpr (stores::template sized<stores::capacity>.is_unforeseen)
                refuse::unforeseen_derivative<original>();
            else if constexpr (!can_schedule<stores>)
                refuse::derivative_too_large<original>();
        }
    }
};

template <class Lowered, int Number, class Real, class Entries, int... Slots>
    requires is_derived<typename Lowered::stages::template at<Number>::functor>
struct typed_stage<Lowered, Number, Real, Entries, std::integer_sequence<int, Slots...>>
    : derived_stage<Lowered, Number, Real, Entries, typename Lowered::stages::template at<Number>::functor, Slots...> {
};

}  // namespace stencil::detail
