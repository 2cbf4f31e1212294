// What the exports of these programs share.
#pragma once

#include <stencil/stencil.hpp>

namespace kept {

namespace st = stencil;

struct scale {
    STENCIL_FN void operator()(auto out, auto sum, auto least, auto greatest, auto in, auto by) const {
        out() = by() * in();
        sum() = least() = greatest() = out();
    }
};

inline constexpr st::arg<"out"> out{};
inline constexpr st::arg<"sum"> sum{};
inline constexpr st::arg<"least"> least{};
inline constexpr st::arg<"greatest"> greatest{};
inline constexpr st::arg<"in"> in{};
inline constexpr st::arg<"by"> by{};
inline constexpr auto scaling = st::computation(st::parallel(st::stage(scale{}, out, sum, least, greatest, in, by)));
inline constexpr st::backend::reference plainly{};

}  // namespace kept
