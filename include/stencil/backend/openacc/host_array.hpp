// An array of the host's that has a copy on a device, and the transfers between the two.
#pragma once

#include <algorithm>

#include "stencil/backend/openacc/runtime.hpp"
#include "stencil/runtime/slot_bytes.hpp"
#include "stencil/runtime/tiles.hpp"

namespace stencil::detail {

struct address_range {
    std::uintptr_t first = 0, last = 0;

    void* start() const { return reinterpret_cast<void*>(first); }
    std::size_t size() const { return last - first; }
    bool holds(const address_range& part) const { return first <= part.first && part.last <= last; }
    bool meets(const address_range& other) const { return first < other.last && other.first < last; }
    bool is_present() const { return acc_is_present(start(), size()) != 0; }
    /// What to add to an address here to get the device's. It must be present.
    std::uintptr_t shift() const { return reinterpret_cast<std::uintptr_t>(acc_deviceptr(start())) - first; }

    friend bool operator==(const address_range&, const address_range&) = default;
};

/// The elements are counted from the one with the lowest indices, so that equal ones compare equal.
class host_array {
public:
    /// If it is `padded`, the bytes between its elements are nobody else's.
    host_array(const byte_array& elements, bool padded) : bytes_(elements) {
        const span all = byte_span(elements);
        range_ = {elements.origin + static_cast<std::uintptr_t>(all.lower),
                  elements.origin + static_cast<std::uintptr_t>(all.upper)};
        for (int n = 0; n < bytes_.rank; ++n) {
            auto& [step, indices] = bytes_.dimensions[n];
            bytes_.origin += static_cast<std::uintptr_t>(step * indices.lower);
            indices = {0, indices.size()};
        }
        index_t dense = bytes_.element;
        for (const auto& [step, indices] : bytes_) dense = capped_product(dense, indices.upper);
        solid_ = padded || (dense == all.size() && !overlaps_itself(bytes_));
    }

    /// From its lowest byte to its highest.
    const address_range& range() const { return range_; }
    std::size_t element() const { return static_cast<std::size_t>(bytes_.element); }
    /// Whether all of that is its own.
    bool is_solid() const { return solid_; }

    bool overlaps(const host_array& other) const { return overlap(bytes_, other.bytes_); }

    bool covers(const host_array& other) const {
        const auto alike = [](const auto& a, const auto& b) { return a.step == b.step && a.range == b.range; };
        return solid_ ? range_.holds(other.range_)
                      : range_ == other.range_ && bytes_.element == other.bytes_.element &&
                            std::ranges::equal(bytes_, other.bytes_, alike);
    }

    /// Copies the elements, and nothing that is between them. The device must be current. Unless `waits`, a copy that
    /// needs no packing is only queued.
    void update(const execution_place& place, bool to_host, bool waits) const {
        const data_place device = place.affine_data_place();
        for_each_part(to_host, [&](const strided_copy& work) {
            if (suits_copy_engine(work, openacc_api))
                return openacc_runtime::instance().copy_rows(queue_of(place), work, to_host);
            place.wait();
            transfer(work, to_host ? data_place::host() : device, to_host ? device : data_place::host());
        });
        if (waits) place.wait();
    }

    /// Likewise to the host, but it cannot fail: without the memory to pack the elements, they go one by one.
    void bring_home(const execution_place& place) const noexcept {
        try {
            update(place, true, true);
        } catch (const std::exception&) {
            for_each_part(true, [](const strided_copy& work) {
                for (index_t n = 0; n < work.size.i * work.size.j * work.size.k; ++n) {
                    const position at = tiling{{}, work.size}.first_point(n);
                    const std::uintptr_t offset = cursor{0, work.to_steps}.address(at.i, at.j, at.k);
                    acc_memcpy_from_device(reinterpret_cast<void*>(work.to + offset),
                                           reinterpret_cast<void*>(work.from + offset),
                                           static_cast<std::size_t>(work.element));
                }
            });
        }
    }

private:
    /// Calls `action(strided_copy)` for all of a solid array, or else for each component.
    void for_each_part(bool to_host, auto action) const {
        const std::uintptr_t shift = range_.shift();
        if (shift == 0) return;  // The device shares the host's memory.
        const auto part = [&](std::uintptr_t first, const strides& steps, const shape& size, index_t element) {
            action(in_memory_order(
                {first + (to_host ? 0 : shift), first + (to_host ? shift : 0), steps, steps, size, element}));
        };
        if (solid_) return part(range_.first, {1}, {static_cast<index_t>(range_.size())}, 1);

        const auto* const axes = bytes_.dimensions;
        index_t components = 1;
        for (int d = 3; d < bytes_.rank; ++d) components *= axes[d].range.upper;
        for (index_t n = 0; n < components; ++n) {
            index_t offset = 0;
            index_t rest = n;
            for (int d = 3; d < bytes_.rank; rest /= axes[d++].range.upper)
                offset += rest % axes[d].range.upper * axes[d].step;
            part(bytes_.origin + static_cast<std::uintptr_t>(offset), {axes[0].step, axes[1].step, axes[2].step},
                 {axes[0].range.upper, axes[1].range.upper, axes[2].range.upper}, bytes_.element);
        }
    }

    byte_array bytes_;
    address_range range_;
    bool solid_;
};

}  // namespace stencil::detail
