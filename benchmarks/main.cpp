// Checks every implementation against the reference back end, times them in random order, and prints one table.
// Takes Google Benchmark's flags; --benchmark_filter matches names such as diffusion/512x512x80/double/stencil.
// A last argument "large" takes ten times the points, in place of the usual settings.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "contender.hpp"

namespace {

using bench::kernel, bench::kernel_info, bench::kernels;

/// A contender that is made when it is first needed, and checked once for each kernel.
struct entrant {
    std::string name;
    std::function<bench::contender_ptr()> make;
    bench::contender_ptr made{};
    std::vector<kernel> checked{};

    bench::contender& get() {
        if (!made) {
            made = make();
            for (unsigned field = 0; field < bench::field_count; ++field) made->reset(bench::field_name{field});
        }
        return *made;
    }
};

/// One size and precision.
struct setting {
    std::string name;
    bench::grid size;
    double tolerance;
    entrant reference;
    std::list<entrant> entrants;
    std::map<kernel, std::vector<double>> expected{};

    double points() const { return static_cast<double>(size.ni) * size.nj * size.nk; }

    /// The result on every edge of the tiles that anyone is likely to use, and on a spread of other rows.
    std::vector<double> outcome(entrant& who, kernel which) const {
        bench::contender& it = who.get();
        it.reset(bench::out);
        it.run(which);
        std::vector<double> values;
        for (int j = 0; j < size.nj; ++j)
            for (int k = 0; k < size.nk; ++k)
                if (k == 0 || k == size.nk - 1 || (j + k) % 7 == 0)
                    for (int i = 0; i < size.ni; ++i) values.push_back(it.result(i, j, k));
        return values;
    }

    /// On a thread that ends, and so frees the reference's scratch.
    void foresee(kernel which) {
        if (!expected.contains(which)) std::jthread([&] { expected[which] = outcome(reference, which); });
    }

    void check(entrant& who, const kernel_info& what) {
        if (std::ranges::count(who.checked, what.which) != 0) return;
        foresee(what.which);
        reference.made.reset();
        const auto close = [this](double a, double b) { return std::abs(a - b) <= tolerance; };
        if (!std::ranges::equal(outcome(who, what.which), expected[what.which], close)) {
            std::fprintf(stderr, "\n%s gives a wrong result for %s at %s.\n", who.name.c_str(), what.name,
                         name.c_str());
            std::exit(1);
        }
        who.checked.push_back(what.which);
    }
};

template <class T>
setting make_setting(bench::grid size, bench::layout order = bench::layout::native, const char* label = "") {
    const std::string name = std::to_string(size.ni) + "x" + std::to_string(size.nj) + "x" + std::to_string(size.nk) +
                             (sizeof(T) == 8 ? "/double" : "/float") + label;
    setting result{
        name, size, sizeof(T) == 8 ? 1e-11 : 1e-3, {"reference", [=] { return bench::make_reference<T>(size); }}, {}};
    result.entrants.push_back({"stencil", [=] { return bench::make_stencil<T>(size, order); }});
    if (order != bench::layout::native) return result;
    if (size.ni % 64 == 0) result.entrants.push_back({"hand", [=] { return bench::make_hand_tuned<T>(size); }});
    result.entrants.push_back({"gridtools_ifirst", [=] { return bench::make_gridtools_ifirst<T>(size); }});
    result.entrants.push_back({"gridtools_kfirst", [=] { return bench::make_gridtools_kfirst<T>(size); }});
    return result;
}

/// Keeps the time of every repetition.
class collector : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs)
            if (run.run_type == Run::RT_Iteration)
                seconds_[run.run_name.function_name].push_back(run.real_accumulated_time /
                                                               static_cast<double>(run.iterations));
    }

    /// The lower quartile, as other work on the host only ever adds time. NaN for what did not run.
    double typical(const std::string& name) {
        std::vector<double>& times = seconds_[name];
        std::ranges::sort(times);
        return times.empty() ? std::nan("") : times[times.size() / 4];
    }

private:
    std::map<std::string, std::vector<double>> seconds_;
};

void print_cell(double value, int width, int digits) {
    if (std::isnan(value))
        std::printf(" %*s |", width, "-");
    else
        std::printf(" %*.*f |", width, digits, value);
}

