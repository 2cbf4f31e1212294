// Has the analysis trace a functor, on accessors that suit whatever may be bound.
#pragma once

#include <type_traits>

#include "stencil/language/accessor.hpp"
#include "stencil/passes/trace/joins.hpp"
#include "stencil/passes/trace/recorded.hpp"
#include "stencil/passes/trace/tracer.hpp"

namespace stencil::detail {

// The compiler quotes this name when a functor takes the accessor for a value.
struct accessor_that_needs_round_brackets;
using recording_accessor = accessor_that_needs_round_brackets;

struct accessor_that_needs_round_brackets {
    // Const, so that `out = in` does not compile either.
    recorder* const path;
    value_pool<recorded>* const pool;
    const int parameter;
    const subscripts indices{};

    template <class T>
    using variable = recorded;

    STENCIL_FN value_that_needs_auto_and_stencil_math& operator()(int i = 0, int j = 0, int k = 0) const {
        return value_at({i, j, k}, false);
    }
    template <number K>
    STENCIL_FN recorded& operator()(int i, int j, const K& k) const {
        return use(k), value_at({i, j}, true);
    }
    template <class Index>
    STENCIL_FN recorded& operator()(int i, int j, const absolute_level<Index>& k) const {
        if constexpr (plain<Index>)
            if (k.index < 0) a_level_from_the_end_is_written_as_stencil_end_minus_n();
        return use(k.index), value_at({i, j}, true);
    }
    template <class I, class J = int, class K = int>
        requires(number<I> || number<J>)
    STENCIL_FN auto operator()(const I& /*i*/, const J& /*j*/ = {}, const K& /*k*/ = {}) const {
        refuse::run_time_horizontal_offset<I>();
    }
    template <class Struct, class Member>
    STENCIL_FN recorded& operator()(Member Struct::* /*member*/) const {
        return (*this)();
    }

    template <operand Index>
    STENCIL_FN recording_accessor operator[](const Index& index) const {
        if constexpr (number<Index>)
            return use(index), recording_accessor{path, pool, parameter, indices.then(subscripts::unknown)};
        else
            return {path, pool, parameter, indices.then(static_cast<index_t>(index))};
    }

    template <class Value>
    STENCIL_FN auto operator=(const Value& /*value*/) const {  // NOLINT(misc-unconventional-assign-operator)
        refuse::accessor_assigned<Value>();
    }

    STENCIL_FN recorder* traced_by() const { return path; }

private:
    // Not constexpr, so that reaching it stops the compilation with its name.
    STENCIL_DETAIL_INLINE static void a_level_from_the_end_is_written_as_stencil_end_minus_n() {}

    /// An index that is data costs a load for each lane.
    template <class Index>
    STENCIL_FN void use([[maybe_unused]] const Index& index) const {
        if constexpr (number<Index>)
            path->indices.add(perform(op::operation<op::family::arithmetic, 12>{}, index).data.node);
    }

    STENCIL_FN recorded& value_at(offset at, bool any_level) const {
        const int point =
            path->find({parameter, at, false, false, false, any_level, indices, position_guard_finder::all_bits});
        if (const int home = path->home_of(point); home >= 0) return (*pool)[home];
        recorded& added = pool->take();
        added.stand_for(*path, point);
        path->hold(point, pool->used - 1, &added.data, scalar::untyped);
        return added;
    }
};

/// `Parameters` gives, for each parameter, the first one that stands for the same argument.
template <class Functor, int... Parameters>
struct untyped_subject {
    struct tables {};
    static constexpr const parameter_role* roles = nullptr;
    static constexpr bool callable =
        std::is_invocable_v<Functor, std::enable_if_t<Parameters >= 0, recording_accessor>&...>;

    value_pool<recorded> pool;

    constexpr void call(recorder& path, tables& /*own*/) {
        pool.used = 0;
        call_functor<Functor>(recording_accessor{&path, &pool, Parameters}...);
    }
};

template <class Functor, int... Parameters>
using access_tracer = tracer<untyped_subject<Functor, Parameters...>, trace_goal::accesses>;

/// `Slots` are those of the parameters.
template <class Subject, class... Slots>
struct subject_with_roles : Subject {
    static constexpr parameter_role roles[] = {{Slots::info.kind, Slots::info.axis}...};
};

}  // namespace stencil::detail
