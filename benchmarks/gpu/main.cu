// Times the kernels on a GPU beside a copy and GridTools, after checking that the results agree, and sweeps the
// options of a launch. Arguments, if any, are one size: ni nj nk.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <stencil/backend/cuda.hpp>
#include <stencil/stencil.hpp>
#include <string>
#include <vector>

#include "contenders.hpp"
#include "race.hpp"

namespace {

namespace st = stencil;
using bench::action, bench::kernel, bench::race;

void wait() { st::detail::check(cudaDeviceSynchronize(), "finish a benchmark"); }

/// One size and precision.
template <class T>
class contest {
public:
    explicit contest(bench::grid size)
        : size_(size),
          name_(bench::name_of<T>(size)),
          dense_(2, st::field<T>({st::index_t{size.ni} * size.nj * size.nk}, {}, backend_.place.affine_data_place())),
          ours_(bench::make_stencil_cuda<T>(size, backend_)),
          peers_{bench::make_gridtools_gpu<T>(size), bench::make_gridtools_horizontal<T>(size)} {
        dense_[0].fill(T{1} / 3);
        for (bench::contender* each : {ours_.get(), peers_[0].get(), peers_[1].get()})
            for (unsigned field = 0; field < bench::field_count; ++field) each->reset(bench::field_name{field});
    }

    /// Returns its rows of the table.
    std::string compare() {
        std::string rows;
        for (const bench::kernel_info& what : bench::kernels) {
            if (what.which == kernel::tracers) continue;
            std::vector<bench::contender*> all{ours_.get()};
            for (const bench::contender_ptr& peer : peers_)
                if (peer->offers(what.which)) all.push_back(peer.get());
            bench::check_agreement<T>(all, what, size_, wait);

            std::vector<action> runs;
            for (bench::contender* each : all) runs.emplace_back([each, &what] { each->run(what.which); });
            rows += row_of(what.name, what.transfers, runs);
        }
        return rows + row_of("acoustic", acoustic_transfers, {acoustic_});
    }

    void sweep_all() {
        for (const bench::kernel_info& what : bench::kernels)
            if (what.which > kernel::copy && what.which <= kernel::advection)
                sweep(what.name, what.transfers, [&] { ours_->run(what.which); }, what.which == kernel::advection);
        sweep("acoustic", acoustic_transfers, acoustic_, false);
    }

private:
    static constexpr int acoustic_transfers = 4;

    /// The first of `runs` is the library's, and the others are its peers'.
    std::string row_of(const char* name, int transfers, std::vector<action> runs) {
        runs.insert(runs.begin(), copying());
        const std::vector<double> times = race(runs, 15, wait);
        char against[60] = "- | -";
        if (const auto peer = std::min_element(times.begin() + 2, times.end()); peer != times.end())
            std::snprintf(against, sizeof against, "%.1f | %.2f", 1e6 * *peer, *peer / times[1]);
        char row[200];
        std::snprintf(row, sizeof row, "| %s | %s | %.0f | %.1f | %.2f | %s |\n", name_.c_str(), name,
                      2e-9 * static_cast<double>(dense_[0].size().i) * sizeof(T) / times[0], 1e6 * times[1],
                      transfers * times[0] / (2 * times[1]), against);
        return row;
    }

    /// Prints the share of the copy's bandwidth for the default, and for the best few of many options.
    void sweep(const char* name, int transfers, const action& run, bool columns) {
        std::vector<st::backend::cuda> options{backend_};
        for (const st::index_t i : {32, 64, 128, 256})
            for (st::index_t j = 1; i * j <= 512; j *= 2)
                for (const int variant : columns ? std::vector{0, 1} : std::vector{1, 2, 4, 16}) {
                    st::backend::cuda& next = options.emplace_back(backend_);
                    next.block = {i, j, 1};
                    next.levels = columns ? 0 : variant;
                    if (columns) next.shared_memory = variant == 1 ? st::shared_memory::on : st::shared_memory::off;
                }

        std::vector<std::pair<double, std::size_t>> shares;
        for (std::size_t n = 0; n < options.size(); ++n) {
            backend_ = options[n];
            try {
                const std::vector<double> times = race({copying(), run}, 3, wait);
                shares.emplace_back(transfers * times[0] / (2 * times[1]), n);
            } catch (const st::error&) {
                if (n == 0) throw;  // The others may be too large for this kernel.
            }
        }
        backend_ = options[0];

        std::printf("%s %s: default %.2f", name_.c_str(), name, shares[0].first);
        std::sort(shares.begin() + 1, shares.end(), std::greater());
        for (std::size_t n = 1; n < shares.size() && n <= 4; ++n) {
            const st::backend::cuda& best = options[shares[n].second];
            const std::string variant = !columns ? std::to_string(best.levels) + " levels"
                                        : best.shared_memory == st::shared_memory::on ? "on chip"
                                                                                      : "off chip";
            std::printf("; %tdx%td, %s %.2f", best.block.i, best.block.j, variant.c_str(), shares[n].first);
        }
        std::puts("");
    }

    action copying() {
        return [this] { st::copy_async(backend_.place, dense_[1], dense_[0]); };
    }

    bench::grid size_;
    std::string name_;
    st::backend::cuda backend_{.place = st::execution_place::stream(nullptr), .asynchronous = true};
    std::vector<st::field<T>> dense_;
    bench::contender_ptr ours_;
    bench::contender_ptr peers_[2];
    action acoustic_ = bench::make_acoustic_step<T>(size_, backend_);
};

template <class T>
std::string run_contest(bench::grid size) {
    contest<T> all(size);
    std::string rows = all.compare();
    all.sweep_all();
    return rows;
}

}  // namespace

int main(int argc, char** argv) try {
    if (st::device_count() == 0) {
        std::puts("Skipped: there is no CUDA device");
        return 77;
    }
    std::puts("Share of the copy's bandwidth, by block:");
    std::string rows;
    for (const bench::grid size : bench::sizes_from(argc, argv)) {
        rows += run_contest<double>(size);
        rows += run_contest<float>(size);
    }
    std::printf(
        "\n| Size | Kernel | Copy, GB/s | stencil, µs | Share of copy | GridTools, µs | Speed over GridTools |\n"
        "|---|---|--:|--:|--:|--:|--:|\n%s",
        rows.c_str());
} catch (const std::exception& fault) {
    std::fprintf(stderr, "%s\n", fault.what());
    return 1;
}
