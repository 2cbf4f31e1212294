// The kernel that takes a tile through several steps. A block streams through k with a ring of planes in shared memory
// for each time level, and each step follows a few levels behind the one before. Tiles overlap, as each step leaves
// the outermost points of a plane wrong.
#pragma once

#include "stencil/codegen/gpu/site.hpp"

namespace stencil::detail {

/// How far a step reads the earlier time level, to either side.
constexpr offset radius_of(const extent& reads) {
    return {greatest(-reads.i.lower, reads.i.upper), greatest(-reads.j.lower, reads.j.upper),
            greatest(-reads.k.lower, reads.k.upper)};
}

/// The one slot that a unit's step fills, from `now`, or -1 if its steps cannot be blocked.
constexpr int next_level_of(const plan& p, int now) {
    if (p.loops.size != 1 || p.kernels[0].columns || p.kernels[0].lockstep || p.code.masked || p.code.needs_columns())
        return -1;
    for (const stage_info& stage : p.code.stages)
        if (stage.may_stray() || stage.is_declared) return -1;
    int next = -1;
    bool reads_now = false;
    for (const phase_use& u : p.uses) {
        const slot_info& slot = p.code.slots[u.what.slot];
        const offset reach = radius_of(u.what.from);
        if (slot.kind == slot_kind::step || slot.kind == slot_kind::reduction || slot.temporary) return -1;
        if (u.what.slot == now)
            reads_now = !u.what.writes && slot.dims.rank == 0 &&
                        greatest_of({reach.i, reach.j, reach.k}) <= gpu_tuning::widest_in_time;
        if (!u.what.writes) continue;
        if (next >= 0 || !u.overwrites || u.what.to != extent{} || slot.flat) return -1;
        next = u.what.slot;
    }
    return reads_now ? next : -1;
}

/// The sizes of a time kernel's rings, and what its step costs.
struct time_kernel_facts {
    offset radius{};
    int element = 0;
    int cost = 0, reads = 0;  ///< Of a point: additions, and loads of the earlier time level.
    int other_bytes = 0;      ///< Of its other arrays.

    constexpr int depth() const { return 2 * radius.k + 2; }
    constexpr int pitch() const { return gpu_tuning::time_tile_width + 2 * radius.i; }
    constexpr int plane_bytes(int height) const { return pitch() * (height + 2 * radius.j) * element; }
};

template <class Unit, int Now>
struct time_kernel {
    using job = typename Unit::job;
    using type = typename job::template element<Now>;
    using body = body_of<typename Unit::planned, 0, phase_pieces<typename Unit::planned, 0>::template start<0, 0>, 1>;
    static constexpr int next = next_level_of(Unit::planned::value, Now);

    static constexpr time_kernel_facts find_facts() {
        const plan& p = Unit::planned::value;
        time_kernel_facts found{{}, sizeof(type), p.loops[0].cost};
        for (const phase_use& u : p.uses) {
            if (u.what.slot == Now) found.radius = radius_of(u.what.from);
            if (u.what.slot != Now && !u.what.writes) found.other_bytes += 4 * Unit::sizes::words[u.what.slot];
        }
        for (const call& c : body::value.calls)
            for (const access& a : p.code.stages[c.stage].accesses) found.reads += int{a.slot == Now};
        return found;
    }
    static constexpr time_kernel_facts facts = find_facts();

    kernel_arguments<Unit> given;

    STENCIL_DETAIL_DEVICE void operator()(const typename Unit::thread& self) const {
        thread_totals<Unit> totals;
        const thread_state<Unit> state(given, self, totals);
        const int steps = given.grid.steps;
        const narrow_box tile = given.grid.narrow_tiles.at(self.block(), given.grid.size);
        rings cached;
        const site_type where{state, cached, {}, {}};
        const walk own = walk_for(where, tile, steps);

        const int first = tile.k.lower - steps * rk;
        type ahead[rows];
        load<Now>(where, own, first, own.existing, ahead);
        STENCIL_DETAIL_NO_UNROLL
        for (int level = first; level < tile.k.upper + steps * (rk + 1); ++level) {
            store(own.plane(0, level), ahead);
            load<Now>(where, own, level + 1, level + 1 < tile.k.upper + steps * rk ? own.existing : 0, ahead);
            STENCIL_DETAIL_NO_UNROLL
            for (int step = 1; step <= steps; ++step) {
                const int k = level - step * (rk + 1), spare = (steps - step) * rk;
                if (k >= tile.k.lower - spare && k < tile.k.upper + spare) run_step(where, own, step, k);
            }
            self.barrier();
        }
    }

private:
    static constexpr int rows = gpu_tuning::time_tile_rows, size = sizeof(type);
    static constexpr int ri = facts.radius.i, rj = facts.radius.j, rk = facts.radius.k;
    static constexpr int depth = facts.depth(), pitch = facts.pitch();

