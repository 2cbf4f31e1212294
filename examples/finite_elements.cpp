// Poisson's equation on the unit square, with linear elements on triangles. It assembles a matrix, solves by conjugate
// gradients, and checks that the error falls at second order. Usage: finite_elements [FILE.vtk]
#include <cstdio>

#include "mesh_kernels.hpp"
#include "meshes.hpp"

namespace {

namespace st = stencil;
namespace mesh = stencil::mesh;
using std::numbers::pi;

constexpr st::backend::openmp cpu{};

struct exact_solution {
    STENCIL_FN void operator()(auto u, auto f, auto xy) const {
        const auto wave = st::sin(pi * xy[0]()) * st::sin(2 * pi * xy[1]());
        u() = wave;
        f() = 5 * pi * pi * wave;
    }
};

struct clear {
    STENCIL_FN void operator()(auto u) const { u() = 0; }
};

struct dot {
    STENCIL_FN void operator()(auto sum, auto a, auto b) const { sum() += a() * b(); }
};

struct mix {
    STENCIL_FN void operator()(auto u, auto kept, auto v, auto added) const { u() = kept() * u() + added() * v(); }
};

struct squared_error {
    STENCIL_FN void operator()(auto sum, auto xy, auto u, auto exact) const {
        const meshes::sides<mesh::value_of<decltype(xy)>> side(xy);
        for (int n = 0; n < 3; ++n) sum() += side.area / 3 * st::pow(u(n) - exact(n), 2);
    }
};

using vector = mesh::data<double>;

void multiply(vector& result, const mesh::matrix<double>& a, const vector& u) {
    const int *starts = a.sparsity().row_starts().data(), *columns = a.sparsity().column_indices().data();
    const double *values = a.values().data(), *in = u.view().data();
    double* const out = result.view().data();
    for (st::index_t row = 0; row < a.sparsity().rows(); ++row) {
        double sum = 0;
        for (int n = starts[row]; n < starts[row + 1]; ++n) sum += values[n] * in[columns[n]];
        out[row] = sum;
    }
}

/// Conjugate gradients, from zero.
vector solve(const mesh::matrix<double>& a, vector r) {
    const mesh::set& all = r.on();
    const auto product = [&](const vector& x, const vector& y) {
        double sum = 0;
        mesh::for_each(cpu, all, dot{}, mesh::increment(sum), mesh::read(x), mesh::read(y));
        return sum;
    };
    const auto update = [&](vector& x, double kept, const vector& y, double added) {
        mesh::for_each(cpu, all, mix{}, mesh::read_write(x), mesh::read(kept), mesh::read(y), mesh::read(added));
    };
    vector u(all), direction = r, image(all);
    for (double left = product(r, r), goal = 1e-20 * left; left > goal;) {
        multiply(image, a, direction);
        const double length = left / product(direction, image), before = left;
        update(u, 1, direction, length);
        update(r, 1, image, -length);
        left = product(r, r);
        update(direction, left / before, r, 1);
    }
    return u;
}

/// Gives the error in the L2 norm.
double run(int n, const char* path) {
    const meshes::triangulation square = meshes::unit_square(n);
    const mesh::set cells("cells", std::ssize(square.triangles)), vertices("vertices", std::ssize(square.points));
    const mesh::map<3> corners(cells, vertices, square.triangles);

    mesh::data<double[2]> xy(vertices);
    std::vector<int> outer;
    for (int v = 0; const auto& [x, y, z] : square.points) {
        xy[0](v) = x;
        xy[1](v) = y;
        if (x == 0 || x == 1 || y == 0 || y == 1) outer.push_back(v);
        ++v;
    }
    const mesh::subset boundary(vertices, outer);

    // NOLINTNEXTLINE(misc-const-correctness): the loops write them.
    vector exact(vertices), f(vertices), load(vertices), u(vertices);
    mesh::for_each(cpu, vertices, exact_solution{}, mesh::write(exact), mesh::write(f), mesh::read(xy));
    mesh::for_each(cpu, cells, meshes::residual{}, mesh::increment(load, corners), mesh::read(xy, corners),
                   mesh::read(u, corners), mesh::read(f, corners));
    mesh::for_each(cpu, boundary, clear{}, mesh::write(load));

    mesh::matrix<double> a(mesh::sparsity(corners, corners));
    a.mask_rows(boundary);
    a.mask_columns(boundary);
    mesh::for_each(cpu, cells, meshes::stiffness{}, mesh::increment(a, corners, corners), mesh::read(xy, corners));
    u = solve(a, load);

    double error = 0;
    mesh::for_each(cpu, cells, squared_error{}, mesh::increment(error), mesh::read(xy, corners), mesh::read(u, corners),
                   mesh::read(exact, corners));
    if (path != nullptr) meshes::write_vtk(path, square.points, square.triangles, "u", u.view());
    return std::sqrt(error);
}

}  // namespace

int main(int argc, char** argv) try {
    const char* const path = argc > 1 ? argv[1] : "finite_elements.vtk";
    constexpr int finest = 128;
    bool right = true;
    double coarser = run(8, nullptr);
    for (int n = 16; n <= finest; n *= 2) {
        const double error = run(n, n == finest ? path : nullptr), order = std::log2(coarser / error);
        std::printf("%6d triangles: error %.2e, order %.2f\n", 2 * n * n, error, order);
        right = right && std::abs(order - 2) < 0.15;
        coarser = error;
    }
    std::printf("Wrote %s\n", path);
    return right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
