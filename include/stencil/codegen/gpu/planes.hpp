// The level that a block is on, of each array that it reads far to the sides, in shared memory. Each thread puts its
// own points there from its windows, and loads a share of the halo a level ahead.
#pragma once

#include "stencil/codegen/gpu/windows.hpp"

namespace stencil::detail {

template <class Unit, class Caches, int Number>
class plane {
    static constexpr plane_plan own = Caches::value.planes[Number];
    static constexpr int slot = own.slot, start = own.start, rows = Unit::value.rows;
    static constexpr int left = -own.i.lower, right = own.i.upper, below = -own.j.lower, above = own.j.upper;
    static constexpr int tile_i = gpu_tuning::plane_block.i, tile_j = gpu_tuning::plane_block.j * rows;
    static constexpr int threads = tile_i * gpu_tuning::plane_block.j, pitch = left + tile_i + right;
    /// The halo is counted off along its whole rows, which have the corners if those are read, and then along its
    /// sides.
    static constexpr int row_first = own.has_corners ? -left : 0, row_length = own.has_corners ? pitch : tile_i;
    static constexpr int in_rows = row_length * (below + above), in_all = in_rows + (left + right) * tile_j;
    static constexpr int shares = (in_all + threads - 1) / threads;
    using type = typename Unit::job::template element<slot>;
    static constexpr int size = sizeof(stored_as<type>);

    STENCIL_FN static int place_of(int i, int j) { return start + ((j + below) * pitch + i + left) * size; }
    STENCIL_FN static stored_as<type>& at(std::byte* buffer, int place) {
        return *reinterpret_cast<stored_as<type>*>(buffer + place);
    }
    STENCIL_DETAIL_DEVICE static bool has_share(const typename Unit::thread& self, int n) {
        return (n + 1) * threads <= in_all || n * threads + self.j() * tile_i + self.i() < in_all;
    }

    int centre_ = 0;
    int places_[std::size_t{shares}]{};
    device_address<Unit, slot> sources_[std::size_t{shares}]{};  ///< On level 0.
    type ahead_[std::size_t{shares}]{};

public:
    template <class Site>
    STENCIL_DETAIL_DEVICE void start_tile(const Site& where) {
        const auto& self = where.state.self;
        centre_ = place_of(self.i(), self.j() * rows);
        STENCIL_UNROLL
        for (int n = 0; n < shares; ++n) {
            const auto number = static_cast<unsigned>(n * threads + self.j() * tile_i + self.i());
            const bool is_beside = in_rows == 0 || (left + right > 0 && number >= in_rows);
            constexpr unsigned sides = greatest(left + right, 1);
            int i = static_cast<int>(is_beside ? (number - in_rows) % sides : number % row_length);
            int j = static_cast<int>(is_beside ? (number - in_rows) / sides : number / row_length);
            i += !is_beside ? row_first : i < left ? -left : tile_i - left;
            j += is_beside ? 0 : j < below ? -below : tile_j - below;
            places_[n] = place_of(i, j);
            const position point{static_cast<int>(where.corner.i) + i, static_cast<int>(where.corner.j) + j, 0};
            sources_[n] = device_element<Site, slot>{&where, point, {}}.address();
        }
    }

    STENCIL_DETAIL_DEVICE void fetch(const auto& where, int level) {
        const auto step = static_cast<int>(where.template array<slot>()->steps.k);
        STENCIL_UNROLL
        for (int n = 0; n < shares; ++n)
            if (has_share(where.state.self, n)) ahead_[n] = sources_[n].moved(level, step).template load<true>();
    }

    STENCIL_DETAIL_DEVICE int publish(const auto& where, auto& columns, std::byte* buffer) const {
        STENCIL_UNROLL
        for (int n = 0; n < shares; ++n)
            if (has_share(where.state.self, n)) at(buffer, places_[n]) = ahead_[n];
        STENCIL_UNROLL
        for (int row = 0; row < rows; ++row) {
            type value{};
            columns.template read<slot>({0, row, 0}, value);
            at(buffer, centre_ + row * pitch * size) = value;
        }
        int bits = 0;
        STENCIL_UNROLL
        for (int n = 0; n < shares; ++n) bits |= low_bits(ahead_[n]);
        return bits;
    }

    template <int Slot, class T>
    STENCIL_DETAIL_INLINE bool read([[maybe_unused]] std::byte* buffer, [[maybe_unused]] offset from,
                                    [[maybe_unused]] T& value) const {
        if constexpr (Slot == slot) {
            if (from.k == 0) value = static_cast<type>(at(buffer, centre_ + (from.j * pitch + from.i) * size));
            return from.k == 0;
        }
        return false;
    }
};

/// As `windows`, for the fast body of a whole block. There are two buffers, so a level needs one barrier.
template <class Unit, class Caches, class Numbers = indices<Caches::value.planes.size>>
class windows_with_planes;

template <class Unit, class Caches, int... Numbers>
class windows_with_planes<Unit, Caches, std::integer_sequence<int, Numbers...>> {
    static constexpr int buffer_bytes = Caches::value.plane_bytes;

    windows<Unit, Caches> columns_{};
    record<plane<Unit, Caches, Numbers>...> each_{};
    std::byte* chip_ = nullptr;
    int buffer_ = 0;

public:
    template <bool Checked>
    STENCIL_DETAIL_DEVICE void start(const auto& where, const position& point) {
        chip_ = where.state.chip;
        columns_.template start<Checked>(where, point);
        (item<Numbers>(each_).start_tile(where), ...);
        // The block may still be reading those of its last tile.
        if constexpr (Unit::value.repeats_tiles) where.state.self.barrier();
    }
    template <bool Checked, bool Steady>
    STENCIL_DETAIL_DEVICE void fetch(const auto& where, const position& point) {
        columns_.template fetch<Checked, Steady>(where, point);
        (item<Numbers>(each_).fetch(where, static_cast<int>(point.k)), ...);
    }
    STENCIL_DETAIL_DEVICE int accept(const auto& where) {
        const int bits = columns_.accept(where);
        return (bits | ... | item<Numbers>(each_).publish(where, columns_, chip_ + buffer_));
    }
    STENCIL_DETAIL_DEVICE void fill(const auto& where, const position& point) { columns_.fill(where, point); }
    STENCIL_DETAIL_DEVICE void share(const auto& where) const { where.state.self.barrier(); }
    STENCIL_DETAIL_DEVICE void advance(const auto& where) {
        columns_.advance(where);
        buffer_ = buffer_bytes - buffer_;
    }

    template <int Slot, class T>
    STENCIL_DETAIL_INLINE bool read(offset at, T& value) {
        return columns_.template read<Slot>(at, value) ||
               (item<Numbers>(each_).template read<Slot>(chip_ + buffer_, at, value) || ...);
    }
    template <int Slot, class T>
    STENCIL_FN bool write(const auto& /*where*/, offset /*at*/, T /*value*/) const {
        return false;
    }
};

}  // namespace stencil::detail
