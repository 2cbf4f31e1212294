// One call of `iterate_adjoint`, as calls of `iterate`: forwards with snapshots, and backwards with the adjoint step.
#pragma once

#include <any>
#include <boost/hana/append.hpp>

#include "stencil/iterate.hpp"
#include "stencil/stepping/adjoint_arrays.hpp"
#include "stencil/stepping/checkpoints.hpp"
#include "stencil/stepping/reversed_step.hpp"

namespace stencil::detail::inline STENCIL_DETAIL_TARGET {

template <bool... Wanted, class... Ts>
constexpr auto those_if(types<Ts...> /*all*/) {
    return (types<>{} + ... + std::conditional_t<Wanted, types<Ts>, types<>>{});
}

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
    template <class Name>
    using traits = traits_in<Table, Name>;
    template <class Name>
    static constexpr bool is_derivative = (std::is_same_v<Name, derivative_of<Bound>> || ...);
    template <class Each>
    static constexpr bool binds_derivative() {
        if constexpr (is_binding<Each>) return is_derivative<typename Each::argument>;
        return false;
    }

    template <class Name>
    static constexpr bool changes() {
        if constexpr (times_among<Name, Bound...> == 0)
            return false;
        else
            return traits<Name>::is_array && traits<Name>::gives == summary::none &&
                   is_changed_by<Name, sequence_t<Parts..., Given...>>;
    }
    template <class Name>
    static constexpr bool has_own_derivative() {
        if constexpr (!changes<Name>())
            return false;
        else
            return std::is_floating_point_v<typename traits<Name>::field_element> &&
                   times_among<derivative_of<Name>, Bound...> == 0;
    }
    template <class Name>
    static constexpr bool is_differentiated() {
        if constexpr (times_among<Name, Bound...> == 0)
            return false;
        else
            return has_own_derivative<Name>() || times_among<derivative_of<Name>, Bound...> > 0;
    }

    struct names {
        template <class Name>
        static constexpr bool is_state = changes<Name>();
        template <class Name>
        static constexpr bool has_derivative = is_differentiated<Name>();
    };

    template <class... Names>
    static hana::tuple<copies_of<Names, decltype(zeros_like(std::declval<const Table&>().template value<Names>()))>...>
        copies_for(types<Names...>);
    using checkpoints = decltype(copies_for(those_if<changes<Bound>()...>(types<Bound...>{})));
    using derivatives = decltype(copies_for(those_if<has_own_derivative<Bound>()...>(types<Bound...>{})));

public:
    adjoint_steps(const Backend& backend, const hana::tuple<const Parts*...>& parts, const Table& values,
                  const Given&... given)
        : backend_(backend), parts_(parts), values_(values), given_(&given...) {
        hana::for_each(given_, [this]<class Each>([[maybe_unused]] const Each* each) {
            if constexpr (std::is_same_v<Each, first_step>) first_ = each->number;
            if constexpr (std::is_same_v<Each, interruption_clause>) interrupts_ = each->interrupts;
        });
    }

