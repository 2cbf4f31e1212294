// Runs a computation for each item of its lists, some items at a time.
#pragma once

#include "stencil/data/overlap_search.hpp"
#include "stencil/passes/groups.hpp"
#include "stencil/run/bindings.hpp"
#include "stencil/run/presence.hpp"
#include "stencil/runtime/checks.hpp"

namespace stencil::detail {

struct list_length {
    const char* name = nullptr;  ///< Null for what is no list.
    index_t items = 0;
};

template <class Name, class Table>
list_length length_of([[maybe_unused]] const Table& values) {
    if constexpr (traits_in<Table, Name>::is_list)
        return {argument_traits<Name>::text, values.template value<Name>().size()};
    else
        return {};
}

inline int common_length(std::initializer_list<list_length> lengths) {
    list_length first;
    for (const list_length& each : lengths) {
        if (first.name == nullptr) first = each;
        if (each.name != nullptr && each.items != first.items)
            fail("the lists '%s' (%td items) and '%s' (%td) differ in length. Give them one length.", first.name,
                 first.items, each.name, each.items);
    }
    if (first.items > 65536)
        fail("the list '%s' has %td items, but 65536 is the most. Divide it.", first.name, first.items);
    return static_cast<int>(first.items);
}

[[gnu::noinline]] inline void check_items_apart(const program& code, const dataflow& flow, slice<bound_slot> all,
                                                const shape& size) {
    const int count = code.slots.size;
    const auto bytes = [&](int n, const box& points) {
        return bytes_of(all[n].array(), code.slots[n % count].dims, points);
    };
    overlap_search arrays(all.size);
    for (int n = 0; n < all.size; ++n)
        if (all[n].is_array()) arrays.add(n, bytes(n, all[n].array().touched), !flow.slots[n % count].written.empty());
    arrays.run([&](int output, int other) {
        if (overlap(bytes(output, box_of(size)), bytes(other, all[other].array().touched)))
            fail("item %d of '%s' is written, and overlaps item %d of '%s'. Give it memory of its own.", output / count,
                 all[output].name, other / count, all[other].name);
    });
}

/// `all` has the slots of one item after another. Returns the size of the domain, as `check_call` does.
inline shape check_items(call_checker check, const program& code, const dataflow& flow, slice<bound_slot> all,
                         const request& asked, const placement& stages) {
    const int count = code.slots.size;
    const int items = all.size / count;
    const auto call_for = [&](int item) {
        return pending_call{code, flow, {all.first + index_t{item} * count, count}};
    };
    shape size;
    for (int item = 0; item < items; ++item) {
        shape own;
        try {
            own = check(call_for(item), asked, stages);
        } catch (const error& fault) {
            throw error(std::string(fault.what()) + " That is in item " + std::to_string(item) + " of the lists.");
        }
        if (item > 0 && own != size)
            fail("items 0 and %d of '%s' have different shapes. Give them one shape, or pass a stencil::domain.", item,
                 call_for(item).main_name());
        size = own;
    }
    if (size.i > 0) check_items_apart(code, flow, all, size);
    return size;
}

/// The most items to take at once: a power of two, and smaller for a long program, whose code is repeated for each.
constexpr int group_size(const costs& limits, int stages) {
    int size = limits.group;
    while (size > 1 && size * stages > 4 * limits.group) size /= 2;
    return size;
}

template <class Computation, class Table, int Copies, class Arguments = typename Computation::arguments>
struct grouped_program;

template <class Computation, class Table, int Copies, class... Names>
struct grouped_program<Computation, Table, Copies, types<Names...>> {
    using single = bound_program<Computation, Table>;
    using group = group_of<typename single::lowered, Copies, traits_in<Table, Names>::is_list...>;
    using lowered = typename group::type;

    /// Takes the first items of `call`, which has the slots of one after another.
    template <class Backend, int... Slots, int... Stages>
    static void run(const Backend& backend, const invocation& call, std::integer_sequence<int, Slots...> /*slots*/,
                    std::integer_sequence<int, Stages...> /*stages*/) {
        const bound_slot slots[] = {call.slots[group::copy(Slots) * int{sizeof...(Names)} + group::original(Slots)]...};
        const box runs[] = {call.runs[lowered::masked ? group::original_stage(Stages) : 0]...};
        launch<lowered, Backend, typename Table::precision>(
            backend, types<typename single::entries::template at<group::original(Slots)>...>{},
            {call.size, {slots, int{sizeof...(Slots)}}, runs, call.place});
    }
};

template <class Computation, class Table, int Copies, class Backend>
void run_groups(const Backend& backend, invocation rest) {
    using grouped = grouped_program<Computation, Table, Copies>;
    constexpr int taken = Copies * Computation::arguments::size;
    for (; rest.slots.size >= taken; rest.slots = {rest.slots.first + taken, rest.slots.size - taken})
        grouped::run(backend, rest, indices<grouped::lowered::slots::size>{},
                     indices<grouped::lowered::stages::size>{});
    if constexpr (Copies > 1) run_groups<Computation, Table, Copies / 2>(backend, rest);
}

}  // namespace stencil::detail
