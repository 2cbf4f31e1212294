// Horizontal transport after Lin and Rood (1996), with piecewise parabolic fluxes that are one-sided at the edges.
#pragma once

#include "programs/program.hpp"

namespace programs::transport {

// A face has the index of the cell above it. `I` and `J` give the axis.

template <int I, int J>
struct centred {
    STENCIL_FN void operator()(auto face, auto q) const {
        face() = 7.0 / 12 * (q(-I, -J) + q()) - 1.0 / 12 * (q(-2 * I, -2 * J) + q(I, J));
    }
};
template <int I, int J>
struct at_first {
    STENCIL_FN void operator()(auto face, auto q) const { face() = (11 * q() - 7 * q(I, J) + 2 * q(2 * I, 2 * J)) / 6; }
};
template <int I, int J>
struct at_last {
    STENCIL_FN void operator()(auto face, auto q) const { face() = (2 * q() + 5 * q(-I, -J) - q(-2 * I, -2 * J)) / 6; }
};

template <int I, int J>
struct parabola {
    STENCIL_FN void operator()(auto left, auto right, auto face, auto q) const {
        left() = face() - q();
        right() = face(I, J) - q();
    }
};

/// The mean of what crosses a face. Between two extrema it is the upwind cell's.
template <int I, int J>
struct crossing {
    STENCIL_FN void operator()(auto mean, auto q, auto c, auto left, auto right) const {
        const auto smooth = left(-I, -J) * right(-I, -J) < 0 || left() * right() < 0;
        if (c() > 0)
            mean() =
                q(-I, -J) + st::select(smooth, (1 - c()) * (right(-I, -J) - c() * (left(-I, -J) + right(-I, -J))), 0);
        else
            mean() = q() + st::select(smooth, (1 + c()) * (left() + c() * (left() + right())), 0);
    }
};

template <int I, int J>
struct advected {
    STENCIL_FN void operator()(auto result, auto q, auto c, auto mean) const {
        result() = (q() + c() * mean() - c(I, J) * mean(I, J)) / (1 + c() - c(I, J));
    }
};

struct update {
    STENCIL_FN void operator()(auto next, auto q, auto cx, auto cy, auto x1, auto x2, auto y1, auto y2) const {
        next() = q() + 0.5 * (cx() * (x1() + x2()) - cx(1) * (x1(1) + x2(1)) + cy() * (y1() + y2()) -
                              cy(0, 1) * (y1(0, 1) + y2(0, 1)));
    }
};

constexpr st::arg<"next"> next{};
constexpr st::arg<"q"> q{};
constexpr st::arg<"cx"> cx{};
constexpr st::arg<"cy"> cy{};
constexpr st::arg<"mean"> mean{};
constexpr st::temporary<"face"> face{};
constexpr st::temporary<"left"> left{};
constexpr st::temporary<"right"> right{};
constexpr st::temporary<"inner_x"> inner_x{};
constexpr st::temporary<"inner_y"> inner_y{};
constexpr st::temporary<"outer_x"> outer_x{};
constexpr st::temporary<"outer_y"> outer_y{};
constexpr st::temporary<"after_x"> after_x{};
constexpr st::temporary<"after_y"> after_y{};

template <int I, int J>
constexpr auto means(auto courant, auto first, auto last) {
    return st::computation(
        st::parallel(st::stage(centred<I, J>{}, face, q), st::stage(at_first<I, J>{}, face, q).on(first),
                     st::stage(at_last<I, J>{}, face, q).on(last), st::stage(parabola<I, J>{}, left, right, face, q),
                     st::stage(crossing<I, J>{}, mean, q, courant, left, right)));
}
constexpr auto along_x = means<1, 0>(cx, st::interval_i<0, 1>, st::interval_i<-1, st::end>);
constexpr auto along_y = means<0, 1>(cy, st::interval_j<0, 1>, st::interval_j<-1, st::end>);

constexpr auto step = st::computation(
    along_y.rename(mean = inner_y), st::parallel(st::stage(advected<0, 1>{}, after_y, q, cy, inner_y)),
    along_x.rename(mean = outer_x, q = after_y), along_x.rename(mean = inner_x),
    st::parallel(st::stage(advected<1, 0>{}, after_x, q, cx, inner_x)), along_y.rename(mean = outer_y, q = after_x),
    st::parallel(st::stage(update{}, next, q, cx, cy, inner_x, outer_x, inner_y, outer_y)));

struct model {
    static constexpr st::halo width{4, 4};
    st::shape size;
    st::field<double> first = noise<double>(size, width, 0), other = first;
    st::field<double> courant[2]{noise<double>(size, width, 1, 1e-3), noise<double>(size, width, 2, -1e-3)};

    template <home Home = home::automatic>
    void advance(const tuning& how, int steps) {
        st::iterate(how.backend, with_homes<Home>(step), steps, st::rotate(next, q), q = first, next = other,
                    cx = courant[0], cy = courant[1], how.blocks);
    }
};

}  // namespace programs::transport
