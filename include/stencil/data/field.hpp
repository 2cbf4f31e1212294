// Fields that own their memory.
#pragma once

#include <atomic>
#include <cstring>
#include <utility>

#include "stencil/data/view.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil {
namespace detail {

/// Calls `action(first, count)` for all the parts of a field's bytes. Like a kernel on tiles, it gives each thread one
/// run of the memory, so that pages are first touched where they will be used.
template <class Action>
void in_thread_shares(index_t bytes, Action action) {
#if defined(_OPENMP)
#pragma omp parallel for schedule(static) if (bytes > huge_page)
#endif
    for (index_t first = 0; first < bytes; first += huge_page)
        action(first, static_cast<std::size_t>(least(huge_page, bytes - first)));
}

/// Large blocks all start on a huge page, so each field is moved on by a different number of cache lines.
inline index_t next_stagger() {
    static std::atomic<unsigned> made{0};
    return index_t{made.fetch_add(1, std::memory_order_relaxed) % 16} * 9 * cache_line;
}

}  // namespace detail

/// An array in the layout that the back ends like best. It starts as zeros, and a copy is a deep one.
template <class T>
class field {
public:
    using element_type = T;

    /// A field of no points.
    field() = default;

    /// Throws `error` on a negative size or halo, or if the memory cannot be had.
    explicit field(shape size, halo width = {}, data_place place = {}) : field(size, width, place, untouched{}) {
        detail::in_thread_shares(
            bytes_, [to = start_](index_t first, std::size_t count) { std::memset(to + first, 0, count); });
    }

    field(const field& other) : field(other.size(), other.halo_, other.place(), untouched{}) {
        detail::in_thread_shares(bytes_, [to = start_, from = other.start_](index_t first, std::size_t count) {
            std::memcpy(to + first, from + first, count);
        });
    }
    field(field&& other) noexcept { swap(*this, other); }
    field& operator=(field other) noexcept {
        swap(*this, other);
        return *this;
    }
    ~field() = default;

    friend void swap(field& a, field& b) noexcept {
        std::swap(a.block_, b.block_);
        std::swap(a.start_, b.start_);
        std::swap(a.bytes_, b.bytes_);
        std::swap(a.halo_, b.halo_);
        std::swap(a.view_, b.view_);
    }

    /// An element of the interior or the halo. Throws `error` outside those.
    T& operator()(index_t i, index_t j = 0, index_t k = 0) { return view_(i, j, k); }
    const T& operator()(index_t i, index_t j = 0, index_t k = 0) const { return view_(i, j, k); }

    /// Sets every element, those of the halo too.
    void fill(T value) {
        detail::in_thread_shares(bytes_, [to = start_, value](index_t first, std::size_t count) {
            for (std::size_t n = 0; n < count; n += sizeof(T)) std::memcpy(to + first + n, &value, sizeof(T));
        });
    }

    stencil::view<T> view() { return view_; }
    stencil::view<const T> view() const { return view_; }

    /// The address of element (0, 0, 0).
    T* data() { return view_.data(); }
    const T* data() const { return view_.data(); }
    /// The size of the interior.
    shape size() const { return view_.size(); }
    stencil::strides strides() const { return view_.strides(); }
    data_place place() const { return view_.place(); }
    /// All the points that there are, the halo included.
    domain bounds() const { return view_.bounds(); }

private:
    struct untouched {};

    field(shape size, halo width, data_place place, untouched /*tag*/) : halo_(width) {
        using namespace detail;
        check_sizes("size", size);
        check_sizes("halo", width);
        if (place != data_place::host())
            fail("no back end in this program can allocate a field on %s. Allocate it on the host.",
                 place.name().c_str());

        constexpr index_t element = sizeof(T);
        const shape all{size.i + 2 * width.i, size.j + 2 * width.j, size.k + 2 * width.k};
        const index_t row = row_pitch(capped_product(all.i, element));
        const index_t plane = row_pitch(capped_product(row, all.j));
        bytes_ = capped_product(plane, all.k);
        const index_t lead =
            (bytes_ >= huge_page ? next_stagger() : 0) + -(width.i * element) % cache_line + cache_line;
        block_ = host_block(lead + bytes_, "a field");
        start_ = block_.data() + lead;
        view_ =
            stencil::view<T>(reinterpret_cast<T*>(start_), all, {1, row / element, plane / element}).with_halo(width);
    }

    detail::host_block block_;
    std::byte* start_ = nullptr;
    index_t bytes_ = 0;
    halo halo_{};
    stencil::view<T> view_;
};

template <class T>
struct detail::bindable<field<T>> {
    static view<T> keep(field<T>& array) { return array.view(); }
    static view<const T> keep(const field<T>& array) { return array.view(); }
};

}  // namespace stencil
