// Chooses the windows of levels that a thread keeps in registers as it moves along k.
#pragma once

#include "stencil/codegen/gpu/tuning.hpp"
#include "stencil/plan/body.hpp"

namespace stencil::detail {

/// The levels that are touched in one column of a slot, which lies at an offset from the thread's.
struct k_cache_column {
    int slot = 0, i = 0, j = 0;
    extent::range k{};
    bool fills = false;    ///< Its values come from memory. Otherwise they start as zeros.
    bool flushes = false;  ///< Memory holds the slot too, so what is written goes there as well.
    bool steady = false;   ///< It must be filled also in the midst of the main piece.
    bool chosen = false;   ///< Some stage that touches it could pick the offset at run time.
};

/// The body of one loop on one piece. The main piece is the longest.
struct body_view {
    slice<const port> ports{};
    slice<const cell> cells{};
    slice<const call> calls{};
    bool main = false;
};

template <class Body>
constexpr body_view view_of_body(bool main) {
    return {all_of(Body::value.ports), all_of(Body::value.cells), all_of(Body::value.calls), main};
}

/// What the cached columns of a phase are chosen from.
struct k_cache_request {
    int phase = 0;
    slice<const body_view> bodies{};
    const int* words = nullptr;  ///< For each slot, the registers that an element takes; zero if it is no array.
    /// The thread has the column to itself, and loads ahead. Otherwise windows only save loads of inputs.
    bool sweeps = false;
    bool ragged = false;  ///< A body may leave out some of its points, and so some of its stores.
    int chunk_words = gpu_tuning::sweep_words;
};

class k_cache_chooser {
public:
    buffer<k_cache_column> k_caches;
    int chunk = 1;

    constexpr k_cache_chooser(const plan& p, const k_cache_request& asked)
        : p_(p), asked_(asked), falling_(p.phases[asked.phase].direction == order::backward) {
        // What is written comes first: without a window, each level would wait for the store of the last.
        for (const bool written : {true, false})
            for (const phase_use& u : p.uses_of(p.phases[asked.phase]))
                if (u.what.writes == written && suits(u.what)) add_slot(u.what.slot);

        int work = 0;
        bool loads = false;
        for (int loop = p.phases[asked.phase].first_loop; loop < p.phases[asked.phase].last_loop; ++loop)
            work += p.loops[loop].cost;
        for (const k_cache_column& s : k_caches) loads = loads || (s.fills && !p.code.slots[s.slot].flat);
        while (asked.sweeps && loads && chunk < gpu_tuning::longest_chunk && words(2 * chunk) <= asked.chunk_words &&
               2 * chunk * work <= gpu_tuning::chunk_work)
            chunk *= 2;
    }

private:
    constexpr bool suits(const use& u) const {
        const int widest = asked_.sweeps ? gpu_tuning::limits.window : gpu_tuning::parallel_window;
        return asked_.words[u.slot] > 0 && p_.slots[u.slot].in_memory() && p_.code.slots[u.slot].dims.rank == 0 &&
               !u.gathers && width(u.offsets().k) <= widest && (asked_.sweeps || !u.writes);
    }

    /// Adds all the slot's cached columns, or none if the registers would not do.
    constexpr void add_slot(int slot) {
        const int first = k_caches.size();
        for (const body_view& body : asked_.bodies)
            for (const call& c : body.calls)
                for (const access& a : p_.code.stages[c.stage].accesses)
                    if (a.slot == slot && !c.skipped) touch(first, slot, c.at + a.at, p_.code.stages[c.stage]);

        int kept = first;
        for (int n = first; n < k_caches.size(); ++n)
            if (asked_.sweeps || is_worth_it(k_caches[n])) k_caches[kept++] = completed(k_caches[n]);
        k_caches.truncate(asked_.sweeps || kept - first <= gpu_tuning::parallel_k_caches ? kept : first);
        if (words(1) > (asked_.sweeps ? gpu_tuning::sweep_words : gpu_tuning::parallel_words)) k_caches.truncate(first);
    }

    static constexpr bool is_worth_it(const k_cache_column& s) {
        return width(s.k) > 1 && width(s.k) <= (s.chosen ? gpu_tuning::chosen_window : gpu_tuning::parallel_window);
    }

    constexpr void touch(int first, int slot, offset at, const stage_info& stage) {
        int n = first;
        while (n < k_caches.size() && (k_caches[n].i != at.i || k_caches[n].j != at.j)) ++n;
        if (n == k_caches.size()) k_caches.add({slot, at.i, at.j, {at.k, at.k}});
        k_caches[n].k = hull(k_caches[n].k, {at.k, at.k});
        k_caches[n].chosen = k_caches[n].chosen || stage.work.branches || stage.by_lane;
    }

    constexpr k_cache_column completed(k_cache_column s) const {
        const slot_plan& slot = p_.slots[s.slot];
        const bool starts_here = p_.code.slots[s.slot].temporary && p_.stages[slot.first_root].phase == asked_.phase;
        s.flushes = slot.shared() || !starts_here || p_.stages[slot.last_root].phase != asked_.phase;

        // A value enters at the leading offset, and needs no load if the first thing done to it is to replace it.
        bool met = false;
        for (int n = 0; n < width(s.k) && !starts_here; ++n) {
            const offset at{s.i, s.j, falling_ ? s.k.lower + n : s.k.upper - n};
            const bool first = !met;
            for (const body_view& body : asked_.bodies) {
                const contact found = contact_of(body, s.slot, at);
                s.fills = s.fills || found == contact::loads;
                if (!body.main || found == contact::none) continue;
                met = true;
                s.steady = s.steady || (first && (found == contact::loads || asked_.ragged));
            }
        }
        return s;
    }

    enum class contact { none, replaces, loads };

    constexpr contact contact_of(const body_view& body, int slot, offset at) const {
        for (const cell& c : body.cells)
            if (body.ports[c.port].slot == slot && c.at == at)
                return c.read || c.kept || c.gap ? contact::loads : contact::replaces;
        for (const call& c : body.calls)
            for (const access& a : p_.code.stages[c.stage].accesses)
                if (a.slot == slot && c.at + a.at == at) return contact::loads;
        return contact::none;
    }

    /// A cached column that is filled ahead holds the chunk that is in use, and the next.
    constexpr int words(int levels) const {
        int total = 0;
        for (const k_cache_column& s : k_caches) {
            const bool queued = asked_.sweeps && s.fills && !p_.code.slots[s.slot].flat;
            total += asked_.words[s.slot] * (width(s.k) + (queued ? 2 * levels - 1 : 0));
        }
        return total;
    }

    plan p_;
    k_cache_request asked_;
    bool falling_;
};

struct k_cache_table {
    /// Each takes a register at least.
    list<k_cache_column, gpu_tuning::sweep_words> k_caches;
    int chunk = 1;
    int widest = 1;

    constexpr k_cache_table() = default;
    constexpr k_cache_table(const plan& p, const k_cache_request& asked) {
        const k_cache_chooser chosen(p, asked);
        k_caches.assign(chosen.k_caches);
        chunk = chosen.chunk;
        for (const k_cache_column& s : k_caches) widest = greatest(widest, width(s.k));
    }

    /// Whether the registers are all the home that the slot has.
    constexpr bool holds_alone(int slot) const {
        for (const k_cache_column& s : k_caches)
            if (s.slot == slot) return !s.flushes;
        return false;
    }
};

}  // namespace stencil::detail
