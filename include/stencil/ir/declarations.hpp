// Stands in for the trace of a functor that declares its accessors.
#pragma once

#include <span>

#include "stencil/ir/access.hpp"
#include "stencil/language/accessor.hpp"

namespace stencil::detail {

/// All the offsets that a declaration allows.
constexpr extent reach_of(const declaration& d) {
    return d.intent == intent::in ? d.extent : hull(d.extent, {{}, {}, d.writes});
}

/// `Parameters` is as in `tracer`.
template <class Functor, int... Parameters>
struct declarations {
    static constexpr bool is_valid() {
        bool valid = std::size(Functor::accessors) == sizeof...(Parameters);
        for (const declaration& d : Functor::accessors)
            valid = valid && width(d.extent.i) > 0 && width(d.extent.j) > 0 && width(d.extent.k) > 0 &&
                    width(d.writes) > 0 && (!d.any_level || (d.intent == intent::in && !is_vertical(d.extent)));
        return valid;
    }

    static constexpr int points() {
        int count = 0;
        for (const declaration& d : Functor::accessors) count += volume(reach_of(d));
        return count;
    }

    struct result {
        list<access, least(points(), max_accesses)> accesses{};
        /// A guess, high enough that the stage is not recomputed.
        workload work{.paths = 1, .cost = 128};
        trace_state state = points() > max_accesses ? trace_state::too_many_accesses : trace_state::complete;
    };

    static constexpr result finish() {
        constexpr int slots[] = {Parameters..., 0};
        result found;
        for (int n = 0; n < int{sizeof...(Parameters)} && found.state == trace_state::complete; ++n) {
            const declaration d = Functor::accessors[n];
            const extent all = reach_of(d);
            for (int k = all.k.lower; k <= all.k.upper; ++k)
                for (int j = all.j.lower; j <= all.j.upper; ++j)
                    for (int i = all.i.lower; i <= all.i.upper; ++i) {
                        const bool written =
                            d.intent != intent::in && i == 0 && j == 0 && k >= d.writes.lower && k <= d.writes.upper;
                        access& added = found.accesses.add({slots[n], {i, j, k}, true, written});
                        added.any_level = d.any_level;
                        added.weak = written && d.intent == intent::out;
                    }
        }
        return found;
    }
};

}  // namespace stencil::detail
