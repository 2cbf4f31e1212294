// What one loop does at a point, on a piece of the k axis where the same stages are active: loads, calls, stores.
#pragma once

#include "stencil/plan/parts.hpp"

namespace stencil::detail {

/// The next level above `level` at which one of some root stages starts or stops.
constexpr index_t next_bound(const plan& p, int first_stage, int last_stage, index_t level) {
    index_t next = long_column;
    for (int n = first_stage; n < last_stage; ++n) {
        if (p.stages[n].kind != role::root) continue;
        const stage_info& stage = p.code.stages[n];
        const index_t bound = stage.lower > level ? stage.lower : stage.upper;
        if (bound > level) next = least(next, bound);
    }
    return next;
}

constexpr bool is_active(const plan& p, int stage, index_t level) {
    return p.stages[stage].kind == role::root && p.code.stages[stage].lower <= level &&
           level < p.code.stages[stage].upper;
}

/// Levels on which the same stages are active, as levels of the long column.
struct piece {
    index_t lower = 0, upper = 0;
};

/// The pieces of the k axis on which any of some stages is active, in rising order.
template <int Capacity>
constexpr list<piece, Capacity> pieces_of(const plan& p, int first_stage, int last_stage) {
    list<piece, Capacity> result;
    for (index_t level = 0; level < long_column;) {
        const index_t next = next_bound(p, first_stage, last_stage, level);
        int n = first_stage;
        while (n < last_stage && !is_active(p, n, level)) ++n;
        if (n < last_stage) result.add({level, next});
        level = next;
    }
    return result;
}

/// The lowest level at which the same stages of a loop are active as at `level`, or -1 if none is.
constexpr index_t piece_start(const plan& p, int loop, index_t level) {
    index_t start = 0;
    bool any = false;
    for (int n = p.loops[loop].first; n < p.loops[loop].last; ++n) {
        if (p.stages[n].kind != role::root) continue;
        const stage_info& stage = p.code.stages[n];
        any = any || is_active(p, n, level);
        if (stage.lower <= level) start = greatest(start, stage.upper <= level ? stage.upper : stage.lower);
    }
    return any ? start : -1;
}

/// A slot as one body sees it. If the body writes it, each point that is touched is held in a variable, a cell.
struct port {
    int slot = 0;
    bool held = false;
    extent box{};  ///< Of all its points that are touched.
};

/// It starts as zero unless it is loaded. Those of plain recomputed slots are not listed, as each belongs to one call.
struct cell {
    int port = 0;
    offset at{};
    int component = 0;
    bool read = false;  ///< Loaded, as a stage reads it.
    bool kept = false;  ///< Loaded, as a stage may not assign it.
    bool gap = false;   ///< Loaded if the regions of its writers leave some lane out.
    bool stored = false;
};

struct call {
    int stage = 0;
    offset at{};
    bool skipped = false;  ///< The stage's region does not reach this body, so it is not called.
};

/// A row of a slot that the loop comes to for the first time, and so is worth prefetching further on.
struct front {
    int port = 0;
    offset at{};
    int component = 0;
};

/// The points that a body of a masked program is for.
enum class zone {
    interior,
    boundary,
    row_ends,  ///< Those of the boundary region in the interior's rows, where no load or store leaves its array.
};

/// For a body that may be given any point.
constexpr zone widest_zone(bool masked) { return masked ? zone::boundary : zone::interior; }

class body_builder {
public:
    buffer<port> ports;
    buffer<cell> cells;
    buffer<call> calls;
    buffer<front> fronts;

    /// With several rows or levels in one body, the inlined stages are called once for all of them. It leaves out
    /// those whose regions keep to edges that its zone does not reach, unless the loop is their own.
    constexpr body_builder(const plan& p, int loop, index_t level, int rows, zone where, int levels)
        : p_(p), loop_(p.loops[loop]), zone_(where) {
        for (int row = 0; row < rows * levels; ++row)
            for (int stage = p.loops[loop].first; stage < p.loops[loop].last; ++stage)
                if (is_active(p, stage, level)) add_call(stage, {0, row % rows, row / rows});
        for (const call& c : calls) add_cells(c);
        for (int n = 0; n < ports.size(); ++n)
            for (int behind = 0; behind < levels; ++behind)
                add_fronts(n, p.phases[p.loops[loop].phase].direction, rows, behind);
    }

private:
    /// Depth first, so that values are made just before they are needed.
    constexpr void add_call(int stage, offset centre) {
        for (const call& made : calls)
            if (made.stage == stage && made.at == centre) return;
        if (p_.stages[stage].earlier >= 0) add_call(p_.stages[stage].earlier, centre);
        const call c{stage, centre, !p_.stages[stage].has_own_loop && is_elsewhere(p_.code.stages[stage])};
        for (const access& a : p_.code.stages[stage].accesses) {
            if (!counts(c, a)) continue;
            const int producer = p_.slots[a.slot].producer;
            if (producer >= 0 && producer < stage) add_call(producer, centre + a.at);
            const extent at = extent_at(centre + a.at);
            const int n = port_of(a.slot);
            if (n == ports.size()) ports.add({a.slot, false, at});
            ports[n] = {a.slot, ports[n].held || (a.written && !a.in_column) || !p_.slots[a.slot].in_memory(),
                        hull(ports[n].box, at)};
        }
        calls.add(c);
    }

