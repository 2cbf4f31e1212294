// One call of `iterate_adjoint`, as calls of `iterate`: forwards with snapshots, and backwards with the adjoint step.
#pragma once

#include <any>
#include <boost/hana/append.hpp>

#include "stencil/iterate.hpp"
#include "stencil/stepping/adjoint_names.hpp"
#include "stencil/stepping/checkpoints.hpp"
#include "stencil/stepping/input_watch.hpp"
#include "stencil/stepping/reversed_step.hpp"

namespace stencil::detail::inline STENCIL_DETAIL_TARGET {

template <class... Ts>
auto concatenation(const Ts&... tuples) {
    return hana::flatten(hana::make_tuple(tuples...));
}

/// A reduction that is not into an array.
template <class Value>
concept has_variable = requires { typename Value::target; };

/// `Parts` are those of the step, and `Given` is all that follows it in the call.
template <class Backend, class Step, class Parts, class Table, class Bound, class... Given>
class adjoint_steps;

template <class Backend, class Step, class... Parts, class Table, class... Bound, class... Given>
class adjoint_steps<Backend, Step, types<Parts...>, Table, types<Bound...>, Given...> {
    using names = adjoint_names<Table, sequence_t<Parts..., Given...>>;
    template <class Computation, class Part>
    using adjoint_of = derivative_t<adjoint_builder, Computation, typename names::template variables<Part>>;
    template <class Part>
    static constexpr bool has_adjoint = names::template variables<Part>::size > 0;
    using checkpoints = decltype(names::checkpoints());
    using derivatives = decltype(names::derivatives());

public:
    static constexpr bool has_variables = (has_adjoint<Parts> || ...);

    adjoint_steps(const Backend& backend, const hana::tuple<const Parts*...>& parts, const Table& values,
                  const Given&... given)
        : backend_(backend), parts_(parts), values_(values), given_(&given...) {}

    /// Returns the number of steps forwards that it has repeated. `kept` has the arrays of the last call, if any.
    index_t run(index_t steps, index_t budget, std::any& kept) {
        using all_records = hana::tuple<decltype(records_for(std::declval<const Parts&>()))...>;
        if (steps < 0 || steps >= max_index)
            fail("iterate_adjoint cannot do %td steps. Give it a number from 0 to 2^56 - 1.", steps);
        steps_ = steps;
        const array_models<Backend, Table> models{backend_, values_};
        const checkpoint_plan plan =
            plan_checkpoints(steps,
                             {bytes_for_one(checkpoints{}, models), bytes_for_one(hana::flatten(all_records{}), models),
                              bytes_for_one(derivatives{}, models)},
                             budget);
        using arrays = hana::tuple<checkpoints, derivatives, all_records>;
        if (std::any_cast<arrays>(&kept) == nullptr) kept.emplace<arrays>();
        auto& records = hana::at_c<2>(std::any_cast<arrays&>(kept));
        checkpoints_ = &hana::at_c<0>(std::any_cast<arrays&>(kept));
        derivatives_ = &hana::at_c<1>(std::any_cast<arrays&>(kept));
        const auto for_all = [&](auto action) {
            hana::for_each(*checkpoints_, [&](auto& own) { action(own, steps > 0 ? plan.checkpoints : 0); });
            hana::for_each(records, [&](auto& part) {
                hana::for_each(part, [&](auto& own) { action(own, least(plan.segment, steps)); });
            });
        };
        for_all([&](auto& own, index_t count) { own.trim(models, count); });
        hana::for_each(*derivatives_, [&](auto& own) { own.trim(models, 1); });
        hana::for_each(*derivatives_,
                       [&](auto& own) { own.arrays.empty() ? own.allocate(models, 1) : own.arrays.front().fill(0); });
        check_forwards(records);
        reverse(records, {steps, steps});
        for_all([&](auto& own, index_t count) { own.allocate(models, count); });
        if (steps == 0) return tell_of_end(), 0;

        copy_state(records, {.to_checkpoint = 0});
        index_t repeated = 0;
        std::exception_ptr failure;
        try {
            for_each_leg(plan, [&](const forward_leg& leg) {
                forwards(records, leg);
                stop_if_interrupted();
                repeated += leg.is_first ? 0 : leg.steps.size();
                if (!leg.records) return;
                if (leg.is_first && has_end) check_forwards(records);
                reverse(records, leg.steps);
                stop_if_interrupted();
            });
        } catch (const interruption&) {  // NOLINT(bugprone-empty-catch): who has asked for it knows.
        } catch (...) {
            failure = std::current_exception();
        }
        copy_state(records, {.from_checkpoint = 0});
        if (failure != nullptr) std::rethrow_exception(failure);
        return repeated;
    }

private:
    static constexpr bool has_end = (is_end_clause<Given> || ...);

    struct interruption : std::exception {};

