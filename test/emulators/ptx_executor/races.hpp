// Finds accesses of two threads to one byte that nothing orders, whichever of them happened to come first.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

namespace executor {

/// `volatile` counts as atomic. A read-only load goes through a cache that is not kept coherent, so no thread at all
/// may write its bytes while the kernel runs.
enum class access_kind { load, read_only_load, store, atomic_load, atomic_store };

/// For each block, the first of its epochs that is not known to be past. An epoch ends at each barrier.
using vector_clock = std::map<std::uint32_t, std::uint32_t>;

/// What orders one block's accesses after others. Its threads are taken to share what any of them has acquired.
struct block_clock {
    std::uint32_t block = 0, epoch = 0;
    vector_clock acquired{};  ///< At the last fence.
    vector_clock observed{};  ///< By atomic loads, for the next fence to acquire.
    vector_clock released{};  ///< By the last fence, for atomic stores to pass on.

    void fence();
};

class race_detector {
public:
    /// Notes an aligned access, and gives the account of a race that it takes part in, or null.
    const char* note(std::uint64_t address, std::size_t bytes, access_kind kind, unsigned thread, block_clock& clock);

private:
    static constexpr std::size_t page_bytes = 512;

    struct mark {
        std::uint32_t block = 0, epoch = 0;
        std::uint16_t thread = 0;
        bool exists = false, is_atomic = false;
    };

    struct cell {
        mark writer;
        mark readers[2];  ///< The second is the latest that the first does not precede.
        bool read_only = false;
    };

    /// It has a cell for each `grain` bytes, which is the size of its narrowest access so far.
    struct page {
        std::size_t grain = 0;
        std::vector<cell> cells;
    };

    page& page_for(std::uint64_t address, std::size_t bytes);
    static const char* note(cell& own, access_kind kind, const mark& now, const block_clock& clock);

    std::unordered_map<std::uint64_t, page> pages_;
    std::uint64_t last_number_ = 0;
    page* last_ = nullptr;
    std::unordered_map<std::uint64_t, vector_clock> passed_on_;  ///< By the address of an atomic word.
};

}  // namespace executor
