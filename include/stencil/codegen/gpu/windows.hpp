// The k-caches: a few levels of each cached column in registers, and behind them the levels that have been loaded
// ahead.
#pragma once

#include "stencil/codegen/gpu/site.hpp"

namespace stencil::detail {

/// Every index into `now` is a constant once the loops are unrolled, or else the arrays would go to local memory.
template <class Unit, class Caches, int Number>
class window {
    static constexpr int slot = Caches::value.k_caches[Number].slot;
    static constexpr int di = Caches::value.k_caches[Number].i, dj = Caches::value.k_caches[Number].j;
    static constexpr int lowest = Caches::value.k_caches[Number].k.lower;
    static constexpr int highest = Caches::value.k_caches[Number].k.upper;
    static constexpr bool fills = Caches::value.k_caches[Number].fills;
    static constexpr bool flushes = Caches::value.k_caches[Number].flushes;
    static constexpr bool steady = Caches::value.k_caches[Number].steady;
    static constexpr bool chosen = Caches::value.k_caches[Number].chosen;
    static constexpr bool flat = slot_facts<typename Unit::job, slot>::flat;
    static constexpr bool sweeps = Caches::sweeps, has_barriers = Caches::value.planes.size > 0;
    /// Only a sweep's windows take stores. In a parallel loop, a thread reads no element again that it has written.
    static constexpr bool stores = sweeps && Unit::slots.written[slot];
    static constexpr bool streams = Caches::value.k_caches[Number].ahead && !flat;
    static constexpr int levels = highest - lowest + 1;
    static constexpr int chunk = streams ? Caches::value.chunk : 1;
    static constexpr int held = levels + chunk - 1;
    using type = typename Unit::job::template element<slot>;

    /// The offset of an entry. Values move towards entry 0.
    STENCIL_FN static int offset_of(int entry) { return Caches::falling ? highest - entry : lowest + entry; }

    template <class Site>
    STENCIL_DETAIL_INLINE static device_address<Unit, slot> address_of(const Site& where, const position& point,
                                                                       int dk) {
        return device_element<Site, slot>{&where, point, {di, dj, flat ? 0 : dk}}.address();
    }
    /// In bytes, to the next level of a sweep.
    STENCIL_DETAIL_INLINE static index_t onwards(const auto& where) {
        return flat ? 0 : (Caches::falling ? -1 : 1) * where.template array<slot>()->steps.k;
    }

    /// The levels of a private array lie close together, which saves an instruction.
    STENCIL_DETAIL_INLINE static device_address<Unit, slot> after(const auto& where, device_address<Unit, slot> from,
                                                                  int count) {
        if constexpr (slot_facts<typename Unit::job, slot>::shared)
            return from.advanced(count * onwards(where));
        else
            return from.moved(flat ? 0 : where.state.given.template array<slot>().level_step,
                              (Caches::falling ? -count : count) * int{sizeof(type)});
    }

    /// Loads `Count` entries from `first` on, for the thread at `point`. If `Checked`, one that does not exist is zero.
    template <bool Checked, int Count>
    STENCIL_DETAIL_DEVICE void load(const auto& where, const position& point, int first, type* values) {
        unsigned wanted = ~0U;  // NOLINT(misc-const-correctness): changed if checked.
        if constexpr (Checked) {
            const narrow_span exists = where.state.given.template array<slot>().levels;
            const int level = static_cast<int>(point.k) + offset_of(first);
            const narrow_span ahead{exists.lower - level, exists.upper - level};
            if (!flat) wanted = (Caches::falling ? narrow_span{1 - ahead.upper, 1 - ahead.lower} : ahead).mask(Count);
            if (!has_column_) wanted = 0;
        }
        STENCIL_UNROLL
        for (int n = 0; n < Count; ++n) {
            const device_address<Unit, slot> element =
                sweeps ? source_ : address_of(where, point, offset_of(first + n));
            values[n] = (wanted >> n & 1) != 0 ? element.template load<has_barriers>() : type{};
            if constexpr (sweeps) source_ = after(where, source_, 1);
        }
    }

    STENCIL_FN static bool is_at(offset at, int entry) {
        return at.i == di && at.j == dj && (flat || at.k == offset_of(entry));
    }

    type now_[std::size_t{held}]{};
    type next_[std::size_t{chunk}]{};
    // In a sweep.
    device_address<Unit, slot> source_;   ///< Of the next load.
    device_address<Unit, slot> address_;  ///< On the thread's own level, if it stores.
    bool has_column_ = true;

public:
    /// Loads all but the leading level.
    template <bool Checked, class Site>
    STENCIL_DETAIL_DEVICE void start([[maybe_unused]] const Site& where, [[maybe_unused]] const position& point) {
        if constexpr (stores && flushes) address_ = address_of(where, point, 0);
        if constexpr (sweeps && fills) {
            const box& exists = where.state.given.template array<slot>().exists;
            has_column_ = exists.i.holds(point.i + di) && exists.j.holds(point.j + dj);
            source_ = address_of(where, point, offset_of(0));
        }
        if constexpr (fills) load<Checked, (flat ? 1 : levels - 1)>(where, point, 0, now_);
    }

    /// Starts the loads of the leading level for the chunk that begins at `point`. If `Steady`, it lies well
    /// within the main piece.
    template <bool Checked, bool Steady>
    STENCIL_DETAIL_DEVICE void fetch([[maybe_unused]] const auto& where, [[maybe_unused]] const position& point) {
        if constexpr (streams && (steady || !Steady))
            load<Checked, chunk>(where, point, levels - 1, next_);
        else if constexpr (streams)
            source_ = after(where, source_, chunk);
    }

