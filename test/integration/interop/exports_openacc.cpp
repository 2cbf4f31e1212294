// The library for a Fortran program that has its arrays on an OpenACC device.
#include <stencil/export.hpp>

#include "computations.hpp"

STENCIL_EXPORT(diffuse, stencil::backend::openacc{}, weather::diffusion, stencil::hint::one_layout);
STENCIL_EXPORT(measure, stencil::backend::openacc{.asynchronous = true}, exported::statistics,
               exported::total = stencil::as::sum<>, exported::least = stencil::as::min<>,
               exported::most = stencil::as::sum<int>);