void print_table(collector& times, const std::list<setting>& settings) {
    std::printf("Lower quartiles of the times, in ms, on %d threads.\n\n", omp_get_max_threads());
    std::puts(
        "| Kernel       | Grid                           |  stencil |  By hand | GridTools | Share of limit | Time / "
        "hand | Speed / GridTools |");
    std::puts(
        "|--------------|--------------------------------|---------:|---------:|----------:|---------------:|----------"
        "--:|------------------:|");
    for (const setting& at : settings)
        for (const kernel_info& what : kernels) {
            const auto time = [&](const char* kernel_name, const char* who) {
                return 1e3 * times.typical(std::string(kernel_name) + "/" + at.name + "/" + who);
            };
            const double ours = time(what.name, "stencil");
            const double hand = time(what.name, "hand");
            const double peer = std::fmin(time(what.name, "gridtools_ifirst"), time(what.name, "gridtools_kfirst"));
            if (std::isnan(ours)) continue;
            const int digits = ours < 0.01 ? 5 : 2;
            std::printf("| %-12s | %-30s |", what.name, at.name.c_str());
            print_cell(ours, 8, digits);
            print_cell(hand, 8, digits);
            print_cell(peer, 9, digits);
            print_cell(time("copy", "hand") / 2 * what.transfers / ours, 14, 2);
            print_cell(ours / hand, 11, 2);
            print_cell(peer / ours, 17, 2);
            std::puts("");
        }
}

void register_all(setting& at, std::size_t kernel_count) {
    const auto calls = static_cast<benchmark::IterationCount>(std::clamp(2e7 / at.points(), 2.0, 5000.0));
    for (std::size_t n = 0; n < kernel_count; ++n)
        for (entrant& who : at.entrants) {
            const kernel_info& what = kernels[n];
            if (what.which >= kernel::edges && who.name != "stencil") continue;
            const auto measure = [&at, &who, &what](benchmark::State& state) {
                at.check(who, what);
                who.get().run(what.which);  // So that each starts with its own fields in the cache.
                for ([[maybe_unused]] auto iteration : state) who.get().run(what.which);
            };
            benchmark::RegisterBenchmark((what.name + ("/" + at.name + "/" + who.name)).c_str(), measure)
                ->Iterations(calls)
                ->UseRealTime();
        }
}

constexpr std::size_t weather_kernels = 4;

void register_usual(std::list<setting>& settings) {
    constexpr bench::grid usual{512, 512, 80};
    constexpr bench::grid small{128, 128, 80};
    constexpr std::size_t all_but_tracers = std::size(kernels) - 1;
    register_all(settings.emplace_back(make_setting<double>(usual)), std::size(kernels));
    register_all(settings.emplace_back(make_setting<float>(usual)), all_but_tracers);
    register_all(settings.emplace_back(make_setting<double>(small)), all_but_tracers);
    register_all(settings.emplace_back(make_setting<float>(small)), all_but_tracers);
    register_all(settings.emplace_back(make_setting<double>({301, 299, 61})), weather_kernels);
    register_all(settings.emplace_back(make_setting<double>(usual, bench::layout::j_contiguous, " j-contiguous")),
                 weather_kernels);
    register_all(settings.emplace_back(make_setting<double>(usual, bench::layout::k_contiguous, " k-contiguous")),
                 weather_kernels);
    register_all(settings.emplace_back(make_setting<double>({4, 4, 4})), weather_kernels);
}

void register_large(std::list<setting>& settings) {
    setting& at = settings.emplace_back(make_setting<float>({1600, 1640, 80}));
    // There is no room for the reference beside the others.
    for (std::size_t n = 0; n < weather_kernels; ++n) at.foresee(kernels[n].which);
    at.reference.made.reset();
    register_all(at, weather_kernels);
}

}  // namespace

int main(int argc, char** argv) {
    std::string defaults[] = {"--benchmark_enable_random_interleaving=true", "--benchmark_repetitions=25"};
    std::vector<char*> flags{argv[0], defaults[0].data(), defaults[1].data()};
    flags.insert(flags.end(), argv + 1, argv + argc);
    const bool is_large = flags.back() == std::string("large");
    if (is_large) flags.pop_back();
    auto count = static_cast<int>(flags.size());
    benchmark::Initialize(&count, flags.data());
    if (benchmark::ReportUnrecognizedArguments(count, flags.data())) return 2;

    std::list<setting> settings;
    if (is_large)
        register_large(settings);
    else
        register_usual(settings);

    collector times;
    if (benchmark::RunSpecifiedBenchmarks(&times) == 0) return 2;
    print_table(times, settings);
}
