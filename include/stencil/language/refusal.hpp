// Refusals at compile time. Calling `refuse::name<Culprits...>()` gives an error whose first line holds both the
// culprits and the message.
#pragma once

namespace stencil::detail::refuse {

template <class... Culprits>
inline constexpr bool allowed = false;

// g++ leaves template arguments out of the line of a failed static_assert, but not out of this attribute's.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__) && !defined(__CUDACC__)
#define STENCIL_DETAIL_REFUSAL(name, message) \
    template <class... Culprits>              \
    [[gnu::unavailable("stencil: " message)]] constexpr void name() {}
#else
#define STENCIL_DETAIL_REFUSAL(name, message)                     \
    template <class... Culprits>                                  \
    constexpr auto name() {                                       \
        static_assert(allowed<Culprits...>, "stencil: " message); \
    }
#endif

STENCIL_DETAIL_REFUSAL(functor_with_state,
                       "a functor must be an empty, default-constructible type. Pass its data as arguments.")
STENCIL_DETAIL_REFUSAL(not_an_argument, "a stage takes a functor, then only stencil::arg and stencil::temporary names.")
STENCIL_DETAIL_REFUSAL(not_a_stage,
                       "a pass takes only stages. Wrap the functor in stencil::stage(functor, arguments...).")
STENCIL_DETAIL_REFUSAL(not_a_pass,
                       "a computation takes only passes. Wrap the stage in stencil::parallel, forward or backward.")
STENCIL_DETAIL_REFUSAL(bad_interval,
                       "this stage's interval is empty or leaves the column. Intervals are half-open, and "
                       "stencil::interval<-1, stencil::end> is the last level.")
STENCIL_DETAIL_REFUSAL(two_intervals, "this stage already has an interval. Use one stage for each interval.")
STENCIL_DETAIL_REFUSAL(name_used_twice, "two different arguments or temporaries have the same name. Rename one.")
STENCIL_DETAIL_REFUSAL(wrong_argument_count,
                       "this functor cannot be called with the stage's arguments. Give its const call operator one "
                       "auto parameter for each argument.")
STENCIL_DETAIL_REFUSAL(untraceable,
                       "this functor cannot run at compile time; a later error says why. Mark it and all that it "
                       "calls STENCIL_FN, and use stencil's math functions.")
STENCIL_DETAIL_REFUSAL(plain_variable,
                       "a variable of a built-in type cannot hold what an accessor gives. Declare it with auto, as in "
                       "auto sum = in(); sum += in(1);")
STENCIL_DETAIL_REFUSAL(accessor_assigned, "an accessor itself cannot be assigned. Call it, as in out() = in().")
STENCIL_DETAIL_REFUSAL(bits_of_floating_point,
                       "a bitwise operator was given floating point, as a bound number is beside such fields. Convert "
                       "it with stencil::cast<int>.")
STENCIL_DETAIL_REFUSAL(too_many_paths,
                       "this functor has too many paths to trace, or a loop whose end depends on data. Use "
                       "stencil::select in place of some branches, and give loops constant bounds.")
STENCIL_DETAIL_REFUSAL(too_many_accesses, "this functor touches more than 1024 points. Split it into several stages.")

STENCIL_DETAIL_REFUSAL(writes_nothing, "this stage writes nothing. Assign to one of its accessors, as in out() = in().")
STENCIL_DETAIL_REFUSAL(writes_at_offset,
                       "this stage writes the argument at an offset. Write at the point itself and shift the reads; "
                       "only a sweep may write at an offset, and only in k.")
STENCIL_DETAIL_REFUSAL(writes_outside_column,
                       "this stage writes the argument at a k offset that leaves the domain. Limit the stage with "
                       ".on(stencil::interval<...>).")
STENCIL_DETAIL_REFUSAL(reads_own_output,
                       "this stage reads the argument that it writes at an offset, so the result would depend on the "
                       "order of the points. Go through a temporary, or for a k offset use a sweep.")
STENCIL_DETAIL_REFUSAL(reads_unwritten_temporary,
                       "this stage reads the temporary where no stage can have written it. Write it first, on all "
                       "the levels that are read, or limit the reader with .on(stencil::interval<...>).")
STENCIL_DETAIL_REFUSAL(extent_grows,
                       "the extent of this temporary would grow with every level, as the sweep feeds it back at a "
                       "horizontal offset. Make it a stencil::arg, bound to a field with a halo.")
STENCIL_DETAIL_REFUSAL(writes_no_field,
                       "this computation writes only temporaries, so it has no effect. Make its result a stencil::arg.")

STENCIL_DETAIL_REFUSAL(unknown_argument, "unknown argument: no stage of the computation uses this name. Remove it.")
STENCIL_DETAIL_REFUSAL(not_a_binding,
                       "run takes a back end, a computation, an optional stencil::domain, then bindings such as "
                       "in = field.")
STENCIL_DETAIL_REFUSAL(unbindable,
                       "an argument can be bound to a stencil::field, a stencil::view or a number. Wrap other memory "
                       "in a stencil::view.")
STENCIL_DETAIL_REFUSAL(bound_temporary,
                       "a temporary cannot be bound, as the library owns its memory. Make it a stencil::arg.")
STENCIL_DETAIL_REFUSAL(missing_binding, "missing binding for this argument. Add name = field to the call.")
STENCIL_DETAIL_REFUSAL(repeated_binding, "repeated binding: this argument is bound more than once. Remove one.")
STENCIL_DETAIL_REFUSAL(number_is_written, "this argument is written, but is bound to a number. Bind it to a field.")
STENCIL_DETAIL_REFUSAL(const_is_written,
                       "this argument is written, but is bound to a const field or view. Bind it to a mutable one.")

#undef STENCIL_DETAIL_REFUSAL

}  // namespace stencil::detail::refuse
