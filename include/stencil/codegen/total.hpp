// What a thread on the host keeps of a reduction in registers, for each lane, before that goes to its part.
#pragma once

#include "stencil/codegen/one_lane.hpp"
#include "stencil/data/reduction.hpp"

namespace stencil::detail {

/// `add(data, part, first)` takes the values of the points from `first` on, and `flush(part)` passes on what is kept.
/// `Real` is the run's precision.
template <class Reduction, class Lanes, class Real, class Part = typename Reduction::part>
struct total {
    using type = typename Reduction::type;
    using data_type = typename Lanes::template of<type>;

    data_type data = Lanes::broadcast(Reduction::identity());

    STENCIL_DETAIL_INLINE void add(data_type more, Part& /*part*/, const position& /*first*/) {
        data = Lanes::template compute<typename Reduction::operation, type>(data, more);
    }
    STENCIL_DETAIL_INLINE void flush(Part& part) const {
        for (int lane = 0; lane < Lanes::count; ++lane) part.add(Lanes::at(data, lane));
    }
};

template <class Reduction, class Lanes, class Real>
struct total<Reduction, Lanes, Real, compensated_sum> {
    using data_type = typename Lanes::template of<double>;

    data_type sum = Lanes::broadcast(-0.0), error{};

    STENCIL_DETAIL_INLINE void add(data_type more, compensated_sum& /*part*/, const position& /*first*/) {
        // Beside the errors of float terms, those of adding one level of them in double are nothing.
        if constexpr (std::is_same_v<Real, float>)
            sum += more;
        else
            error += add_with_error(sum, more);
    }
    STENCIL_DETAIL_INLINE void flush(compensated_sum& part) const {
        for (int lane = 0; lane < Lanes::count; ++lane) part.merge({Lanes::at(sum, lane), Lanes::at(error, lane)});
    }
};

template <class Reduction, class Lanes, class Real>
struct total<Reduction, Lanes, Real, exact_sum> {
    using data_type = typename Lanes::template of<double>;

    data_type high{}, low{};

    STENCIL_DETAIL_INLINE void add(data_type more, exact_sum& part, const position& /*first*/) {
        data_type new_high = high, new_low = low;
        if (Lanes::any(Lanes::template compute<op::not_equal, double>(add_to_pair(new_high, new_low, more),
                                                                      data_type{}))) [[unlikely]] {
            spill(part, low, more);
            new_high = high;
            new_low = data_type{};
        }
        high = new_high;
        low = new_low;
    }
    STENCIL_DETAIL_INLINE void flush(exact_sum& part) const { spill(part, high, low); }

private:
    STENCIL_DETAIL_INLINE static void spill(exact_sum& part, data_type first, data_type second) {
        for (int lane = 0; lane < Lanes::count; ++lane) part.add_both(Lanes::at(first, lane), Lanes::at(second, lane));
    }
};

template <class Reduction, class Lanes, class Real, class Op, class T>
struct total<Reduction, Lanes, Real, located_extremum<Op, T>> {
    using data_type = typename Lanes::template of<T>;
    using part_type = located_extremum<Op, T>;

    data_type best = Lanes::broadcast(Reduction::identity());

    STENCIL_DETAIL_INLINE void add(data_type more, part_type& part, const position& first) {
        constexpr bool lowers = std::is_same_v<Op, op::strict_minimum>;
        using no_better = std::conditional_t<lowers, op::greater_equal, op::less_equal>;
        using worse = std::conditional_t<lowers, op::greater, op::less>;
        // An equal value counts only if it may lie before the one that is kept.
        if (lies_before(first, part.at) ? is_all<worse>(more) : is_all<no_better>(more)) [[likely]]
            return;
        for (int lane = 0; lane < Lanes::count; ++lane)
            part.merge({Lanes::at(more, lane), {first.i + lane, first.j, first.k}});
        best = Lanes::broadcast(part.value);
    }
    STENCIL_DETAIL_INLINE void flush(part_type& /*part*/) const {}

private:
    template <class Comparison>
    STENCIL_DETAIL_INLINE bool is_all(data_type more) const {
        return !Lanes::any(
            Lanes::template compute<op::logical_not, bool>(Lanes::template compute<Comparison, T>(more, best)));
    }
};

/// For a cell that is no reduction, or whose site keeps the totals.
struct no_total {};

}  // namespace stencil::detail
