// Fields that own their memory.
#pragma once

#include <atomic>
#include <cstring>
#include <memory>
#include <utility>

#include "stencil/data/view.hpp"
#include "stencil/places/transfer.hpp"

namespace stencil {
namespace detail {

/// Calls `action(first, count)` for all the parts of a field's bytes. Like a kernel on tiles, it gives each thread one
/// run of the memory, so that pages are first touched where they will be used.
template <class Action>
void in_thread_shares(index_t bytes, Action action) {
    in_shares(divided_up(bytes, huge_page), bytes > huge_page, [&](span pages) {
        for (index_t first = pages.lower * huge_page; first < pages.upper * huge_page; first += huge_page)
            action(first, static_cast<std::size_t>(least(huge_page, bytes - first)));
    });
}

/// Sets consecutive numbers at any place, after its earlier work.
template <class T>
void fill_numbers(data_place place, void* start, index_t count, T value) {
    auto* const to = static_cast<std::byte*>(start);
    synchronize(place);
    if (!host_reaches(place)) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value, sizeof value);
        return fill_on_device(place, to, count, sizeof value, bits);
    }
    in_thread_shares(count * index_t{sizeof value}, [to, value](index_t first, std::size_t bytes) {
        for (std::size_t n = 0; n < bytes; n += sizeof value) std::memcpy(to + first + n, &value, sizeof value);
    });
}

/// Large blocks all start on a huge page, so each field is moved on by a different number of cache lines.
inline index_t next_stagger() {
    static std::atomic<unsigned> made{0};
    return index_t{made.fetch_add(1, std::memory_order_relaxed) % 16} * 9 * cache_line;
}

struct field_storage {
    memory_block block;
    /// The caller has its address, and so may reach it other than through the field.
    std::atomic<bool> is_exposed = false;
};

template <class T, axes Axes>
class bound_field;

}  // namespace detail

/// An array in the layout that the back ends like best. It starts as zeros, and a copy is a deep one. `T` and `Axes`
/// are as in `view`.
template <class T, axes Axes = axes::ijk>
class field {
    template <class Triple>
    using given = detail::given_for<Triple, Axes>;
    static constexpr bool counted = std::is_unbounded_array_v<T>;

public:
    using element_type = detail::element_in<T>;

    /// A field of no points, unless it has no axes and so needs no size.
    field() {
        if constexpr (Axes == axes::none && !counted) *this = field(shape{});
    }

    /// Throws `error` on a negative size or halo, or if the memory cannot be had.
    explicit field(given<shape> size, given<halo> width = {}, data_place place = {})
        requires(!counted)
        : field(untouched{}, std::extent_v<T>, size, width, place) {
        clear();
    }

    /// For one axis, where `field({n})` could otherwise mean a copy.
    template <std::integral Length>
    explicit field(const Length (&size)[1])
        requires(!counted && detail::axis_count(Axes) == 1)
        : field(size[0], {}) {}

    /// With the size of the first data dimension, where `T` leaves that open.
    explicit field(index_t components, given<shape> size = {}, given<halo> width = {}, data_place place = {})
        requires counted
        : field(untouched{}, detail::checked_count(components), size, width, place) {
        clear();
    }

    field(const field& other) : field(untouched{}, other.components(), other.size(), other.halo_, other.place()) {
        take_bytes(other);
    }
    field(field&& other) noexcept { swap(*this, other); }
    /// With the same size, halo, components and place it keeps its memory, so that its views stay valid.
    field& operator=(const field& other) {
        if (!is_like(other))
            *this = field(other);
        else if (this != &other)
            take_bytes(other);
        return *this;
    }
    /// It takes the other's memory, unless that would cost its own views and the other has given none.
    field& operator=(field&& other) noexcept {
        field taken(std::move(other));
        if (!(is_exposed() && !taken.is_exposed() && is_like(taken) && detail::succeeds([&] { take_bytes(taken); })))
            swap(*this, taken);
        return *this;
    }
    ~field() noexcept = default;

    friend void swap(field& a, field& b) noexcept {
        std::swap(a.storage_, b.storage_);
        std::swap(a.start_, b.start_);
        std::swap(a.bytes_, b.bytes_);
        std::swap(a.halo_, b.halo_);
        std::swap(a.view_, b.view_);
    }

    /// A copy at another place, with the halo. Throws `error` if the memory cannot be had.
    field copied_to(data_place place) const {
        field result(untouched{}, components(), size(), halo_, place);
        if (result.strides() == strides() && result.bytes_ == bytes_)
            result.take_bytes(*this);
        else
            result.take_points(*this);
        return result;
    }

    /// An element of the interior or the halo, with indices as in `view`. Throws `error` outside those, or if the
    /// memory is a device's.
    template <class... Indices>
        requires std::is_invocable_v<stencil::view<T, Axes>, Indices...>
    element_type& operator()(Indices... indices) {
        return view_(static_cast<index_t>(indices)...);
    }
    template <class... Indices>
        requires std::is_invocable_v<stencil::view<T, Axes>, Indices...>
    const element_type& operator()(Indices... indices) const {
        return view_(static_cast<index_t>(indices)...);
    }

    /// A view of the part with this index in the first data dimension. Throws `error` if there is none.
    auto operator[](index_t index) { return view()[index]; }
    auto operator[](index_t index) const { return view()[index]; }

