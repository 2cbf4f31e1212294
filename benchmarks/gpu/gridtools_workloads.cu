// The workloads that GridTools has too, on the back end of its own that suits each.
#include <gridtools/sid/simple_ptr_holder.hpp>
#include <gridtools/sid/synthetic.hpp>
#include <gridtools/stencil/gpu.hpp>
#include <gridtools/stencil/gpu_horizontal.hpp>
#include <gridtools/storage/gpu.hpp>

#include "on_fields.hpp"
#include "programs/acoustic.hpp"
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

/// nvcc would warn of its unused members in an unnamed namespace.
struct wave {
    using next = peer::inout_accessor<0>;
    using now = peer::in_accessor<1, peer::extent<-4, 4, -4, 4, -4, 4>>;
    using last = peer::in_accessor<2>;
    using m = peer::in_accessor<3>;
    using param_list = peer::make_param_list<next, now, last, m>;

    template <class Eval>
    GT_FUNCTION static void apply(Eval&& at) {
        const auto ring = [&](int r) {
            return at(now(r, 0, 0)) + at(now(-r, 0, 0)) + at(now(0, r, 0)) + at(now(0, -r, 0)) + at(now(0, 0, r)) +
                   at(now(0, 0, -r));
        };
        const double laplacian =
            -205.0 / 24 * at(now()) + 8.0 / 5 * ring(1) - 1.0 / 5 * ring(2) + 8.0 / 315 * ring(3) - 1.0 / 560 * ring(4);
        at(next()) = 2 * at(now()) - at(last()) + at(m()) * laplacian;
    }
};

namespace {

/// All such arrays have the same strides.
auto for_gridtools(st::field<double>& array) {
    namespace sid = gridtools::sid;
    const st::strides steps = array.view().strides();
    return sid::synthetic()
        .set<sid::property::origin>(sid::host_device::simple_ptr_holder<double*>{array.data()})
        .set<sid::property::strides>(gridtools::hymap::keys<gs::dim::i, gs::dim::j, gs::dim::k>::make_values(
            gridtools::integral_constant<int, 1>(), static_cast<int>(steps.j), static_cast<int>(steps.k)))
        .set<sid::property::strides_kind, wave>();
}

workload acoustic(grid size, const st::backend::cuda& on) {
    return on_fields(on, noise<double>(size, {4, 4, 4}, {1, 1, 1, 0.1}), 4,
                     [size]<class Backend>(const Backend& backend, auto& f) {
                         using namespace programs::acoustic;
                         if constexpr (std::is_same_v<Backend, st::backend::reference>)
                             st::run(backend, step<st::axes::ijk>, next = f[0], now = f[1], last = f[2], m = f[3]);
                         else
                             gs::run_single_stage(bench::wave(), gs::gpu<>(), gs::make_grid(size.ni, size.nj, size.nk),
                                                  for_gridtools(f[0]), for_gridtools(f[1]), for_gridtools(f[2]),
                                                  for_gridtools(f[3]));
                     });
}

}  // namespace

std::vector<workload_maker> gridtools_workloads() {
    return {{"GridTools: copy", in_gridtools<kernel::copy, gs::gpu<>>},
            {"GridTools: laplacian", in_gridtools<kernel::laplacian, gs::gpu<>>},
            {"GridTools: diffusion", in_gridtools<kernel::diffusion, gs::gpu<>>},
            {"GridTools: diffusion, horizontal", in_gridtools<kernel::diffusion, gs::gpu_horizontal<>>},
            {"GridTools: advection", in_gridtools<kernel::advection, gs::gpu<>>},
            {"GridTools: acoustic, double", acoustic}};
}

}  // namespace bench
