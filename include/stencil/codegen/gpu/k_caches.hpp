// Chooses the windows of levels that a thread keeps in registers as it moves along k, and a block's planes.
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
    bool ahead = false;    ///< It is filled while the levels before are computed.
};

/// A level of a slot in shared memory.
struct plane_plan {
    int slot = 0;
    extent::range i{}, j{};  ///< Its halo around the tile.
    bool has_corners = false;
    int start = 0;  ///< In bytes.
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
    const int* words = nullptr;      ///< For each slot, the registers that an element takes; zero if it is no array.
    const bool* has_rows = nullptr;  ///< Likewise, whether it varies along i.
    /// The thread has the column to itself, and loads ahead. Otherwise windows only load.
    bool sweeps = false;
    bool ragged = false;  ///< A body may leave out some of its points, and so some of its stores.
    int chunk_words = gpu_tuning::sweep_words;
    int rows = 1;
    bool may_have_planes = false;
};

class k_cache_chooser {
public:
    buffer<k_cache_column> k_caches;
    buffer<plane_plan> planes;
    int chunk = 1, copies = 1, plane_bytes = 0;

    constexpr k_cache_chooser(const plan& p, const k_cache_request& asked)
        : p_(p), asked_(asked), falling_(p.phases[asked.phase].direction == order::backward) {
        // In a sweep, what is written comes first: without a window, each level would wait for the store of the last.
        // In a parallel loop, the windows that save loads come before those that only start them together.
        for (const bool is_first : {true, false})
            for (const phase_use& u : p.uses_of(p.phases[asked.phase]))
                if ((asked.sweeps ? u.what.writes : width(u.what.offsets().k) > 1) == is_first && suits(u.what))
                    add_slot(u.what.slot);

        int work = 0;
        bool loads = false;
        for (int loop = p.phases[asked.phase].first_loop; loop < p.phases[asked.phase].last_loop; ++loop)
            work += p.loops[loop].cost;
        for (const k_cache_column& s : k_caches) loads = loads || s.ahead;
        while (asked.sweeps && loads && chunk < gpu_tuning::longest_chunk && words(2 * chunk) <= asked.chunk_words &&
               2 * chunk * work <= gpu_tuning::chunk_work)
            chunk *= 2;
        for (const k_cache_column& s : k_caches)
            copies = greatest(
                copies, asked.sweeps ? 1 + int{loads} : least(width(s.k) + int{s.ahead}, gpu_tuning::most_copies));
        copies = clamped(gpu_tuning::unrolled_work / greatest(chunk * asked.rows * work, 1), 1, copies);
        if (!asked.sweeps && p.uses_of(p.phases[asked.phase]).size > gpu_tuning::most_arrays_for_copies) copies = 1;
    }

private:
    constexpr bool suits(const use& u) const {
        const int widest = asked_.sweeps ? gpu_tuning::limits.window : gpu_tuning::parallel_window;
        return asked_.words[u.slot] > 0 && p_.slots[u.slot].in_memory() && p_.code.slots[u.slot].dims.rank == 0 &&
               !u.gathers && width(u.offsets().k) <= widest &&
               (asked_.sweeps || !u.writes || (u.reads && u.offsets() == extent{} && !p_.code.slots[u.slot].flat));
    }

    /// Adds all the slot's cached columns, or none if the registers would not do.
    constexpr void add_slot(int slot) {
        const int first = k_caches.size();
        for (const body_view& body : asked_.bodies)
            for (const call& c : body.calls)
                for (const access& a : p_.code.stages[c.stage].accesses)
                    if (a.slot == slot && !c.skipped) touch(first, slot, c.at + a.at, p_.code.stages[c.stage]);

        const plane_plan plane = plane_for(slot);
        for (int row = 0; plane.slot == slot && row < asked_.rows; ++row) touch(first, slot, {0, row, 0}, {});

        int kept = first;
        for (int n = first; n < k_caches.size(); ++n)
            if (asked_.sweeps || is_worth_it(k_caches[n], plane.slot == slot))
                k_caches[kept++] = completed(k_caches[n], plane.slot == slot);
        k_caches.truncate(asked_.sweeps || kept - first <= gpu_tuning::parallel_k_caches ? kept : first);
        if (words(1) > (asked_.sweeps ? gpu_tuning::sweep_words : gpu_tuning::parallel_words)) k_caches.truncate(first);

        int own = 0;
        for (int n = first; n < k_caches.size(); ++n) own += int{is_own(k_caches[n])};
        if (plane.slot != slot || own < asked_.rows) return;
        planes.add(plane);
        plane_bytes = (plane.start + bytes_of(plane) + 7) / 8 * 8;
    }