    template <class Clause, class Action>
    void for_given(const Action& action) const {
        hana::for_each(given_, [&action]<class Each>([[maybe_unused]] const Each* each) {
            if constexpr (std::is_same_v<Each, Clause>) action(*each);
        });
    }
    index_t first() const {
        index_t number = 0;
        for_given<first_step>([&number](first_step given) { number = given.number; });
        return number;
    }
    void stop_if_interrupted() const {
        for_given<interruption_clause>([this](const interruption_clause& given) {
            if (given.interrupts && given.interrupts(first())) throw interruption();
        });
    }

    /// A call with no steps makes all the checks. As this one would restore the state, nothing else may overlap that.
    void check_forwards(auto& records) {
        leg_clause own;  // NOLINT(misc-const-correctness): changed for some calls.
        if constexpr (has_end)
            own.watch_inputs = [this](const time_loop& loop, const std::vector<loop_input>& inputs) {
                inputs_.look_at(backend_, loop, inputs);
            };
        forwards(records, {.steps = {steps_, steps_}, .from_checkpoint = 0}, own);
    }

    void copy_state(auto& records, forward_leg leg) {
        leg.steps = {0, 1}, leg.is_first = false;
        forwards(records, leg, {.only_copies = true});
    }

    /// It is an observer, so that all processes learn of an exception on one.
    struct end_observer {
        const adjoint_steps* call;

        void operator()(index_t /*steps*/) const { call->tell_of_end(); }
    };

    void tell_of_end() const {
        hana::for_each(given_, []<class Each>([[maybe_unused]] const Each* each) {
            if constexpr (is_end_clause<Each>) each->kept.callback();
        });
    }

    /// The clauses that copy these, and the step from which they do.
    template <bool Restores>
    auto copy_clauses(auto& copies, snapshot_times times, clause_timing timing) const {
        times.first_step += first();
        return hana::unpack(
            copies, [&](auto&... own) { return hana::make_tuple(own.template clause<Restores>(times, timing)...); });
    }

    template <class Each>
    auto forward_clause([[maybe_unused]] const Each& each, [[maybe_unused]] bool is_first) {
        if constexpr (is_end_clause<Each> || std::is_same_v<Each, first_step> ||
                      names::template binds_derivative<Each>()) {
            return hana::tuple<>{};
        } else if constexpr (!is_binding<Each>) {
            return hana::make_tuple(for_leg(each, is_first));
        } else if constexpr (traits_of<Each>::gives == summary::none) {
            return hana::make_tuple(each);
        } else if constexpr (has_variable<decltype(Each::value)>) {
            Each own = each;
            if (!is_first) own.value.variable = &hana::at_key(idle_totals_, hana::type_c<typename Each::argument>);
            return hana::make_tuple(own);
        } else {
            refuse::not_reversible<Each>();
        }
    }

    void forwards(auto& records, const forward_leg& leg, const leg_clause& options = {}) {
        const auto at_start = [&](index_t item) { return snapshot_times{max_index, leg.steps.lower, item}; };
        const auto recording = [&](auto& own) { return copy_clauses<false>(own, {1, leg.steps.lower}, {leg.records}); };
        const auto clauses = concatenation(
            hana::make_tuple(options),
            hana::unpack(given_,
                         [&](const Given*... each) { return concatenation(forward_clause(*each, leg.is_first)...); }),
            hana::make_tuple(
                every(leg.is_first && leg.records ? first() + leg.steps.upper : max_index, end_observer{this})),
            copy_clauses<true>(*checkpoints_, at_start(leg.from_checkpoint),
                               {leg.from_checkpoint >= 0, clause_timing::checkpoint}),
            copy_clauses<false>(*checkpoints_, at_start(leg.to_checkpoint),
                                {leg.to_checkpoint >= 0, clause_timing::checkpoint}));
        if constexpr (is_sequence<Step>)
            iterate_with(sequence_from(
                             records,
                             [&](auto& own, const auto& part) {
                                 return hana::append(recording(own), for_leg(part, leg.is_first));
                             },
                             std::false_type{}),
                         leg.steps, clauses);
        else
            iterate_with(Step{}, leg.steps, concatenation(clauses, recording(hana::at_c<0>(records))));
    }

    void reverse(auto& records, span steps) {
        const auto replaying = [&](auto& own) { return copy_clauses<true>(own, {1, steps.lower, 0, true}, {}); };
        const auto clauses =
            concatenation(reverse_bindings(), hana::make_tuple(backwards_clause{}),
                          hana::unpack(hana::reverse(given_), [](const auto*... each) {
                              return concatenation(transposition<names>::of(*each)...,
                                                   reversed_rotation<names>(*each)..., kept_setting(*each)...);
                          }));
        if constexpr (is_sequence<Step>)
            iterate_with(
                sequence_from(
                    records,
                    [&](auto& own, const auto& part) { return concatenation(replaying(own), transposed_part(part)); },
                    std::true_type{}),
                steps, clauses);
        else
            iterate_with(adjoint_of<Step, applied<Step>>{}, steps,
                         concatenation(clauses, replaying(hana::at_c<0>(records))));
    }

