// The library for Fortran.
#include <stencil/export.hpp>

#include "computations.hpp"

namespace {

using exported::least, exported::mask, exported::most, exported::profile, exported::total, exported::velocity;
namespace as = stencil::as;
namespace st = stencil;

constexpr st::backend::openmp cpu{};

struct throwing {
    static constexpr st::declaration accessors[] = {{st::intent::out}};
    void operator()(auto /*out*/) const { throw 0; }  // NOLINT(misc-throw-by-value-catch-by-reference)
};

}  // namespace

STENCIL_EXPORT(diffuse, cpu, weather::diffusion, "Fourth order.", st::hint::one_layout);
STENCIL_EXPORT(mix, cpu, exported::mixture, velocity = as::array<st::precision[3]>, mask = as::array<int, st::axes::ij>,
               profile = as::array<st::precision, st::axes::k>, exported::weight = as::number<>, st::hint::one_layout);
STENCIL_EXPORT(measure, cpu, exported::statistics, total = as::sum<>, least = as::min<>, most = as::sum<int>,
               st::precisions<double, float>);
STENCIL_EXPORT(fail, st::backend::reference{}, st::computation(st::parallel(st::stage(throwing{}, exported::out))));
