// Compiles a computation, with its declarations and clauses, into an `exported_function`.
#pragma once

#include <algorithm>
#include <functional>
#include <tuple>

#include "stencil/interop/parameters.hpp"
#include "stencil/run.hpp"

namespace stencil::detail {

enum class given_kind { declaration, points, fixed, clause, setting };

template <class Given>
inline constexpr given_kind kind_given = std::is_convertible_v<Given, const char*> ? given_kind::setting
                                         : is_binding<Given>                       ? given_kind::fixed
                                                                                   : given_kind::clause;
template <class Name, class T, axes Axes>
inline constexpr given_kind kind_given<binding<Name, declared_array<T, Axes>>> = given_kind::declaration;
template <class Name, class T>
inline constexpr given_kind kind_given<binding<Name, declared_number<T>>> = given_kind::declaration;
template <class Name, class Op, class T>
inline constexpr given_kind kind_given<binding<Name, declared_reduction<Op, T>>> = given_kind::declaration;
template <class Name, class Target, bool Injects, class Scale>
inline constexpr given_kind kind_given<binding<Name, declared_points<Target, Injects, Scale>>> = given_kind::points;
template <class... Elements>
inline constexpr given_kind kind_given<precision_list<Elements...>> = given_kind::setting;
template <>
inline constexpr given_kind kind_given<one_layout_hint> = given_kind::setting;

/// An export outlives the scope that makes it, so it cannot keep what refers to an array or a variable.
template <class Given>
inline constexpr bool refers = false;
template <class Name, class Value>
inline constexpr bool refers<binding<Name, Value>> =
    kind_given<binding<Name, Value>> == given_kind::fixed && !std::is_arithmetic_v<Value>;
template <class Name, class Struct>
inline constexpr bool refers<binding<Name, parameters<Struct>>> = false;
template <class Name, bool Injects, class... Series>
inline constexpr bool refers<sparse_clause<Name, Injects, Series...>> = true;
template <class Name, bool Restores, class Item>
inline constexpr bool refers<snapshot_clause<Name, Restores, Item>> = true;
template <class Observer>
inline constexpr bool refers<observer_clause<Observer>> =
    std::is_reference_v<Observer> && !std::is_function_v<std::remove_reference_t<Observer>>;

template <class Name, class Given>
inline constexpr bool is_for = false;
template <class Name, class Value>
inline constexpr bool is_for<Name, binding<Name, Value>> = true;

/// What an export says of a name, or else `Default`.
template <class Name, class Default, class First = void, class... Rest>
auto declaration_among() {
    if constexpr (std::is_void_v<First>)
        return Default{};
    else if constexpr (is_for<Name, First>)
        return decltype(First::value){};
    else
        return declaration_among<Name, Default, Rest...>();
}

/// The parameters are the undeclared arguments in the order of their first use, and then the declarations in theirs.
template <class Real, bool Iterates, class Backend, class Computation, class Names, class... Given>
class exporter;

template <class Real, bool Iterates, class Backend, class Computation, class... Names, class... Given>
class exporter<Real, Iterates, Backend, Computation, types<Names...>, Given...> {
protected:
    using lowered = typename Computation::lowered;

    template <class Name>
    static constexpr bool is_undeclared =
        argument_traits<Name>::kind == slot_kind::argument && !(is_for<Name, Given> || ...);

    /// A bound of an interval can only be an integer.
    template <class Name>
    using default_for = std::conditional_t<lowered::code.is_a_bound(Computation::template slot_of<Name>()),
                                           declared_number<int>, declared_array<precision, axes::ijk>>;
    template <class Name>
    using declaration_of = decltype(declaration_among<Name, default_for<Name>, Given...>());
    template <class Name>
    using parameter_for = declared_parameter<Computation, Real, Name, declaration_of<Name>>;
    template <class Points>
    using series_type = at_precision<typename declaration_of<typename Points::target>::type, Real>;

public:
    static variant compile(const Backend& backend, const Given&... given) {
        variant result{
            .precision = number_type_of<Real>, .parameters = parameters_for(given...), .run = {}, .plan = {}};
        result.run[0] = code_for<0>(backend, given...);
        result.run[1] = code_for<1>(backend, given...);
        result.run[2] = code_for<2>(backend, given...);
        result.plan = [backend, given..., nothing = empty_call(result.parameters)] {
            return with_arguments<0, false>(
                nothing,
                [&]<class... Bindings>(const Bindings&... /*bindings*/) {
                    return describe_plan<Computation, binding_table<Bindings...>>(backend);
                },
                given...);
        };
        return result;
    }

protected:
    static std::vector<parameter> parameters_for(const Given&... given) {
        std::vector<parameter> all;
        (add_if<is_undeclared<Names>, Names>(all), ...);
        (add_declared(all, given), ...);
        (note(all, given), ...);
        return all;
    }

