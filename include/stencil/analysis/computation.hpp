// A computation: passes that have been checked against the rules, and what can be asked of them.
#pragma once

#include <type_traits>

#include "stencil/analysis/dataflow.hpp"
#include "stencil/analysis/lower.hpp"
#include "stencil/language/refusal.hpp"

namespace stencil {
namespace detail {

// Each check returns whether it passed, so that one mistake gives one error.

template <class Lowering, class Use>
constexpr auto check_name() {
    using first = typename Lowering::arguments::template at<Lowering::names::template slot_of<Use>>;
    if constexpr (!std::is_same_v<first, Use>) refuse::name_used_twice<first, Use>();
    return std::is_same<first, Use>{};
}

template <class Stage>
constexpr auto check_trace() {
    using functor = typename Stage::functor;
    using tracer = typename Stage::tracer_type;
    if constexpr (!tracer::callable) {
        refuse::wrong_argument_count<functor>();
        return std::false_type{};
    } else if constexpr (!tracer::runs_at_compile_time()) {
        refuse::untraceable<functor>();
        static_assert(tracer::advance(trace<1>{}, 1).work.paths == 1);  // For the compiler's own account of it.
        return std::false_type{};
    } else {
        constexpr trace_state state = trace_of<tracer>.state;
        if constexpr (state == trace_state::too_many_accesses)
            refuse::too_many_accesses<functor>();
        else if constexpr (state != trace_state::complete)
            refuse::too_many_paths<functor>();
        return std::bool_constant<state == trace_state::complete>{};
    }
}

template <fault What, class Functor, class Argument>
constexpr auto report() {
    if constexpr (What == fault::writes_at_offset) refuse::writes_at_offset<Functor, Argument>();
    if constexpr (What == fault::writes_outside_column) refuse::writes_outside_column<Functor, Argument>();
    if constexpr (What == fault::reads_own_output) refuse::reads_own_output<Functor, Argument>();
    if constexpr (What == fault::reads_unwritten_temporary) refuse::reads_unwritten_temporary<Functor, Argument>();
    if constexpr (What == fault::extent_grows) refuse::extent_grows<Functor, Argument>();
}

template <class Lowering, class... Uses, class... Stages>
constexpr auto check_rules(types<Uses...> /*uses*/, types<Stages...> /*stages*/) {
    if constexpr ((decltype(check_name<Lowering, Uses>())::value && ...) &&
                  (decltype(check_trace<Stages>())::value && ...)) {
        constexpr verdict found = dataflow_of<typename Lowering::template result<>>.refusal;
        if constexpr (found.what == fault::writes_no_field) {
            refuse::writes_no_field<typename Stages::functor...>();
        } else if constexpr (found.what != fault::none) {
            using functor = typename types<Stages...>::template at<found.stage>::functor;
            if constexpr (found.what == fault::writes_nothing)
                refuse::writes_nothing<functor>();
            else
                report<found.what, functor, typename Lowering::arguments::template at<found.slot>>();
        }
    }
}

template <class Lowering, class... Hints>
struct computation_t {
    using arguments = typename Lowering::arguments;
    using lowered = typename Lowering::template result<Hints...>;

    /// The slot of an argument; refused if there is none.
    template <class Argument>
    static constexpr auto slot_of() {
        constexpr int slot = Lowering::names::template slot_of<Argument>;
        if constexpr (!std::is_same_v<typename arguments::template at<greatest(slot, 0)>, Argument>)
            refuse::unknown_argument<Argument>();
        return greatest(slot, 0);
    }

    /// This computation with hints from `stencil::hint`.
    template <class... More>
    constexpr auto with(More... hints) const {
        (check(hints), ...);
        return computation_t<Lowering, Hints..., More...>{};
    }

private:
    static constexpr void check(no_fusion_hint /*hint*/) {}
    template <class Temporary, home Home>
    static constexpr auto check(home_hint<Temporary, Home> /*hint*/) {
        return slot_of<Temporary>();
    }
};

template <class T>
inline constexpr bool is_computation = false;
template <class Lowering, class... Hints>
inline constexpr bool is_computation<computation_t<Lowering, Hints...>> = true;

template <class T>
concept any_computation = is_computation<T>;

template <class Computation, class Argument>
constexpr slot_flow flow_of() {
    return dataflow_of<typename Computation::lowered>.slots[Computation::template slot_of<Argument>()];
}

/// How far a region reaches beyond the domain, by default in a column so long that its ends do not interact.
constexpr extent beyond_domain(const region& r, index_t nk = long_column) {
    if (r.empty()) return {};
    const auto below = static_cast<int>(least<index_t>(r.levels.lower(nk), 0));
    const auto above = static_cast<int>(greatest<index_t>(r.levels.upper(nk) - nk, 0));
    return hull({r.plane.i, r.plane.j, {below, above}}, extent{});
}

}  // namespace detail

/// Passes that run in order. What would have no single meaning is refused here, at compile time.
template <class... Passes>
constexpr auto computation(Passes... /*passes*/) {
    if constexpr ((detail::is_pass<Passes> && ...)) {
        using lowering = detail::lowering<Passes...>;
        detail::check_rules<lowering>(typename lowering::names::uses{}, typename lowering::stages{});
        return detail::computation_t<lowering>{};
    } else {
        detail::refuse::not_a_pass<Passes...>();
    }
}

/// How far an argument or temporary is read beyond the domain, all stages and intervals considered.
template <detail::any_computation Computation, detail::argument Argument>
constexpr extent extent_of(const Computation& /*computation*/, const Argument& /*argument*/) {
    return detail::beyond_domain(detail::flow_of<Computation, Argument>().read);
}

/// Whether the stages only read an argument, only assign it, or do both.
template <detail::any_computation Computation, detail::argument Argument>
constexpr intent intent_of(const Computation& /*computation*/, const Argument& /*argument*/) {
    constexpr detail::slot_flow flow = detail::flow_of<Computation, Argument>();
    if (flow.written.empty()) return intent::in;
    return flow.read.empty() ? intent::out : intent::inout;
}

/// The least halo that suits an argument on every domain. In k it exceeds the extent if a read near one end of the
/// shortest column passes the other end.
template <detail::any_computation Computation, detail::argument Argument>
constexpr halo halo_of(const Computation& /*computation*/, const Argument& /*argument*/) {
    const extent e = detail::beyond_domain(detail::flow_of<Computation, Argument>().read,
                                           detail::dataflow_of<typename Computation::lowered>.shortest_column);
    return {detail::greatest(-e.i.lower, e.i.upper), detail::greatest(-e.j.lower, e.j.upper),
            detail::greatest(-e.k.lower, e.k.upper)};
}

}  // namespace stencil
