// Compiles the gradient of an export. A computation that is run once is differentiated as an iterate of one step.
#pragma once

#include "stencil/interop/exporter.hpp"
#include "stencil/iterate_adjoint.hpp"

namespace stencil::detail {

template <class... Names>
struct variable_list {};

template <class Given>
inline constexpr bool is_variable_list = false;
template <class... Names>
inline constexpr bool is_variable_list<variable_list<Names...>> = true;
template <class... Names>
inline constexpr given_kind kind_given<variable_list<Names...>> = given_kind::setting;

template <class Name, class Given>
inline constexpr bool lists_variable = false;
template <class Name, class... Names>
inline constexpr bool lists_variable<Name, variable_list<Names...>> = times_among<Name, Names...> > 0;

template <class Name, class Target, class Scale, class Sources>
inline constexpr bool is_changed_by<Name, binding<Sources, declared_points<Target, true, Scale>>> =
    std::is_same_v<Name, Target>;

/// A number that is read only when the adjoint steps begin.
template <class Real>
struct late_seed {
    const double* value;
};

template <class Real>
struct value_traits<late_seed<Real>> : value_traits<Real> {
    template <class Precision>
    static bound_number bind(late_seed<Real> given, index_t item) {
        return value_traits<Real>::template bind<Precision>(static_cast<Real>(*given.value), item);
    }
};

/// The function's own parameters come first. Then there is the derivative of each that is a variable or an output: an
/// array like it, or a sum for a number. The seeds of sums come from `call_options::at_end`.
template <class Real, bool Iterates, class Backend, class Computation, class Names, class... Given>
class gradient_exporter;

template <class Real, bool Iterates, class Backend, class Computation, class... Names, class... Given>
class gradient_exporter<Real, Iterates, Backend, Computation, types<Names...>, Given...>
    : exporter<Real, Iterates, Backend, Computation, types<Names...>, Given...> {
    using base = exporter<Real, Iterates, Backend, Computation, types<Names...>, Given...>;

    template <class Name>
    static constexpr bool is_variable = (lists_variable<Name, Given> || ...);
    template <class Name>
    static constexpr bool changes = is_changed_by<Name, sequence_t<applied<Computation>, Given...>>;

public:
    static variant compile(const Backend& backend, const Given&... given) {
        variant result{
            .precision = number_type_of<Real>, .parameters = base::parameters_for(given...), .run = {}, .plan = {}};
        std::vector<parameter>& all = result.parameters;
        (mark_variables(all, given), ...);
        (mark_sum(all, given), ...);
        for (std::size_t n = 0, count = all.size(); n < count; ++n) {
            all[n].is_seeded |= all[n].changed && all[n].type.kind == number_type::floating;
            if (all[n].kind == parameter_kind::reduction || !(all[n].is_seeded || all[n].is_variable)) continue;
            const bool is_number = all[n].kind == parameter_kind::number;
            all.push_back({.name = all[n].name,
                           .kind = is_number ? parameter_kind::reduction : parameter_kind::derivative,
                           .type = is_number ? number_type_of<double> : all[n].type,
                           .changed = !is_number,
                           .target = static_cast<int>(n),
                           .is_derivative = true});
        }
        result.run[0] = [backend, all, given...](const checked_call& call) {
            std::vector<double> seeds(all.size());
            launch(backend, {all, call, seeds.data()}, given...);
        };
        return result;
    }

private:
    template <class... Variables>
    static void mark_variables(std::vector<parameter>& all, variable_list<Variables...> /*list*/) {
        for (const char* const name : {argument_traits<Variables>::text...}) {
            // The series comes after its points.
            const auto p = std::ranges::find(all.rbegin(), all.rend(), name, &parameter::name);
            if (p == all.rend() || p->type.kind != number_type::floating || p->kind == parameter_kind::reduction ||
                (p->kind == parameter_kind::series && p->changed))
                fail("there is no gradient by '%s'. Name real arrays, numbers or sources that callers pass.", name);
            p->is_variable = true;
        }
    }
    static void mark_variables(std::vector<parameter>& /*all*/, const auto& /*other*/) {}

    template <class Name, class T>
    static void mark_sum(std::vector<parameter>& all, binding<Name, declared_reduction<op::add, T>> /*declaration*/) {
        base::template find<Name>(all).is_seeded = std::is_floating_point_v<T>;
    }
    static void mark_sum(std::vector<parameter>& /*all*/, const auto& /*other*/) {}

    struct gradient_call {
        const std::vector<parameter>& all;
        const checked_call& checked;
        double* seeds;

        /// The last parameter of a name is its derivative, if it has one.
        template <class Name>
        std::size_t last_of() const {
            std::size_t n = all.size() - 1;
            while (all[n].name != argument_traits<Name>::text) --n;
            return n;
        }
        template <class Name>
        const bound_slot& derivative() const {
            return checked.slots[last_of<Name>()];
        }
    };

    static void launch(Backend backend, const gradient_call& call, const Given&... given) {
        const call_options& options = call.checked.options;
        backend.place = options.place;
        if constexpr (requires { backend.asynchronous; }) backend.asynchronous = false;
        const auto differentiate = [&](const auto&... all) {
            iterate_adjoint(backend, Computation{}, Iterates ? options.steps : 1, memory_budget{options.budget},
                            domain{{}, call.checked.size}, first_step{options.first_step},
                            interruption_clause{options.interrupts}, at_end([&] { options.at_end(call.seeds); }),
                            all...);
        };
        std::size_t next = 0;
        // Braces keep the parameters' order.
        const std::tuple parts{
            std::tuple<>{}, std::tuple<>{},
            with_derivative(
                call, base::template bind_if<base::template is_undeclared<Names>, Names, 0>(call.checked, next))...,
            pass_on(call, next, given)...};
        std::apply(differentiate, std::apply([](const auto&... each) { return std::tuple_cat(each...); }, parts));
    }

    template <class Each>
    static constexpr bool has_series_derivative() {
        if constexpr (kind_given<Each> == given_kind::points)
            return !decltype(Each::value)::injects || is_variable<typename Each::argument>;
        return false;
    }

    template <class Each>
    static auto pass_on(const gradient_call& call, std::size_t& next, const Each& each) {
        auto own = base::template pass_on<0, true>(call.checked, next, each);
        if constexpr (kind_given<Each> == given_kind::declaration) {
            return with_derivative(call, own);
        } else if constexpr (!has_series_derivative<Each>()) {
            return own;
        } else {
            using series = typename base::template series_type<decltype(Each::value)>;
            return std::make_tuple(std::get<0>(own).with_d(
                view_from<series>(call.template derivative<typename Each::argument>().array())));
        }
    }

    static std::tuple<> with_derivative(const gradient_call& /*call*/, std::tuple<> /*nothing*/) { return {}; }

    template <class Name, class T, axes Axes>
    static auto with_derivative([[maybe_unused]] const gradient_call& call,
                                const std::tuple<binding<Name, prepared<view<T, Axes>>>>& own) {
        if constexpr (!changes<Name> && !is_variable<Name>) {
            return own;
        } else {
            const auto array = Name{} = view_from<T, Axes>(std::get<0>(own).value.slot->array());
            const auto derivative = [&call] { return view_from<T, Axes>(call.template derivative<Name>().array()); };
            if constexpr (!std::is_floating_point_v<element_in<T>>)
                return std::make_tuple(array);
            else if constexpr (changes<Name> || Axes == axes::ijk)
                return std::make_tuple(array, d(Name{}) = derivative());
            else
                return std::make_tuple(array, d(Name{}) = sum_into(derivative()));
        }
    }

    template <class Name, class Value>
    static auto with_derivative([[maybe_unused]] const gradient_call& call,
                                const std::tuple<binding<Name, Value>>& own) {
        if constexpr (std::is_same_v<Value, reduction<op::add, double>> ||
                      std::is_same_v<Value, reduction<op::add, float>>)
            return std::make_tuple(std::get<0>(own), binding<derivative_of<Name>, late_seed<Real>>{
                                                         {call.seeds + call.template last_of<Name>()}});
        else if constexpr (std::is_floating_point_v<Value> && is_variable<Name>)
            return std::make_tuple(
                std::get<0>(own),
                d(Name{}) = sum_into(*static_cast<double*>(call.template derivative<Name>().reduction().variable)));
        else
            return own;
    }
};

}  // namespace stencil::detail
