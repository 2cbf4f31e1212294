// The horizontal diffusion of the COSMO weather model: fourth order, with a limiter that keeps fluxes from running up
// the gradient.
#pragma once

#include <stencil/stencil.hpp>

namespace weather {

namespace st = stencil;

struct laplacian {
    STENCIL_FN void operator()(auto out, auto in) const {
        out() = 4 * in() - (in(1, 0) + in(-1, 0) + in(0, 1) + in(0, -1));
    }
};

template <int I, int J>
struct flux {
    STENCIL_FN void operator()(auto out, auto in, auto lap) const {
        auto f = lap(I, J) - lap();
        out() = st::select(f * (in(I, J) - in()) > 0, 0, f);
    }
};

struct update {
    STENCIL_FN void operator()(auto out, auto in, auto fx, auto fy, auto coeff) const {
        out() = in() - coeff() * (fx() - fx(-1, 0) + fy() - fy(0, -1));
    }
};

constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr st::arg<"coeff"> coeff{};
constexpr st::temporary<"lap"> lap{};
constexpr st::temporary<"fx"> fx{};
constexpr st::temporary<"fy"> fy{};

constexpr auto diffusion = st::computation(st::parallel(  //
    st::stage(laplacian{}, lap, in),                      //
    st::stage(flux<1, 0>{}, fx, in, lap),                 //
    st::stage(flux<0, 1>{}, fy, in, lap),                 //
    st::stage(update{}, out, in, fx, fy, coeff)));

}  // namespace weather
