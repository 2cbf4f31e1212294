// In computations that are compared with the oracle, the end of an argument's name says what it is bound to.
#pragma once

#include <algorithm>
#include <cmath>
#include <stencil/stencil.hpp>
#include <string_view>

namespace test {

enum class binds { array, number, integer, length, sum, exact, min, max, nothing };

struct role {
    binds what = binds::array;
    stencil::axes along = stencil::axes::ijk;
    int components = 0;
    int axis = 2;  ///< Of a bound, or of an array that is smaller than the domain.
    enum class covers { all, cells, slab } points = covers::all;

    constexpr bool reduces() const { return what >= binds::sum && what <= binds::max; }
    /// On a composite place, whether it is a distributed field.
    constexpr bool is_in_parts() const { return what == binds::array || (reduces() && along == stencil::axes::ij); }

    /// Those of a part's points that it has, counted from the part's first, and at least one.
    stencil::domain within(stencil::shape size, const stencil::part& whole) const {
        namespace detail = stencil::detail;
        detail::box all = detail::box_of(detail::only_along(along, size));
        if (points == covers::all) return {{}, detail::size_of(all)};
        const stencil::index_t end = detail::along(whole.global_size, axis) - detail::along(whole.origin, axis);
        detail::span& own = detail::along(all, axis);
        own = intersection(own, points == covers::cells ? detail::span{0, end - 1} : detail::span{end - 4, end});
        own.upper = std::max(own.upper, own.lower + 1);
        return {detail::corner_of(all), detail::size_of(all)};
    }
};

/// "u" is a field, "u:ij" one with those axes, "u:3" one with three components; "x:number", "x:sum", "x:exact", "x:min"
/// and "x:max" are what they say, and "x:sum_k" or "x:min_ij" go to arrays. "n:int" is a bound in k, "n:int_i" one in
/// i, and "n:length_i" one that is not negative. "u:cells_i" lacks the last point in i, and "u:slab_i" has the last 4.
constexpr role role_named(std::string_view name) {
    const std::string_view end = name.find(':') == std::string_view::npos ? "ijk" : name.substr(name.find(':') + 1);
    if (end[0] <= '9') return {binds::array, stencil::axes::ijk, end[0] - '0'};
    const std::string_view word = end.substr(0, end.find('_'));
    const bool has_word = word == "int" || word[0] < 'i' || word[0] > 'k';
    const std::string_view letters = !has_word ? end : word == end ? "" : end.substr(word.size() + 1);
    int bits = 0;
    for (const char axis : letters) bits |= 1 << (axis - 'i');
    const auto along = static_cast<stencil::axes>(bits);
    const int axis = letters.empty() ? 2 : letters[0] - 'i';
    if (word == "cells" || word == "slab")
        return {binds::array, stencil::axes::ijk, 0, axis, word == "slab" ? role::covers::slab : role::covers::cells};
    if (word == "number" || word == "int" || word == "length")
        return {word == "number" ? binds::number
                : word == "int"  ? binds::integer
                                 : binds::length,
                stencil::axes::none, 0, axis};
    return {!has_word         ? binds::array
            : word == "sum"   ? binds::sum
            : word == "exact" ? binds::exact
            : word == "min"   ? binds::min
                              : binds::max,
            along};
}

/// What a bound that has this role is, for some noise and a global domain.
inline double bound_from(const role& own, double noise, const stencil::shape& size) {
    if (own.what != binds::integer && own.what != binds::length) return noise;
    return std::round((own.what == binds::length ? std::abs(noise) : noise) *
                      static_cast<double>(stencil::detail::along(size, own.axis)));
}

template <class Name, class Traits = stencil::detail::argument_traits<Name>>
inline constexpr role role_of = Traits::kind == stencil::detail::slot_kind::argument
                                    ? role_named(Traits::text)
                                    : role{binds::nothing, Traits::along, std::extent_v<typename Traits::type>};

}  // namespace test
