// A computation of any number of stages, on three fields for every four of them.
#pragma once

#include <utility>

#include "vocabulary.hpp"

namespace many {

template <int N>
constexpr char label[] = {'f', static_cast<char>('a' + N / 26), static_cast<char>('a' + N % 26), 0};

/// Every fourth is a temporary.
template <int N>
constexpr std::conditional_t<N % 4 == 3, st::temporary<label<N>>, st::arg<label<N>>> name{};

/// A functor of its own for each stage.
template <int N>
struct step {
    STENCIL_FN void operator()(auto result, auto near, auto far) const {
        result() = 0.5 * near(N % 3 - 1, N % 2) + 0.25 * near() - far(0, 0, N % 5 == 0 ? 1 : 0) / (N + 2);
    }
};

template <int... N>
constexpr auto chain(std::integer_sequence<int, N...> /*stages*/) {
    constexpr int count = sizeof...(N);
    return in_parallel(st::stage(step<N>{}, name<(N + 1) % count>, name<N>, name<N / 8 * 4>)...);
}

template <int Count>
constexpr auto stages = chain(std::make_integer_sequence<int, Count>{});

}  // namespace many
