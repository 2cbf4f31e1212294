// Replaces glibc's entry points.
#include "heap.hpp"

#include <malloc.h>

#include <algorithm>

namespace {

using namespace test::heap;

bool is_granted(std::size_t bytes) {
    allocated += bytes + 1;
    return bytes < large || until_failure-- != 0;
}

void* counted(void* block, std::ptrdiff_t sign) {
    if (const std::size_t bytes = malloc_usable_size(block); bytes >= large)
        peak = std::max(peak.load(), held += sign * static_cast<std::ptrdiff_t>(bytes));
    return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);

void* malloc(std::size_t bytes) noexcept { return is_granted(bytes) ? counted(__libc_malloc(bytes), 1) : nullptr; }
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
    return is_granted(bytes) ? counted(__libc_memalign(alignment, bytes), 1) : nullptr;
}
void free(void* block) noexcept { __libc_free(counted(block, -1)); }
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
