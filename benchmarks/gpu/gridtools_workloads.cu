// The workloads that GridTools has too, on the back end of its own that suits each.
#include <gridtools/stencil/gpu.hpp>
#include <gridtools/stencil/gpu_horizontal.hpp>
#include <gridtools/storage/gpu.hpp>

#include "race.hpp"
#include "with_gridtools.hpp"
#include "with_stencil.hpp"
#include "workload.hpp"

namespace bench {
namespace {

namespace gs = gridtools::stencil;

template <kernel Which, class Backend>
workload in_gridtools(grid size, const stencil::backend::cuda& /*ours*/) {
    const auto theirs =
        std::make_shared<peer::with_gridtools<double, Backend, gridtools::storage::gpu, peer::only(Which)>>(size);
    const kernel_info& what = kernels[static_cast<int>(Which)];
    for (unsigned field = 0; field < field_count; ++field) theirs->reset(field_name{field});
    const auto check = [theirs, size, &what](const std::function<void()>& run_once) {
        run_once();
        ours::with_stencil<double, stencil::backend::reference> right(size, layout::native);
        for (unsigned field = 0; field < field_count; ++field) right.reset(field_name{field});
        check_agreement<double>({&right, theirs.get()}, what, size, [] { cudaDeviceSynchronize(); });
    };
    return {1.0 * size.ni * size.nj * size.nk, 8.0 * what.transfers, 1, [theirs] { theirs->run(Which); }, check};
}

}  // namespace

std::vector<workload_maker> gridtools_workloads() {
    return {{"GridTools: copy", in_gridtools<kernel::copy, gs::gpu<>>},
            {"GridTools: laplacian", in_gridtools<kernel::laplacian, gs::gpu<>>},
            {"GridTools: diffusion", in_gridtools<kernel::diffusion, gs::gpu<>>},
            {"GridTools: diffusion, horizontal", in_gridtools<kernel::diffusion, gs::gpu_horizontal<>>},
            {"GridTools: advection", in_gridtools<kernel::advection, gs::gpu<>>}};
}

}  // namespace bench
