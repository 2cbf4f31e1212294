// Heat steps by hand, on raw pointers and full-width vectors: one sweep through memory each, or all in one sweep.
#include <algorithm>
#include <cstring>

#include "padded_arrays.hpp"
#include "solver.hpp"

namespace {

class heat_by_hand : public bench::solver {
public:
    heat_by_hand(bench::grid size, bool blocked) : size_(size), blocked_(blocked), levels_(size, 2, 3, 1) {
        for (int k = 0; k < size.nk; ++k)
            for (int j = 0; j < size.nj; ++j)
                for (int i = 0; i < size.ni; ++i) row(0, j, k)[i] = bench::initial_value(bench::u, i, j, k);
    }

    void advance(int steps) override { blocked_ ? in_one_sweep(steps) : step_by_step(steps); }
    double value(int i, int j, int k) const override { return row(0, j, k)[i]; }

private:
    using pack = double __attribute__((vector_size(bench::vector_bytes)));
    static constexpr int band = 32;

    static pack load(const double* from) {
        pack values;
        std::memcpy(&values, from, sizeof values);
        return values;
    }

    double* row(int step, int j, int k) const { return levels_[step % 2] + j * levels_.sj + k * levels_.sk; }

    void update(int step, int first_row, int last_row, int k) const {
        constexpr long lanes = sizeof(pack) / sizeof(double);
        const long sj = levels_.sj, sk = levels_.sk;
        for (int j = std::max(first_row, 0); j < std::min(last_row, size_.nj); ++j) {
            double* next = row(step + 1, j, k);
            for (const double *u = row(step, j, k), *end = u + size_.ni; u < end; u += lanes, next += lanes) {
                const pack result = 0.4 * load(u) + 0.1 * (load(u + 1) + load(u - 1) + load(u + sj) + load(u - sj) +
                                                           load(u + sk) + load(u - sk));
                std::memcpy(next, &result, sizeof result);
            }
        }
    }

    void step_by_step(int steps) const {
        for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
            for (int j = 0; j < size_.nj; j += band)
                for (int k = 0; k < size_.nk; ++k) update(step, j, j + band, k);
        }
    }

    /// A wave in k passes through bands of rows that narrow with each step, and then through the gaps between them.
    void in_one_sweep(int steps) const {
        for (const bool gaps : {false, true}) {
#pragma omp parallel for schedule(dynamic)
            for (int j = 0; j < size_.nj + band; j += band)
                for (int front = 0; front < size_.nk + steps - 1; ++front)
                    for (int step = std::max(0, front - size_.nk + 1); step < std::min(steps, front + 1); ++step)
                        update(step, gaps ? j - step : j + step, gaps ? j + step : j + band - step, front - step);
        }
    }

    bench::grid size_;
    bool blocked_;
    bench::padded_arrays<double> levels_;
};

}  // namespace

std::unique_ptr<bench::solver> bench::make_heat_by_hand(grid size, bool blocked) {
    return std::make_unique<heat_by_hand>(size, blocked);
}
