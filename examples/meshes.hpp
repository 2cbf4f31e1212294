// Two meshes of triangles, and a writer of files for ParaView.
#pragma once

#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <numbers>
#include <stencil/mesh.hpp>
#include <vector>

namespace meshes {

using point = std::array<double, 3>;
using triangle = std::array<int, 3>;

/// Each triangle's corners go anticlockwise.
struct triangulation {
    std::vector<point> points;
    std::vector<triangle> triangles;
};

/// The unit square in `n` x `n` squares, each cut in two.
inline triangulation unit_square(int n) {
    triangulation square;
    for (int j = 0; j <= n; ++j)
        for (int i = 0; i <= n; ++i) square.points.push_back({1.0 * i / n, 1.0 * j / n, 0});
    for (int j = 0; j < n; ++j)
        for (int i = 0; i < n; ++i) {
            const int below = j * (n + 1) + i, above = below + n + 1;
            square.triangles.push_back({below, below + 1, above + 1});
            square.triangles.push_back({below, above + 1, above});
        }
    return square;
}

inline point on_unit_sphere(const point& p) {
    const double radius = std::hypot(p[0], p[1], p[2]);
    return {p[0] / radius, p[1] / radius, p[2] / radius};
}

/// An icosahedron whose triangles are cut in four, so many times. The four follow one another, so cells that are close
/// mostly have close numbers.
inline triangulation icosahedral_sphere(int refinements) {
    triangulation sphere{{{0, 0, 1}, {0, 0, -1}}, {}};
    for (int n = 0; n < 10; ++n) {
        const double longitude = n * std::numbers::pi / 5;
        sphere.points.push_back(on_unit_sphere({std::cos(longitude), std::sin(longitude), n % 2 == 0 ? 0.5 : -0.5}));
        const int own = 2 + n, next = 2 + (n + 1) % 10, beyond = 2 + (n + 2) % 10;
        sphere.triangles.push_back(n % 2 == 0 ? triangle{own, beyond, 0} : triangle{own, 1, beyond});
        sphere.triangles.push_back(n % 2 == 0 ? triangle{own, next, beyond} : triangle{own, beyond, next});
    }
    for (int level = 0; level < refinements; ++level) {
        std::map<std::pair<int, int>, int> middles;
        const auto middle = [&](int a, int b) {
            const auto [found, is_new] = middles.try_emplace(std::minmax(a, b), sphere.points.size());
            const point p = sphere.points.begin()[a], q = sphere.points.begin()[b];
            if (is_new) sphere.points.push_back(on_unit_sphere({p[0] + q[0], p[1] + q[1], p[2] + q[2]}));
            return found->second;
        };
        for (const auto& [a, b, c] : std::exchange(sphere.triangles, {})) {
            const int ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
            sphere.triangles.insert(sphere.triangles.end(), {{a, ab, ca}, {ab, bc, ca}, {ab, b, bc}, {ca, bc, c}});
        }
    }
    return sphere;
}

/// Going from an edge's first end to its second, its first cell is on the left. On a boundary it has no second.
struct edge_lists {
    std::vector<std::array<int, 2>> ends, cells;
    std::vector<triangle> of_cells;
};

inline edge_lists edges_of(const triangulation& surface) {
    edge_lists edges;
    std::map<std::pair<int, int>, int> numbers;
    for (const triangle& corners : surface.triangles) {
        const auto cell = static_cast<int>(edges.of_cells.size());
        triangle& own = edges.of_cells.emplace_back();
        for (std::size_t n = 0; n < 3; ++n) {
            const int from = corners[n], to = corners[(n + 1) % 3];
            const auto [found, is_new] = numbers.try_emplace(std::minmax(from, to), edges.ends.size());
            own[n] = found->second;
            if (is_new) {
                edges.ends.push_back({from, to});
                edges.cells.push_back({cell, stencil::mesh::missing});
            } else {
                edges.cells.begin()[own[n]][1] = cell;
            }
        }
    }
    return edges;
}

/// Writes triangles or prisms in VTK's legacy format, with a value at each point or else in each cell.
template <std::size_t Corners>
void write_vtk(const std::string& path, const std::vector<point>& points,
               const std::vector<std::array<int, Corners>>& cells, const char* name,
               stencil::view<const double, stencil::axes::i> values) {
    std::ofstream file(path);
    file << "# vtk DataFile Version 3.0\n"
         << name << "\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS " << points.size() << " double\n";
    for (const point& p : points) file << p[0] << ' ' << p[1] << ' ' << p[2] << '\n';
    file << "CELLS " << cells.size() << ' ' << cells.size() * (Corners + 1) << '\n';
    for (const auto& cell : cells) {
        file << Corners;
        for (const int corner : cell) file << ' ' << corner;
        file << '\n';
    }
    file << "CELL_TYPES " << cells.size() << '\n';
    for (std::size_t n = 0; n < cells.size(); ++n) file << (Corners == 3 ? "5\n" : "13\n");
    file << (values.size().i == std::ssize(points) ? "POINT_DATA " : "CELL_DATA ") << values.size().i << "\nSCALARS "
         << name << " double\nLOOKUP_TABLE default\n";
    for (stencil::index_t n = 0; n < values.size().i; ++n) file << values(n) << '\n';
    if (!file.flush()) throw std::runtime_error("Cannot write " + path);
}

}  // namespace meshes