    template <bool Wanted, class Name>
    static void add_if([[maybe_unused]] std::vector<parameter>& all) {
        if constexpr (Wanted) all.push_back(parameter_for<Name>::describe());
    }

    template <class Each>
    static void add_declared([[maybe_unused]] std::vector<parameter>& all, const Each& /*each*/) {
        if constexpr (kind_given<Each> == given_kind::declaration) {
            add_if<true, typename Each::argument>(all);
        } else if constexpr (kind_given<Each> == given_kind::points) {
            const char* const name = argument_traits<typename Each::argument>::text;
            using points = decltype(Each::value);
            all.push_back(parameter_holding<double, Real>(name, parameter_kind::points));
            parameter& series =
                all.emplace_back(parameter_holding<typename declaration_of<typename points::target>::type, Real>(
                    name, parameter_kind::series));
            series.along = axes::ij;
            series.changed = !points::injects;
        }
    }

    // What happens between the steps changes arrays too.

    template <class Name>
    static parameter& find(std::vector<parameter>& all) {
        for (parameter& p : all)
            if (p.name == argument_traits<Name>::text) return p;
        fail("a clause of the export names '%s', which is no parameter. Do not bind it to a fixed value.",
             argument_traits<Name>::text);
    }

    template <class... Set>
    static void note(std::vector<parameter>& all, rotation_clause<Set...> /*clause*/) {
        extent reach;
        ((reach = hull(reach, find<Set>(all).reach)), ...);
        ((find<Set>(all).reach = reach, find<Set>(all).changed = true), ...);
    }
    template <class Name, unsigned... Sides, class... Conditions>
    static void note(std::vector<parameter>& all,
                     const boundary_clause<Name, side_rule<Sides, Conditions>...>& /*clause*/) {
        find<Name>(all).changed = true;
        find<Name>(all).filled_sides |= (0U | ... | Sides);
    }
    template <class Name, class Target, bool Injects, class Scale>
    static void note(std::vector<parameter>& all, binding<Name, declared_points<Target, Injects, Scale>> declaration) {
        find<Name>(all).sinc_radius = declaration.value.sinc_radius;
        if constexpr (!std::is_void_v<Scale>) find<Scale>(all).has_points = true;
        find<Name>(all).target = static_cast<int>(&find<Target>(all) - all.data());
        find<Target>(all).has_points = true;
        find<Target>(all).changed |= Injects;
    }
    static void note(std::vector<parameter>& /*all*/, const auto& /*other*/) {}

    template <int Axis>
    static constexpr bool has_code() {
        if constexpr (Axis == 0) return true;
        if (times_among<one_layout_hint, Given...> > 0 || std::is_same_v<Backend, backend::reference>) return false;
        return can_turn<lowered>(typename lowered::stages{}, Axis) && (turns<Given> && ...) &&
               (Axis == 1 || !(writes_plane<Given>() || ...));
    }

    template <class Each>
    static constexpr bool writes_plane() {
        if constexpr (requires { decltype(Each::value)::along; })
            return !has_axis(decltype(Each::value)::along, 2) &&
                   !flow_of<Computation, typename Each::argument>().written.empty();
        return false;
    }

    template <int Axis>
    static std::function<void(const checked_call&)> code_for([[maybe_unused]] const Backend& backend,
                                                             [[maybe_unused]] const Given&... given) {
        if constexpr (has_code<Axis>())
            return [backend, given...](const checked_call& call) {
                with_arguments<Axis, Iterates>(
                    call, [&](const auto&... all) { launch<Axis>(backend, call, all...); }, given...);
            };
        else
            return {};
    }

    template <int Axis>
    static void launch(Backend backend, const checked_call& call, const auto&... all) {
        constexpr std::conditional_t<Axis == 0, Computation, transposed_computation<Computation, greatest(Axis, 1)>>
            code;
        const call_options& options = call.options;
        backend.place = options.place;
        if constexpr (requires { backend.asynchronous; }) backend.asynchronous = !options.waits;
        const domain where{{}, call.size};
        if constexpr (Iterates)
            iterate(backend, code, options.steps, where, first_step{options.first_step},
                    interruption_clause{options.interrupts}, all...);
        else
            run(backend, code, where, all...);
    }

