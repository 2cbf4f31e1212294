// What the benchmark of time stepping needs of a solver. docs/performance.md defines the kernels.
#pragma once

#include <memory>

#include "contender.hpp"

namespace bench {

/// Its halo is zero. Heat starts from `initial_value(u, i, j, k)`.
class solver {
public:
    virtual ~solver() = default;
    virtual void advance(int steps) = 0;
    virtual double value(int i, int j, int k) const = 0;
    /// Copies out one of the fields that a wave goes through.
    virtual void fetch_medium(int /*number*/, float* /*values*/) const {}
};

/// The rows are whole vectors, and the steps of a call are even, and at most 16.
std::unique_ptr<solver> make_heat_by_hand(grid size, bool blocked);

}  // namespace bench
