// Runs a loop on a divided set, with the exchanges of its ghosts.
#pragma once

#include <functional>

#include "stencil/mesh/call.hpp"

namespace stencil::mesh::detail {

/// What the ranks do in one loop. They agree before it, and again after it.
class shared_loop {
public:
    using mover = std::function<void(const node_mover&)>;

    /// It allocates all that the exchanges need, and calls no other rank.
    shared_loop(loop_call& call, mover move);

    void run(const std::function<void(phase)>& run_phase);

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
[[noreturn, gnu::cold]] void refuse_on_all_ranks(const loop_call& call);

}  // namespace stencil::mesh::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/on_ranks.ipp"
#endif