    /// Calls `action` with the bindings of a call, and perhaps with its clauses. Braces keep the parameters' order.
    template <int Axis, bool Clauses>
    static auto with_arguments(const checked_call& call, auto action, const Given&... given) {
        std::size_t next = 0;
        // The two empty tuples keep deduction from copying a single part, where it must wrap it.
        const std::tuple parts{std::tuple<>{}, std::tuple<>{},
                               bind_if<is_undeclared<Names>, Names, Axis>(call, next)...,
                               pass_on<Axis, Clauses>(call, next, given)...};
        return std::apply(action, std::apply([](const auto&... each) { return std::tuple_cat(each...); }, parts));
    }

    template <bool Wanted, class Name, int Axis>
    static auto bind_if([[maybe_unused]] const checked_call& call, [[maybe_unused]] std::size_t& next) {
        if constexpr (Wanted)
            return std::make_tuple(parameter_for<Name>::template bind<Axis>(call.slots[next++]));
        else
            return std::tuple<>{};
    }

    template <int Axis, bool Clauses, class Each>
    static auto pass_on([[maybe_unused]] const checked_call& call, [[maybe_unused]] std::size_t& next,
                        [[maybe_unused]] const Each& each) {
        constexpr given_kind kind = kind_given<Each>;
        if constexpr (kind == given_kind::points) next += 2;
        if constexpr (kind == given_kind::declaration) {
            return bind_if<true, typename Each::argument, Axis>(call, next);
        } else if constexpr (kind == given_kind::fixed || (kind == given_kind::clause && Clauses)) {
            return std::make_tuple(transposed_clause<Axis>(each));
        } else if constexpr (kind == given_kind::points && Clauses) {
            using points = decltype(Each::value);
            const auto series = view_from<series_type<points>>(call.slots[next - 1].array());
            const auto clause =
                sparse_clause_for<typename points::target, points::injects>(call.points[next - 2], series);
            if constexpr (std::is_void_v<typename points::scale>)
                return std::make_tuple(clause);
            else
                return std::make_tuple(clause.scaled_by(typename points::scale{}));
        } else {
            return std::tuple<>{};
        }
    }
};

template <class First = precision_list<double>, class... Rest>
auto precisions_among() {
    if constexpr (kind_given<First> == given_kind::setting && requires { First::count; })
        return First{};
    else
        return precisions_among<Rest...>();
}

template <template <class, bool, class...> class Exporter, bool Iterates, class Backend, class Computation,
          class... Reals, class... Given>
std::vector<variant> variants_of(precision_list<Reals...> /*precisions*/, const Backend& backend,
                                 const Given&... given) {
    return {Exporter<Reals, Iterates, Backend, Computation, typename Computation::arguments, Given...>::compile(
        backend, given...)...};
}

/// Throws `error` if the clauses do not suit the declarations.
template <bool Iterates, template <class, bool, class...> class Exporter = exporter, any_backend Backend,
          any_computation Computation, class... Given>
auto export_function(const char* name, const Backend& backend, const Computation& /*computation*/, Given... given) {
    if constexpr (!Iterates &&
                  ((kind_given<Given> == given_kind::clause || kind_given<Given> == given_kind::points) || ...))
        refuse::not_exportable<Given...>();
    if constexpr ((refers<Given> || ...)) refuse::export_refers<Given...>();
    exported_function f{.name = name, .backend = executor<Backend>::name, .place = backend.place, .iterates = Iterates};
    if constexpr (executor<Backend>::on_device) {
        f.has_streams = executor<Backend>::api() == cuda_api;
        f.waits = !backend.asynchronous;
    }
    [[maybe_unused]] const auto add_words = [&f]<class Each>(const Each& each) {
        if constexpr (std::is_convertible_v<Each, const char*>) f.description += each;
    };
    (add_words(given), ...);
    f.variants = variants_of<Exporter, Iterates, Backend, Computation>(precisions_among<Given...>(), backend, given...);
    if (std::ranges::none_of(f.parameters(), [](const parameter& p) { return p.is_array() && p.follows_precision; }))
        f.variants.resize(1);
    return f;
}

}  // namespace stencil::detail
