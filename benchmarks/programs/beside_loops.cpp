// Whole programs beside plain OpenMP loops, whose results they must match. Each pair takes turns.
#include <cstdio>
#include <stdexcept>

#include "programs/atmosphere_loops.hpp"
#include "programs/lattice_boltzmann.hpp"
#include "programs/multigrid.hpp"
#include "timing.hpp"

namespace {

namespace lbm = programs::lattice_boltzmann;
using stencil::index_t;

/// A dense cube with a halo of one.
struct cube {
    index_t n, row = n + 2, plane = row * row;
    std::vector<double> values = std::vector<double>(static_cast<std::size_t>(plane * row));

    double* at(index_t j, index_t k) { return values.data() + 1 + (j + 1) * row + (k + 1) * plane; }
};

void check(const char* program, cube& loops, const auto& ours) {
    for (index_t k = 0; k < loops.n; ++k)
        for (index_t j = 0; j < loops.n; ++j)
            for (index_t i = 0; i < loops.n; ++i)
                if (!(std::abs(loops.at(j, k)[i] - ours(i, j, k)) <= 1e-10 * std::abs(ours(i, j, k))))
                    throw std::runtime_error(std::string(program) + " differs from its loops.");
}

void report(const char* work, const std::function<void()>& ours, const std::function<void()>& loops) {
    const double speed = bench::ratio_of(loops, ours, 11);
    std::printf("| %s | %.1f | %.2f |\n", work, 1e3 * bench::seconds_for(ours), speed);
}

void atmosphere() {
    constexpr stencil::shape size{1600, 800, 1};
    programs::atmosphere::model ours(size);
    programs::atmosphere::loops loops(size);
    ours.advance({}, 2);
    loops.advance(), loops.advance();
    for (int n = 0; n < programs::atmosphere::variables; ++n)
        for (index_t j = 0; j < size.j; ++j)
            for (index_t i = 0; i < size.i; ++i)
                if (!(std::abs(loops.value(n, i, j) - ours.now[n](i, j)) < 1e-10))
                    throw std::runtime_error("The atmosphere differs from its loops.");
    report("Atmosphere, a step on 1600 × 800", [&] { ours.advance({}, 1); }, [&] { loops.advance(); });
}

void stream_and_collide(std::vector<cube>& next, std::vector<cube>& now) {
    const index_t n = now[0].n;
#pragma omp parallel for collapse(2)
    for (index_t k = 0; k < n; ++k)
        for (index_t j = 0; j < n; ++j) {
            const double* from[lbm::directions];
            double* to[lbm::directions];
            for (std::size_t q = 0; q < lbm::directions; ++q) {
                from[q] = now[q].at(j - lbm::c[q][1], k - lbm::c[q][2]) - lbm::c[q][0];
                to[q] = next[q].at(j, k);
            }
#if !defined(__clang__)
#pragma GCC ivdep
#endif
            for (index_t i = 0; i < n; ++i) {
                double density = 0, u = 0, v = 0, w = 0;
#pragma GCC unroll 19
                for (int q = 0; q < lbm::directions; ++q) {
                    density += from[q][i];
                    u += lbm::c[q][0] * from[q][i], v += lbm::c[q][1] * from[q][i], w += lbm::c[q][2] * from[q][i];
                }
                u /= density, v /= density, w /= density;
                const double square = u * u + v * v + w * w;
#pragma GCC unroll 19
                for (int q = 0; q < lbm::directions; ++q) {
                    const double along = lbm::c[q][0] * u + lbm::c[q][1] * v + lbm::c[q][2] * w;
                    const double balance =
                        lbm::weight(q) * density * (1 + 3 * along + 4.5 * along * along - 1.5 * square);
                    to[q][i] = from[q][i] + lbm::relaxation * (balance - from[q][i]);
                }
            }
        }
}

void lattice_boltzmann() {
    constexpr int side = 128, steps = 4;
    lbm::model ours({side, side, side});
    std::vector now(lbm::directions, cube{side});
    for (int q = 0; q < lbm::directions; ++q)
        for (int k = -1; k <= side; ++k)
            for (int j = -1; j <= side; ++j)
                for (int i = -1; i <= side; ++i) now.begin()[q].at(j, k)[i] = lbm::initial_value(q, i, j, k);
    std::vector next = now;
    const auto by_loops = [&] {
        for (int n = 0; n < steps; ++n, next.swap(now)) stream_and_collide(next, now);
    };
    by_loops();
    ours.advance({}, steps);
    for (int q = 0; q < lbm::directions; ++q) check("Lattice Boltzmann", now.begin()[q], ours.first[q]);
    report("Lattice Boltzmann, 4 steps on 128³", [&] { ours.advance({}, steps); }, by_loops);
}

class multigrid_loops {
public:
    struct level {
        cube u, f = u, r = u;
    };
    std::vector<level> levels;

