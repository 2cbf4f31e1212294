// The weather kernels as a user would export them, and the same called from C++ on the library's own fields.
#include <stencil/python.hpp>

#include "programs/transport.hpp"
#include "timing.hpp"
#include "weather.hpp"

namespace {

namespace nb = nanobind;
namespace st = stencil;

constexpr st::backend::openmp cpu{};

/// Runs diffusion with no Python in between.
class own_fields {
public:
    own_fields(st::index_t ni, st::index_t nj, st::index_t nk)
        : a_({ni, nj, nk}, st::halo_of(weather::diffusion, weather::in)), b_({ni, nj, nk}), c_({ni, nj, nk}) {
        c_.fill(0.025);
    }

    void take(const nb::ndarray<const double, nb::ndim<3>>& start) {
        const st::shape all = a_.bounds().size;
        st::copy(a_,
                 st::view(start.data(), all, {start.stride(0), start.stride(1), start.stride(2)}).with_halo({2, 2}));
    }

    /// The seconds for so many calls.
    double diffuse(int calls) {
        return bench::seconds_for([&] {
            for (int n = 0; n < calls; ++n)
                st::run(cpu, weather::diffusion, weather::out = b_, weather::in = a_, weather::coeff = c_);
        });
    }

private:
    st::field<double> a_, b_, c_;
};

}  // namespace

NB_MODULE(bench_python, m) {
    st::python::def(m, "diffuse", cpu, weather::diffusion);
    st::python::def(m, "advect", cpu, weather::advection, weather::rate = st::as::number<>);
    st::python::def(m, "transport", cpu, programs::transport::step);
    nb::class_<own_fields>(m, "OwnFields")
        .def(nb::init<st::index_t, st::index_t, st::index_t>())
        .def("take", &own_fields::take)
        .def("diffuse", &own_fields::diffuse);
}