    /// In place of a site's windows.
    struct rings {
        std::byte* planes[2 * rk + 1]{};  ///< Of the earlier time level, at the point.
        type result{};

        template <int Slot, class T>
        STENCIL_DETAIL_INLINE bool read([[maybe_unused]] offset at, [[maybe_unused]] T& value) const {
            if constexpr (Slot == Now) value = reinterpret_cast<const type*>(planes[rk + at.k])[at.j * pitch + at.i];
            return Slot == Now;
        }
        template <int Slot, class T>
        STENCIL_DETAIL_INLINE bool write(const auto& /*where*/, offset /*at*/, T value) {
            result = value;
            return true;
        }
    };
    using site_type = device_site<Unit, true, rings>;

    /// A thread has some rows at one i.
    struct walk {
        int i, j;
        std::byte* first;  ///< Its place in the first plane.
        int plane_bytes;
        /// A bit for each row that is in the domain, that the arrays have, and that is the tile's own.
        unsigned inside, existing, owned;

        STENCIL_FN std::byte* plane(int step, int level) const {
            const int turn = static_cast<int>(static_cast<unsigned>(level + 64 * depth) % depth);
            const int bytes = (step * depth + turn) * plane_bytes;
            return first + bytes;
        }
    };

    STENCIL_DETAIL_DEVICE static walk walk_for(const site_type& where, const narrow_box& tile, int steps) {
        const auto& self = where.state.self;
        const int i = tile.i.lower - steps * ri + self.i(), j = tile.j.lower - steps * rj + self.j() * rows;
        const auto rows_in = [=](const box& points) {
            const narrow_span lines{static_cast<int>(points.j.lower) - j, static_cast<int>(points.j.upper) - j};
            return points.i.holds(i) ? lines.mask(rows) : 0;
        };
        return {i,
                j,
                where.state.chip + ((rj + self.j() * rows) * pitch + ri + self.i()) * size,
                pitch * (static_cast<int>(self.height()) * rows + 2 * rj) * size,
                rows_in(box_of(where.size)),
                rows_in(where.state.given.template array<Now>().exists),
                rows_in(tile.wide())};
    }

    /// Those of the `wanted` rows that exist. Both arrays have all the points that a step reads.
    template <int Slot>
    STENCIL_DETAIL_DEVICE static void load(const site_type& where, const walk& own, int k, unsigned wanted,
                                           type* values) {
        if (!where.state.given.template array<Now>().levels.holds(k)) wanted = 0;
        STENCIL_UNROLL
        for (int row = 0; row < rows; ++row) {
            const auto element = device_element<site_type, Slot>{&where, {own.i, own.j, k}, {0, row}}.address();
            values[row] = (wanted >> row & 1) != 0 ? element.template load<true>() : type{};
        }
    }

    STENCIL_DETAIL_DEVICE static void store(std::byte* plane, const type* values) {
        STENCIL_UNROLL
        for (int row = 0; row < rows; ++row) reinterpret_cast<type*>(plane)[index_t{row} * pitch] = values[row];
    }

    /// A point beyond the domain keeps the value of the array that single steps would have written.
    STENCIL_DETAIL_DEVICE static void run_step(const site_type& where, const walk& own, int step, int k) {
        const unsigned inside = k >= 0 && k < static_cast<int>(where.size.k) ? own.inside : 0;
        type values[rows]{};
        if (inside != 0) compute(where, own, step, k, values);
        if (step == where.state.given.grid.steps) {
            STENCIL_UNROLL
            for (int row = 0; row < rows; ++row)
                if ((own.owned >> row & 1) != 0)
                    device_element<site_type, next>{&where, {own.i, own.j, k}, {0, row}}.address().store(values[row]);
            return;
        }
        if (const unsigned outside = own.existing & ~inside; outside != 0) [[unlikely]] {
            type kept[rows];
            step % 2 != 0 ? load<next>(where, own, k, outside, kept) : load<Now>(where, own, k, outside, kept);
            STENCIL_UNROLL
            for (int row = 0; row < rows; ++row) values[row] = (outside >> row & 1) != 0 ? kept[row] : values[row];
        }
        store(own.plane(step, k), values);
    }

    /// A row beyond the domain takes its other arrays from the nearest one within it. Its result is not used.
    STENCIL_DETAIL_DEVICE static void compute(const site_type& where, const walk& own, int step, int k, type* values) {
        STENCIL_UNROLL
        for (int row = 0; row < rows; ++row) {
            STENCIL_UNROLL
            for (int dk = -rk; dk <= rk; ++dk)
                where.windows.planes[rk + dk] = own.plane(step - 1, k + dk) + row * pitch * size;
            evaluate_at<body>(where, {own.i, clamped(own.j + row, 0, static_cast<int>(where.size.j) - 1), k});
            values[row] = where.windows.result;
        }
    }
};

}  // namespace stencil::detail
