// What the whole programs share. Each has `advance<Home>(how, steps)`, which with the defaults gives no hint.
#pragma once

#include <stencil/stencil.hpp>

#include "contender.hpp"

namespace programs {

namespace st = stencil;
using st::axes, st::home, st::index_t, st::stagger;

/// What a user can set at run time.
struct tuning {
    st::backend::openmp backend{.denormals = st::denormals::flush};
    st::hint::time_blocks blocks{};
};

template <home Home, class... Names>
constexpr auto with_homes(auto computation, st::detail::types<Names...> /*names*/) {
    const auto hint = []<class Name>(Name name) {
        if constexpr (st::detail::argument_traits<Name>::is_temporary)
            return std::tuple{st::hint::keep<Home>(name)};
        else
            return std::tuple{};
    };
    return std::apply([=](auto... hints) { return computation.with(hints...); }, std::tuple_cat(hint(Names{})...));
}

/// The computation with one home for all its temporaries. `stored` also turns fusion off.
template <home Home, class Computation>
constexpr auto with_homes(Computation computation) {
    if constexpr (Home == home::automatic)
        return computation;
    else if constexpr (Home == home::stored)
        return computation.with(st::hint::no_fusion);
    else
        return with_homes<Home>(computation, typename Computation::arguments{});
}

/// Noise from half of `scale` to one and a half times that. The halo is zero.
template <class T>
st::field<T> noise(st::shape size, st::halo width, unsigned seed, double scale = 1) {
    st::field<T> values(size, width);
    const st::view<T> all = values.view();
#pragma omp parallel for collapse(2)
    for (int k = 0; k < size.k; ++k)
        for (int j = 0; j < size.j; ++j) {
            T* const row = &all(0, j, k);
            for (int i = 0; i < size.i; ++i) row[i] = static_cast<T>(scale * bench::initial_value(seed, i, j, k));
        }
    return values;
}

}  // namespace programs
