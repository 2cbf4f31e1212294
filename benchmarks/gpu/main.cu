// Times the kernels on a GPU beside a copy and GridTools, after checking that the results agree, and sweeps the
// back end's options. Arguments, if any, are one size: ni nj nk.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <stencil/backend/cuda.hpp>
#include <stencil/stencil.hpp>
#include <string>
#include <vector>

#include "contenders.hpp"
#include "race.hpp"
#include "sweep.hpp"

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
        return rows;
    }

private:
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

    action copying() {
        return [this] { st::copy_async(backend_.place, dense_[1], dense_[0]); };
    }

    bench::grid size_;
    std::string name_;
    st::backend::cuda backend_{.place = st::execution_place::stream(nullptr), .asynchronous = true};
    std::vector<st::field<T>> dense_;
    bench::contender_ptr ours_;
    bench::contender_ptr peers_[2];
};

}  // namespace

int main(int argc, char** argv) try {
    if (st::device_count() == 0) {
        std::puts("Skipped: there is no CUDA device");
        return 77;
    }
    std::string rows;
    const std::vector<bench::grid> sizes = bench::sizes_from(argc, argv);
    for (const bench::grid size : sizes) {
        rows += contest<double>(size).compare();
        rows += contest<float>(size).compare();
    }
    std::printf(
        "\n| Size | Kernel | Copy, GB/s | stencil, µs | Share of copy | GridTools, µs | Speed over GridTools |\n"
        "|---|---|--:|--:|--:|--:|--:|\n%s",
        rows.c_str());
    bench::sweep_options(sizes.front());
} catch (const std::exception& fault) {
    std::fprintf(stderr, "%s\n", fault.what());
    return 1;
}
