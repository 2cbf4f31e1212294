// Matrices that PETSc multiplies and solves with, on one to three ranks.
#include <petscksp.h>

#include <stencil/mesh/petsc.hpp>

#include "mesh_kernels.hpp"
#include "meshes.hpp"
#include "sample.hpp"
#include "unit/distributed/ranks.hpp"

namespace {

using st::index_t;

constexpr st::backend::reference plainly{};

/// PETSc's vector on the data's own memory.
Vec vector_on(MPI_Comm ranks, auto& data, PetscInt block = 1) {
    Vec made = nullptr;
    VecCreateMPIWithArray(ranks, block, block * static_cast<PetscInt>(data.on().size()), PETSC_DECIDE,
                          data.view().data(), &made);
    return made;
}

TEST_CASE("PETSc solves Laplace's equation, whose solution is linear, with masked rows") {
    const meshes::triangulation square = meshes::unit_square(9);
    const mesh::set cells("cells", std::ssize(square.triangles)), vertices("vertices", std::ssize(square.points));
    const mesh::map<3> whole(cells, vertices, square.triangles);
    test::on_ranks({1, 2, 3}, [&](MPI_Comm ranks) {
        const auto owners = [&](index_t count) {
            return test::listed(count, [&](index_t n) { return n / 7 % test::size_of(ranks); });
        };
        const auto corners =
            mesh::partition(st::mpi::ranks{ranks}, {{cells, owners(cells.size())}, {vertices, owners(vertices.size())}},
                            {whole})
                .local(whole);
        mesh::data<double[2]> xy(corners.to());
        mesh::data<double> given(corners.to()), u(corners.to());
        std::vector<index_t> boundary;
        for (index_t n = 0; n < corners.to().size(); ++n) {
            const auto [x, y, z] = square.points.begin()[corners.to().number(n)];
            xy[0](n) = x;
            xy[1](n) = y;
            if (x * (1 - x) * y * (1 - y) != 0) continue;
            boundary.push_back(n);
            given(n) = 1 + 2 * x - 3 * y;
        }
        mesh::matrix<double> a(mesh::sparsity(corners, corners));
        a.mask_rows(mesh::subset(corners.to(), boundary));
        mesh::for_each(plainly, corners.from(), meshes::stiffness{}, mesh::increment(a, corners, corners),
                       mesh::read(xy, corners));

        Mat matrix = mesh::petsc::create(ranks, a);
        mesh::petsc::add_to(matrix, a);
        MatInfo facts{};
        MatGetInfo(matrix, MAT_GLOBAL_SUM, &facts);
        CHECK(facts.nz_used == mesh::sparsity(whole, whole).size());
        CHECK(facts.mallocs == 0);

        Vec right = vector_on(ranks, given), solution = vector_on(ranks, u);
        KSP solver = nullptr;
        KSPCreate(ranks, &solver);
        KSPSetOperators(solver, matrix, matrix);
        KSPSetTolerances(solver, 1e-13, 0, PETSC_DEFAULT, 1000);
        CHECK(KSPSolve(solver, right, solution) == 0);
        for (index_t n = 0; n < corners.to().size(); ++n)
            CHECK(std::abs(u(n) - (1 + 2 * xy[0](n) - 3 * xy[1](n))) < 1e-9);
        KSPDestroy(&solver);
        VecDestroy(&right);
        VecDestroy(&solution);
        MatDestroy(&matrix);
    });
}

struct coupled {
    STENCIL_FN void operator()(auto a, auto product, auto x, auto cell) const {
        for (int n = 0; n < 2 * 3 * 2 * 3; ++n) {
            const int i = n % 2, j = n / 2 % 3, r = n / 6 % 2, c = n / 12;
            a[r][c](i, j) += cell() + n;
            product[r](i) += (cell() + n) * x[c](j);
        }
    }
};

TEST_CASE("PETSc multiplies by a rectangular matrix of blocks, and keeps square ones") {
    test::on_ranks({1, 3}, [](MPI_Comm ranks) {
        const test::sample whole(2, 100, test::size_of(ranks));
        const mesh::partition parts(st::mpi::ranks{ranks},
                                    {{whole.cells, whole.cell_owners}, {whole.vertices, whole.vertex_owners}},
                                    {whole.corners, whole.neighbours});
        const auto rows = parts.local(whole.neighbours);
        const auto columns = parts.local(whole.corners);
        mesh::matrix<float[2][3]> a(mesh::sparsity(rows, columns));
        test::checked<double[3]> x(columns.to(), 1, {});
        mesh::data<double[2]> right(rows.to()), found(rows.to());
        mesh::for_each(plainly, rows.from(), coupled{}, mesh::increment(a, rows, columns), mesh::increment(right, rows),
                       mesh::read(x.data, columns), mesh::element_number);

        Mat matrix = mesh::petsc::create(ranks, a);
        mesh::petsc::add_to(matrix, a);
        mesh::petsc::add_to(matrix, a);
        Vec in = vector_on(ranks, x.data, 3), out = vector_on(ranks, found, 2);
        CHECK(MatMult(matrix, in, out) == 0);
        for (index_t n = 0; n < 2 * rows.to().size(); ++n) CHECK(found[n % 2](n / 2) == 2 * right[n % 2](n / 2));

        CHECK_REFUSED(mesh::petsc::add_to(matrix, mesh::matrix<float>(a.sparsity())),
                      "Make it with mesh::petsc::create");
        if (parts.ranks() > 1)
            CHECK_REFUSED(mesh::petsc::create(PETSC_COMM_SELF, a), "is on 1 ranks, and 'cells' on 3");
        VecDestroy(&in);
        VecDestroy(&out);
        MatDestroy(&matrix);

        mesh::matrix<double[2][2]> square(mesh::sparsity(columns, columns));
        square.fill(1);
        matrix = mesh::petsc::create(ranks, square);
        mesh::petsc::add_to(matrix, square);
        MatInfo facts{};
        MatGetInfo(matrix, MAT_GLOBAL_SUM, &facts);
        CHECK(facts.nz_used == 4 * mesh::sparsity(whole.corners, whole.corners).size());
        MatDestroy(&matrix);
    });
}

}  // namespace

int main(int argc, char** argv) {
    const st::mpi::session session;
    PetscInitializeNoArguments();
    const int failures = doctest::Context(argc, argv).run();
    PetscFinalize();
    return failures;
}
