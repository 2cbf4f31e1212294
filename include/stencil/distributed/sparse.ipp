// The part of sparse.hpp that is compiled once.
#pragma once

#include <list>

#include "stencil/distributed/sparse.hpp"
#include "stencil/distributed/sparse_work.hpp"

namespace stencil::detail {

STENCIL_DETAIL_RUNTIME void apply_rules_once(const part_set& field, const std::vector<sparse_rule>& rules,
                                             place_check check) {
    const composite_state& place = field.home();
    const std::lock_guard lock(place.in_use);
    signature call("sparse");
    std::list<distributed_sparse> all;
    together(*place.link, add_points(call.add(field.serial), rules[0]), [&] {
        for (const execution_place& each : place.places) check(each);
        check_series(rules, {0, 1});
        for (const sparse_rule& rule : rules) all.emplace_back(rule, field, field.bounds(), 1);
    });
    if (rules[0].injects) field.dirty = true;
    together(*place.link, call, [&] {
        for (distributed_sparse& work : all) {
            work.begin({0, 1});
            work.apply(field, 0);
            for (const execution_place& each : place.places) each.wait();
            work.end();
        }
    });
    for (distributed_sparse& work : all) work.deliver();
}

}  // namespace stencil::detail
