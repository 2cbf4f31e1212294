// What fields and temporaries hold at a point, and along which axes they vary.
#pragma once

#include <cstddef>
#include <type_traits>

#include "stencil/language/extent.hpp"

namespace stencil {

/// The axes along which an array varies. Along the others, all points share an element.
enum class axes { none = 0, i = 1, j = 2, ij = 3, k = 4, ik = 5, jk = 6, ijk = 7 };

/// As a temporary's type, the precision of the bound fields: `temporary<"wind", precision[3]>`.
struct precision {};

namespace detail {

STENCIL_FN bool has_axis(axes all, int axis) { return (static_cast<int>(all) >> axis & 1) != 0; }
constexpr int axis_count(axes all) { return int{has_axis(all, 0)} + int{has_axis(all, 1)} + int{has_axis(all, 2)}; }

/// Of a position or a size, which has just one.
constexpr int axis_of(axes one) { return one == axes::j ? 1 : one == axes::k ? 2 : 0; }

/// The types of number that arrays may hold.
template <class T>
concept element = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double) && !std::is_same_v<const T, const long double>;

/// How a `T` lies in memory. A bool is a byte, and any but zero is true.
template <class T>
using stored_as = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;

/// The most data dimensions that an array may have besides its axes.
inline constexpr int max_rank = 4;

/// The number, in a type such as `double[3][3]`.
template <class T>
using element_in = std::remove_all_extents_t<T>;

/// The sizes of the data dimensions. The first is zero if it is known only at run time.
struct dimensions {
    int rank = 0;
    int size[max_rank]{};

    /// The number of components, counting from one dimension on.
    STENCIL_FN int count(int from = 0) const {
        int product = 1;
        for (int n = from; n < rank; ++n) product *= size[n];
        return product;
    }
};

template <class T>
inline constexpr dimensions dimensions_of{
    std::rank_v<T>, {std::extent_v<T, 0>, std::extent_v<T, 1>, std::extent_v<T, 2>, std::extent_v<T, 3>}};

template <class T, class Element>
struct holding {
    using type = Element;
};
template <class T, std::size_t Size, class Element>
struct holding<T[Size], Element> {
    using type = typename holding<T, Element>::type[Size];
};
template <class T, class Element>
struct holding<T[], Element> {
    using type = typename holding<T, Element>::type[];
};

/// The data dimensions of `T` alone, as a type.
template <class T>
using form_of = typename holding<T, char>::type;

}  // namespace detail
}  // namespace stencil
