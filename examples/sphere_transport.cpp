// Finite-volume transport of a tracer on an icosahedral sphere that is extruded into prisms. A wind that grows with
// height shears a cloud while it mixes upwards. It checks that mass is conserved, and that the cloud goes where the
// wind does. Usage: sphere_transport [FILE.vtk]
#include <cstdio>

#include "mesh_kernels.hpp"
#include "meshes.hpp"

namespace {

namespace st = stencil;
namespace mesh = stencil::mesh;

constexpr st::backend::openmp cpu{};
constexpr int layers = 16, steps = 400;
constexpr double thickness = 0.01, dt = 0.005, diffusivity = 2e-4;

/// In radians for each unit of time, about the z axis.
STENCIL_FN auto spin(auto layer) { return 0.5 + 0.5 * layer / layers; }

struct measure_cell {
    STENCIL_FN void operator()(auto area, auto centre, auto xyz) const {
        mesh::value_of<decltype(xyz)> a[3], b[3], squared = 0;
        for (int d = 0; d < 3; ++d) {
            a[d] = xyz[d](1) - xyz[d](0);
            b[d] = xyz[d](2) - xyz[d](0);
            centre[d]() = (xyz[d](0) + xyz[d](1) + xyz[d](2)) / 3;
        }
        for (int d = 0; d < 3; ++d) squared += st::pow(a[d] * b[(d + 1) % 3] - a[(d + 1) % 3] * b[d], 2);
        area() = st::sqrt(squared) / 2;
    }
};

/// As the difference of a stream function between an edge's ends, the flows out of a cell add up to nothing.
struct wind {
    STENCIL_FN void operator()(auto flow, auto xyz, auto layer) const {
        flow() = spin(layer()) * thickness * (xyz[2](1) - xyz[2](0));
    }
};

struct cloud {
    STENCIL_FN void operator()(auto q, auto centre) const { q() = st::exp(-30 * (1 - centre[0]())); }
};

struct vertical_mixing {
    STENCIL_FN void operator()(auto gain, auto q, auto area) const {
        const auto mass = diffusivity * area() * (q(0) - q(1)) / thickness;
        gain(0) -= mass;
        gain(1) += mass;
    }
};

struct advance {
    STENCIL_FN void operator()(auto q, auto gain, auto area) const {
        q() += dt * gain() / (area() * thickness);
        gain() = 0;
    }
};

struct weigh {
    STENCIL_FN void operator()(auto mass, auto moment, auto turning, auto least, auto q, auto area, auto centre,
                               auto layer) const {
        const auto own = q() * area() * thickness;
        mass() += own;
        moment[0]() += own * centre[0]();
        moment[1]() += own * centre[1]();
        turning() += own * spin(layer());
        least() = q();
    }
};

struct summary {
    double mass = 0, moment[2]{}, turning = 0, least = 1;
};

void write(const char* path, const meshes::triangulation& sphere, const mesh::extruded_data<double>& q) {
    std::vector<meshes::point> points;
    for (const auto& [x, y, z] : sphere.points)
        for (int k = 0; k <= layers; ++k)
            points.push_back({x * (1 + k * thickness), y * (1 + k * thickness), z * (1 + k * thickness)});
    std::vector<std::array<int, 6>> prisms;
    for (const auto& [a, b, c] : sphere.triangles)
        for (int k = 0; k < layers; ++k) {
            const auto at = [k](int vertex) { return vertex * (layers + 1) + k; };
            prisms.push_back({at(a), at(b), at(c), at(a) + 1, at(b) + 1, at(c) + 1});
        }
    meshes::write_vtk(path, points, prisms, "tracer", q.view());
}

}  // namespace

int main(int argc, char** argv) try {
    const meshes::triangulation sphere = meshes::icosahedral_sphere(4);
    const meshes::edge_lists lists = meshes::edges_of(sphere);
    const mesh::set cells("cells", std::ssize(sphere.triangles)), edges("edges", std::ssize(lists.ends)),
        vertices("vertices", std::ssize(sphere.points));
    const mesh::map<3> corners(cells, vertices, sphere.triangles);
    const mesh::map<2> ends(edges, vertices, lists.ends), sides(edges, cells, lists.cells);
    const mesh::map<2> below_and_above = mesh::vertical(cells, {-1, 0});
    const mesh::extruded_set prisms(cells, layers), walls(edges, layers);

    mesh::data<double[3]> xyz(vertices), centre(cells);
    for (int v = 0; const meshes::point& p : sphere.points) {
        for (std::size_t d = 0; d < 3; ++d) xyz[static_cast<int>(d)](v) = p[d];
        ++v;
    }
    mesh::data<double> area(cells);
    mesh::extruded_data<double> q(prisms), gain(prisms), flow(walls);
    mesh::for_each(cpu, cells, measure_cell{}, mesh::write(area), mesh::write(centre), mesh::read(xyz, corners));
    mesh::for_each(cpu, walls, wind{}, mesh::write(flow), mesh::read(xyz, ends), mesh::layer_number);
    mesh::for_each(cpu, prisms.within({0, layers / 2}), cloud{}, mesh::write(q), mesh::read(centre));

    const auto summarise = [&] {
        summary all;
        mesh::for_each(cpu, prisms, weigh{}, mesh::increment(all.mass), mesh::increment(all.moment),
                       mesh::increment(all.turning), mesh::min(all.least), mesh::read(q), mesh::read(area),
                       mesh::read(centre), mesh::layer_number);
        return all;
    };
    const summary first = summarise();
    double turned = 0;
    for (int step = 0; step < steps; ++step) {
        turned += dt * summarise().turning / first.mass;
        mesh::for_each(cpu, walls, meshes::upwind{}, mesh::increment(gain, sides), mesh::read(q, sides),
                       mesh::read(flow));
        mesh::for_each(cpu, prisms.interior_facets(), vertical_mixing{}, mesh::increment(gain, below_and_above),
                       mesh::read(q, below_and_above), mesh::read(area));
        mesh::for_each(cpu, prisms, advance{}, mesh::read_write(q), mesh::read_write(gain), mesh::read(area));
    }

    const summary last = summarise();
    const double drift = std::abs(last.mass / first.mass - 1), longitude = std::atan2(last.moment[1], last.moment[0]);
    const char* const path = argc > 1 ? argv[1] : "sphere_transport.vtk";
    write(path, sphere, q);
    std::printf("%td prisms, %d steps. Mass changed by %.1e of itself.\n", prisms.size(), steps, drift);
    std::printf("The cloud moved %.3f radians, and its wind %.3f.\nWrote %s\n", longitude, turned, path);
    return drift < 1e-12 && last.least >= 0 && std::abs(longitude - turned) < 0.03 ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
