// Horizontal diffusion in GridTools, shared by the benchmark and the measure of compile time.
#pragma once

#include <gridtools/stencil/cartesian.hpp>

namespace peer {

using gridtools::stencil::execute_parallel;
using gridtools::stencil::extent;
using gridtools::stencil::make_param_list;
using gridtools::stencil::cartesian::in_accessor;
using gridtools::stencil::cartesian::inout_accessor;

struct laplacian {
    using out = inout_accessor<0>;
    using in = in_accessor<1, extent<-1, 1, -1, 1>>;
    using param_list = make_param_list<out, in>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = 4 * at(in()) - (at(in(1, 0)) + at(in(-1, 0)) + at(in(0, 1)) + at(in(0, -1)));
    }
};

template <int I, int J, bool WithIf>
struct flux {
    using out = inout_accessor<0>;
    using in = in_accessor<1, extent<0, I, 0, J>>;
    using lap = in_accessor<2, extent<0, I, 0, J>>;
    using param_list = make_param_list<out, in, lap>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        const auto f = at(lap(I, J)) - at(lap());
        const bool uphill = f * (at(in(I, J)) - at(in())) > 0;
        if constexpr (!WithIf)
            at(out()) = uphill ? 0 : f;
        else if (uphill)
            at(out()) = 0;
        else
            at(out()) = f;
    }
};

struct update {
    using out = inout_accessor<0>;
    using in = in_accessor<1>;
    using fx = in_accessor<2, extent<-1, 0, 0, 0>>;
    using fy = in_accessor<3, extent<0, 0, -1, 0>>;
    using coeff = in_accessor<4>;
    using param_list = make_param_list<out, in, fx, fy, coeff>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        at(out()) = at(in()) - at(coeff()) * (at(fx()) - at(fx(-1, 0)) + at(fy()) - at(fy(0, -1)));
    }
};

template <class T, bool WithIf>
constexpr auto diffusion = [](auto out, auto in, auto coeff) {
    GT_DECLARE_TMP(T, lap, fx, fy);
    return execute_parallel()
        .ij_cached(lap, fx, fy)
        .stage(laplacian(), lap, in)
        .stage(flux<1, 0, WithIf>(), fx, in, lap)
        .stage(flux<0, 1, WithIf>(), fy, in, lap)
        .stage(update(), out, in, fx, fy, coeff);
};

}  // namespace peer