    /// Sets every element, those of the halo too.
    void fill(element_type value) { detail::fill_numbers(place(), start_, bytes_ / element, value); }

    stencil::view<T, Axes> view() { return exposed(); }
    stencil::view<const T, Axes> view() const { return exposed(); }

    /// The address of element (0, 0, 0), in the first component.
    element_type* data() { return exposed().data(); }
    const element_type* data() const { return exposed().data(); }
    /// The size of the interior, which is 1 along a missing axis.
    shape size() const { return view_.size(); }
    stencil::strides strides() const { return view_.strides(); }
    data_place place() const { return view_.place(); }
    /// The size of the first data dimension, or 1.
    index_t components() const { return view_.components(); }
    /// All the points that there are, the halo included.
    domain bounds() const { return view_.bounds(); }

private:
    friend class detail::bound_field<T, Axes>;
    friend class detail::bound_field<const T, Axes>;
    struct untouched {};
    static constexpr index_t element = sizeof(element_type);

    field(untouched /*tag*/, index_t components, shape size, halo width, data_place place) : halo_(width) {
        using namespace detail;
        check_sizes("size", size);
        check_sizes("halo", width);
        place = resolved(place);
        const index_t line = place == data_place::host() ? cache_line : device_line;

        const shape all{size.i + 2 * width.i, size.j + 2 * width.j, size.k + 2 * width.k};
        const index_t row = row_pitch(capped_product(all.i, element), line);
        const index_t plane = row_pitch(capped_product(row, all.j), line);
        const index_t one = capped_product(plane, all.k);
        const index_t component = std::is_array_v<T> ? row_pitch(one, line) : one;
        bytes_ = capped_product(component, std::is_array_v<T> ? components * dimensions_of<T>.count(1) : 1);
        const index_t lead =
            (line == cache_line && bytes_ >= huge_page ? next_stagger() : 0) + -(width.i * element) % line + line;
        storage_ = allocating("a field", [] { return std::make_shared<field_storage>(); });
        storage_->block = memory_block(place, lead + bytes_, "a field");
        start_ = storage_->block.data() + lead;
        view_ =
            stencil::view<T, Axes>(reinterpret_cast<element_type*>(start_), all, {1, row / element, plane / element},
                                   place, stacked<T>(component / element, components));
        view_.padded_ = true;
        if (width != halo{}) view_ = view_.with_halo(width);
    }

    bool is_like(const field& other) const {
        return size() == other.size() && halo_ == other.halo_ && components() == other.components() &&
               place() == other.place() && bytes_ == other.bytes_;
    }

    bool is_exposed() const { return storage_ != nullptr && storage_->is_exposed; }

    const stencil::view<T, Axes>& exposed() const {
        if (storage_ != nullptr && !storage_->is_exposed.load(std::memory_order_relaxed))
            storage_->is_exposed.store(true, std::memory_order_relaxed);
        return view_;
    }

    void take_bytes(const field& other) {
        detail::synchronize(other.place());
        if (bytes_ > 0) detail::transfer({address(), other.address(), {1}, {1}, {bytes_}, 1}, place(), other.place());
    }

    void take_points(const field& other) {
        detail::synchronize(other.place());
        detail::for_each_copy(
            detail::cursor_of(view_), detail::cursor_of(other.view_), detail::dimensions_of<T>, view_.memory_, element,
            [&](const detail::strided_copy& work) { detail::transfer(work, place(), other.place()); });
    }

    std::uintptr_t address(index_t bytes = 0) const { return reinterpret_cast<std::uintptr_t>(start_ + bytes); }

    void clear() {
        if (!detail::host_reaches(place())) return detail::clear_on_device(place(), start_, bytes_);
        detail::in_thread_shares(
            bytes_, [to = start_](index_t first, std::size_t count) { std::memset(to + first, 0, count); });
    }

    std::shared_ptr<detail::field_storage> storage_;  ///< A mapping may keep it for longer.
    std::byte* start_ = nullptr;
    index_t bytes_ = 0;
    halo halo_{};
    stencil::view<T, Axes> view_;
};

namespace detail {

/// What a binding keeps of a field. It follows the field to other memory, as after a swap. `T` may be const.
template <class T, axes Axes>
class bound_field {
    using owner = field<std::remove_const_t<T>, Axes>;

public:
    explicit bound_field(const owner& array) : array_(&array) {}

    view<T, Axes> points() const { return array_->view_; }
    const std::shared_ptr<field_storage>& storage() const { return array_->storage_; }
    bool is_exposed() const { return array_->is_exposed(); }
    bool holds(std::uintptr_t address) const {
        return address - array_->address() < static_cast<std::uintptr_t>(array_->bytes_);
    }

    friend void swap_memory(bound_field a, bound_field b) noexcept
        requires(!std::is_const_v<T>)
    {
        swap(*const_cast<owner*>(a.array_), *const_cast<owner*>(b.array_));
    }

private:
    const owner* array_;
};

template <class T, axes Axes>
struct bindable<field<T, Axes>> {
    static bound_field<T, Axes> keep(field<T, Axes>& array) { return bound_field<T, Axes>(array); }
    static bound_field<const T, Axes> keep(const field<T, Axes>& array) { return bound_field<const T, Axes>(array); }
};

}  // namespace detail
}  // namespace stencil
