// V(2, 2) cycles for Poisson's equation on cells, with a red-black smoother. The transfers go through strided views.
#pragma once

#include <array>
#include <vector>

#include "programs/program.hpp"

namespace programs::multigrid {

STENCIL_FN auto neighbours(auto u) { return u(-1) + u(1) + u(0, -1) + u(0, 1) + u(0, 0, -1) + u(0, 0, 1); }

template <int Colour>
struct relax {
    STENCIL_FN void operator()(auto result, auto u, auto f, auto i, auto j, auto k) const {
        result() = st::select(((i() + j() + k()) & 1) == Colour, (neighbours(u) + f()) * (1.0 / 6), u());
    }
};

struct residual_of {
    STENCIL_FN void operator()(auto r, auto u, auto f) const { r() = f() + neighbours(u) - 6 * u(); }
};

/// The mean of the eight children, times the square of the ratio of the spacings.
struct restrict_to {
    STENCIL_FN void operator()(auto parent, auto a, auto b, auto c, auto d, auto e, auto f, auto g, auto h) const {
        parent() = 0.5 * (a() + b() + c() + d() + e() + f() + g() + h());
    }
};

/// Adds the trilinear interpolation to the eight children.
struct prolong_from {
    STENCIL_FN void operator()(auto parent, auto a, auto b, auto c, auto d, auto e, auto f, auto g, auto h) const {
        const auto at = [&](int i, int j, int k) {
            const auto row = [&](int y, int z) { return 0.75 * parent(0, y, z) + 0.25 * parent(i, y, z); };
            const auto plane = [&](int z) { return 0.75 * row(0, z) + 0.25 * row(j, z); };
            return 0.75 * plane(0) + 0.25 * plane(k);
        };
        a() += at(-1, -1, -1), b() += at(1, -1, -1), c() += at(-1, 1, -1), d() += at(1, 1, -1);
        e() += at(-1, -1, 1), f() += at(1, -1, 1), g() += at(-1, 1, 1), h() += at(1, 1, 1);
    }
};

constexpr st::arg<"out"> out{};
constexpr st::arg<"u"> u{};
constexpr st::arg<"f"> f{};
template <int N>
constexpr st::arg<st::detail::name<2>({static_cast<char>('0' + N), 0})> child{};

constexpr auto smoothing =
    st::computation(st::parallel(st::stage(relax<0>{}, out, u, f, st::position_i, st::position_j, st::position_k),
                                 st::stage(relax<1>{}, u, out, f, st::position_i, st::position_j, st::position_k)));
constexpr auto residual = st::computation(st::parallel(st::stage(residual_of{}, out, u, f)));

/// Runs a functor on a coarse cell and its children.
template <class Functor, int... N>
void transfer(const tuning& how, st::field<double>& coarse, st::field<double>& fine,
              std::integer_sequence<int, N...> /*children*/) {
    const auto [i, j, k] = fine.strides();
    const auto every_second = [&](int n) {
        return st::view(&fine(n & 1, n >> 1 & 1, n >> 2), coarse.size(), st::strides{2 * i, 2 * j, 2 * k});
    };
    st::run(how.backend, st::computation(st::parallel(st::stage(Functor{}, u, child<N>...))), u = coarse,
            (child<N> = every_second(N))...);
}

/// The halos stay zero.
struct model {
    struct level {
        st::field<double> solution, source, spare;
    };
    std::vector<level> levels;

    explicit model(st::shape size) {
        for (; size.i >= 4; size = {size.i / 2, size.j / 2, size.k / 2})
            levels.push_back(
                {st::field<double>(size, {1, 1, 1}), noise<double>(size, {}, 0), st::field<double>(size, {1, 1, 1})});
    }

    void restrict_residual(const tuning& how, std::size_t n) {
        transfer<restrict_to>(how, levels[n + 1].source, levels[n].spare, std::make_integer_sequence<int, 8>{});
    }
    void prolong(const tuning& how, std::size_t n) {
        transfer<prolong_from>(how, levels[n + 1].solution, levels[n].solution, std::make_integer_sequence<int, 8>{});
    }

    void cycle(const tuning& how, std::size_t n) {
        level& own = levels[n];
        const auto smooth = [&] {
            st::iterate(how.backend, smoothing, 2, u = own.solution, out = own.spare, f = own.source, how.blocks);
        };
        smooth();
        if (n + 1 < levels.size()) {
            st::run(how.backend, residual, out = own.spare, u = own.solution, f = own.source);
            restrict_residual(how, n);
            levels[n + 1].solution.fill(0);
            cycle(how, n + 1);
            prolong(how, n);
        }
        smooth();
    }

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        for (int n = 0; n < steps; ++n) cycle(how, 0);
    }
};

}  // namespace programs::multigrid
