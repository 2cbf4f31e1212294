// Binds distributed fields, and hands a run on them to its place.
#pragma once

#include "stencil/distributed/call.hpp"
#include "stencil/distributed/field.hpp"
#include "stencil/run.hpp"

namespace stencil::detail {

template <class T, axes Axes>
struct value_traits<parted<T, Axes>> : value_traits<view<T, Axes>> {
    static constexpr bool in_parts = true;

    template <class Precision>
    static bound_slot bind(parted<T, Axes> given, index_t /*item*/) {
        const shape size = given.set->place != nullptr ? given.set->size() : shape{};
        return {.is_array = true, .along = Axes, .size = size, .variable = const_cast<part_set*>(given.set)};
    }
};

template <class Field>
struct parted_list {
    Field* first;
    index_t size;
};

template <distributed_range Range>
struct bindable<Range> {
    template <class Given>
    static auto keep(Given& range) {
        return parted_list<std::remove_reference_t<decltype(*std::data(range))>>{std::data(range), std::ssize(range)};
    }
};

template <class Field>
struct value_traits<parted_list<Field>> : value_traits<decltype(parted_of(std::declval<Field&>()))> {
    static constexpr bool is_list = true;

    template <class Precision>
    static bound_slot bind(const parted_list<Field>& fields, index_t item) {
        const auto own = parted_of(fields.first[item]);
        return value_traits<std::remove_const_t<decltype(own)>>::template bind<Precision>(own, 0);
    }
};

template <class Entry>
inline constexpr deliverer deliverer_to_part = nullptr;
template <class Op, class T>
inline constexpr deliverer deliverer_to_part<reduction<Op, T>> =
    value_traits<reduction<Op, typename reduction<Op, T>::type>>::deliver;

template <class... Entries>
const deliverer* deliverers_to_parts(types<Entries...> /*entries*/) {
    static constexpr deliverer all[] = {deliverer_to_part<Entries>...};
    return all;
}

template <class Backend>
struct executor_in_parts : executor<Backend> {
    static constexpr costs limits = [] {
        costs own = executor<Backend>::limits;
        own.in_parts = true;
        return own;
    }();
};

/// The back end's options, at one of the places. A call that reduces must wait for the result.
template <class Backend>
Backend backend_at(Backend backend, const execution_place& place, [[maybe_unused]] bool waits = false) {
    backend.place = place;
    if constexpr (requires { backend.asynchronous; }) backend.asynchronous = backend.asynchronous && !waits;
    return backend;
}

template <class Computation, class Table, class Backend>
struct parted_program {
    using bound = bound_program<Computation, Table>;
    using lowered = typename bound::lowered;
    static constexpr int count = Computation::arguments::size;
    static constexpr bool rewrites = rewrites_halos(lowered::code, dataflow_of<lowered>);
    /// Any other program has the plan, and so the code, that it has on one place.
    using hardware = std::conditional_t<rewrites, executor_in_parts<Backend>, executor<Backend>>;

    static parted_job job(const Backend& backend) {
        static const auto* const reaches = new std::vector(reaches_in(lowered::code, dataflow_of<lowered>));
        static const std::uint64_t accesses = hash_of_accesses(lowered::code);
        return {lowered::code,
                dataflow_of<lowered>,
                *reaches,
                accesses,
                rewrites ? &planned<lowered, hardware>::value : nullptr,
                deliverers_to_parts(typename bound::entries{}),
                [&backend](slice<bound_slot> all, const request& asked, const placement& stages) {
                    place_of(backend_at(backend, asked.place), {});
                    if constexpr (Table::has_lists)
                        return check_items<lowered::masked>(lowered::code, dataflow_of<lowered>, all, asked, stages);
                    else
                        return check_call<lowered::masked>({lowered::code, dataflow_of<lowered>, all}, asked, stages);
                },
                [&backend](slice<bound_slot> all, const invocation& call) {
                    const bool reduces =
                        std::ranges::any_of(all, [](const bound_slot& slot) { return slot.deliver != nullptr; });
                    start(backend_at(backend, call.place, reduces), all, call);
                }};
    }

    static void start(const Backend& backend, slice<bound_slot> all, invocation call) {
        with_arrays_present(
            backend, call.place, [&] { return uses_in(lowered::code, dataflow_of<lowered>, all, call.size); },
            [&] {
                if constexpr (Table::has_lists && !rewrites) {
                    call.slots = {all.first, all.size};
                    run_groups<Computation, Table, group_size(hardware::limits, lowered::stages::size)>(backend, call);
                } else {
                    for (int first = 0; first < all.size; first += count) {
                        call.slots = {all.first + first, count};
                        launch<lowered, Backend, typename Table::precision, hardware>(backend,
                                                                                      typename bound::entries{}, call);
                    }
                }
            });
    }
};

/// With empty lists there may be no field, and then no rank has anything to do.
[[gnu::noinline]] inline void run_job_in_parts(const parted_job& job, std::vector<bound_slot> slots,
                                               const request& asked, const outcome& so_far, const char* backend) {
    const auto has_place = [](const bound_slot& slot) {
        return set_in(slot) != nullptr && set_in(slot)->place != nullptr;
    };
    const auto first = std::ranges::find_if(slots, has_place);
    if (first != slots.end()) {
        spread& place = *set_in(*first)->place;
        return parted_call(job, place, std::move(slots)).run(asked, so_far, signature(backend));
    }
    transport alone;
    if (so_far.failed()) so_far.raise(alone);
    for (const bound_slot& slot : slots)
        if (set_in(slot) != nullptr) set_in(slot)->home();
}

template <class Computation, class Backend, class Table, class... Names>
void run_in_parts(const Backend& backend, const request& asked, types<Names...> /*names*/, const Table& values) {
    outcome own;    // NOLINT(misc-const-correctness): lists change these two.
    int items = 1;  // NOLINT(misc-const-correctness)
    std::vector<bound_slot> slots;
    if constexpr (Table::has_lists) {
        const std::initializer_list<list_length> lengths{length_of<Names>(values)...};
        own.attempt([&] { items = common_length(lengths); });
        // After a failure, the first item is there only to find the other ranks.
        for (const list_length& each : lengths)
            if (each.name != nullptr && each.items == 0) items = 0;
    }
    for (int item = 0; item < items; ++item) (slots.push_back(values.template slot<Names>(item)), ...);
    run_job_in_parts(parted_program<Computation, Table, Backend>::job(backend), std::move(slots), asked, own,
                     executor<Backend>::name);
}

}  // namespace stencil::detail
