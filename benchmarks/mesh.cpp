// Loops over meshes, beside the same loops by hand and a copy. All take turns in one run, and their results are
// compared.
#include <omp.h>

#include <cstdio>
#include <functional>
#include <random>

#include "contender.hpp"
#include "mesh_kernels.hpp"
#include "meshes.hpp"
#include "timing.hpp"

namespace {

namespace st = stencil;
namespace mesh = stencil::mesh;
using bench::median, bench::seconds_for;
using st::index_t;

constexpr int rounds = 101, most_seconds = 20, layers = 64;

template <class Data>
Data noisy(const auto& set, unsigned seed) {
    Data made(set);
    const auto all = made.view();
    for (int n = 0; n < all.size().i; ++n) all(n) = bench::initial_value(seed, n, 0, 0) - 0.75;
    return made;
}

/// `result` is what both write.
void race(const char* name, st::view<double, st::axes::i> result, double bytes, const std::function<void()>& by_hand,
          const std::function<void(st::backend::openmp)>& loop) {
    const std::span numbers(result.data(), static_cast<std::size_t>(result.size().i));
    const auto outcome = [&](const std::function<void()>& action) {
        std::ranges::fill(numbers, 0);
        action();
        return std::vector(numbers.begin(), numbers.end());
    };
    const std::function<void()> one = [&] { loop({.threads = 1}); }, two = [&] { loop({.threads = 2}); };
    const std::vector right = outcome(by_hand);
    for (const auto& each : {one, two})
        if (!std::ranges::equal(outcome(each), right,
                                [](double a, double b) { return std::abs(a - b) < 1e-9 * (1 + std::abs(b)); }))
            throw st::error(std::string("The results of ") + name + " differ.");

    constexpr bench::grid copied{512, 512, 80};
    static const bench::contender_ptr copier = bench::make_hand_tuned<double>(copied);
    const double copies = bytes / (2.0 * sizeof(double) * copied.ni * copied.nj * copied.nk);
    const double end = omp_get_wtime() + most_seconds;
    std::vector<double> alone, together, over_hand, share;
    for (int round = 0; round < rounds && omp_get_wtime() < end; ++round) {
        // The copy comes before each, so that none finds its data in the cache.
        double limit = 0;
        const auto after_copy = [&](const std::function<void()>& action) {
            limit = copies * seconds_for([] { copier->run(bench::kernel::copy); });
            return seconds_for(action);
        };
        const double hand = after_copy(by_hand);
        alone.push_back(after_copy(one));
        together.push_back(after_copy(two));
        over_hand.push_back(alone.back() / hand);
        share.push_back(limit / together.back());
    }
    // On a shared host, two threads are seldom both undisturbed. So their gain is that of the best times.
    const double best = std::ranges::min(alone);
    std::printf("| %s | %.1f | %.2f | %.2f | %.2f |\n", name, 1e3 * best, median(over_hand),
                best / std::ranges::min(together), median(share));
}

[[gnu::noinline]] void residual_by_hand(index_t cells, const int* corners, const double* xy, const double* u,
                                        const double* f, double* __restrict r) {
    for (index_t cell = 0; cell < cells; ++cell) {
        const index_t a = corners[3 * cell], b = corners[3 * cell + 1], c = corners[3 * cell + 2];
        const double x0 = xy[2 * c] - xy[2 * b], x1 = xy[2 * a] - xy[2 * c], x2 = xy[2 * b] - xy[2 * a];
        const double y0 = xy[2 * c + 1] - xy[2 * b + 1], y1 = xy[2 * a + 1] - xy[2 * c + 1],
                     y2 = xy[2 * b + 1] - xy[2 * a + 1];
        const double area = 0.5 * (x1 * y2 - x2 * y1), scale = 0.25 / area, weight = area * (1.0 / 12),
                     all = f[a] + f[b] + f[c];
        const double x = scale * (x0 * u[a] + x1 * u[b] + x2 * u[c]), y = scale * (y0 * u[a] + y1 * u[b] + y2 * u[c]);
        r[a] += weight * (all + f[a]) - x0 * x - y0 * y;
        r[b] += weight * (all + f[b]) - x1 * x - y1 * y;
        r[c] += weight * (all + f[c]) - x2 * x - y2 * y;
    }
}

/// `slots` has the position of each entry of each cell's matrix.
[[gnu::noinline]] void assemble_by_hand(index_t cells, const int* corners, const int* slots, const double* xy,
                                        double* __restrict values) {
    for (index_t cell = 0; cell < cells; ++cell) {
        const index_t a = corners[3 * cell], b = corners[3 * cell + 1], c = corners[3 * cell + 2];
        const double x[] = {xy[2 * c] - xy[2 * b], xy[2 * a] - xy[2 * c], xy[2 * b] - xy[2 * a]};
        const double y[] = {xy[2 * c + 1] - xy[2 * b + 1], xy[2 * a + 1] - xy[2 * c + 1],
                            xy[2 * b + 1] - xy[2 * a + 1]};
        const double scale = 0.5 / (x[1] * y[2] - x[2] * y[1]);
        for (index_t i = 0; i < 3; ++i)
            for (index_t j = 0; j < 3; ++j) values[slots[9 * cell + 3 * i + j]] += scale * (x[i] * x[j] + y[i] * y[j]);
    }
}

template <int Layers>
[[gnu::noinline]] void upwind_by_hand(index_t edges, const int* sides, const double* q, const double* flow,
                                      double* __restrict gain) {
    for (index_t edge = 0; edge < edges; ++edge) {
        const index_t left = index_t{sides[2 * edge]} * Layers, right = index_t{sides[2 * edge + 1]} * Layers;
#pragma omp simd
        for (index_t k = 0; k < Layers; ++k) {
            const double own = flow[edge * Layers + k], from_left = q[left + k], from_right = q[right + k];
            const double mass = own * (own > 0 ? from_left : from_right);
            gain[left + k] -= mass;
            gain[right + k] += mass;
        }
    }
}

/// A cell's new value, from the flows through its three walls.
struct gather_flows {
    STENCIL_FN void operator()(auto next, auto q, auto around, auto flow, auto weight) const {
        auto sum = q();
        for (int n = 0; n < 3; ++n) {
            const auto out = weight[n]() * flow(n);
            sum -= out * st::select(out > 0, q(), around(n));
        }
        next() = sum;
    }
};

[[gnu::noinline]] void gather_by_hand(index_t cells, const int* neighbours, const int* edges, const double* q,
                                      const double* flow, const double* weight, double* __restrict next) {
    for (index_t cell = 0; cell < cells; ++cell) {
        const double *walls[3], *others[3];
        for (index_t n = 0; n < 3; ++n) {
            walls[n] = flow + index_t{edges[3 * cell + n]} * layers;
            others[n] = q + index_t{neighbours[3 * cell + n]} * layers;
        }
#pragma omp simd
        for (index_t k = 0; k < layers; ++k) {
            const double own = q[cell * layers + k];
            const auto lost = [&](index_t n) {
                const double out = weight[3 * cell + n] * walls[n][k], other = others[n][k];
                return out * (out > 0 ? own : other);
            };
            next[cell * layers + k] = own - lost(0) - lost(1) - lost(2);
        }
    }
}

/// Linear elements on prisms: a mass matrix times a vector, with the triangle's part lumped.
struct prism_mass {
    STENCIL_FN void operator()(auto r, auto u, auto area) const {
        for (int n = 0; n < 6; ++n) r(n) += area() * (2 * u(n) + u((n + 3) % 6));
    }
};

[[gnu::noinline]] void prisms_by_hand(index_t cells, const int* corners, const double* u, const double* area,
                                      double* __restrict r) {
    for (index_t cell = 0; cell < cells; ++cell)
        for (index_t n = 3 * cell; n < 3 * cell + 3; ++n) {
            const index_t first = index_t{corners[n]} * (layers + 1);
            for (index_t k = first; k < first + layers; ++k) r[k] += area[cell] * (2 * u[k] + u[k + 1]);
            for (index_t k = first; k < first + layers; ++k) r[k + 1] += area[cell] * (2 * u[k + 1] + u[k]);
        }
}

double* numbers_of(auto& data) { return data.view().data(); }
double bytes_in(index_t doubles, index_t ints) {
    return 8.0 * static_cast<double>(doubles) + 4.0 * static_cast<double>(ints);
}

void race_triangles(const meshes::triangulation& square, const std::string& suffix) {
    const mesh::set cells("cells", std::ssize(square.triangles)), vertices("vertices", std::ssize(square.points));
    const mesh::map<3> corners(cells, vertices, square.triangles);
    const int* const entries = square.triangles.front().data();
    mesh::data<double[2]> xy(vertices);
    for (int v = 0; v < vertices.size(); ++v)
        for (int d = 0; d < 2; ++d) xy[d](v) = square.points.begin()[v].begin()[d];
    auto u = noisy<mesh::data<double>>(vertices, 1), f = noisy<mesh::data<double>>(vertices, 2);
    mesh::data<double> r(vertices);
    race(("residual" + suffix).c_str(), r.view(), bytes_in(6 * vertices.size(), 3 * cells.size()),
         [&] { residual_by_hand(cells.size(), entries, numbers_of(xy), numbers_of(u), numbers_of(f), numbers_of(r)); },
         [&](auto backend) {
             mesh::for_each(backend, cells, meshes::residual{}, mesh::increment(r, corners), mesh::read(xy, corners),
                            mesh::read(u, corners), mesh::read(f, corners));
         });

    const mesh::sparsity pattern(corners, corners);
    mesh::matrix<double> a(pattern);
    const int *starts = pattern.row_starts().data(), *columns = pattern.column_indices().data();
    std::vector<int> slots;
    for (const meshes::triangle& own : square.triangles)
        for (const int row : own)
            for (const int column : own)
                slots.push_back(
                    static_cast<int>(std::find(columns + starts[row], columns + starts[row + 1], column) - columns));
    race(("assembly" + suffix).c_str(), a.values(),
         bytes_in(2 * vertices.size() + 2 * pattern.size(), 12 * cells.size()),
         [&] { assemble_by_hand(cells.size(), entries, slots.data(), numbers_of(xy), a.values().data()); },
         [&](auto backend) {
             mesh::for_each(backend, cells, meshes::stiffness{}, mesh::increment(a, corners, corners),
                            mesh::read(xy, corners));
         });
}

template <int Layers>
void race_edges(const char* name, const meshes::edge_lists& lists) {
    const mesh::set cells("cells", std::ssize(lists.of_cells)), edges("edges", std::ssize(lists.cells));
    const mesh::map<2> sides(edges, cells, lists.cells);
    const auto extruded = [](const mesh::set& base) {
        if constexpr (Layers == 1)
            return base;
        else
            return mesh::extruded_set(base, Layers);
    };
    const auto volumes = extruded(cells), walls = extruded(edges);
    using data = mesh::data<double, decltype(extruded(cells))>;
    data q = noisy<data>(volumes, 1), flow = noisy<data>(walls, 2), gain(volumes);
    race(
        name, gain.view(), bytes_in(3 * volumes.size() + walls.size(), 2 * edges.size()),
        [&] {
            upwind_by_hand<Layers>(edges.size(), lists.cells.front().data(), numbers_of(q), numbers_of(flow),
                                   numbers_of(gain));
        },
        [&](auto backend) {
            mesh::for_each(backend, walls, meshes::upwind{}, mesh::increment(gain, sides), mesh::read(q, sides),
                           mesh::read(flow));
        });
}

void race_columns(const meshes::triangulation& sphere, const meshes::edge_lists& lists) {
    const mesh::set cells("cells", std::ssize(sphere.triangles)), edges("edges", std::ssize(lists.ends)),
        vertices("vertices", std::ssize(sphere.points));
    std::vector<int> others;
    for (int cell = 0; cell < cells.size(); ++cell)
        for (const int edge : lists.of_cells.begin()[cell])
            others.push_back(lists.cells.begin()[edge][0] + lists.cells.begin()[edge][1] - cell);
    const mesh::map<3> neighbours(cells, cells, others), borders(cells, edges, lists.of_cells),
        corners(cells, vertices, sphere.triangles);
    const mesh::extruded_set prisms(cells, layers), walls(edges, layers), nodes(vertices, layers + 1);
    using data = mesh::extruded_data<double>;
    data q = noisy<data>(prisms, 1), flow = noisy<data>(walls, 2), next(prisms), u = noisy<data>(nodes, 3), r(nodes);
    mesh::data<double[3]> weight(cells);
    for (int n = 0; n < 3 * cells.size(); ++n) weight[n % 3](n / 3) = bench::initial_value(4, n, 0, 0) - 1;
    race(
        "cell fluxes, 64 layers", next.view(),
        bytes_in(2 * prisms.size() + walls.size() + 3 * cells.size(), 6 * cells.size()),
        [&] {
            gather_by_hand(cells.size(), others.data(), lists.of_cells.front().data(), numbers_of(q), numbers_of(flow),
                           numbers_of(weight), numbers_of(next));
        },
        [&](auto backend) {
            mesh::for_each(backend, prisms, gather_flows{}, mesh::write(next), mesh::read(q), mesh::read(q, neighbours),
                           mesh::read(flow, borders), mesh::read(weight));
        });

    auto area = noisy<mesh::data<double>>(cells, 5);
    const mesh::map<6> both = mesh::join(corners, corners.with_offsets({1, 1, 1}));
    race(
        "prisms, 64 layers", r.view(), bytes_in(3 * nodes.size() + cells.size(), 3 * cells.size()),
        [&] {
            prisms_by_hand(cells.size(), sphere.triangles.front().data(), numbers_of(u), numbers_of(area),
                           numbers_of(r));
        },
        [&](auto backend) {
            mesh::for_each(backend, prisms, prism_mass{}, mesh::increment(r, both), mesh::read(u, both),
                           mesh::read(area));
        });
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string_view only = argc > 1 ? argv[1] : "";
    if (argc > 2 || !(only.empty() || only == "flat" || only == "shuffled" || only == "columns"))
        throw st::error("Usage: bench_mesh [flat | shuffled | columns]");
    const auto takes = [only](std::string_view part) { return only.empty() || only == part; };
    omp_set_num_threads(2);
    std::printf(
        "| Loop | One thread, ms | Time / hand | Speed of two threads | Share of limit |\n|---|--:|--:|--:|--:|\n");
    meshes::triangulation square = meshes::unit_square(1500);
    if (takes("flat")) {
        race_triangles(square, "");
        race_edges<1>("edge fluxes", meshes::edges_of(meshes::icosahedral_sphere(8)));
    }
    std::ranges::shuffle(square.triangles, std::mt19937(1));
    if (takes("shuffled")) race_triangles(square, ", shuffled");
    if (!takes("columns")) return 0;
    const meshes::triangulation sphere = meshes::icosahedral_sphere(7);
    const meshes::edge_lists lists = meshes::edges_of(sphere);
    race_edges<layers>("edge fluxes, 64 layers", lists);
    race_columns(sphere, lists);
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
