#include <stencil/stencil.hpp>

namespace st = stencil;

struct add_one {
    STENCIL_FN void operator()(auto u) const { u() += 1; }
};

constexpr st::arg<"level"> level{};

void raise_on_device(st::field<float>& u) {
    st::run(st::backend::openacc{}, st::computation(st::forward(st::stage(add_one{}, level))), level = u);
}
