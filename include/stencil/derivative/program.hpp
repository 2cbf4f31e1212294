// The recipe for a derivative of a lowered program, as a constant, and the functors that stand for its stages. No name
// is among their template arguments, as they are those of kernels.
#pragma once

#include "stencil/derivative/adjoint.hpp"
#include "stencil/derivative/tangent.hpp"
#include "stencil/passes/lowered.hpp"

namespace stencil::detail {

template <class Functor>
concept has_own_tangent = std::is_empty_v<typename Functor::tangent>;

/// What is differentiated in place of a stage, and the slots that it has.
template <class Stage, class Slots>
struct subject_of {
    using stage = Stage;
    using slots = Slots;
};
template <has_own_tangent Functor, int Pass, order Order, class I, class J, class K, int... Own, class... Slots>
struct subject_of<lowered_stage<Functor, Pass, Order, I, J, K, Own...>, types<Slots...>> {
    using stage =
        lowered_stage<typename Functor::tangent, Pass, Order, I, J, K, Own..., (Own + int{sizeof...(Slots)})...>;
    using slots = types<Slots..., Slots...>;
};

template <class Subject, class Parameters = typename Subject::stage::slots>
struct source_of;
template <class Subject, int... Slots>
struct source_of<Subject, std::integer_sequence<int, Slots...>> {
    static constexpr int parameters[] = {Slots...};
    using graph_tracer = tracer<untyped_subject<typename Subject::stage::functor, first_parameter<Slots...>(Slots)...>,
                                trace_goal::graph>;

    template <class Stage>
    static constexpr source_stage value{Subject::stage::template info<typename Subject::slots>(),
                                        {parameters, int{sizeof...(Slots)}},
                                        has_own_tangent<typename Stage::functor>};
};

/// `Code` packs a `slot_request`.
constexpr int code_of(const slot_request& request) {
    return int{request.is_real} | int{request.is_named} << 1 | static_cast<int>(request.gradient) << 2;
}
constexpr slot_request request_of(int code) {
    return {(code & 1) != 0, (code & 2) != 0, static_cast<summary>(code >> 2)};
}

template <int Capacity>
struct recipe_tables {
    template <class T>
    using items = list<T, std::is_same_v<T, int> || std::is_same_v<T, access>          ? 8 * Capacity
                          : std::is_same_v<T, route> || std::is_same_v<T, linear_term> ? 4 * Capacity
                                                                                       : Capacity>;
    recipe_lists<items> all;

    constexpr explicit recipe_tables(const recipe_lists<buffer>& made) : all() {
        all.slots.assign(made.slots);
        all.stages.assign(made.stages);
        all.parameters.assign(made.parameters);
        all.accesses.assign(made.accesses);
        all.terms.assign(made.terms);
        all.routes.assign(made.routes);
        all.tests.assign(made.tests);
        all.fault = made.fault, all.faulty_stage = made.faulty_stage, all.faulty_slot = made.faulty_slot;
    }

