// The build makes the Fortran module `dynamics` of this.
#include <stencil/export.hpp>

#include "../weather.hpp"

STENCIL_EXPORT(diffuse, stencil::backend::openmp{}, weather::diffusion, stencil::hint::one_layout);