    constexpr bool is_own(const k_cache_column& s) const { return s.i == 0 && s.j >= 0 && s.j < asked_.rows; }

    /// A stage with branches may not need its loads at all, so none is started before it.
    constexpr bool is_worth_it(const k_cache_column& s, bool has_plane) const {
        if (width(s.k) == 1) return is_own(s) && p_.slots[s.slot].shared() && (has_plane || !s.chosen);
        return width(s.k) <= (s.chosen ? gpu_tuning::chosen_window : gpu_tuning::parallel_window);
    }

    constexpr int bytes_of(const plane_plan& plane) const {
        return 4 * asked_.words[plane.slot] * (gpu_tuning::plane_block.i + width(plane.i) - 1) *
               (gpu_tuning::plane_block.j * asked_.rows + width(plane.j) - 1);
    }

    /// Its slot is -1 if there is to be none.
    constexpr plane_plan plane_for(int slot) const {
        plane_plan found{slot, {}, {}, false, (plane_bytes + 7) / 8 * 8};
        bool is_vertical = false, is_written = false;
        for (const phase_use& u : p_.uses_of(p_.phases[asked_.phase])) {
            is_vertical = is_vertical || width(u.what.offsets().k) > 1;
            is_written = is_written || (u.what.slot == slot && u.what.writes);
        }
        if (!asked_.may_have_planes || is_written || !asked_.has_rows[slot] || p_.code.slots[slot].flat) return {-1};
        // A plane has the threads' own points, which the array need not have unless it is read on all sides of them.
        bool left = false, right = false, below = false, above = false;
        for (const body_view& body : asked_.bodies)
            for (const call& c : body.calls)
                for (const access& a : p_.code.stages[c.stage].accesses) {
                    const offset at = c.at + a.at;
                    if (a.slot != slot || c.skipped || at.k != 0) continue;
                    const int beyond = at.j - clamped(at.j, 0, asked_.rows - 1);
                    left = left || at.i <= 0;
                    right = right || at.i >= 0;
                    below = below || at.j <= 0;
                    above = above || at.j >= asked_.rows - 1;
                    found.i = hull(found.i, {at.i, at.i});
                    found.j = hull(found.j, {beyond, beyond});
                    found.has_corners = found.has_corners || (at.i != 0 && beyond != 0);
                }
        const int reach = greatest(width(found.i), width(found.j));
        const bool pays =
            left && right && below && above &&
            reach >= (is_vertical ? gpu_tuning::narrowest_plane_in_window : gpu_tuning::narrowest_plane) &&
            reach <= gpu_tuning::widest_plane && 2 * (found.start + bytes_of(found)) <= gpu_tuning::most_plane_bytes;
        return pays ? found : plane_plan{-1};
    }

    constexpr void touch(int first, int slot, offset at, const stage_info& stage) {
        int n = first;
        while (n < k_caches.size() && (k_caches[n].i != at.i || k_caches[n].j != at.j)) ++n;
        if (n == k_caches.size()) k_caches.add({slot, at.i, at.j, {at.k, at.k}});
        k_caches[n].k = hull(k_caches[n].k, {at.k, at.k});
        k_caches[n].chosen = k_caches[n].chosen || stage.work.branches || stage.by_lane;
    }

    constexpr k_cache_column completed(k_cache_column s, bool has_plane) const {
        if (!asked_.sweeps)
            return {s.slot, s.i, s.j, s.k, true, true, true, s.chosen, s.k.upper == 0 && has_plane && is_own(s)};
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
        s.ahead = s.fills && !p_.code.slots[s.slot].flat;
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
        for (const k_cache_column& s : k_caches)
            total += asked_.words[s.slot] * (width(s.k) + (s.ahead ? 2 * levels - 1 : 0));
        return total;
    }

    plan p_;
    k_cache_request asked_;
    bool falling_;
};

struct k_cache_table {
    /// Each takes a register at least.
    list<k_cache_column, gpu_tuning::sweep_words> k_caches;
    list<plane_plan, gpu_tuning::parallel_words / 2> planes;
    int chunk = 1;
    int copies = 1;  ///< How often the code of a chunk is repeated in the loop.
    int widest = 1;
    int plane_bytes = 0;  ///< Of one buffer with them all.

    constexpr k_cache_table() = default;
    constexpr k_cache_table(const plan& p, const k_cache_request& asked) {
        const k_cache_chooser chosen(p, asked);
        k_caches.assign(chosen.k_caches);
        planes.assign(chosen.planes);
        chunk = chosen.chunk;
        copies = chosen.copies;
        plane_bytes = chosen.plane_bytes;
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
