// Watches the heap, and makes it fail. A program that links heap.cpp cannot have the sanitizers.
#pragma once

#include <atomic>
#include <cstddef>

namespace test::heap {

/// A block of at least so many bytes is taken to grow with the problem.
inline constexpr std::size_t large = 8192;

/// The bytes of all blocks so far, and one more for each.
inline std::atomic<std::size_t> allocated{0};
/// The bytes of the large blocks that have not been freed.
inline std::atomic<std::ptrdiff_t> held{0};
/// The most that `held` has been.
inline std::atomic<std::ptrdiff_t> peak{0};
/// Each large block counts it down, and the one that finds it at zero is refused.
inline std::atomic<long> until_failure{-1};

}  // namespace test::heap
