// Checks a computation's tangent against Taylor's theorem, and its adjoint against the tangent, on the back ends,
// sizes and layouts of a trial.
#pragma once

#include "trial.hpp"

namespace trial {

/// Each derivative has the original's arguments, and then the derivative of each.
struct derivative_subject {
    subject original, tangent, adjoint;
    std::vector<bool> is_input, is_output;
};

void compare_derivatives(const derivative_subject& what, st::index_t shortest);

/// `Named` has the arguments to differentiate by.
template <bool Adjoint, class Computation, class Named, class Names = typename Computation::arguments>
struct derivative;

template <bool Adjoint, class Computation, class... Named, class... Names>
struct derivative<Adjoint, Computation, st::detail::types<Named...>, st::detail::types<Names...>> {
    static constexpr const char* title = Adjoint ? "the adjoint of " : "the tangent of ";

    template <class Name>
    static constexpr bool is_real =
        test::role_of<Name>.what == test::binds::array || test::role_of<Name>.what == test::binds::number ||
        test::role_of<Name>.what == test::binds::sum || test::role_of<Name>.what == test::binds::exact;
    template <class Name>
    static constexpr bool is_output = is_real<Name> && st::intent_of(Computation{}, Name{}) != st::intent::in;
    template <class Name>
    static constexpr bool is_input =
        (std::is_same_v<Name, Named> || ...) || (is_output<Name> && !test::role_of<Name>.reduces() &&
                                                 st::intent_of(Computation{}, Name{}) == st::intent::inout);

    /// In an adjoint, what many points share gets a sum, and a sum gives a seed that they share.
    template <class Name>
    static constexpr test::role role_of_derivative() {
        test::role own = test::role_of<Name>;
        if (!is_input<Name> && !is_output<Name>) return {test::binds::nothing};
        if (Adjoint && own.reduces())
            own.what = own.along == st::axes::none ? test::binds::number : test::binds::array;
        else if (Adjoint && !is_output<Name> && own.along != st::axes::ijk)
            own.what = test::binds::sum;
        return own;
    }

    static constexpr auto computation() {
        if constexpr (Adjoint)
            return st::adjoint(Computation{}, Named{}...);
        else
            return st::tangent(Computation{}, Named{}...);
    }

    template <class Name, class Value>
    static auto bind_derivative([[maybe_unused]] Value& value) {
        if constexpr (constexpr test::role own = role_of_derivative<Name>(); own.what == test::binds::nothing)
            return boost::hana::make_tuple();
        else
            return boost::hana::make_tuple(st::d(Name{}) = value.template operator()<own>(
                                               sizeof...(Names) + Computation::template slot_of<Name>()));
    }

    /// As `test::with_bindings`.
    template <class Value, class Action>
    static void with_bindings(Value value, Action action) {
        test::with_bindings(Computation{}, value, [&](const auto&... own) {
            boost::hana::unpack(boost::hana::flatten(boost::hana::make_tuple(bind_derivative<Names>(value)...)),
                                [&](const auto&... derivatives) { action(own..., derivatives...); });
        });
    }

    template <class Backend>
    static void run(const Backend& backend, const test::inputs& given) {
        with_bindings(test::whole_values{given}, [&](const auto&... bindings) {
            st::run(backend, computation(), st::domain{{}, given.size}, given.whole, bindings...);
        });
    }

    static void include(subject& what, st::backend::reference /*backend*/) { what.on_reference = run; }
    static void include(subject& what, st::backend::openmp /*backend*/) { what.on_openmp = run; }
    static void include(subject& what, test::cuda /*backend*/) { what.on_cuda = run; }
    static void include(subject& what, test::openacc /*backend*/) { what.on_openacc = run; }

    /// No array has a wider halo than the original needs.
    static std::vector<argument> arguments() {
        std::vector<argument> all = arguments_of(Computation{}, typename Computation::arguments{});
        for (const test::role role : {role_of_derivative<Names>()...}) {
            argument own = all[all.size() - sizeof...(Names)];
            own.name = "d(" + own.name + ")";
            own.role = role;
            all.push_back(own);
        }
        return all;
    }

    static void describe(derivative_subject& what) {
        (Adjoint ? what.adjoint : what.tangent).arguments = arguments();
        what.is_input = {is_input<Names>...};
        what.is_output = {is_output<Names>...};
    }
};

/// The inputs that a gradient can be bound for.
template <class Computation, class... Names>
constexpr auto inputs_of(st::detail::types<Names...> /*names*/) {
    constexpr auto suits = [](test::role own, st::halo width) {
        return own.what == test::binds::number ||
               (own.what == test::binds::array && (own.along == st::axes::ijk || own.along == st::axes::ij ||
                                                   (own.along == st::axes::k && width.k == 0)));
    };
    return decltype((st::detail::types<>{} + ... + std::conditional_t <
                             suits(test::role_of<Names>, st::halo_of(Computation{}, Names{})) &&
                         st::intent_of(Computation{}, Names{}) != st::intent::out,
                     st::detail::types<Names>, st::detail::types < >> {})){};
}

/// Without names, it is by all the inputs. Without `Backends`, all are tried.
template <class... Backends, class Computation, class... Named>
void has_derivatives(Computation computation, Named... names) {
    if constexpr (sizeof...(Backends) == 0) {
        has_derivatives<ALL_BACKENDS>(computation, names...);
    } else {
        using named = std::conditional_t<sizeof...(Named) == 0,
                                         decltype(inputs_of<Computation>(typename Computation::arguments{})),
                                         st::detail::types<Named...>>;
        using tangent = derivative<false, Computation, named>;
        using adjoint = derivative<true, Computation, named>;
        derivative_subject what;
        what.original = {oracle::describe(computation), arguments_of(computation, typename Computation::arguments{})};
        tangent::describe(what), adjoint::describe(what);
        (tangent::include(what.tangent, Backends{}), ...);
        (adjoint::include(what.adjoint, Backends{}), ...);
#if defined(STENCIL_TEST_IN_PARTS)
        static_cast<void>(enrolled_derivative<tangent, Computation> && enrolled_derivative<adjoint, Computation>);
#endif
        compare_derivatives(what, shortest_column(computation));
    }
}

}  // namespace trial