    /// Returns the number of steps forwards that it has repeated. `kept` has the arrays of the last call, if any.
    index_t run(index_t steps, index_t budget, std::any& kept) {
        using all_records = hana::tuple<decltype(records_for(std::declval<const Parts&>()))...>;
        if (steps < 0 || steps >= max_index)
            fail("iterate_adjoint cannot do %td steps. Give it a number from 0 to 2^56 - 1.", steps);
        const checkpoint_plan plan = plan_checkpoints(
            steps,
            {bytes_for_one(checkpoints{}, values_), bytes_for_one(hana::flatten(all_records{}), values_),
             bytes_for_one(derivatives{}, values_)},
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
        for_all([this](auto& own, index_t count) { own.trim(values_, count); });
        hana::for_each(*derivatives_, [this](auto& own) { own.trim(values_, 1); });
        hana::for_each(*derivatives_, [this](auto& own) {
            own.arrays.empty() ? own.allocate(values_, 1) : own.arrays.front().fill(0);
        });
        // With no steps, these make all the checks.
        forwards(records, {{steps, steps}});
        reverse(records, {steps, steps}, false);
        for_all([this](auto& own, index_t count) { own.allocate(values_, count); });
        index_t repeated = 0;
        if (steps == 0) tell_of_end();
        try {
            for_each_leg(plan, [&](const forward_leg& leg) {
                forwards(records, leg);
                stop_if_interrupted();
                repeated += leg.is_first ? 0 : leg.steps.size();
                if (leg.records) reverse(records, leg.steps, leg.steps.lower == 0);
                stop_if_interrupted();
            });
        } catch (const interruption&) {
            restore(records);
        } catch (...) {
            if (has_told_) restore(records);
            throw;
        }
        return repeated;
    }

private:
    struct interruption : std::exception {};

    void stop_if_interrupted() const {
        if (interrupts_ && interrupts_(first_)) throw interruption();
    }

    /// Brings back the state of the start, with one idle step that ends by copying the first checkpoint.
    void restore(auto& records) { forwards(records, {.steps = {0, 1}, .from_checkpoint = 0, .is_first = false}, true); }

    /// It is an observer, so that all processes learn of an exception on one.
    struct end_observer {
        adjoint_steps* call;

        void operator()(index_t /*steps*/) const {
            call->has_told_ = true;
            call->tell_of_end();
        }
    };

    void tell_of_end() const {
        hana::for_each(given_, []<class Each>([[maybe_unused]] const Each* each) {
            if constexpr (is_end_clause<Each>) each->kept.callback();
        });
    }

    /// The clauses that copy these, and the step from which they do.
    template <bool Restores>
    auto copy_clauses(auto& copies, snapshot_times times, clause_timing timing) const {
        times.first_step += first_;
        return hana::unpack(
            copies, [&](auto&... own) { return hana::make_tuple(own.template clause<Restores>(times, timing)...); });
    }

    template <class Each>
    auto forward_clause([[maybe_unused]] const Each& each, [[maybe_unused]] bool is_first) {
        if constexpr (is_end_clause<Each> || std::is_same_v<Each, first_step> || binds_derivative<Each>()) {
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

    /// At the end of a step, each time level takes the checkpoint of the one that the rotation will make it.
    template <class Name, class Array>
    auto restoring(copies_of<Name, Array>& own, snapshot_times times, bool at_end) {
        auto& arrays = at_end ? arrays_for<level_after<Name, Given...>>(*checkpoints_) : own.arrays;
        times.first_step += first_;
        return snapshot_clause<Name, true, Array>{
            contiguous<Array>(arrays),
            times,
            {times.first_item >= 0, at_end ? clause_timing::last : clause_timing::checkpoint}};
    }

    void forwards(auto& records, const forward_leg& leg, bool restores_at_end = false) {
        const auto at_start = [&](index_t item) { return snapshot_times{max_index, leg.steps.lower, item}; };
        const auto recording = [&](auto& own) { return copy_clauses<false>(own, {1, leg.steps.lower}, {leg.records}); };
        const auto clauses = concatenation(
            hana::unpack(given_,
                         [&](const Given*... each) { return concatenation(forward_clause(*each, leg.is_first)...); }),
            hana::make_tuple(
                every(leg.is_first && leg.records ? first_ + leg.steps.upper : max_index, end_observer{this})),
            hana::unpack(*checkpoints_,
                         [&](auto&... own) {
                             return hana::make_tuple(restoring(own, at_start(leg.from_checkpoint), restores_at_end)...);
                         }),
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

    /// The first leg's adjoint ends by bringing back the state of the start.
    void reverse(auto& records, span steps, bool is_last) {
        const auto replaying = [&](auto& own) { return copy_clauses<true>(own, {1, steps.lower, 0, true}, {}); };
        const auto clauses = concatenation(
            reverse_bindings(), hana::make_tuple(backwards_clause{}),
            hana::unpack(hana::reverse(given_),
                         [](const auto*... each) {
                             return concatenation(transposition<names>::of(*each)...,
                                                  reversed_rotation<names>(*each)..., kept_setting(*each)...);
                         }),
            copy_clauses<true>(*checkpoints_, {max_index, 0, 0}, {is_last, clause_timing::last}));
        if constexpr (is_sequence<Step>)
            iterate_with(
                sequence_from(
                    records,
                    [&](auto& own, const auto& part) { return concatenation(replaying(own), transposed_part(part)); },
                    std::true_type{}),
                steps, clauses);
        else
            iterate_with(adjoint_computation<Step>(typename Step::arguments{}, types<>{}), steps,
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
                             first_step{first_ + steps.lower}, each...);
        });
    }

    template <class Computation, class... Names, class... Own>
    static constexpr auto adjoint_computation(types<Names...> /*arguments*/, types<Own...> /*bound*/) {
        using named = decltype(those_if<is_named<Names, Own...>()...>(types<Names...>{}));
        return derivative_t<adjoint_builder, Computation, named>{};
    }
    template <class Name, class... Own>
    static constexpr bool is_named() {
        if constexpr (is_differentiated<Name>() && times_among<Name, Own...> == 0)
            return traits<Name>::gives == summary::none;
        else
            return false;
    }

    template <class Computation, class... Own>
    static auto transposed_part(const applied<Computation, Own...>& part) {
        using adjoint = decltype(adjoint_computation<Computation>(typename Computation::arguments{},
                                                                  types<typename Own::argument...>{}));
        return hana::make_tuple(applied<adjoint, Own...>{part.bindings, part.has_domain, part.where});
    }
    static auto transposed_part(const auto& clause) { return transposition<names>::of(clause); }

    /// A step's adjoint undoes its rotation first, but `iterate` rotates last. So each derivative is bound to the
    /// array of the next time level's.
    template <class Name>
    auto derivative_binding() {
        using source = level_after<Name, Given...>;
        if constexpr (!is_differentiated<Name>())
            return hana::tuple<>{};
        else if constexpr (has_own_derivative<source>())
            return hana::make_tuple(derivative_of<Name>{} = arrays_for<source>(*derivatives_).front());
        else
            return hana::make_tuple(
                binding<derivative_of<Name>,
                        std::remove_cvref_t<decltype(values_.template value<derivative_of<source>>())>>{
                    values_.template value<derivative_of<source>>()});
    }
    template <class Name>
    auto original_binding() const {
        if constexpr (is_derivative<Name>)
            return hana::tuple<>{};
        else
            return hana::make_tuple(binding<Name, std::remove_cvref_t<decltype(values_.template value<Name>())>>{
                values_.template value<Name>()});
    }
    auto reverse_bindings() { return concatenation(original_binding<Bound>()..., derivative_binding<Bound>()...); }

    /// For each part, the copies of what its adjoint reads of the state.
    template <class Computation, class... Own>
    auto records_for(const applied<Computation, Own...>& part) {
        const auto runs = hana::unpack(reverse_bindings(), [&](const auto&... each) {
            return runs_in(hana::at_c<0>(transposed_part(part)), &each...);
        });
        using adjoint = typename std::remove_cvref_t<decltype(hana::at_c<0>(runs))>::computation;
        return decltype(copies_for(those_if<is_recorded<adjoint, Bound>()...>(types<Bound...>{}))){};
    }
    static hana::tuple<> records_for(const auto& /*clause*/) { return {}; }

    template <class Computation, class Name>
    static constexpr bool is_recorded() {
        if constexpr (!changes<Name>() || !is_among<Name>(typename Computation::arguments{}))
            return false;
        else
            return !flow_of<Computation, Name>().read.empty();
    }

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
    index_t first_ = 0;
    std::function<bool(index_t)> interrupts_{};
    bool has_told_ = false;
    checkpoints* checkpoints_ = nullptr;
    derivatives* derivatives_ = nullptr;
    /// The reductions of steps that are repeated go here.
    decltype(hana::make_map(idle_total<Bound>()...)) idle_totals_ = hana::make_map(idle_total<Bound>()...);
};

}  // namespace stencil::detail::inline STENCIL_DETAIL_TARGET
