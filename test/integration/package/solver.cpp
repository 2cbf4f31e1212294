#include <stencil/stencil.hpp>

namespace st = stencil;

struct centred {
    STENCIL_FN void operator()(auto result, auto u) const { result() = (u(1) - u(-1)) / 2; }
};

void differentiate(st::field<double>& slope, const st::field<double>& height) {
    constexpr st::arg<"in"> in{};
    constexpr st::arg<"out"> out{};
    st::run(st::backend::openmp{}, st::computation(st::parallel(st::stage(centred{}, out, in))), out = slope,
            in = height);
}
