// Checks the clauses of a call against its bindings, at compile time, and turns them into a `time_loop`.
#pragma once

#include <boost/hana/unpack.hpp>

#include "stencil/backend/reference.hpp"
#include "stencil/language/function.hpp"
#include "stencil/run/items.hpp"
#include "stencil/stepping/loop.hpp"
#include "stencil/stepping/owners.hpp"
#include "stencil/stepping/sequence.hpp"

namespace stencil::detail {

/// Whether sparse points can be injected into, or sampled from, what has these traits.
template <class Traits, bool Injects>
inline constexpr bool suits_sparse =
    Traits::is_array && !Traits::is_list && real<typename Traits::field_element> &&
    !std::is_unbounded_array_v<typename Traits::form> && !(Injects && Traits::is_const);

/// One for each component of an array with these traits.
template <bool Injects, class Traits, class Backend, class Series>
auto sparse_rules_for(const Backend& backend, sparse_target target, const sparse_points& points, const Series& series) {
    if constexpr (!suits_sparse<value_traits<Series>, !Injects> ||
                  !std::is_same_v<typename value_traits<Series>::form, typename Traits::form>)
        refuse::not_a_series<Series>();
    target.dims = dimensions_of<typename Traits::form>;
    std::vector<sparse_rule> rules;
    for (; target.component < target.dims.count(); ++target.component) {
        bound_array values = array_of(series);
        values.at = component_of(values.at, target.dims, target.component);
        rules.push_back(
            {target, Injects, &points, values, [backend](const execution_place& place, const sparse_task& task) {
                 run_sparse(backend_at(backend, place), place, task);
             }});
    }
    return rules;
}

/// A device's code reaches the host's arrays only through members.
template <class Condition, bool OnDevice>
inline constexpr bool is_open_condition = is_custom_condition<Condition> && !(OnDevice && std::is_empty_v<Condition>);
template <class Condition, bool OnDevice>
inline constexpr bool is_open_condition<local_boundary<Condition>, OnDevice> = false;
template <class Condition, bool OnDevice>
inline constexpr bool is_open_condition<adjoint_boundary<Condition>, OnDevice> = is_open_condition<Condition, OnDevice>;

/// What a snapshot may be written to: none of the points outside a window.
template <class T, axes Axes>
view<T, Axes> as_target(const view<T, Axes>& array) {
    return bindable<view<T, Axes>>::as_target(array);
}
template <class Other>
Other as_target(const Other& array) {
    return array;
}

/// One computation of a step, with all its bindings. `Own` has the names that `apply` has bound.
template <class Computation, class Table, class... Own>
struct typed_run {
    using computation = Computation;
    using table = Table;
    template <class Name>
    static constexpr bool owns = times_among<Name, Own...> > 0;

    Table values;
    const domain* where = nullptr;
    std::function<void()> owns_spares{};  ///< It is there only for what it has captured.
};

template <class Names, bool IsSequence, bool InParts, class Table, class Backend, class... Clauses>
class loop_builder;

/// `Names` are those that the clauses can use, and `Table` has their bindings.
template <class... Names, bool IsSequence, bool InParts, class Table, class Backend, class... Clauses>
class loop_builder<types<Names...>, IsSequence, InParts, Table, Backend, Clauses...> {
public:
    time_loop loop;

    /// The table, the clauses and the runs must outlast the loop.
    loop_builder(const Backend& backend, index_t steps, const Table& values, const Clauses&... clauses)
        : loop{.count = steps}, backend_(queued(backend)), values_(values) {
        loop.is_sequence = IsSequence;
        loop.variables.resize(sizeof...(Names));
        (add(clauses), ...);
        if (times_among<backwards_clause, Clauses...> > 0 && span{0, max_index}.holds(loop.first) &&
            span{0, max_index}.holds(steps))
            loop.mirror = 2 * loop.first + steps - 1;
        for (sparse_rule& rule : loop.sparse) rule.mirror = loop.mirror;
    }

    template <class Run>
    void add_run(const Run& run) {
        add_run(run, typename Run::computation::arguments{});
    }

