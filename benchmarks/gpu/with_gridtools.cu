// GridTools' two GPU back ends. The deep chain's overlap is too wide for their blocks.
#include <gridtools/stencil/gpu.hpp>
#include <gridtools/stencil/gpu_horizontal.hpp>
#include <gridtools/storage/gpu.hpp>

#include "contenders.hpp"
#include "with_gridtools.hpp"

template <class T>
bench::contender_ptr bench::make_gridtools_gpu(grid size) {
    return std::make_unique<
        peer::with_gridtools<T, gridtools::stencil::gpu<>, gridtools::storage::gpu, peer::all_but(kernel::deep_chain)>>(
        size);
}
template <class T>
bench::contender_ptr bench::make_gridtools_horizontal(grid size) {
    return std::make_unique<
        peer::with_gridtools<T, gridtools::stencil::gpu_horizontal<>, gridtools::storage::gpu,
                             peer::all_but(kernel::deep_chain, kernel::chain_3d, kernel::advection)>>(size);
}

template bench::contender_ptr bench::make_gridtools_gpu<double>(grid);
template bench::contender_ptr bench::make_gridtools_gpu<float>(grid);
template bench::contender_ptr bench::make_gridtools_horizontal<double>(grid);
template bench::contender_ptr bench::make_gridtools_horizontal<float>(grid);
