// The library for C.
#include <stencil/export.hpp>

#include "computations.hpp"

STENCIL_EXPORT(diffuse, stencil::backend::openmp{}, weather::diffusion, stencil::hint::one_layout);
STENCIL_EXPORT(measure, stencil::backend::reference{}, exported::statistics, exported::total = stencil::as::sum<>,
               exported::least = stencil::as::min<>, exported::most = stencil::as::sum<int>,
               stencil::precisions<double, float>);