    /// Makes the next fetch of a sweep depend on a zero.
    STENCIL_DETAIL_DEVICE void delay([[maybe_unused]] int zero) {
        if constexpr (streams) source_ = source_.moved(zero, sizeof(type));
    }

    /// In place of a fetch after the last chunk. Otherwise the compiler would copy what is in flight, to keep it.
    STENCIL_DETAIL_DEVICE void drop() {
        STENCIL_UNROLL
        for (type& each : next_) each = {};
    }

    /// Loads the leading level, unless that was done ahead.
    STENCIL_DETAIL_DEVICE void fill([[maybe_unused]] const auto& where, [[maybe_unused]] const position& point) {
        if constexpr (fills && !flat && !streams) load<false, 1>(where, point, levels - 1, now_ + levels - 1);
    }

    /// Takes what has been fetched into the window, and gives some bits of the last of it.
    STENCIL_DETAIL_DEVICE int accept() {
        if constexpr (streams) {
            STENCIL_UNROLL
            for (int n = 0; n < chunk; ++n) now_[levels - 1 + n] = next_[n];
        }
        return low_bits(next_[chunk - 1]);
    }

    STENCIL_DETAIL_DEVICE void advance([[maybe_unused]] const auto& where) {
        if constexpr (stores && flushes) address_ = after(where, address_, 1);
        if constexpr (!flat) {
            STENCIL_UNROLL
            for (int n = 1; n < held; ++n) now_[n - 1] = now_[n];
            now_[held - 1] = {};
        }
    }

    /// Returns whether the element is in this window.
    template <int Slot, class T>
    STENCIL_DETAIL_INLINE bool read([[maybe_unused]] offset at, [[maybe_unused]] T& value) const {
        if constexpr (Slot == slot && !chosen) {
            // A functor may read in a loop, which nvcc unrolls only if it is short or indexes an array.
            const int entry = flat ? 0 : Caches::falling ? highest - at.k : at.k - lowest;
            if (at.i != di || at.j != dj || entry < 0 || entry >= levels) return !flushes;
            value = now_[entry];
            return true;
        } else if constexpr (Slot == slot) {
            // Uses selects rather than an index, so that an offset which a branch picks leaves the window in registers.
            bool found = false;
            STENCIL_UNROLL
            for (int n = 0; n < levels; ++n) {
                value = is_at(at, n) ? now_[n] : value;
                found = found || is_at(at, n);
            }
            return found || !flushes;
        }
        return false;
    }

    /// Likewise. A slot that is written has a single cached column.
    template <int Slot, class T>
    STENCIL_DETAIL_INLINE bool write([[maybe_unused]] const auto& where, [[maybe_unused]] offset at,
                                     [[maybe_unused]] T value) {
        if constexpr (Slot == slot && stores) {
            STENCIL_UNROLL
            for (int n = 0; n < levels; ++n) now_[n] = is_at(at, n) ? value : now_[n];
            if constexpr (flushes) (address_ + (Caches::falling ? -at.k : at.k) * onwards(where)).store(value);
        }
        return Slot == slot && stores;
    }
};

template <class Unit, class Caches, class Numbers = indices<Caches::value.k_caches.size>>
class windows;

template <class Unit, class Caches, int... Numbers>
class windows<Unit, Caches, std::integer_sequence<int, Numbers...>> {
    record<window<Unit, Caches, Numbers>...> each_{};

public:
    static constexpr int chunk = Caches::value.chunk;
    static constexpr int copies = Caches::value.copies;
    static constexpr int widest = Caches::value.widest;

    template <bool Checked>
    STENCIL_DETAIL_DEVICE void start([[maybe_unused]] const auto& where, [[maybe_unused]] const position& point) {
        (item<Numbers>(each_).template start<Checked>(where, point), ...);
    }
    template <bool Checked, bool Steady>
    STENCIL_DETAIL_DEVICE void fetch([[maybe_unused]] const auto& where, [[maybe_unused]] const position& point) {
        (item<Numbers>(each_).template fetch<Checked, Steady>(where, point), ...);
    }
    STENCIL_DETAIL_DEVICE int accept(const auto& /*where*/) { return (0 | ... | item<Numbers>(each_).accept()); }
    STENCIL_DETAIL_DEVICE void fill([[maybe_unused]] const auto& where, [[maybe_unused]] const position& point) {
        (item<Numbers>(each_).fill(where, point), ...);
    }
    STENCIL_DETAIL_DEVICE void delay([[maybe_unused]] int zero) { (item<Numbers>(each_).delay(zero), ...); }
    STENCIL_DETAIL_DEVICE void drop() {
        asm volatile("");  // Keeps this in a branch of its own.
        (item<Numbers>(each_).drop(), ...);
    }
    /// Lets the other threads see what this one has accepted, where they share it.
    STENCIL_DETAIL_DEVICE void share(const auto& /*where*/) const {}
    STENCIL_DETAIL_DEVICE void advance([[maybe_unused]] const auto& where) {
        (item<Numbers>(each_).advance(where), ...);
    }

    template <int Slot, class T>
    STENCIL_DETAIL_INLINE bool read([[maybe_unused]] offset at, [[maybe_unused]] T& value) {
        return (item<Numbers>(each_).template read<Slot>(at, value) || ...);
    }
    template <int Slot, class T>
    STENCIL_DETAIL_INLINE bool write([[maybe_unused]] const auto& where, [[maybe_unused]] offset at,
                                     [[maybe_unused]] T value) {
        return (item<Numbers>(each_).template write<Slot>(where, at, value) || ...);
    }
};

}  // namespace stencil::detail
