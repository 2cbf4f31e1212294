#include "with_openacc.hpp"

#include <cstdlib>

#include "with_stencil.hpp"

// A rehearsal asks for the host by name.
bool bench::openacc_finds_gpu() {
    return acc_get_device_type() == acc_device_nvidia || std::getenv("ACC_DEVICE_TYPE") != nullptr;
}

template <class T>
bench::contender_ptr bench::make_stencil_openacc(grid size, const stencil::backend::openacc& backend) {
    return std::make_unique<ours::with_stencil<T, stencil::backend::openacc>>(size, layout::native, backend);
}

template bench::contender_ptr bench::make_stencil_openacc<double>(grid, const stencil::backend::openacc&);
#if !defined(__clang_analyzer__)  // One type is enough for clang-tidy.
template bench::contender_ptr bench::make_stencil_openacc<float>(grid, const stencil::backend::openacc&);
#endif
