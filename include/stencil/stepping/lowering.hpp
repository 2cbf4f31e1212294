// Checks the clauses of a call against its bindings, at compile time, and turns them into a `time_loop`.
#pragma once

#include <algorithm>

#include <boost/hana/unpack.hpp>

#include "stencil/backend/reference.hpp"
#include "stencil/language/function.hpp"
#include "stencil/run/items.hpp"
#include "stencil/stepping/clauses.hpp"
#include "stencil/stepping/loop.hpp"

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

// For `rotating_owners`. Other kinds of binding have overloads of their own.

template <class T, axes Axes>
bool is_exposed(const view<T, Axes>& /*array*/, const word_list& /*members*/) {
    return true;
}
template <class T, axes Axes>
bool is_exposed(bound_field<T, Axes> array, const word_list& members) {
    return array.is_exposed() ||
           std::ranges::any_of(members, [array](std::uintptr_t word) { return array.holds(word); });
}
template <class Array>
bool is_exposed(const array_list<Array>& list, const word_list& members) {
    for (index_t n = 0; n < list.size(); ++n)
        if (is_exposed(list[n], members)) return true;
    return false;
}

template <class Array>
    requires requires(const array_list<Array>& list) { swap_memory(list[0], list[0]); }
void swap_memory(const array_list<Array>& a, const array_list<Array>& b) noexcept {
    for (index_t n = 0; n < a.size(); ++n) swap_memory(a[n], b[n]);
}

template <class First, class... Rest>
concept swap_their_memory = requires(const First& first, const Rest&... rest) { (swap_memory(first, rest), ...); };

template <class First, class... Rest>
rotating_owners owners_of(const First& first, const Rest&... rest) {
    if constexpr (!(value_traits<First>::is_array && ... && value_traits<Rest>::is_array)) {
        return {};
    } else {
        return {
            [=](const word_list& members) { return (is_exposed(first, members) || ... || is_exposed(rest, members)); },
            [=] {
                if constexpr (swap_their_memory<First, Rest...>) (swap_memory(first, rest), ...);
            }};
    }
}

template <class Name, class Clause>
inline constexpr int times_rotated = 0;
template <class Name, class... Names>
inline constexpr int times_rotated<Name, rotation_clause<Names...>> = times_among<Name, Names...>;

template <class Computation, class Table, class Backend, class... Clauses>
class loop_builder {
public:
    time_loop loop;

    /// The table and the clauses must outlast the loop.
    loop_builder(const Backend& backend, index_t steps, const Table& values, const Clauses&... clauses)
        : loop{.count = steps}, backend_(queued(backend)), values_(values) {
        (add(clauses), ...);
        loop.find_memory = [&values, series = std::move(series_)] {
            using items = item_slots<Table, typename Computation::arguments>;
            std::vector<bound_slot> all = items::slots_of(values, items::count_of(values));
            for (const auto& find : series) all.push_back(find());
            return all;
        };
    }

private:
    template <class Name>
    using traits = traits_in<Table, Name>;
    template <class Name>
    static constexpr int slot = Computation::template slot_of<Name>();

    template <class Name>
    static constexpr auto check_changeable() {
        using own = traits<Name>;
        if constexpr (slot<Name> >= 0 && (!own::is_array || own::is_const || own::in_parts != Table::in_parts))
            refuse::not_steppable<Name>();
        else if constexpr (Table::has_lists && !own::is_list)
            refuse::shared_is_written<Name>();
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
                            traits<First>::along != traits<Name>::along))
            refuse::unlike_levels<First, Name>();
    }

    template <class... Names>
    auto add(rotation_clause<Names...> /*clause*/) {
        if constexpr (sizeof...(Names) < 2) {
            refuse::unlike_levels<Names...>();
        } else {
            (check_level<typename types<Names...>::template at<0>, Names>(), ...);
            loop.time_levels.sets.push_back({slot<Names>...});
            loop.owners.push_back(owners_of(values_.template value<Names>()...));
            loop.swap = [backend = backend_](const execution_place& place, const std::vector<array_pair>& swaps,
                                             const box& points) {
                run_swaps(backend_at(backend, place), place, swaps, points);
            };
        }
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
        const auto fill = [backend = backend_, rules...](int side, const halo_task& task,
                                                         [[maybe_unused]] bool on_backend) {
            if constexpr (!executor<Backend>::on_device)
                if (!on_backend)
                    return fill_one_side<element>(backend::reference{}, side, task, indices<6>{}, rules...);
            fill_one_side<element>(backend_at(backend, task.place), side, task, indices<6>{}, rules...);
        };
        (add_members(rules.condition), ...);
        loop.halos.push_back({slot<Name>, kinds_of(indices<6>{}, rules...),
                              (is_open_condition<decltype(Rules::condition), executor<Backend>::on_device> || ...),
                              fill});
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

    template <class Name, bool Injects, class Series>
    auto add(const sparse_clause<Name, Injects, Series>& clause) {
        if constexpr (slot<Name> >= 0 && (!suits_sparse<traits<Name>, Injects> || Table::has_lists))
            refuse::not_sparse_target<Name>();
        else if constexpr (traits<Name>::in_parts != Table::in_parts)
            refuse::not_steppable<Name>();
        else
            add_sparse<Name, Injects>(clause.points, clause.series);
    }

    template <class Name, bool Injects, class Series>
    void add_sparse(const sparse_points& points, const Series& series) {
        for (const sparse_rule& rule : sparse_rules_for<Injects, traits<Name>>(
                 backend_, {slot<Name>, argument_traits<Name>::text}, points, series_of<1>(series)))
            loop.sparse.insert(Injects ? loop.sparse.begin() + sources_++ : loop.sparse.end(), rule);
        series_.emplace_back([&series] {
            return bound_slot{Injects ? "the series of the sources" : "the series of the receivers",
                              array_of(series_of<1>(series))};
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
            loop.where = &clause;
        else if constexpr (std::is_same_v<Other, hint::time_blocks>)
            loop.blocks = clause;
        else if constexpr (std::is_same_v<Other, interruption_clause>)
            loop.interrupts = clause.interrupts;
        else if constexpr (!is_binding<Other>)
            refuse::not_a_clause<Other>();
    }

    Backend backend_;
    const Table& values_;
    std::vector<std::function<bound_slot()>> series_;
    index_t sources_ = 0;
};

}  // namespace stencil::detail
