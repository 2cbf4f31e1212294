// Runs a loop on a divided set, with the exchanges of its ghosts.
#pragma once

#include "stencil/mesh/call.hpp"

namespace stencil::mesh::detail {

inline signature signature_of(const loop_call& call) {
    signature all("for_each");
    all.add(call.functor).add(call.over.whole->token);
    for (const use& each : call.uses)
        all.add(static_cast<int>(each.how), each.on != nullptr ? each.on->token : -1, each.element(), each.dims.count(),
                each.through != nullptr ? each.through->arity : 0, each.ghosts != nullptr ? each.twin : -1);
    return all;
}

/// What the ranks do in one loop. They agree before it, and again after it.
class shared_loop {
public:
    using mover = std::function<void(const node_mover&)>;

    /// It allocates all that the exchanges need, and calls no other rank.
    shared_loop(loop_call& call, mover move)
        : call_(call),
          link_(*call.over.base().ranks->link),
          move_(std::move(move)),
          all_totals_(link_.ranks * call.totals.size()) {
        for (int n = 0; n < call.uses.size; ++n) {
            use& each = call.uses[n];
            if (each.ghosts == nullptr || each.through == nullptr || !each.on->shared) continue;
            std::unique_ptr<exchange>& messages = each.ghosts->messages;
            if (!messages || messages->place != call.memory()) {
                messages =
                    std::make_unique<exchange>(*each.on->shared, each.dims.count() * each.element(), call.memory());
                each.ghosts->are_current = false;
            }
            if (site_of(each).is_marked())
                each.marks = messages->marks_for({each.on->own_nodes, each.on->nodes}, each.dims.count());
            const int first = each.twin < 0 ? n : each.twin;
            if (each.reaches_ghosts()) flags_ |= reaches(first);
            if (each.how != mode::read || !are_current(each)) flags_ |= is_stale(first);
        }
    }

    void run(const std::function<void(phase)>& run_phase) {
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

private:
    static std::uint64_t reaches(int n) { return std::uint64_t{1} << n; }
    static std::uint64_t is_stale(int n) { return reaches(n + most_arguments); }
    bool exchanges(int n) const { return (flags_ & reaches(n)) != 0 && (flags_ & is_stale(n)) != 0; }

    /// Whether its ghosts stay as an exchange leaves them. An OpenACC device works on a copy of the host's data.
    bool keeps_ghosts(const use& each) const { return call_.place.reaches(each.place()); }

    bool are_current(const use& each) {
        ghost_state& ghosts = *each.ghosts;
        if (ghosts.are_current && (ghosts.is_exposed || !keeps_ghosts(each)))
            ghosts.are_current =
                keeps_ghosts(each) && !ghosts.is_trusted && ghosts.messages->is_unchanged(site_of(each));
        if (ghosts.is_trusted) ghosts.is_exposed = false;
        return ghosts.are_current;
    }

    exchange_site site_of(const use& each) { return {link_, result_, move_, each.array(), each.how, each.numbers}; }

    void for_each_exchange(void (exchange::*step)(const exchange_site&)) {
        for (int n = 0; n < call_.uses.size; ++n)
            if (const use& each = call_.uses[n]; exchanges(n)) (*each.ghosts->messages.*step)(site_of(each));
    }

    /// In the order of the ranks, so that all get the same bits.
    void combine_totals() {
        const index_t words = call_.totals.size();
        if (words == 0) return;
        link_.gather_all(call_.totals.data(), all_totals_.data(),
                         static_cast<int>(words * index_t{sizeof(total_word)}));
        call_.clear(call_.totals.data());
        for (int rank = 0; rank < link_.ranks; ++rank) call_.merge(&all_totals_[rank * words]);
    }

    loop_call& call_;
    transport& link_;
    mover move_;
    sequence<total_word> all_totals_;
    std::uint64_t flags_ = 0;
    deferred_error result_;
};

/// In a handler: tells the other ranks of what this one could not start, and throws on all.
[[noreturn, gnu::cold]] inline void refuse_on_all_ranks(const loop_call& call) {
    deferred_error own;
    own.attempt([] { throw; });
    if (call.over.base().ranks) agree(*call.over.base().ranks->link, own, signature("for_each"));
    throw;
}

}  // namespace stencil::mesh::detail
