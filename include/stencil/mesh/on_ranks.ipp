// The part of on_ranks.hpp that is compiled once.
#pragma once

#include <functional>

#include "stencil/mesh/on_ranks.hpp"

namespace stencil::mesh::detail {

inline signature signature_of(const loop_call& call) {
    signature all("for_each");
    all.add(call.functor).add(call.over.whole->token);
    for (const use& each : call.uses)
        all.add(static_cast<int>(each.how), each.on != nullptr ? each.on->token : -1, each.element(), each.dims.count(),
                each.through != nullptr ? each.through->arity : 0, each.ghosts != nullptr ? each.twin : -1);
    return all;
}

STENCIL_DETAIL_RUNTIME shared_loop::shared_loop(loop_call& call, mover move)
    : call_(call),
      link_(*call.over.base().ranks->link),
      move_(std::move(move)),
      all_totals_(link_.ranks * call.totals.size()) {
    for (int n = 0; n < call.uses.size; ++n) {
        use& each = call.uses[n];
        if (each.ghosts == nullptr || each.through == nullptr || !each.on->shared) continue;
        std::unique_ptr<exchange>& messages = each.ghosts->messages;
        if (!messages || messages->place != call.memory()) {
            messages = std::make_unique<exchange>(*each.on->shared, each.dims.count() * each.element(), call.memory());
            each.ghosts->are_current = false;
        }
        if (site_of(each).is_marked())
            each.marks = messages->marks_for({each.on->own_nodes, each.on->nodes}, each.dims.count());
        const int first = each.twin < 0 ? n : each.twin;
        if (each.reaches_ghosts()) flags_ |= reaches(first);
        if (each.how != mode::read || !are_current(each)) flags_ |= is_stale(first);
    }
}

STENCIL_DETAIL_RUNTIME void shared_loop::run(const std::function<void(phase)>& run_phase) {
    agree(link_, {}, signature_of(call_), flags_);
    const auto compute = [&](phase which) { result_.attempt([&] { run_phase(which); }); };
    if ((flags_ & flags_ >> most_arguments) == 0) {
        compute(phase::all);
    } else {
        for_each_exchange(&exchange::start_update);
        compute(phase::first_core);
        link_.wait();
        for_each_exchange(&exchange::finish_update);
        compute(phase::boundary);
        for_each_exchange(&exchange::start_return);
        compute(phase::last_core);
        link_.wait();
        for_each_exchange(&exchange::finish_return);
    }
    for (int n = 0; n < call_.uses.size; ++n)
        if (const use& each = call_.uses[n]; exchanges(n))
            each.ghosts->are_current = each.how == mode::read && keeps_ghosts(each) && !result_.failed();
    agree(link_, result_, signature("the end of for_each"));
    combine_totals();
}

[[noreturn, gnu::cold]] STENCIL_DETAIL_RUNTIME void refuse_on_all_ranks(const loop_call& call) {
    deferred_error own;
    own.attempt([] { throw; });
    if (call.over.base().ranks) agree(*call.over.base().ranks->link, own, signature("for_each"));
    throw;
}

}  // namespace stencil::mesh::detail
