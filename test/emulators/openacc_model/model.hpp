// A model of two devices with memory of their own, which g++'s OpenACC runtime loads in place of NVIDIA's. It runs the
// host's version of each loop nest. Their memory starts as garbage, and faults if the host or the other device touches
// it. Queued work is put off until something waits for it.
#pragma once

#include <cstddef>

namespace model {

struct counters {
    std::size_t bytes_in = 0, bytes_out = 0;  ///< Of copies that are larger than the arguments of a launch.
    std::size_t large_allocations = 0;        ///< Likewise.
    std::size_t launches = 0;
    std::size_t bytes_held = 0;
    std::size_t capacity = ~std::size_t{0};  ///< Of both devices together. A test may set it.
};

inline constexpr std::size_t largest_arguments = 4096;

counters& state();

}  // namespace model
