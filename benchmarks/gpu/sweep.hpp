// Times the CUDA back end's own choices beside others.
#pragma once

#include "contender.hpp"

namespace bench {

/// Prints a line for each workload, for blocks in time, and for graphs. Throws if a result is wrong.
void sweep_options(grid size);

}  // namespace bench
