// The library on the host.
#include "with_stencil.hpp"

template <class T>
bench::contender_ptr bench::make_stencil(grid size, layout order) {
    return std::make_unique<ours::with_stencil<T, stencil::backend::openmp>>(size, order);
}
template <class T>
bench::contender_ptr bench::make_reference(grid size) {
    return std::make_unique<ours::with_stencil<T, stencil::backend::reference>>(size, layout::native);
}

template bench::contender_ptr bench::make_stencil<double>(grid, layout);
template bench::contender_ptr bench::make_reference<double>(grid);
#if !defined(__clang_analyzer__)  // One type is enough for clang-tidy.
template bench::contender_ptr bench::make_stencil<float>(grid, layout);
template bench::contender_ptr bench::make_reference<float>(grid);
#endif
