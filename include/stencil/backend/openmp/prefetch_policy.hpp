// Chooses, for one tile on this processor, whether a phase takes its rows in bands, and how far ahead it prefetches.
#pragma once

#include "stencil/backend/openmp/phase.hpp"

namespace stencil::detail {

class prefetch_policy {
public:
    prefetch_policy(const phase_code& code, order direction, const box& tile, index_t lanes, bool streams)
        : code_(code),
          direction_(direction),
          row_(tile.i.size()),
          rows_(tile.j.size()),
          lanes_(lanes),
          streams_(streams),
          slow_cache_(isa::last_cache_is_slow()),
          in_bands_(slow_cache_ && code.pattern.bands > 1 &&
                    (code.pattern.only_reduces || (streams && row_ >= 32 * lanes))) {}

    /// Intel's servers gain from bands. On Zen 4 a copy gains nothing, and a reduction loses much.
    bool in_bands() const { return in_bands_; }

    /// In bytes, for an array with these steps.
    index_t ahead(const strides& steps, bool is_read) const {
        if (direction_ != order::parallel) {
            const bool small_levels = row_ * rows_ * steps.i < (slow_cache_ ? 2 : 1) * along_row;
            return (direction_ == order::forward ? steps.k : -steps.k) * (small_levels ? 2 : 1);
        }
        if (rows_ <= 4 || (in_bands_ && code_.pattern.only_reduces)) return along_row;
        const index_t by_rows = rows_ahead() * steps.j;
        // A memory-bound loop is faster with a short prefetch distance, which runs on into the next row if rows adjoin.
        const bool dense = steps.j <= row_ * steps.i + along_row / 2;
        return streams_ && !slow_cache_ && code_.pattern.is_light && is_read && dense ? least(by_rows, 3 * along_row)
                                                                                      : by_rows;
    }

private:
    static constexpr index_t along_row = 16 * cache_line;

    index_t rows_ahead() const {
        // The planes of a wide stencil leave little room in L1 for prefetched rows.
        if (code_.has_wide_planes && row_ > 4 * lanes_) return divided_up(16 * lanes_, row_);
        if (in_bands_) return divided_up(4, code_.pattern.bands);
        return code_.pattern.is_busy && row_ >= 16 * lanes_ ? 2 : 4;
    }

    const phase_code& code_;
    order direction_;
    index_t row_, rows_, lanes_;
    bool streams_, slow_cache_, in_bands_;
};

}  // namespace stencil::detail
