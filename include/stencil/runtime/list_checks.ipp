// The part of list_checks.hpp that is compiled once.
#pragma once

#include "stencil/data/overlap_search.hpp"
#include "stencil/runtime/list_checks.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME int common_length(std::initializer_list<list_length> lengths) {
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

template <class = void>
[[gnu::noinline]] void check_items_apart(const program& code, const dataflow& flow, slice<bound_slot> all,
                                         const shape& size) {
    const int count = code.slots.size;
    const auto bytes = [&](int n, const box& points) {
        return bytes_of(all[n].array(), code.slots[n % count].dims, points);
    };
    overlap_search<> arrays(all.size);
    for (int n = 0; n < all.size; ++n)
        if (all[n].is_array()) arrays.add(n, bytes(n, all[n].array().touched), !flow.slots[n % count].written.empty());
    arrays.run([&](int output, int other) {
        if (overlap(bytes(output, stored_part(all[output].array(), size)), bytes(other, all[other].array().touched)))
            fail("item %d of '%s' is written, and overlaps item %d of '%s'. Give it memory of its own.", output / count,
                 all[output].name, other / count, all[other].name);
    });
}

STENCIL_DETAIL_LAZY_RUNTIME shape check_items(call_checker check, const program& code, const dataflow& flow,
                                              slice<bound_slot> all, const request& asked, const placement& stages) {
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

}  // namespace stencil::detail
