#include <stencil/stencil.hpp>

#if !defined(_OPENMP)
#error "stencil::openmp must turn OpenMP on for nvcc too"
#endif

namespace st = stencil;

struct add_one {
    STENCIL_FN void operator()(auto u) const { u() += 1; }
};

constexpr st::arg<"level"> level{};
constexpr auto raising = st::computation(st::parallel(st::stage(add_one{}, level)));

void raise_on_host(st::field<float>& u) { st::run(st::backend::openmp{}, raising, level = u); }
void raise_on_device(st::field<float>& u) { st::run(st::backend::cuda{}, raising, level = u); }