    template <class Each>
    static auto kept_setting(const Each& each) {
        if constexpr (std::is_same_v<Each, domain> || std::is_same_v<Each, hint::time_blocks> ||
                      std::is_same_v<Each, no_hoisting_hint> || std::is_same_v<Each, interruption_clause>)
            return hana::make_tuple(each);
        else
            return hana::tuple<>{};
    }

    /// `make(records, part)` gives what stands for one part.
    template <class Records, class Make, bool Reversed>
    auto sequence_from(Records& records, const Make& make, std::bool_constant<Reversed> /*order*/) const {
        return sequence_from<Reversed>(records, make, indices<int{sizeof...(Parts)}>{});
    }
    template <bool Reversed, class Records, class Make, int... N>
    auto sequence_from(Records& records, const Make& make, std::integer_sequence<int, N...> /*parts*/) const {
        constexpr int last = int{sizeof...(N)} - 1;
        return sequence_of(concatenation(
            make(hana::at_c<(Reversed ? last - N : N)>(records), *hana::at_c<(Reversed ? last - N : N)>(parts_))...));
    }

    void iterate_with(const auto& step, span steps, const auto& clauses) const {
        hana::unpack(clauses, [&](const auto&... each) {
            stencil::iterate(backend_at(backend_, backend_.place, true), step, steps.size(),
                             first_step{first() + steps.lower}, each...);
        });
    }

    template <class Computation, class... Own>
    static auto transposed_part([[maybe_unused]] const applied<Computation, Own...>& part) {
        if constexpr (has_adjoint<applied<Computation, Own...>>)
            return hana::make_tuple(applied<adjoint_of<Computation, applied<Computation, Own...>>, Own...>{
                part.bindings, part.has_domain, part.where});
        else
            return hana::tuple<>{};
    }
    static auto transposed_part(const auto& clause) { return transposition<names>::of(clause); }

    /// A step's adjoint undoes its rotation first, but `iterate` rotates last. So each derivative is bound to the
    /// array of the next time level's.
    template <class Name>
    auto derivative_binding() {
        using source = level_after<Name, Given...>;
        if constexpr (!names::template has_derivative<Name>())
            return hana::tuple<>{};
        else if constexpr (names::template has_own_derivative<source>())
            return hana::make_tuple(derivative_of<Name>{} = arrays_for<source>(*derivatives_).front());
        else
            return hana::make_tuple(
                binding<derivative_of<Name>,
                        std::remove_cvref_t<decltype(values_.template value<derivative_of<source>>())>>{
                    values_.template value<derivative_of<source>>()});
    }
    template <class Name>
    auto reverse_binding() {
        if constexpr (!(names::template is_in_adjoint_of<Name, Parts>() || ...))
            return hana::tuple<>{};
        else
            return hana::append(derivative_binding<Name>(),
                                binding<Name, std::remove_cvref_t<decltype(values_.template value<Name>())>>{
                                    values_.template value<Name>()});
    }
    auto reverse_bindings() { return concatenation(reverse_binding<Bound>()...); }

    /// For each part, the copies of what its adjoint reads of the state.
    template <class Computation, class... Own>
        requires(names::template variables<applied<Computation, Own...>>::size > 0)
    auto records_for(const applied<Computation, Own...>& part) {
        const auto runs = hana::unpack(reverse_bindings(), [&](const auto&... each) {
            return runs_in(hana::at_c<0>(transposed_part(part)), &each...);
        });
        using adjoint = typename std::remove_cvref_t<decltype(hana::at_c<0>(runs))>::computation;
        return names::template records<adjoint>();
    }
    static hana::tuple<> records_for(const auto& /*clause*/) { return {}; }

    template <class Name>
    static auto idle_total() {
        using value = std::remove_cvref_t<decltype(std::declval<const Table&>().template value<Name>())>;
        if constexpr (has_variable<value>)
            return hana::make_pair(hana::type_c<Name>, typename value::target{});
        else
            return hana::make_pair(hana::type_c<Name>, 0);
    }

    const Backend& backend_;
    hana::tuple<const Parts*...> parts_;
    const Table& values_;
    hana::tuple<const Given*...> given_;
    index_t steps_ = 0;
    input_watch inputs_;
    checkpoints* checkpoints_ = nullptr;
    derivatives* derivatives_ = nullptr;
    /// The reductions of steps that are repeated go here.
    decltype(hana::make_map(idle_total<Bound>()...)) idle_totals_ = hana::make_map(idle_total<Bound>()...);
};

}  // namespace stencil::detail::inline STENCIL_DETAIL_TARGET
