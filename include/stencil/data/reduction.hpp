// Arguments whose values at many points are combined into one variable, or into an array that lacks some axes.
#pragma once

#include <limits>
#include <span>
#include <type_traits>

#include "stencil/data/contiguous.hpp"
#include "stencil/data/reduction_parts.hpp"
#include "stencil/language/argument.hpp"

namespace stencil {

namespace detail {

/// With `summary::none`, as on a mesh, a sum is not compensated.
template <class Op, class T, summary Kind = summary::plain>
struct reduction {
    using operation = Op;
    static constexpr summary kind = Kind;
    /// Floats are combined in double, as a long sum of them would lose most of its digits.
    using type = std::conditional_t<std::is_floating_point_v<T>, double, decltype(+T{})>;
    using target = std::conditional_t<Kind == summary::located, located<T>, T>;

    static constexpr bool rounds = std::is_same_v<Op, op::add> && std::is_floating_point_v<T> && Kind != summary::none;
    static constexpr bool is_exact = rounds && Kind != summary::plain;
    /// A device's threads then update its parts in place, a word of 64 bits at a time.
    static constexpr bool is_atomic = is_exact || Kind == summary::by_level;
    using word = std::conditional_t<is_atomic && sizeof(type) < 8, std::int64_t, type>;
    using part = std::conditional_t<
        rounds, std::conditional_t<is_exact, exact_sum, compensated_sum>,
        std::conditional_t<Kind == summary::located, located_extremum<Op, type>, running_value<Op, word>>>;

    target* variable;

    STENCIL_FN static type identity() { return identity_of<Op, type>(); }
    STENCIL_FN static type combine(type a, type b) { return on_scalars<Op>(a, b); }

    /// Gives a variable the result, which includes its own earlier value.
    STENCIL_FN static void assign(T& to, type all) {
        if constexpr (std::is_integral_v<T> && !std::is_same_v<Op, op::add>)
            all = clamped<type>(all, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
        to = op::cast<T>::on(all);
    }

    // NOLINTBEGIN(*-signed-char-misuse)
    STENCIL_DETAIL_INLINE static void finish(target& to, const part& all) {
        if constexpr (Kind != summary::located) {
            assign(to, static_cast<type>(all.with(to)));
        } else if (part::beats(all.value, to.value)) {
            assign(to.value, all.value);
            to.at = all.at;
        }
    }
    // NOLINTEND(*-signed-char-misuse)

    /// What a variable holds before any point has counted.
    STENCIL_FN static target neutral() { return target{std::is_same_v<Op, op::add> ? T{} : identity_of<Op, T>()}; }
};

template <class Op, class T, summary Kind>
struct bindable<reduction<Op, T, Kind>> {
    static constexpr reduction<Op, T, Kind> keep(reduction<Op, T, Kind> target) { return target; }
};

/// One for each item of a run over lists.
template <class Reduction>
struct reduction_list {
    contiguous<typename Reduction::target> items;

    index_t size() const { return items.size(); }
};

template <class Reduction>
struct bindable<reduction_list<Reduction>> {
    static constexpr reduction_list<Reduction> keep(reduction_list<Reduction> targets) { return targets; }
};

/// `Array` is what a binding keeps of the target.
template <class Op, summary Kind, class Array>
struct array_reduction {
    Array array;
};

template <class Op, summary Kind, class Array>
struct bindable<array_reduction<Op, Kind, Array>> {
    static constexpr array_reduction<Op, Kind, Array> keep(array_reduction<Op, Kind, Array> target) { return target; }
};

template <class T>
concept variable = element<T> && !std::is_const_v<T>;

template <class Op, summary Kind, class Target>
struct reduction_into {};
template <class Op, summary Kind, variable T>
struct reduction_into<Op, Kind, T> : std::type_identity<reduction<Op, T, Kind>> {};
template <bool Least, summary Kind, variable T>
struct reduction_into<op::strict_extremum<Least>, Kind, located<T>>
    : std::type_identity<reduction<op::strict_extremum<Least>, T, summary::located>> {};

template <class Op, summary Kind, class Target>
concept takes_reduction = requires { typename reduction_into<Op, Kind, Target>::type; };
template <class Op, summary Kind, class Range>
concept takes_reductions = takes_reduction<Op, Kind, element_of_range<Range>>;
/// A field, a view or a distributed field.
template <class T>
concept has_bounds = requires(T& array) { array.bounds().origin; };

template <class Op, summary Kind, class Given>
constexpr auto reduce_into(Given&& given) {
    // What is written to a temporary would be lost, unless it is a view.
    using target_type = std::conditional_t<std::is_reference_v<Given>, std::remove_reference_t<Given>, const Given>;
    target_type& target = given;  // NOLINT(misc-const-correctness): a variable is changed through it.
    if constexpr (takes_reduction<Op, Kind, target_type>) {
        return typename reduction_into<Op, Kind, target_type>::type{&target};
    } else if constexpr (has_bounds<target_type>) {
        const auto kept = bindable<std::remove_const_t<target_type>>::keep(target);
        return array_reduction<Op, Kind, std::remove_const_t<decltype(kept)>>{kept};
    } else if constexpr (takes_reductions<Op, Kind, target_type>) {
        using each = element_of_range<target_type>;
        return reduction_list<typename reduction_into<Op, Kind, each>::type>{contiguous<each>(target)};
    } else {
        refuse::not_a_reduction_target<Given>();
    }
}

}  // namespace detail

/// Bound to an argument, adds to `total` what the stages assign to it at all the points of the domain. `total` may be
/// an array with one value, or one for each level, or one for each column. In a run over lists, it is a contiguous
/// range with a number for each item.
template <class Target>
constexpr auto sum_into(Target&& total) {
    return detail::reduce_into<detail::op::add, detail::summary::plain>(std::forward<Target>(total));
}

/// Likewise, but the sum is exact until it is rounded once. So it is the same on any back end and decomposition.
template <class Target>
constexpr auto exact_sum_into(Target&& total) {
    return detail::reduce_into<detail::op::add, detail::summary::exact>(std::forward<Target>(total));
}

/// Likewise, lowers `least` to the least of those values. A NaN among them is the result. A `located` gets the first
/// point that has it, with i fastest, if it is less than the value that was there.
template <class Target>
constexpr auto min_into(Target&& least) {
    return detail::reduce_into<detail::op::strict_minimum, detail::summary::plain>(std::forward<Target>(least));
}

/// Likewise, raises `greatest` to the greatest.
template <class Target>
constexpr auto max_into(Target&& greatest) {
    return detail::reduce_into<detail::op::strict_maximum, detail::summary::plain>(std::forward<Target>(greatest));
}

}  // namespace stencil
