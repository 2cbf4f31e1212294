// The heat equation, step by step and blocked in time, and a loop over an extruded mesh.
#include "mesh_kernels.hpp"
#include "meshes.hpp"
#include "on_fields.hpp"
#include "with_stencil.hpp"

namespace bench {
namespace {

namespace mesh = st::mesh;
using cuda = st::backend::cuda;

/// The plane is larger than the others, as the tiles of a block of steps are.
template <int Block, int Steps>
workload wide_heat(grid size, const cuda& on) {
    return heat({2 * size.ni, 2 * size.nj, (size.nk + 1) / 2}, on, Block, Steps);
}

/// Upwind fluxes through the walls of prisms on a sphere.
struct wall_fluxes {
    meshes::edge_lists lists;
    mesh::set cells{"cells", std::ssize(lists.of_cells)}, edges{"edges", std::ssize(lists.ends)};
    mesh::map<2> sides{edges, cells, lists.cells};
    int layers;
    mesh::extruded_set prisms{cells, layers}, walls{edges, layers};
    mesh::extruded_data<double> gain{prisms}, mass{prisms}, flow{walls};

    wall_fluxes(const meshes::triangulation& sphere, int count) : lists(meshes::edges_of(sphere)), layers(count) {
        for (mesh::extruded_data<double>* each : {&mass, &flow}) {
            const auto all = each->view();
            for (int n = 0; n < all.size().i; ++n) all(n) = initial_value(each == &flow, n, 0, 0) - 1;
        }
    }

    void move_to(st::data_place place) {
        for (mesh::extruded_data<double>* each : {&gain, &mass, &flow}) *each = each->copied_to(place);
    }

    void run(const auto& backend) {
        mesh::for_each(backend, walls, meshes::upwind{}, mesh::increment(gain, sides), mesh::read(mass, sides),
                       mesh::read(flow));
    }
};

workload fluxes(grid size, const cuda& on) {
    int refinements = 0;
    while (120 << 2 * refinements <= size.ni * size.nj) ++refinements;
    const meshes::triangulation sphere = meshes::icosahedral_sphere(refinements);
    const auto all = std::make_shared<wall_fluxes>(sphere, size.nk);
    all->move_to(on.place.affine_data_place());
    const auto check = [all, sphere](const std::function<void()>& run_once) {
        wall_fluxes right(sphere, all->layers);
        right.run(st::backend::reference{});
        run_once();
        auto found = all->gain.copied_to(st::data_place::host());
        check_equal(right.gain.view(), found.view());
    };
    // A wall has its flow, and two thirds of a prism's three transfers.
    return {static_cast<double>(all->walls.size()), 3 * sizeof(double), 1, [all, &on] { all->run(on); }, check};
}

}  // namespace

workload heat(grid size, const cuda& on, int block, int steps) {
    const auto program = [=](const auto& backend, auto& f) {
        using weather::in, weather::out;
        st::iterate(backend, st::computation(st::parallel(st::stage(ours::smooth_3d{}, out, in))), steps,
                    st::rotate(out, in), out = f[0], in = f[1], st::hint::time_blocks{block});
    };
    return on_fields(on, noise<double>(size, {1, 1, 1}, {1, 1}), 2, program, steps);
}

std::vector<workload_maker> other_workloads() {
    return {{"heat, step by step", wide_heat<1, 2>}, {"heat, 10 steps", wide_heat<0, 10>}, {"mesh fluxes", fluxes}};
}

}  // namespace bench