    explicit multigrid_loops(int side) {
        for (int n = side; n >= 4; n /= 2) levels.push_back({cube{n}});
        for (int k = 0; k < side; ++k)
            for (int j = 0; j < side; ++j)
                for (int i = 0; i < side; ++i) levels[0].f.at(j, k)[i] = bench::initial_value(0, i, j, k);
    }

    void restrict_residual(std::size_t n) {
        cube& fine = levels[n].r;
        for_rows(levels[n + 1].f, [&](double* parent, index_t j, index_t k) {
            const double *a = fine.at(2 * j, 2 * k), *b = a + fine.row, *c = a + fine.plane, *d = c + fine.row;
            for (index_t i = 0; i < fine.n; i += 2)
                parent[i / 2] = 0.5 * (a[i] + a[i + 1] + b[i] + b[i + 1] + c[i] + c[i + 1] + d[i] + d[i + 1]);
        });
    }

    void prolong(std::size_t n) {
        cube& coarse = levels[n + 1].u;
        for_rows(levels[n].u, [&](double* __restrict child, index_t j, index_t k) {
            const double* const near = coarse.at(j / 2, k / 2);
            const index_t y = (j % 2 * 2 - 1) * coarse.row, z = (k % 2 * 2 - 1) * coarse.plane;
            const auto column = [&](index_t i) {
                return 0.5625 * near[i] + 0.1875 * (near[i + y] + near[i + z]) + 0.0625 * near[i + y + z];
            };
            for (index_t i = 0; i < coarse.n; ++i) {
                child[2 * i] += 0.75 * column(i) + 0.25 * column(i - 1);
                child[2 * i + 1] += 0.75 * column(i) + 0.25 * column(i + 1);
            }
        });
    }

    void cycle(std::size_t n) {
        level& own = levels[n];
        smooth(own);
        if (n + 1 < levels.size()) {
            for_rows(own.r, [&](double* __restrict r, index_t j, index_t k) {
                const double *u = own.u.at(j, k), *f = own.f.at(j, k);
                for (index_t i = 0; i < own.u.n; ++i) r[i] = f[i] + neighbours(own.u, u + i) - 6 * u[i];
            });
            restrict_residual(n);
            std::ranges::fill(levels[n + 1].u.values, 0);
            cycle(n + 1);
            prolong(n);
        }
        smooth(own);
    }

private:
    static void for_rows(cube& grid, const auto& action) {
#pragma omp parallel for collapse(2)
        for (index_t k = 0; k < grid.n; ++k)
            for (index_t j = 0; j < grid.n; ++j) action(grid.at(j, k), j, k);
    }

    static double neighbours(const cube& grid, const double* u) {
        return u[-1] + u[1] + u[-grid.row] + u[grid.row] + u[-grid.plane] + u[grid.plane];
    }

    static void smooth(level& own) {
        for (int colour = 0; colour < 4; ++colour)
            for_rows(own.u, [&](double* u, index_t j, index_t k) {
                const double* const f = own.f.at(j, k);
                for (index_t i = (j + k + colour) % 2; i < own.u.n; i += 2)
                    u[i] = (neighbours(own.u, u + i) + f[i]) * (1.0 / 6);
            });
    }
};

void multigrid() {
    constexpr int side = 256;
    programs::multigrid::model ours({side, side, side});
    multigrid_loops loops(side);
    ours.advance({}, 1);
    loops.cycle(0);
    check("Multigrid", loops.levels[0].u, ours.levels[0].solution);
    report("Multigrid, a cycle on 256³", [&] { ours.advance({}, 1); }, [&] { loops.cycle(0); });
    report("Its finest restriction", [&] { ours.restrict_residual({}, 0); }, [&] { loops.restrict_residual(0); });
    report("Its finest prolongation", [&] { ours.prolong({}, 0); }, [&] { loops.prolong(0); });
}

}  // namespace

int main() try {
    std::puts("| Work, in double | stencil, ms | Speed / plain loops |\n|---|--:|--:|");
    atmosphere();
    lattice_boltzmann();
    multigrid();
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