    constexpr int needed() const {
        return greatest_of({all.slots.size, all.stages.size, all.tests.size, all.parameters.size / 8 + 1,
                            all.accesses.size / 8 + 1, all.terms.size / 4 + 1, all.routes.size / 4 + 1});
    }
};

/// `Builder` is a `tangent_builder` or an `adjoint_builder`, and `Requests` has the code for each slot.
template <class Builder, class Lowered, bool InParts, class Requests, class Stages = indices<Lowered::stages::size>>
struct derived_program;

template <class Builder, class Lowered, bool InParts, int... Requests, int... Stages>
struct derived_program<Builder, Lowered, InParts, std::integer_sequence<int, Requests...>,
                       std::integer_sequence<int, Stages...>> {
    using lowered = Lowered;
    static constexpr bool is_adjoint = Builder::is_adjoint;
    static constexpr int count = sizeof...(Requests);
    static constexpr original_program original{Lowered::code, dataflow_of<Lowered>};
    static constexpr slot_request requests[sizeof...(Requests)] = {request_of(Requests)...};
    static constexpr differentiation asked{original.code, original.flow, {requests, count}, InParts};

    template <int Stage>
    using subject = subject_of<typename Lowered::stages::template at<Stage>, typename Lowered::slots>;

    template <int Stage>
    struct inspected {
        using own = source_of<subject<Stage>>;
        static constexpr source_stage value = own::template value<typename Lowered::stages::template at<Stage>>;
        static constexpr int size = value.info.accesses.size;

        template <bool Wanted>
        static constexpr trace_view traced() {
            if constexpr (Wanted && !value.is_opaque() && value.info.work.longest <= recorder::max_effort / 4)
                return trace_of<typename own::graph_tracer>;
            else
                return {};
        }

        static constexpr int outputs() {
            int found = 0;
            for (const access& a : value.info.accesses) found += int{a.written};
            return found;
        }
        /// Only an output beside others may well not depend on all that is read.
        static constexpr bool has_influences = !value.by_hand && outputs() > 1;
        static constexpr auto influences =
            find_influences<has_influences ? size : 0>(original.code, value, traced<has_influences>());
    };
    static constexpr slice<const std::uint64_t> influences[] = {all_of(inspected<Stages>::influences)...};
    static constexpr list<bool, count> active = find_active<count>(asked, influences);

    template <int Stage, class Plain = inspected<Stage>>
    struct analysed {
        static constexpr bool has_roles() {
            bool writes = false;
            for (const access& a : Plain::value.info.accesses)
                writes = writes || (a.written && Plain::value.is_active(a, all_of(active)));
            return is_adjoint && writes && !Plain::value.is_opaque();
        }

        struct tables {
            list<access_role, Plain::size> roles;
            part_costs costs;
        };
        static constexpr tables find_tables() {
            tables found;
            if (!has_roles()) return found;
            const role_finder finder(asked, all_of(active), Plain::value, original.flow.regions[Stage],
                                     Plain::template traced<has_roles()>());
            found.roles.assign(finder.roles);
            found.costs = finder.costs;
            return found;
        }
        static constexpr tables found = find_tables();
        static constexpr source_stage value{Plain::value.info, Plain::value.parameters, Plain::value.by_hand,
                                            all_of(found.roles), found.costs};
    };
    static constexpr source_stage sources[] = {analysed<Stages>::value...};

    // Made once with a guess at its size, and again only if that was too small.
    template <int Capacity>
    static constexpr recipe_tables<Capacity> sized{Builder(asked, all_of(active), {sources, int{sizeof...(Stages)}})};
    static constexpr int guess = 8 * int{sizeof...(Stages)} + 8;
    static constexpr int capacity = greatest(guess, sized<guess>.needed());
    static constexpr const auto& recipe() { return sized<capacity>.all; }
};

// What messages and plans call the stages of a derivative.
namespace shown_derivative {
template <class Functor>
struct tangent_of;
template <class Functor>
struct adjoint_of;
struct linear_combination;
}  // namespace shown_derivative

/// Stands for the functor of a stage that is made from a graph.
template <class Program, int Number>
struct derived_functor {
    static constexpr bool is_generated = true;
    static constexpr recipe_stage own = Program::recipe().stages[Number];
    using source = typename Program::lowered::stages::template at<greatest(own.source, 0)>::functor;
    using shown_as = std::conditional_t<
        own.what == recipe_stage::kind::tangent, shown_derivative::tangent_of<source>,
        std::conditional_t<own.what == recipe_stage::kind::adjoint, shown_derivative::adjoint_of<source>,
                           shown_derivative::linear_combination>>;

    static constexpr trace_view traced() {
        trace_view view;
        view.state = trace_state::complete;
        view.work = own.work;
        view.accesses = part_of(Program::recipe().accesses.items, own.accesses);
        view.tests = part_of(Program::recipe().tests.items, own.tests);
        return view;
    }

    static constexpr void complete(stage_info& stage, slice<const int> slots) {
        stage.keeps_to = own.keeps_to;
        stage.in_halo = own.in_halo;
        stage.in_region = stage.in_region || own.is_masked;
        if (own.what != recipe_stage::kind::names || !Program::is_adjoint) return;
        stage.original = &Program::original;
        stage.parameters = {slots.first, 2 * Program::count};
    }
};

template <class Functor>
inline constexpr bool is_derived = false;
template <class Program, int Number>
inline constexpr bool is_derived<derived_functor<Program, Number>> = true;

}  // namespace stencil::detail
