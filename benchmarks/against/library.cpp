// The kernels of one revision of the library, for main.cpp to load.
#include "with_stencil.hpp"

extern "C" [[gnu::visibility("default")]] bench::contender* make_contender(bench::grid size, bool in_float) {
    using stencil::backend::openmp;
    if (in_float) return new ours::with_stencil<float, openmp>(size, bench::layout::native);
    return new ours::with_stencil<double, openmp>(size, bench::layout::native);
}
