// Stores that bypass the cache.
#pragma once

#include "stencil/backend/openmp/prefetch.hpp"

namespace stencil::detail {

/// Holds back the vectors of each output until there are `Parts`, and then streams them together. More than one part
/// fills a cache line of the output that the loop aligns, and of any that is aligned like it. A load that comes between
/// the parts of a line can send it to memory half filled, which is very slow.
template <class Job, class Body, class Lanes, int Parts>
class line_streamer {
public:
    /// Stores the next vector of a run of whole lines.
    STENCIL_DETAIL_SIMD void store(auto& result, auto& sums) {
        result.store_with(*this, sums);
        part_ = (part_ + 1) % Parts;
    }

    template <class Facts, class Data>
    STENCIL_DETAIL_SIMD void put(std::uintptr_t address, Data data) {
        using element = typename Facts::element;
        if constexpr (constexpr bool streams = only_written(Job::planned::value, Body::loop, Facts::slot); !streams) {
            Lanes::template store<element>(address, data);
        } else if (part_ + 1 < Parts) {
            __builtin_memcpy(&held_[Facts::number][Parts > 2 ? part_ : 0], &data, sizeof data);
        } else {
            for (unsigned n = 0; n + 1 < Parts; ++n) {
                Data earlier;
                __builtin_memcpy(&earlier, &held_[Facts::number][n], sizeof earlier);
                Lanes::template stream<element>(address - (Parts - 1 - n) * Lanes::count * sizeof(element), earlier);
            }
            Lanes::template stream<element>(address, data);
        }
    }

private:
    typename Lanes::mask held_[std::size_t{greatest(Body::value.cells.size, 1)}][std::size_t{greatest(Parts - 1, 1)}]{};
    unsigned part_ = 0;
};

}  // namespace stencil::detail
