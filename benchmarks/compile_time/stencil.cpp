// One diffusion run.
#include "diffusion.hpp"

double diffuse_with_stencil() {
    using namespace weather;
    const st::field<double> u({512, 512, 80}, {2, 2, 0});
    const st::field<double> c({512, 512, 80});
    st::field<double> result({512, 512, 80});
    st::run(st::backend::openmp{}, diffusion, out = result, in = u, coeff = c);
    return result(0, 0, 0);
}
