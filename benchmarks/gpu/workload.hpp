// The programs that are counted without a GPU, and timed on one.
#pragma once

#include <functional>
#include <stencil/backend/cuda/options.hpp>
#include <string>
#include <vector>

#include "contender.hpp"

namespace bench {

/// One program with its arrays on the device.
struct workload {
    double points;           ///< That a run computes, in all its steps.
    double bytes_per_point;  ///< That no implementation of one step can avoid.
    int steps;
    std::function<void()> run;
    /// Before any other run: calls its argument, which runs it once, and throws if that differs from the reference.
    std::function<void(const std::function<void()>&)> check;
};

/// A workload keeps its reference to the back end, whose options may change between runs.
struct workload_maker {
    std::string name;
    workload (*make)(grid, const stencil::backend::cuda&);
};

std::vector<workload_maker> weather_workloads();
std::vector<workload_maker> wave_workloads();
std::vector<workload_maker> other_workloads();
std::vector<workload_maker> gridtools_workloads();

/// In blocks of so many steps; 0 gives no hint.
workload heat(grid size, const stencil::backend::cuda& on, int block, int steps);
/// Acoustic steps with mirrored faces, a source and a receiver.
workload shot(grid size, const stencil::backend::cuda& on, int steps);

inline std::vector<workload_maker> all_workloads() {
    std::vector<workload_maker> all;
    for (const auto& some : {weather_workloads(), wave_workloads(), other_workloads()})
        all.insert(all.end(), some.begin(), some.end());
    return all;
}

}  // namespace bench