    /// Gives the next run, or a clause of a sequence, its place in the step.
    template <class Part>
    void add_part([[maybe_unused]] const Part& part) {
        is_in_sequence_ = true;
        if constexpr (is_applied<Part>)
            add_action(step_action::kind::run, runs_++, 0);
        else
            add(part);
    }

private:
    template <class Name>
    using traits = traits_in<Table, Name>;

    template <class Name>
    static constexpr int place_of_name = times_among<Name, Names...> > 0
                                             ? first_parameter<int{std::is_same_v<Name, Names>}...>(1)
                                             : -1;

    template <class Name>
    static constexpr auto variable_of() {
        if constexpr (place_of_name<Name> < 0 && IsSequence)
            refuse::unknown_in_sequence<Name>();
        else if constexpr (place_of_name<Name> < 0)
            refuse::unknown_argument<Name>();
        return greatest(place_of_name<Name>, 0);
    }
    template <class Name>
    static constexpr int variable = variable_of<Name>();

    /// A clause of the call comes before the runs if `rank` is below zero, and otherwise after them.
    void add_action(step_action::kind what, std::size_t number, int rank) {
        loop.add_action({what, static_cast<int>(number), is_in_sequence_ ? 0 : rank});
    }

    template <class Run, class... Arguments>
    void add_run(const Run& run, types<Arguments...> /*arguments*/) {
        using own = typename Run::table;
        using items = item_slots<own, types<Arguments...>>;
        using lowered = typename bound_program<typename Run::computation, own>::lowered;
        int count = items::has_first(run.values) ? 1 : 0;
        try {
            count = items::count_of(run.values);
        } catch (const error&) {
            loop.failure = std::current_exception();
        }
        loop.add_run({&lowered::code,
                      &dataflow_of<lowered>,
                      run.where != nullptr ? run.where : where_,
                      {(Run::template owns<Arguments> ? -1 : place_of_name<Arguments>)...},
                      {traits_in<own, Arguments>::is_list...},
                      items::slots_of(run.values, count)});
        loop.memory_finders.emplace_back([&run](std::vector<bound_slot>& all) {
            for (const bound_slot& slot : items::slots_of(run.values, items::count_of(run.values))) all.push_back(slot);
        });
    }

    template <class Name>
    static constexpr auto check_changeable() {
        using own = traits<Name>;
        if constexpr (variable<Name> >= 0 &&
                      (!own::is_array || own::is_const || own::in_parts != InParts || own::gives != summary::none))
            refuse::not_steppable<Name>();
    }

    template <class Clause>
    static constexpr auto check_single() {
        if constexpr (times_among<Clause, Clauses...> > 1) refuse::repeated_clause<Clause>();
    }

    template <class First, class Name>
    static constexpr auto check_level() {
        check_changeable<Name>();
        if constexpr ((0 + ... + times_rotated<Name, Clauses>) > 1)
            refuse::rotated_twice<Name>();
        else if constexpr (traits<Name>::is_array && traits<First>::is_array &&
                           (!std::is_same_v<typename traits<First>::field_element,
                                            typename traits<Name>::field_element> ||
                            !std::is_same_v<typename traits<First>::form, typename traits<Name>::form> ||
                            traits<First>::along != traits<Name>::along ||
                            traits<First>::is_list != traits<Name>::is_list))
            refuse::unlike_levels<First, Name>();
    }

    template <class Name>
    auto add(reset_clause<Name> /*clause*/) {
        constexpr summary gives = traits<Name>::gives;
        using element = typename traits<Name>::field_element;
        if constexpr (variable<Name> >= 0 && gives == summary::none) refuse::not_resettable<Name>();
        add_action(step_action::kind::reset, loop.resets.size(), clause_timing::fill);
        loop.resets.push_back(
            {variable<Name>, gives < summary::column_min
                                 ? 0
                                 : word_of(identity_of<op::strict_extremum<gives == summary::column_min>, element>())});
    }

