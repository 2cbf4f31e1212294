// The host's memory that the library itself has made present, and what of it must go back.
#pragma once

#include <list>
#include <mutex>
#include <vector>

#include "stencil/backend/openacc/host_array.hpp"

namespace stencil::detail {

/// One entry of OpenACC's present table. Its device must be current.
class mapped_range {
public:
    int holders = 0;

    /// The device's copy starts undefined. `acc_create` would do the same, but ends the program if memory is short.
    mapped_range(int device, const address_range& range, const char* name)
        : device_(device),
          range_(range),
          block_(device, static_cast<index_t>(range.size()), (std::string("the copy of ") + name).c_str(),
                 range.first) {
        acc_map_data(range.start(), block_.first(), range.size());
    }

    int device() const { return device_; }
    const address_range& range() const { return range_; }
    bool is_defined() const { return defined_; }
    /// Whether to assign all of an array is to define this.
    bool is_filled_by(const host_array& array) const { return array.is_solid() && array.range() == range_; }

    void add_member(const host_array& array) { members_.push_back(array); }
    /// Whether an array within the range is more than the gaps of those that it was mapped for.
    bool has(const host_array& array) const {
        return std::ranges::any_of(members_,
                                   [&](const host_array& each) { return each.covers(array) || each.overlaps(array); });
    }

    /// Copies the host's bytes in, unless the device has its own.
    void define() {
        if (!std::exchange(defined_, true)) acc_memcpy_to_device(block_.first(), range_.start(), range_.size());
    }

    /// It must be defined, or filled by the array.
    void note_written(const host_array& array) {
        if (std::ranges::none_of(written_, [&](const host_array& each) { return each.covers(array); }))
            written_.push_back(array);
        defined_ = true;
    }

    void unmap() noexcept {
        openacc_runtime::instance().wait_for_device(device_);
        for (const host_array& array : written_) array.bring_home(execution_place::openacc(device_));
        acc_unmap_data(range_.start());
        block_.free();
    }

private:
    int device_;
    address_range range_;
    device_block block_;
    bool defined_ = false;
    std::vector<host_array> members_, written_;
};

/// All of them. Whoever uses it holds the mutex.
struct mapped_ranges {
    std::mutex mutex;
    std::list<mapped_range> all;

    /// It is never destroyed, as a static mapping may need it at any time.
    STENCIL_DETAIL_ONE_PER_PROGRAM static mapped_ranges& instance();

    /// One that has some of the range, or null.
    mapped_range* find(int device, const address_range& range) {
        for (mapped_range& each : all)
            if (each.device() == device && each.range().meets(range)) return &each;
        return nullptr;
    }

    /// Of a range that is not present as a whole; to map it would end the program. OpenACC answers only for given
    /// bytes, so the caller's own mappings are looked for at the ends, and at even steps between.
    bool is_partly_present(int device, const address_range& range) {
        constexpr std::size_t steps = 256;
        for (std::size_t n = 0; n <= steps; ++n) {
            const std::uintptr_t byte = range.first + (range.size() - 1) * n / steps;
            if (address_range{byte, byte + 1}.is_present()) return true;
        }
        return find(device, range) != nullptr;
    }
};

// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak, so each file may have it.
mapped_ranges& mapped_ranges::instance() {
    static auto* const only = new mapped_ranges;
    return *only;
}

}  // namespace stencil::detail
