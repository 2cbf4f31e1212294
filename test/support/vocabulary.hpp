// Small functors and names from which the tests build computations.
#pragma once

#include <stencil/stencil.hpp>

namespace st = stencil;

template <int I = 0, int J = 0, int K = 0>
struct copy_from {
    STENCIL_FN void operator()(auto out, auto in) const { out() = in(I, J, K); }
};
using copy = copy_from<>;

/// Reads its own point and another, with weights that tell them apart.
template <int I = 0, int J = 0, int K = 0>
struct blend {
    STENCIL_FN void operator()(auto out, auto in) const { out() = 0.75 * in(I, J, K) - 0.5 * in() + 0.125; }
};

template <int I = 0, int J = 0, int K = 0>
struct add {
    STENCIL_FN void operator()(auto out, auto first, auto second) const { out() = 0.5 * first() + second(I, J, K); }
};

struct smooth {
    STENCIL_FN void operator()(auto out, auto in) const {
        out() = 0.5 * in() + 0.1 * in(1) + 0.2 * in(-1) + 0.3 * in(0, 1) - 0.1 * in(0, -1);
    }
};

struct increment {
    STENCIL_FN void operator()(auto u) const { u() += 1; }
};

struct copy_if_positive {
    STENCIL_FN void operator()(auto out, auto in) const {
        if (in() > 0) out() = in();
    }
};

/// Too costly to be worth recomputing.
struct costly {
    STENCIL_FN void operator()(auto out, auto in) const { out() = st::sin(in()) + st::cos(in()); }
};

constexpr st::arg<"a"> a{};
constexpr st::arg<"b"> b{};
constexpr st::arg<"c"> c{};
constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr st::temporary<"r"> r{};
constexpr st::temporary<"s"> s{};
constexpr st::temporary<"t"> t{};

constexpr auto first_level = st::interval<0, 1>;
constexpr auto above_first = st::interval<1, st::end>;
constexpr auto inner_levels = st::interval<1, -1>;
constexpr auto below_last = st::interval<0, -1>;
constexpr auto last_level = st::interval<-1, st::end>;

/// A computation of one parallel pass.
template <class... Stages>
constexpr auto in_parallel(Stages... stages) {
    return st::computation(st::parallel(stages...));
}

/// A computation of one stage.
template <class Functor, class... Arguments>
constexpr auto only(Functor functor, Arguments... arguments) {
    return in_parallel(st::stage(functor, arguments...));
}
