// Each kernel's time in one build of library.cpp over its time in another. The two take turns.
#include <dlfcn.h>

#include <cstdio>
#include <stdexcept>

#include "contender.hpp"
#include "timing.hpp"

namespace {

using maker = bench::contender* (*)(bench::grid, bool);

maker maker_in(const char* file) {
    void* const library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe)
    return reinterpret_cast<maker>(dlsym(library, "make_contender"));
}

/// Where its pages lie changes a kernel's time by several percent, so the fields are made anew a few times.
void compare(maker ours, maker other, bench::grid size, bool in_float) {
    const int calls = 1 + 2'000'000 / (size.ni * size.nj * size.nk);
    std::vector<std::vector<double>> ratios(std::size(bench::kernels));
    for (int round = 0; round < 6; ++round) {
        bench::contender_ptr first, second;
        if (round % 2 == 0) first.reset(ours(size, in_float));
        second.reset(other(size, in_float));
        if (round % 2 != 0) first.reset(ours(size, in_float));
        for (std::size_t n = 0; n < ratios.size(); ++n) {
            const auto with = [&](bench::contender& each) {
                return [&] {
                    for (int call = 0; call < calls; ++call) each.run(bench::kernels[n].which);
                };
            };
            ratios[n].push_back(bench::ratio_of(with(*first), with(*second), 9));
        }
    }
    std::printf("| %d x %d x %d %s |", size.ni, size.nj, size.nk, in_float ? "floats" : "doubles");
    for (const auto& each : ratios) std::printf(" %.2f |", bench::median(each));
    std::puts("");
}

}  // namespace

int main(int count, char** files) try {
    if (count != 3) throw std::runtime_error("Give two builds of library.cpp.");
    std::printf("| Time over the other's |");
    for (const bench::kernel_info& each : bench::kernels) std::printf(" `%s` |", each.name);
    std::printf("\n|---|");
    for (std::size_t n = 0; n < std::size(bench::kernels); ++n) std::printf("--:|");
    std::puts("");
    const maker ours = maker_in(files[1]), other = maker_in(files[2]);
    compare(ours, other, {128, 128, 80}, true);
    compare(ours, other, {512, 512, 80}, false);
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
