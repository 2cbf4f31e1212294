// Memory for the kernels that are written by hand.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

#include "contender.hpp"

namespace bench {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

/// Zeroed arrays on huge pages, with padded rows that start on cache lines. The halo in i is one line.
template <class T>
class padded_arrays {
public:
    static constexpr long line = 64 / sizeof(T);
    long sj, sk;

    padded_arrays(grid size, long count, long rows, long levels)
        : sj(size.ni + 3 * line), sk(sj * (size.nj + 2 * rows + 1)) {
        constexpr std::size_t page = 2 << 20;
        const std::size_t bytes = (static_cast<std::size_t>(sk * (size.nk + 4 * levels)) * sizeof(T) / page + 2) * page;
        for (long n = 0; n < count; ++n) {
            void* const memory = blocks_.emplace_back(std::aligned_alloc(page, bytes), std::free).get();
            if (memory == nullptr) throw std::bad_alloc();
            madvise(memory, bytes, MADV_HUGEPAGE);
            std::memset(memory, 0, bytes);
            // Successive arrays start in different cache sets.
            origins_.push_back(static_cast<T*>(memory) + n * 9 * line + levels * sk + rows * sj + line);
        }
    }

    T* operator[](long n) const { return origins_.begin()[n]; }

private:
    std::vector<std::unique_ptr<void, decltype(&std::free)>> blocks_;
    std::vector<T*> origins_;
};

}  // namespace bench
