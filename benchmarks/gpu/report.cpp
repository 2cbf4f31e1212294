// Runs each workload's machine code on the executor, checks its results, and prints what it has counted. It fails if a
// count is beyond its bound. Arguments, if any, are the names of the workloads to run.
#include <algorithm>
#include <cstdio>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>

#include "emulators/ptx_executor/executor.hpp"
#include "workload.hpp"

namespace {

/// The executor has two multiprocessors, so each has as much to do as on an H100 with 66 times the plane.
constexpr bench::grid size{128, 64, 80};
constexpr double sector_bytes = 32, lanes = 32, unbounded = std::numeric_limits<double>::infinity();

/// Of a workload. The resources are those of its kernel with the most instructions, and the stack that of any.
struct figures {
    double instructions = 0, registers = 0, stack = 0, shared = 0, warps = 0, in_flight = 0;
    double memory = 0, past_l1 = 0, requested = 0, launches = 0;
};

struct bounds {
    double instructions = unbounded, registers = unbounded, stack = 0, in_flight = 15;
    double memory = unbounded, requested = unbounded, launches = unbounded;
};

/// Each is a target, or where there is none, a little beyond what has been reached. They are for nvcc 13.0.
const std::map<std::string, bounds> targets{{"copy", {.instructions = 12}},
                                            {"laplacian", {.instructions = 22}},
                                            {"diffusion", {.instructions = 66}},
                                            {"advection", {.instructions = 100}},
                                            {"advection, 137 levels", {.instructions = 100}},
                                            {"microphysics", {.in_flight = 0}},
                                            {"acoustic, double", {.instructions = 90, .registers = 96}},
                                            {"acoustic, float", {.instructions = 70, .registers = 96}},
                                            {"damped acoustic, double", {.instructions = 135}},
                                            {"damped acoustic, float", {.instructions = 95}},
                                            {"acoustic shot, float", {.in_flight = 0, .launches = 3}},
                                            {"elastic, float", {.in_flight = 0}},
                                            {"heat, step by step", {.instructions = 36}},
                                            {"heat, 10 steps", {.in_flight = 0, .memory = 0.45}},
                                            {"mesh fluxes", {.in_flight = 0, .requested = 2.5}}};

figures count(const bench::workload& work) {
    executor::kernel_counts().clear();
    work.run();
    cudaDeviceSynchronize();
    figures all;
    double most = 0, trips = 0, awaited = 0;
    const auto real = [](auto number) { return static_cast<double>(number); };
    const double least_sectors = work.points * work.bytes_per_point / sector_bytes;
    for (const auto& [name, own] : executor::kernel_counts()) {
        if (name.find("probe_kernel") != std::string::npos) continue;
        all.instructions += lanes * real(own.warp_instructions) / work.points;
        all.stack = std::max(all.stack, real(own.stack_bytes));
        all.memory += real(own.sectors_from_memory + own.sectors_to_memory) / least_sectors;
        all.past_l1 += real(own.sectors_past_l1) / least_sectors;
        all.requested += real(own.sectors_loaded + own.sectors_stored) / least_sectors;
        all.launches += real(own.launches) / work.steps;
        trips += real(own.round_trips) / own.resident_warps;
        awaited += sector_bytes * real(own.sectors_from_memory);
        if (real(own.warp_instructions) < most) continue;
        most = real(own.warp_instructions);
        all.registers = own.registers;
        all.shared = real(own.shared_bytes) / 1024;
        all.warps = own.resident_warps;
    }
    all.in_flight = awaited / trips / 1024;
    return all;
}

bool is_within(const std::string& name, const figures& found, const bounds& wanted) {
    bool is_met = true;
    const auto require = [&](bool holds, const char* what, double bound) {
        if (!holds) std::fprintf(stderr, "%s misses its bound of %g %s.\n", name.c_str(), bound, what);
        is_met = is_met && holds;
    };
    require(found.instructions <= wanted.instructions, "instructions a point", wanted.instructions);
    require(found.registers <= wanted.registers, "registers", wanted.registers);
    require(found.stack <= wanted.stack, "bytes of stack", wanted.stack);
    require(found.in_flight >= wanted.in_flight, "KiB in flight", wanted.in_flight);
    require(found.memory <= wanted.memory, "times the least bytes", wanted.memory);
    require(found.requested <= wanted.requested, "times the least sectors", wanted.requested);
    require(found.launches <= wanted.launches, "launches a step", wanted.launches);
    return is_met;
}

}  // namespace

int main(int argc, char** argv) try {
    executor::run_machine_code(true);
    const std::vector<std::string> asked(argv + 1, argv + argc);
    std::vector<bench::workload_maker> all = bench::all_workloads();
    for (const bench::workload_maker& each : bench::gridtools_workloads()) all.push_back(each);
    std::erase_if(all, [&](const auto& each) { return !asked.empty() && std::ranges::count(asked, each.name) == 0; });
    if (all.size() < asked.size()) throw std::invalid_argument("Some name is not that of a workload.");

    std::puts(
        "| Workload | Instructions | Registers | Stack | Shared, KiB | Warps | In flight, KiB | Memory | L2 | L1 | "
        "Launches |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    constexpr bool is_held = CUDART_VERSION == 13000;
    bool is_met = true;
    for (const auto& [name, make] : all) {
        const stencil::backend::cuda defaults;
        const bench::workload work = make(size, defaults);
        figures own;
        work.check([&] { own = count(work); });
        std::printf("| %s | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f | %.2f | %.2f | %.2f | %.3g |\n", name.c_str(),
                    own.instructions, own.registers, own.stack, own.shared, own.warps, own.in_flight, own.memory,
                    own.past_l1, own.requested, own.launches);
        std::fflush(stdout);
        if (is_held && targets.contains(name)) is_met = is_within(name, own, targets.at(name)) && is_met;
    }
    if (!is_held) std::puts("The bounds are for nvcc 13.0, so they were skipped.");
    return is_met ? 0 : 1;
} catch (const std::exception& fault) {
    std::fprintf(stderr, "%s\n", fault.what());
    return 1;
}