    constexpr bool is_elsewhere(const stage_info& stage) const {
        if (zone_ == zone::row_ends) return !plane_limits::spans_middle(stage.plane.j);
        return zone_ == zone::interior && stage.on_boundary();
    }

    /// Skipped stages still zero their temporaries.
    constexpr bool counts(const call& c, const access& a) const {
        return !c.skipped || (a.written && use_of(c.stage, a.slot).clears);
    }

    constexpr int port_of(int slot) const {
        int n = 0;
        while (n < ports.size() && ports[n].slot != slot) ++n;
        return n;
    }

    constexpr void add_cells(const call& c) {
        for (const access& a : p_.code.stages[c.stage].accesses) {
            if (!counts(c, a)) continue;
            const int owner = port_of(a.slot);
            if (!ports[owner].held || p_.slots[a.slot].plain) continue;
            const bool memory = p_.slots[a.slot].in_memory();
            const bool loads = memory && !c.skipped && p_.code.slots[a.slot].kind != slot_kind::reduction;
            int n = 0;
            while (n < cells.size() &&
                   (cells[n].port != owner || cells[n].at != c.at + a.at || cells[n].component != a.component))
                ++n;
            if (n == cells.size()) {
                const use u = loads && !a.read ? use_of(c.stage, a.slot) : use{};
                const bool kept = !a.certain && u.keeps;
                cells.add({owner, c.at + a.at, a.component, loads && a.read, kept,
                           zone_ != zone::interior && !kept && u.leaves_gaps});
            } else if (a.read && cells[n].gap) {
                cells[n].gap = false;
                cells[n].read = true;
            }
            cells[n].stored = cells[n].stored || (memory && a.written);
        }
    }

    constexpr use use_of(int stage, int slot) const {
        for (const use& u : p_.footprint(stage))
            if (u.slot == slot) return u;
        return {};
    }

    /// A parallel loop moves along j within a level; a sweep moves along k.
    constexpr void add_fronts(int n, order direction, int rows, int behind) {
        const port& own = ports[n];
        if (!p_.slots[own.slot].shared() || used_earlier(own.slot)) return;
        const int k = direction == order::backward ? own.box.k.lower : own.box.k.upper - behind;
        extent::range j{own.box.j.upper, own.box.j.lower};
        for (const call& c : calls)
            for (const access& a : p_.code.stages[c.stage].accesses)
                if (a.slot == own.slot && c.at.k + a.at.k == k && !c.skipped)
                    j = hull(j, {c.at.j + a.at.j, c.at.j + a.at.j});
        const int components = p_.code.slots[own.slot].dims.count();
        for (int component = 0; component < components; ++component)
            for (int row = 0; row < rows && (components == 1 || touches(own.slot, component)); ++row)
                fronts.add({n, {0, j.upper - row, k}, component});
    }

    constexpr bool touches(int slot, int component) const {
        for (const call& c : calls)
            for (const access& a : p_.code.stages[c.stage].accesses)
                if (a.slot == slot && a.component == component && !a.any_component) return true;
        return false;
    }

    /// Whether an earlier phase has brought the tile's part of a slot into the cache.
    constexpr bool used_earlier(int slot) const {
        const kernel_plan& kernel = p_.kernels[p_.stages[loop_.first].kernel];
        for (int n = p_.phases[kernel.first_phase].first_use; n < p_.phases[loop_.phase].first_use; ++n)
            if (p_.uses[n].what.slot == slot) return true;
        return false;
    }

    plan p_;
    loop_plan loop_;
    zone zone_;
};

template <int Capacity>
struct body {
    list<port, Capacity> ports;
    list<cell, Capacity> cells;
    list<call, Capacity> calls;
    list<front, Capacity> fronts;

    constexpr body(const plan& p, int loop, index_t level, int rows, zone where, int levels) {
        const body_builder built(p, loop, level, rows, where, levels);
        ports.assign(built.ports);
        cells.assign(built.cells);
        calls.assign(built.calls);
        fronts.assign(built.fronts);
    }
    constexpr int needed() const { return greatest_of({ports.size, cells.size, calls.size, fronts.size}); }

    constexpr int port_of(int slot) const {
        for (int n = 0; n < ports.size; ++n)
            if (ports[n].slot == slot) return n;
        return -1;
    }
};

template <class Planned, int Loop, index_t Level, int Rows, zone Zone = zone::interior, int Levels = 1>
struct body_of {
    static constexpr int loop = Loop;
    static constexpr int rows = Rows;
    static constexpr int levels = Levels;
    static constexpr bool is_boundary = Zone != zone::interior, clips = Zone == zone::boundary;
    using for_boundary = body_of<Planned, Loop, Level, 1, zone::boundary>;
    using for_row_ends = body_of<Planned, Loop, Level, Rows, zone::row_ends>;

    template <int Capacity>
    static constexpr body<Capacity> sized{Planned::value, Loop, Level, Rows, Zone, Levels};

    // Built once with a guess at its size, and again only if that was too small.
    static constexpr int guess = 16 * Rows * Levels;
    static constexpr auto value = sized<greatest(guess, sized<guess>.needed())>;
};

}  // namespace stencil::detail
