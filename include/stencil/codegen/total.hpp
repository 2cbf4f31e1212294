// A part of a reduction that is kept in registers, one for each lane.
#pragma once

#include "stencil/codegen/one_lane.hpp"
#include "stencil/codegen/site.hpp"

namespace stencil::detail {

template <class Reduction, class Lanes>
struct total {
    using type = typename Reduction::type;
    using data_type = typename Lanes::template of<type>;

    data_type data = Lanes::broadcast(Reduction::identity());

    STENCIL_DETAIL_INLINE void add(data_type more) {
        data = Lanes::template compute<typename Reduction::operation, type>(data, more);
    }
    STENCIL_DETAIL_INLINE void add_some(data_type more, span lanes) {
        add(Lanes::template select<type>(Lanes::among(lanes), more, Lanes::broadcast(Reduction::identity())));
    }

    template <int Slot>
    STENCIL_DETAIL_INLINE void flush(const auto& where) const {
        type all = Lanes::at(data, 0);
        for (int lane = 1; lane < Lanes::count; ++lane) all = Reduction::combine(all, Lanes::at(data, lane));
        where.template contribute<Slot, Reduction>(all);
    }
};

/// For a cell that is no reduction.
template <class Lanes>
struct total<void, Lanes> {
    template <int Slot>
    STENCIL_DETAIL_INLINE void flush(const auto& /*where*/) const {}
};

}  // namespace stencil::detail
