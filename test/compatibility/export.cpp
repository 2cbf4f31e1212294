// An export to C and Fortran.
#include <stencil/export.hpp>

#include "exported.hpp"

using namespace kept;

STENCIL_EXPORT(scale, plainly, scaling, in = st::as::array<st::precision, st::axes::i>, by = st::as::number<>,
               sum = st::as::sum<>, least = st::as::min<>, greatest = st::as::max<>, st::precisions<double>,
               st::hint::one_layout, "Scales.");
