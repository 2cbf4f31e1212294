// One diffusion run.
#include <gridtools/stencil/cpu_ifirst.hpp>
#include <gridtools/storage/builder.hpp>
#include <gridtools/storage/cpu_ifirst.hpp>
#include <gridtools/storage/sid.hpp>

#include "gridtools_diffusion.hpp"

double diffuse_with_gridtools() {
    namespace gt = gridtools;
    const auto make =
        gt::storage::builder<gt::storage::cpu_ifirst>.type<double>().dimensions(516, 516, 80).halos(2, 2, 0);
    const auto result = make();
    const gt::halo_descriptor side(2, 2, 2, 513, 516);
    gt::stencil::run(peer::diffusion<double, false>, gt::stencil::cpu_ifirst<>(),
                     gt::stencil::make_grid(side, side, 80), result, make(), make());
    return result->const_host_view()(2, 2, 0);
}
