// A Python module that smooths terrain, as a weather model needs it: the ripples go, and the large slopes stay.
#include <stencil/python.hpp>

namespace st = stencil;

struct laplacian {
    STENCIL_FN void operator()(auto out, auto in) const {
        out() = in(1, 0) + in(-1, 0) + in(0, 1) + in(0, -1) - 4 * in();
    }
};

/// Removes the shortest wave in one step, and hardly touches long ones.
struct filter {
    STENCIL_FN void operator()(auto next, auto height, auto lap) const {
        next() = height() - st::call(laplacian{}, lap) / 64;
    }
};

struct square_of_laplacian {
    STENCIL_FN void operator()(auto sum, auto height) const {
        const auto lap = st::call(laplacian{}, height);
        sum() = lap * lap;
    }
};

constexpr st::arg<"height"> height{};
constexpr st::arg<"spare"> spare{};
constexpr st::arg<"sum"> sum{};
constexpr st::temporary<"lap"> lap{};
constexpr auto filtering =
    st::computation(st::parallel(st::stage(laplacian{}, lap, height), st::stage(filter{}, spare, height, lap)));
constexpr auto roughness = st::computation(st::parallel(st::stage(square_of_laplacian{}, sum, height)));
constexpr st::backend::openmp cpu{};

NB_MODULE(terrain, m) {
    st::python::def_iterate(m, "smooth", cpu, filtering, st::rotate(spare, height),
                            st::boundary_conditions(height, st::side::all = st::boundary::mirror));
    st::python::def(m, "roughness", cpu, roughness, sum = st::as::sum<>, "The sum of the squared Laplacian.");
}