    template <class... Levels>
    auto add(rotation_clause<Levels...> /*clause*/) {
        if constexpr (sizeof...(Levels) < 2) {
            refuse::unlike_levels<Levels...>();
        } else {
            (check_level<typename types<Levels...>::template at<0>, Levels>(), ...);
            if (loop.leg != nullptr && loop.leg->only_copies) return;
            loop.time_levels.sets.push_back({variable<Levels>...});
            loop.owners.push_back(owners_of(values_.template value<Levels>()...));
            loop.swap = [backend = backend_](const execution_place& place, const std::vector<array_pair>& swaps,
                                             const box& points) {
                run_swaps(backend_at(backend, place), place, swaps, points);
            };
        }
    }

    template <class Name, bool Restores, class Item>
    auto add(const snapshot_clause<Name, Restores, Item>& clause) {
        using kept = decltype(bindable<std::remove_const_t<Item>>::keep(std::declval<Item&>()));
        using own = traits<Name>;
        using items = value_traits<kept>;
        if constexpr (Restores) check_changeable<Name>();
        if constexpr (variable<Name> >= 0 &&
                      (!items::is_array || own::is_list || own::gives != summary::none ||
                       (items::is_const && !Restores) || items::in_parts != InParts || own::in_parts != InParts ||
                       items::along != own::along || !std::is_same_v<typename items::form, typename own::form> ||
                       std::is_unbounded_array_v<typename own::form> ||
                       !std::is_same_v<typename items::field_element, typename own::field_element>))
            refuse::not_snapshots<Name, Item>();
        if (!clause.timing.is_on) return;
        const auto find = [&clause](std::vector<bound_slot>& all) {
            for (index_t n = 0; n < clause.items.size(); ++n) {
                const kept item = bindable<std::remove_const_t<Item>>::keep(clause.items.data()[n]);
                all.push_back({"a snapshot", items::template bind<double>(Restores ? item : as_target(item), 0)});
            }
        };
        add_action(step_action::kind::snapshot, loop.snapshots.size(),
                   clause.timing.rank != 0 ? clause.timing.rank : clause_timing::snapshot);
        find(loop.snapshots.emplace_back(snapshot_rule{clause.times, variable<Name>, Restores, {}}).items);
        loop.memory_finders.emplace_back(find);
        loop.copy = [backend = backend_](const execution_place& place, const snapshot_copy& copy) {
            run_copy(backend_at(backend, place), place, copy);
        };
    }

    template <class Name, class... Rules>
    auto add(const boundary_clause<Name, Rules...>& clause) {
        check_changeable<Name>();
        if constexpr (sizeof...(Rules) == 0 || !(is_side_rule<Rules> && ...))
            refuse::not_a_side_rule<Rules...>();
        else
            hana::unpack(clause.rules, [this](const Rules&... rules) { this->template add_halo<Name>(rules...); });
    }

    template <class Name, class... Rules>
    void add_halo(const Rules&... rules) {
        using element = typename traits<Name>::field_element;
        const auto fill = [backend = backend_, rules...](unsigned sides, const halo_task& task,
                                                         [[maybe_unused]] bool on_backend, task_queue<>* queue) {
            if constexpr (!executor<Backend>::on_device)
                if (!on_backend)
                    return fill_some_sides<element>(backend::reference{}, sides, task, queue, indices<6>{}, rules...);
            fill_some_sides<element>(backend_at(backend, task.place), sides, task, queue, indices<6>{}, rules...);
            if constexpr (executor<Backend>::on_device) executor<Backend>::finish(backend, task.place);
        };
        (add_members(rules.condition), ...);
        constexpr bool is_adjoint = (is_adjoint_boundary<decltype(Rules::condition)> && ...);
        add_action(step_action::kind::fill, loop.halos.size(),
                   is_adjoint ? clause_timing::adjoint_of_fill : clause_timing::fill);
        loop.halos.push_back({variable<Name>, kinds_of(indices<6>{}, rules...),
                              (is_open_condition<decltype(Rules::condition), executor<Backend>::on_device> || ...),
                              fill, addition_on < is_adjoint && InParts > (backend_)});
    }

