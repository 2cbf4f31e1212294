// The host's memory: blocks on huge pages, each thread's scratch, and the sizes of the caches.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "stencil/language/error.hpp"
#include "stencil/language/extent.hpp"

namespace stencil::detail {

inline constexpr index_t cache_line = 64;
inline constexpr index_t device_line = 128;
inline constexpr index_t huge_page = index_t{2} << 20;

/// More bytes than any machine has, yet far from overflow.
inline constexpr index_t too_many_bytes = index_t{1} << 56;

constexpr index_t divided_up(index_t n, index_t unit) { return (n + unit - 1) / unit; }
constexpr index_t rounded_up(index_t n, index_t unit) { return divided_up(n, unit) * unit; }

/// The product of two sizes, or `too_many_bytes` if it is more than that.
constexpr index_t capped_product(index_t a, index_t b) {
    index_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? too_many_bytes : least(product, too_many_bytes);
}

/// The bytes from one row to the next. Rows shorter than a line are not padded. On the host, long rows take an odd
/// number of lines, so that those above and below one another do not compete for the same cache sets.
[[gnu::noinline]] constexpr index_t row_pitch(index_t bytes, index_t line = cache_line) {
    if (bytes < line) return bytes;
    const index_t lines = divided_up(bytes, line);
    return (lines < 8 || line != cache_line ? lines : lines | 1) * line;
}

inline void check_bytes(index_t bytes, const char* purpose) {
    if (bytes >= too_many_bytes) fail("%s would be too large to allocate. Check the sizes.", purpose);
}

/// Owns memory that is aligned to a cache line and not yet touched.
class host_block {
public:
    host_block() = default;

    /// Throws `error`, saying what the memory was for, if there is not enough.
    [[gnu::noinline]] host_block(index_t bytes, const char* purpose) {
        const index_t alignment = bytes >= huge_page ? huge_page : cache_line;
        size_ = rounded_up(greatest<index_t>(bytes, 1), alignment);
        check_bytes(bytes, purpose);
        data_ = static_cast<std::byte*>(
            std::aligned_alloc(static_cast<std::size_t>(alignment), static_cast<std::size_t>(size_)));
        if (data_ == nullptr) fail("out of memory: %s needs %td bytes. Use a smaller domain.", purpose, bytes);
#if defined(MADV_HUGEPAGE)
        if (alignment == huge_page) madvise(data_, static_cast<std::size_t>(size_), MADV_HUGEPAGE);
#endif
    }
    host_block(host_block&& other) noexcept { *this = std::move(other); }
    host_block& operator=(host_block&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~host_block() { std::free(data_); }

    std::byte* data() const { return data_; }
    index_t size() const { return size_; }

private:
    std::byte* data_ = nullptr;
    index_t size_ = 0;
};

/// The calling thread's scratch. It only grows, and is freed when the thread ends. The destructor of a static object
/// may still run a computation after that, and then gets a new block.
inline host_block& scratch_block() {
    static thread_local host_block* block = nullptr;
    static thread_local const struct owner {
        ~owner() { delete std::exchange(block, nullptr); }
    } at_exit;
    if (block == nullptr) block = new host_block;
    return *block;
}

/// In bytes, as one core sees them.
struct cache_sizes {
    index_t own = 0;
    index_t shared = 0;
    index_t sharers = 1;  ///< The hardware threads that use the same shared cache.
};

const cache_sizes& host_caches();

/// Replaces those that hwloc knows. Only <stencil/hwloc.hpp> defines it.
STENCIL_DETAIL_ONE_PER_PROGRAM void caches_from_hwloc(cache_sizes& sizes);

/// The bytes that can be had without swapping, or 0 if the system does not say.
index_t available_memory();

}  // namespace stencil::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/places/host_memory.ipp"
#endif
