// The memory of one device of the model.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "model.hpp"

namespace model {

[[noreturn]] inline void die(const char* reason) {
    std::fprintf(stderr, "The OpenACC model found %s.\n", reason);
    std::abort();
}

/// Each allocation ends at a page that is never accessible, and is itself so only during a copy or a kernel.
class memory {
public:
    void* allocate(std::size_t bytes) {
        if (bytes > state().capacity - state().bytes_held) return nullptr;
        const std::size_t length = (bytes + page - 1) / page * page;
        void* const pages = mmap(nullptr, length + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) return nullptr;
        const block made{static_cast<char*>(pages), length, bytes};
        made.open(true);
        std::memset(pages, 0xDB, length);
        made.open(false);
        state().bytes_held += bytes;
        state().large_allocations += bytes > largest_arguments ? 1 : 0;
        return blocks_.emplace(made.pages + (length - bytes) / 16 * 16, made).first->first;
    }

    void release(void* first) {
        const auto found = blocks_.find(static_cast<char*>(first));
        if (found == blocks_.end()) die("a free of what this device has not allocated");
        state().bytes_held -= found->second.bytes;
        munmap(found->second.pages, found->second.length + page);
        blocks_.erase(found);
    }

    /// `own` is the side that is this device's.
    void copy(void* to, const void* from, std::size_t bytes, const void* own) const {
        auto found = blocks_.upper_bound(static_cast<const char*>(own));
        const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
        if (found == blocks_.begin()) die("a copy outside this device's memory");
        --found;
        if (address(own) + bytes > address(found->first) + found->second.bytes)
            die("a copy beyond the end of an allocation");
        found->second.open(true);
        std::memcpy(to, from, bytes);
        found->second.open(false);
    }

    void open(bool accessible) const {
        for (const auto& [first, each] : blocks_) each.open(accessible);
    }

private:
    static constexpr std::size_t page = 4096;

    struct block {
        char* pages;
        std::size_t length, bytes;

        void open(bool accessible) const { mprotect(pages, length, accessible ? PROT_READ | PROT_WRITE : PROT_NONE); }
    };

    std::map<char*, block, std::less<>> blocks_;
};

}  // namespace model
