// Meshes, whole and on one rank, and matrices for PETSc.
#include <stencil/mesh.hpp>
#include <stencil/mesh/partition.hpp>
#include <stencil/mesh/petsc.hpp>
#include <stencil/mpi.hpp>

#include "expect.hpp"

namespace st = stencil;
namespace mesh = stencil::mesh;

namespace {

struct every_access {
    STENCIL_FN void operator()(auto out, auto both, auto least, auto greatest, auto in, auto element, auto k) const {
        mesh::value_of<decltype(in)> sum = 0;
        for (int n = 0; n < in.arity; ++n)
            if (in.has(n)) sum += in(n) + 1;
        out() = sum + element();
        both() = both() + k();
        least() = sum;
        greatest() = sum;
    }
};

struct couple {
    static constexpr bool plain_numbers = true;
    void operator()(auto a) const { a(0, 1) += 3; }
};

constexpr st::backend::reference plainly{};

void columns(const mesh::set& cells) {
    const mesh::extruded_set prisms(cells, {mesh::layer_range{.first = 0, .last = 3}, {0, 1}},
                                    mesh::extrusion::bounded);
    const mesh::extruded_subset lower = prisms.within({0, 2}).over(mesh::subset(cells, {0}));
    mesh::extruded_data<double> out(prisms), both = out, in = out.copied_to(out.place());
    double least = 9, greatest = 0;
    mesh::for_each(plainly, lower, every_access{}, mesh::write(out), mesh::read_write(both), mesh::min(least),
                   mesh::max(greatest), mesh::read(in, mesh::partial_map<2>(mesh::vertical(cells, {-1, 1}))),
                   mesh::element_number, mesh::layer_number);
    expect(least == 1 && greatest == 2 && out(0, 1) == 2 && both.view()(prisms.index(0, 1)) == 1);
    expect(out.on().base() == cells && prisms.size() == 4 && prisms.layers_of(1).last == 1);

    const mesh::extruded_set ring(cells, 3, mesh::extrusion::periodic);
    expect(mesh::extruded_data<double>(ring).columns().size() == stencil::shape{2, 1, 3});
    const mesh::map<1> up = mesh::vertical(cells, {1});
    const mesh::sparsity kept(
        ring, ring, {mesh::coupling(ring.bottom(), up, up), {ring.top(), up, up}, {ring.interior_facets(), up, up}});
    expect(kept.rows() == kept.columns() && kept.row_starts().back() == kept.size() && kept.column_indices()[5] == 5);
}

void matrices(const mesh::map<2>& ends) {
    mesh::matrix<double> a(mesh::sparsity(ends, ends));
    static_assert(decltype(a)::block_rows == 1 && decltype(a)::block_columns == 1);
    a.fill(mesh::matrix<double>::element_type{});
    a.mask_rows(ends.to().range(2, 3), 1, mesh::component{.index = mesh::component::all});
    a.mask_columns(ends.to().range(2, 3));
    mesh::for_each(plainly, ends.from(), couple{}, mesh::increment(a, ends, ends));
    expect(a(0, 1) == 3 && a(1, 2) == 0 && a.copied_to(a.place()).values().size().i == a.sparsity().size());

    Mat theirs = mesh::petsc::create(PETSC_COMM_SELF, a);
    mesh::petsc::add_to(theirs, a);
    PetscScalar entry = 0;
    expect(MatGetValue(theirs, 0, 1, &entry) == 0 && entry == 3 && MatDestroy(&theirs) == 0);
}

void on_ranks(const mesh::set& cells) {
    const mesh::partition parts(st::mpi::ranks{}, {mesh::ownership{.whole = cells, .owners = {0, 0}}});
    mesh::data<float[2]> whole(cells), own(parts.local(cells));
    whole.fill(1);
    whole.trust_ghosts();
    whole.invalidate_ghosts();
    parts.scatter(own, whole);
    own[1](1) += 1;
    parts.gather(whole, own);
    expect(whole[1](1) == 2 && parts.rank() < parts.ranks());

    const mesh::ghost other{.number = 7, .owner = 0};
    const mesh::set made = parts.make_set("made", {other.number}, {});
    expect(made.number(made[0]) == 7 && made.ghosts() == 0 && made.name() == "made");
}

}  // namespace

int main() {
    expect(PetscInitializeNoArguments() == 0);
    const mesh::set cells("cells", 2), vertices("vertices", 3);
    const mesh::map<2> ends(cells, vertices, {0, 1, 1, 2});
    const mesh::partial_map<1> next(cells, cells, {1, mesh::missing});
    expect(mesh::compose(next, ends)(0, 1) == 2 && mesh::join(ends, ends.with_offsets({1, 1})).offset(3) == 1);
    columns(cells);
    matrices(ends);
    on_ranks(cells);
    return PetscFinalize();
}