    /// A member may be the address of an element, as a captured reference is. Padding that looks like one costs time,
    /// but changes no result.
    template <class Condition>
    void add_members([[maybe_unused]] const Condition& condition) {
        if constexpr (is_open_condition<Condition, false> && alignof(Condition) >= alignof(void*)) {
            std::uintptr_t words[sizeof(Condition) / sizeof(void*)];
            std::memcpy(words, static_cast<const void*>(&condition), sizeof words);
            loop.members.insert(loop.members.end(), std::begin(words), std::end(words));
        }
    }

    template <class Name, bool Injects, class Series, class Scale, class Derivative>
    auto add(const sparse_clause<Name, Injects, Series, Scale, Derivative>& clause) {
        if constexpr (variable<Name> >= 0 && !suits_sparse<traits<Name>, Injects>)
            refuse::not_sparse_target<Name>();
        else if constexpr (traits<Name>::in_parts != InParts)
            refuse::not_steppable<Name>();
        else if (clause.timing.is_on)
            add_sparse<Name, Injects>(clause.points, clause.series, scale_for<Name, Scale>(), clause.timing.rank);
    }

    template <class Name, class Scale>
    static constexpr auto scale_for() {
        if constexpr (std::is_void_v<Scale>) {
            return -1;
        } else {
            using own = traits<Scale>;
            if constexpr (variable<Scale> >= 0 && (!suits_sparse<own, false> || std::is_array_v<typename own::form> ||
                                                   own::along != traits<Name>::along || own::in_parts != InParts))
                refuse::not_a_scale<Scale>();
            return variable<Scale>;
        }
    }

    template <class Name, bool Injects, class Series>
    void add_sparse(const sparse_points& points, const Series& series, int scale, int rank) {
        for (sparse_rule& rule : sparse_rules_for<Injects, traits<Name>>(
                 backend_, {variable<Name>, argument_traits<Name>::text}, points, series_of<1>(series))) {
            add_action(step_action::kind::sparse, loop.sparse.size(),
                       rank != 0 ? rank
                       : Injects ? clause_timing::inject
                                 : clause_timing::sample);
            rule.scale = scale;
            rule.mirror = loop.mirror;
            loop.sparse.push_back(rule);
        }
        loop.memory_finders.emplace_back([&series](std::vector<bound_slot>& all) {
            all.push_back({Injects ? "the series of the sources" : "the series of the receivers",
                           array_of(series_of<1>(series))});
        });
    }

    /// The observer is called where the clause keeps it, even if that changes it.
    template <class Observer>
    auto add(const observer_clause<Observer>& clause) {
        auto& observer = clause.kept.observer;
        if constexpr (requires {
                          { observer(index_t{}) } -> std::same_as<bool>;
                      })
            loop.observers.push_back({clause.period, [&observer](index_t steps) { return observer(steps); }});
        else if constexpr (requires {
                               { observer(index_t{}) } -> std::same_as<void>;
                           })
            loop.observers.push_back({clause.period, [&observer](index_t steps) { return observer(steps), true; }});
        else
            refuse::not_an_observer<Observer>();
    }

    template <class Other>
    auto add([[maybe_unused]] const Other& clause) {
        if constexpr (!is_binding<Other>) check_single<Other>();
        if constexpr (std::is_same_v<Other, first_step>)
            loop.first = clause.number;
        else if constexpr (std::is_same_v<Other, domain>)
            where_ = &clause;
        else if constexpr (std::is_same_v<Other, hint::time_blocks>)
            loop.blocks = clause;
        else if constexpr (std::is_same_v<Other, interruption_clause>)
            loop.interrupts = clause.interrupts;
        else if constexpr (std::is_same_v<Other, leg_clause>)
            loop.leg = &clause;
        else if constexpr (!is_binding<Other> && !std::is_same_v<Other, no_hoisting_hint> &&
                           !std::is_same_v<Other, backwards_clause>)
            refuse::not_a_clause<Other>();
    }

    Backend backend_;
    const Table& values_;
    const domain* where_ = nullptr;
    bool is_in_sequence_ = false;
    std::size_t runs_ = 0;
};

}  // namespace stencil::detail
