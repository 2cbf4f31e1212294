// What an export may say of an argument, where the computation itself leaves that open.
#pragma once

#include "stencil/data/reduction.hpp"
#include "stencil/stepping/clauses.hpp"

namespace stencil {
namespace detail {

template <class T, axes Axes>
struct declared_array {
    using type = T;
    static constexpr axes along = Axes;
};

template <class T>
struct declared_number {
    using type = T;
    static_assert(element<T> || std::is_same_v<T, precision>,
                  "stencil: a number is a stencil::precision, double, float, an integer or bool.");
};

template <class Op, class T>
struct declared_reduction {
    using type = T;
    static_assert(variable<T>, "stencil: a reduction gives a double, a float, an integer or a bool.");
};

/// `Scale` is a name, or void.
template <class Target, bool Injects, class Scale = void>
struct declared_points {
    using target = Target;
    using scale = Scale;
    static constexpr bool injects = Injects;

    int sinc_radius = 0;  ///< 0 for linear weights.

    /// As that of `inject` and `sample`.
    template <argument Factor>
    [[nodiscard]] constexpr declared_points<Target, Injects, Factor> scaled_by(const Factor& /*name*/) const {
        return {sinc_radius};
    }
};

template <class... Elements>
struct precision_list {
    static constexpr int count = sizeof...(Elements);
    static_assert(count > 0 && (variable<Elements> && ...),
                  "stencil: precisions takes one or more of double, float and the integers.");
};

struct one_layout_hint {};

}  // namespace detail

/// In an export, `name = as::...` says what callers pass for an argument. One that is not declared is an array of the
/// precision with the axes ijk, or for an input a number too.
namespace as {

/// An array, with `T` and `Axes` as in `view`. Its data dimensions come after its axes.
template <class T = precision, axes Axes = axes::ijk>
inline constexpr detail::declared_array<T, Axes> array{};

/// Always a number.
template <class T = precision>
inline constexpr detail::declared_number<T> number{};

/// A result: the sum, the least or the greatest of what the stages assign.
template <class T = double>
inline constexpr detail::declared_reduction<detail::op::add, T> sum{};
template <class T = double>
inline constexpr detail::declared_reduction<detail::op::strict_extremum<true>, T> min{};
template <class T = double>
inline constexpr detail::declared_reduction<detail::op::strict_extremum<false>, T> max{};

/// For a further name of an iterate: points and their series, as `inject` into the argument `target` takes them.
/// The weights are linear unless others are given.
template <detail::argument Target>
constexpr detail::declared_points<Target, true> sources(const Target& /*target*/, windowed_sinc weights = {0}) {
    return {weights.radius};
}
/// Likewise, as `sample` does.
template <detail::argument Target>
constexpr detail::declared_points<Target, false> receivers(const Target& /*target*/, windowed_sinc weights = {0}) {
    return {weights.radius};
}

}  // namespace as

/// In an export, the types that `precision` may stand for. Each is compiled, and a call's arrays choose. The default is
/// double alone.
template <class... Elements>
inline constexpr detail::precision_list<Elements...> precisions{};

namespace hint {

/// In an export: compile only the loops for arrays that are contiguous in i, as Fortran's are.
inline constexpr detail::one_layout_hint one_layout{};

}  // namespace hint

namespace detail {

template <class T>
struct kept_as_is {
    static constexpr T keep(T declaration) { return declaration; }
};

template <class T, axes Axes>
struct bindable<declared_array<T, Axes>> : kept_as_is<declared_array<T, Axes>> {};
template <class T>
struct bindable<declared_number<T>> : kept_as_is<declared_number<T>> {};
template <class Op, class T>
struct bindable<declared_reduction<Op, T>> : kept_as_is<declared_reduction<Op, T>> {};
template <class Target, bool Injects, class Scale>
struct bindable<declared_points<Target, Injects, Scale>> : kept_as_is<declared_points<Target, Injects, Scale>> {};

}  // namespace detail
}  // namespace stencil
