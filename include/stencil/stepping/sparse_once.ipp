// The part of sparse_once.hpp that is compiled once.
#pragma once

#include <list>

#include "stencil/runtime/place.hpp"
#include "stencil/stepping/sparse_once.hpp"
#include "stencil/stepping/sparse_work.hpp"

namespace stencil::detail {

STENCIL_DETAIL_LAZY_RUNTIME void apply_rules_once(bound_slot slot, const dimensions& dims, const execution_place& place,
                                                  const std::vector<sparse_rule>& rules, with_present present) {
    const bool injects = rules[0].injects;
    const bound_array& array = slot.array();
    check_reach("the array", array.place, place);
    check_series(rules, {0, 1});
    const byte_array bytes = bytes_of(array, dims, own_points(array, array.at.memory));
    if (injects && overlaps_itself(bytes))
        fail(
            "the array's strides make different points overlap, so nothing can be injected. Give each point its own "
            "element.");
    std::list<sparse_work<>> all;
    for (const sparse_rule& rule : rules) {
        rule.check_apart(bytes, injects, "the array");
        allocating("sparse points",
                   [&] { all.emplace_back(rule, support_table<>(rule, array.size, array.at.memory), place, 1); });
    }
    present({{&slot, dims, injects}}, [&] {
        for (sparse_work<>& work : all) {
            work.begin({0, 1});
            rules[0].run(place, work.task(array, 0));
            place.wait();
            work.end(1);
        }
    });
}

}  // namespace stencil::detail
