// Memory at any data place.
#pragma once

#include <cstddef>
#include <utility>

#include "stencil/places/device_runtime.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// Owns memory that is aligned to the place's cache lines, and holds anything.
class memory_block {
public:
    memory_block() = default;

    /// Throws `error`, saying what the memory was for, if the place does not exist or has too little.
    memory_block(data_place place, index_t bytes, const char* purpose) : place_(place) {
        check_bytes(bytes, purpose);
        if (place == data_place::host())
            host_ = host_block(bytes, purpose);
        else
            foreign_ = runtime_for(place).allocate(place, greatest<index_t>(bytes, 1), purpose);
    }
    memory_block(memory_block&& other) noexcept { *this = std::move(other); }
    memory_block& operator=(memory_block&& other) noexcept {
        std::swap(host_, other.host_);
        std::swap(foreign_, other.foreign_);
        std::swap(place_, other.place_);
        return *this;
    }
    ~memory_block() {
        if (foreign_ != nullptr) runtime_if_any(api_of(place_))->release(place_, foreign_);
    }

    std::byte* data() const { return foreign_ != nullptr ? foreign_ : host_.data(); }

private:
    host_block host_;
    std::byte* foreign_ = nullptr;
    data_place place_;
};

}  // namespace stencil::detail
