// In computations that are compared with the oracle, the end of an argument's name says what it is bound to.
#pragma once

#include <stencil/stencil.hpp>
#include <string_view>

namespace test {

enum class binds { array, number, integer, sum, min, max, nothing };

struct role {
    binds what = binds::array;
    stencil::axes along = stencil::axes::ijk;
    int components = 0;
};

/// "u" is a field, "u:ij" one with those axes, "u:3" one with three components; "n:int", "x:number" and "x:sum" are
/// what they say.
constexpr role role_named(std::string_view name) {
    const std::string_view end = name.find(':') == std::string_view::npos ? "ijk" : name.substr(name.find(':') + 1);
    if (end == "number" || end == "int") return {end == "int" ? binds::integer : binds::number, stencil::axes::none};
    if (end == "sum") return {binds::sum, stencil::axes::none};
    if (end == "min" || end == "max") return {end == "min" ? binds::min : binds::max, stencil::axes::none};
    if (end[0] <= '9') return {.components = end[0] - '0'};
    int along = 0;
    for (const char axis : end) along |= 1 << (axis - 'i');
    return {.along = static_cast<stencil::axes>(along)};
}

template <class Name, class Traits = stencil::detail::argument_traits<Name>>
inline constexpr role role_of = Traits::kind == stencil::detail::slot_kind::argument
                                    ? role_named(Traits::text)
                                    : role{binds::nothing, Traits::along, std::extent_v<typename Traits::type>};

}  // namespace test
