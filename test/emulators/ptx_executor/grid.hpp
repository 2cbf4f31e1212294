// Runs the warps and blocks of a launch.
#pragma once

#include <memory>

#include "../cuda_simulator/machine.hpp"
#include "program.hpp"

namespace executor {

/// Blocks run one after another, but those of a cooperative launch take turns when they sleep.
simulator::work start_grid(std::shared_ptr<const program> code, const simulator::launch_record& asked,
                           std::vector<std::byte> parameters);

}  // namespace executor
