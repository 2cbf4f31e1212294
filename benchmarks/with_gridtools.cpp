// GridTools' two CPU back ends, each with its own storage.
#include <gridtools/stencil/cpu_ifirst.hpp>
#include <gridtools/stencil/cpu_kfirst.hpp>
#include <gridtools/storage/cpu_ifirst.hpp>
#include <gridtools/storage/cpu_kfirst.hpp>

#include "with_gridtools.hpp"

template <class T>
bench::contender_ptr bench::make_gridtools_ifirst(grid size) {
    return std::make_unique<peer::with_gridtools<T, gridtools::stencil::cpu_ifirst<>, gridtools::storage::cpu_ifirst>>(
        size);
}
template <class T>
bench::contender_ptr bench::make_gridtools_kfirst(grid size) {
    return std::make_unique<peer::with_gridtools<T, gridtools::stencil::cpu_kfirst<>, gridtools::storage::cpu_kfirst>>(
        size);
}

template bench::contender_ptr bench::make_gridtools_ifirst<double>(grid);
template bench::contender_ptr bench::make_gridtools_kfirst<double>(grid);
#if !defined(__clang_analyzer__)  // One type is enough for clang-tidy.
template bench::contender_ptr bench::make_gridtools_ifirst<float>(grid);
template bench::contender_ptr bench::make_gridtools_kfirst<float>(grid);
#endif
