// A seeded time step of two to eight stages. Each takes star-shaped stencils, of up to four points each way, of inputs
// and of earlier stages.
#pragma once

#include "programs/program.hpp"

namespace programs::random {

struct term {
    int source = 0;  ///< An input, or the number of inputs plus a stage.
    int i = 0, j = 0, k = 0;
};

struct recipe {
    static constexpr int most_stages = 8, most_terms = 3, widest = 8;

    bool in_float = false;
    int inputs = 0, stages = 0;
    term terms[most_stages][most_terms]{};
    int term_count[most_stages]{};
    int powers[most_stages]{};  ///< The degree of a polynomial that it then takes, less one.

    constexpr explicit recipe(std::uint64_t seed) {
        const auto below = [&seed](int limit) {
            for (int round = 0; round < 2; ++round) seed = ((seed ^ seed >> 29) + 1) * 0x9e3779b97f4a7c15;
            return static_cast<int>((seed >> 33) % static_cast<std::uint64_t>(limit));
        };
        in_float = seed % 2 == 0;
        inputs = 1 + below(5), stages = 2 + below(7);
        const bool is_horizontal = below(4) == 0;
        const int radius = 1 << below(3);
        term reach[most_stages]{};
        for (int n = 0; n < stages; ++n) {
            term_count[n] = 1 + below(most_terms);
            powers[n] = below(3) == 0 ? below(16) : 0;
            for (int t = 0; t < term_count[n]; ++t) {
                term& own = terms[n][t];
                own.source = t > 0 ? below(inputs + n) : n == 0 ? 0 : inputs + n - 1;
                const term before = own.source < inputs ? term{} : reach[own.source - inputs];
                const int shape = below(6), far = 1 + below(radius + 1) % radius + (radius == 4 ? below(2) : 0);
                const auto along = [&](int axis, int used, int& total) {
                    const int length = shape == axis || shape > 3 ? std::min({far, 4, widest - used}) : 0;
                    total = std::max(total, used + length);
                    return length;
                };
                own.i = along(0, before.i, reach[n].i), own.j = along(1, before.j, reach[n].j);
                if (!is_horizontal) own.k = along(2, before.k, reach[n].k);
            }
        }
    }
};

template <int Seed>
constexpr recipe recipe_of{Seed};

/// A mean, so that the values stay near 1.
template <int Seed, int Stage>
struct functor {
    STENCIL_FN void operator()(auto result, auto a, auto b, auto c) const {
        constexpr recipe all = recipe_of<Seed>;
        const auto star = [&](auto f, term reach) {
            auto sum = f();
            for (int n = 1; n <= reach.i; ++n) sum += f(n) + f(-n);
            for (int n = 1; n <= reach.j; ++n) sum += f(0, n) + f(0, -n);
            for (int n = 1; n <= reach.k; ++n) sum += f(0, 0, n) + f(0, 0, -n);
            return sum * (1.0 / (1 + 2 * (reach.i + reach.j + reach.k)) / all.term_count[Stage]);
        };
        auto mean = star(a, all.terms[Stage][0]);
        if constexpr (all.term_count[Stage] > 1) mean += star(b, all.terms[Stage][1]);
        if constexpr (all.term_count[Stage] > 2) mean += star(c, all.terms[Stage][2]);
        auto value = mean;
        for (int n = 0; n < all.powers[Stage]; ++n) value = 0.75 + 0.25 * mean * value;
        result() = value;
    }
};

template <char Letter, int N>
constexpr st::detail::name<3> numbered({Letter, static_cast<char>('0' + N), 0});
template <int N>
constexpr st::arg<numbered<'f', N>> input{};
constexpr st::arg<"next"> next{};

template <int Seed, int Source>
constexpr auto name_of() {
    constexpr int stage = Source - recipe_of<Seed>.inputs;
    if constexpr (stage < 0)
        return input<Source>;
    else if constexpr (stage + 1 == recipe_of<Seed>.stages)
        return next;
    else
        return st::temporary<numbered<'t', stage>>{};
}

template <int Seed, int... N>
constexpr auto step_of(std::integer_sequence<int, N...> /*stages*/) {
    constexpr const recipe& all = recipe_of<Seed>;
    return st::computation(st::parallel(
        st::stage(functor<Seed, N>{}, name_of<Seed, all.inputs + N>(), name_of<Seed, all.terms[N][0].source>(),
                  name_of<Seed, all.terms[N][1].source>(), name_of<Seed, all.terms[N][2].source>())...));
}

template <int Seed>
struct model {
    using real = std::conditional_t<recipe_of<Seed>.in_float, float, double>;
    static constexpr auto step = step_of<Seed>(std::make_integer_sequence<int, recipe_of<Seed>.stages>{});

    st::shape size;
    st::field<real> other = noise<real>(size, {recipe::widest, recipe::widest, recipe::widest}, 0);
    std::vector<st::field<real>> inputs = std::vector(std::size_t{recipe_of<Seed>.inputs}, other);

    template <int N>
    auto binding() {
        if constexpr (st::detail::is_among<st::arg<numbered<'f', N>>>(typename decltype(step)::arguments{}))
            return std::tuple{input<N> = inputs[N]};
        else
            return std::tuple{};
    }

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        std::apply(
            [&](const auto&... bindings) {
                st::iterate(how.backend, with_homes<Home>(step), steps, st::rotate(next, input<0>), next = other,
                            bindings..., how.blocks);
            },
            std::tuple_cat(binding<0>(), binding<1>(), binding<2>(), binding<3>(), binding<4>()));
    }
};

}  // namespace programs::random
