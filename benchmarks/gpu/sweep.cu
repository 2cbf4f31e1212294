#include <cstdio>
#include <stencil/backend/cuda.hpp>
#include <stencil/stencil.hpp>

#include "race.hpp"
#include "sweep.hpp"
#include "workload.hpp"

namespace bench {
namespace {

namespace st = stencil;
using cuda = st::backend::cuda;

void wait() { st::detail::check(cudaDeviceSynchronize(), "finish a benchmark"); }

/// It has whole tiles and parts of tiles, unless the size that is timed is smaller.
grid size_for_checks(grid size) { return {std::min(size.ni, 70), std::min(size.nj, 36), std::min(size.nk, 12)}; }

void check(const workload& work) { work.check(work.run); }

/// Shared memory holds a sweep's columns, a block's temporaries, or the planes of a wide stencil.
std::vector<cuda> variants_of(const cuda& defaults, bool has_sweeps) {
    std::vector<cuda> all;
    for (const st::index_t i : {32, 64, 128, 256})
        for (st::index_t j = 1; i * j <= 512; j *= 2)
            for (const int levels : has_sweeps ? std::vector{0} : std::vector{2, 8, 32})
                for (const st::shared_memory where : {st::shared_memory::on, st::shared_memory::off}) {
                    cuda& next = all.emplace_back(defaults);
                    next.block = {i, j, 1};
                    next.levels = levels;
                    next.shared_memory = where;
                }
    return all;
}

class sweep {
public:
    explicit sweep(grid size)
        : size_(size),
          dense_(2, st::field<double>({st::index_t{size.ni} * size.nj * size.nk}, {},
                                      defaults.place.affine_data_place())) {}

    /// Prints the default, the best few of many options, and the best without shared memory.
    void blocks_of(const workload_maker& maker) {
        check(maker.make(size_for_checks(size_), backend_));
        const workload work = maker.make(size_, backend_);
        std::printf("%s: default %.2f", maker.name.c_str(), share_of(work, 15));
        std::vector<std::pair<double, cuda>> shares;
        for (const cuda& each : variants_of(defaults, maker.name.starts_with("advection"))) {
            backend_ = each;
            try {
                if (work.steps <= 2) shares.emplace_back(share_of(work, 3), each);
            } catch (const st::error&) {  // It is too large for this kernel.
            }
        }
        backend_ = defaults;
        std::ranges::sort(shares, std::greater(), [](const auto& each) { return each.first; });
        bool has_off = false;
        for (int n = 0; const auto& [share, own] : shares) {
            const bool is_off = own.shared_memory == st::shared_memory::off;
            if (n++ < 3 || (is_off && !has_off))
                std::printf("; %tdx%td, %d levels, %s chip %.2f", own.block.i, own.block.j, own.levels,
                            is_off ? "off" : "on", share);
            has_off = has_off || is_off;
        }
        std::puts("");
    }

    void time_blocks() {
        std::printf("heat, by steps in a block:");
        for (const int block : {0, 1, 3, 5}) {
            check(heat(size_for_checks(size_), backend_, block, 16));
            std::printf(" %s %.2f", block == 0 ? "default" : ("; " + std::to_string(block)).c_str(),
                        share_of(heat(size_, backend_, block, 16), 9));
        }
        std::puts("");
    }

    /// Above some four million points there are none, and the two should be equal.
    void graphs() {
        const cuda without{.place = defaults.place, .asynchronous = true, .graphs = false};
        const int steps = size_.nj < 32 ? 50 : 600;
        check(shot(size_for_checks(size_), backend_, 50));
        std::printf("acoustic shot, speed with graphs over without:");
        for (const int edge : {16, 64, 160, 256}) {
            const grid cube{std::min(edge, size_.ni), std::min(edge, size_.nj), std::min(edge, size_.nj)};
            const std::vector<double> times =
                race({shot(cube, backend_, steps).run, shot(cube, without, steps).run}, 5, wait);
            std::printf(" %dx%dx%d %.2f;", cube.ni, cube.nj, cube.nk, times[1] / times[0]);
            if (edge >= size_.nj) break;
        }
        std::puts("");
    }

private:
    static inline const cuda defaults{.place = st::execution_place::stream(nullptr), .asynchronous = true};

    /// Of a copy's bandwidth.
    double share_of(const workload& work, std::size_t rounds) {
        const std::vector<double> times =
            race({[this] { st::copy_async(defaults.place, dense_[1], dense_[0]); }, work.run}, rounds, wait);
        return work.points * work.bytes_per_point / times[1] /
               (16 * static_cast<double>(dense_[0].size().i) / times[0]);
    }

    grid size_;
    cuda backend_ = defaults;
    std::vector<st::field<double>> dense_;
};

}  // namespace

void sweep_options(grid size) {
    sweep all(size);
    std::printf("\nShare of a copy's bandwidth, on %d x %d x %d:\n", size.ni, size.nj, size.nk);
    for (const workload_maker& each : all_workloads()) all.blocks_of(each);
    all.time_blocks();
    all.graphs();
}

}  // namespace bench
