// Times the OpenACC back end beside the CUDA one, after checking that the results agree, and sweeps its tiles.
// Arguments, if any, are one size: ni nj nk.
#include <cstdio>
#include <string>

#include "contenders.hpp"
#include "openacc/with_openacc.hpp"
#include "race.hpp"

namespace {

namespace st = stencil;
using bench::kernel;

void wait() {
    st::execution_place::automatic().wait();
    st::execution_place::openacc().wait();
}

/// The options that are tried beside the default.
std::vector<st::backend::openacc> variants_for(kernel which) {
    std::vector<st::backend::openacc> all;
    const bool columns = which == kernel::advection;
    for (const int lanes : {64, 128, 256})
        for (st::index_t i = 32; i <= lanes; i *= 2)
            for (const st::index_t levels : columns ? std::vector{0} : std::vector{2, 8, 32})
                all.push_back({.vector_length = lanes, .tile = {i, 0, levels}});
    return all;
}

template <class T>
void compare(bench::grid size) {
    const std::string name = bench::name_of<T>(size);
    const st::backend::cuda cuda{.asynchronous = true};
    st::backend::openacc options;
    const bench::contender_ptr base = bench::make_stencil_cuda<T>(size, cuda);
    const bench::contender_ptr ours = bench::make_stencil_openacc<T>(size, options);
    for (bench::contender* each : {base.get(), ours.get()})
        for (unsigned field = 0; field < bench::field_count; ++field) each->reset(bench::field_name{field});

    for (const bench::kernel_info& what : bench::kernels) {
        if (what.which == kernel::tracers) continue;
        options = {};
        bench::check_agreement<T>({base.get(), ours.get()}, what, size, wait);

        // A reduction to the host's variable must wait.
        std::vector<st::backend::openacc> tried{{}, {.asynchronous = what.which != kernel::dot}};
        if (what.which > kernel::copy && what.which <= kernel::advection)
            for (const st::backend::openacc& each : variants_for(what.which)) tried.push_back(each);
        std::vector<bench::action> runs{[&] { base->run(what.which); }};
        for (const st::backend::openacc& each : tried)
            runs.emplace_back([&, each] {
                options = each;
                ours->run(what.which);
            });
        const std::vector<double> times = bench::race(runs, 9, wait);

        const auto best = std::min_element(times.begin() + 1, times.end());
        const st::backend::openacc& chosen = tried[static_cast<std::size_t>(best - times.begin() - 1)];
        std::printf("| %s | %s | %.1f | %.2f | %.2f | %.2f | %d lanes, %td x %td x %td |\n", name.c_str(), what.name,
                    1e6 * times[0], times[1] / times[0], times[2] / times[0], *best / times[0], chosen.vector_length,
                    chosen.tile.i, chosen.tile.j, chosen.tile.k);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    // CUDA starts first, so that OpenACC joins its context.
    if (st::device_count() > 0) st::execution_place::device(0).wait();
    if (st::device_count() == 0 || !bench::openacc_finds_gpu()) {
        std::puts("Skipped: there is no GPU for both CUDA and OpenACC");
        return 77;
    }
    std::puts(
        "\nOpenACC's time over CUDA's:\n| Size | Kernel | CUDA, µs | Waiting | Asynchronous | Best | With "
        "|\n|---|---|--:|--:|--:|--:|---|");
    for (const bench::grid size : bench::sizes_from(argc, argv)) {
        compare<double>(size);
        compare<float>(size);
    }
} catch (const std::exception& fault) {
    std::fprintf(stderr, "%s\n", fault.what());
    return 1;
}
