// Fields that own their memory.
#pragma once

#include <atomic>
#include <cstring>
#include <utility>

#include "stencil/data/field_memory.hpp"
#include "stencil/data/shared.hpp"
#include "stencil/data/view.hpp"

namespace stencil {
namespace detail {

/// Sets consecutive numbers at any place, after its earlier work.
template <class T>
void fill_numbers(data_place place, void* start, index_t count, T value) {
    fill_elements(place, static_cast<std::byte*>(start), count, sizeof value, word_of(value));
}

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
        detail::field_memory memory =
            detail::allocate_field(size, width, element, detail::dimensions_of<T>, components, place);
        storage_ = std::move(memory.storage);
        start_ = memory.start;
        bytes_ = memory.bytes;
        view_.data_ = reinterpret_cast<element_type*>(memory.origin);
        view_.size_ = size;
        view_.strides_ = detail::only_along(Axes, memory.steps);
        view_.memory_ = view_.target_ = memory.points;
        view_.place_ = memory.place;
        view_.padded_ = true;
        view_.components_ = detail::stacked<T>(memory.component_step, components);
    }

    bool is_like(const field& other) const {
        return size() == other.size() && halo_ == other.halo_ && components() == other.components() &&
               place() == other.place() && bytes_ == other.bytes_;
    }

    bool is_exposed() const { return storage_ && storage_->is_exposed; }

    const stencil::view<T, Axes>& exposed() const {
        if (storage_ && !storage_->is_exposed.load(std::memory_order_relaxed))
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

    std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(start_); }

    void clear() { detail::clear_bytes(place(), start_, bytes_); }

    detail::shared<detail::field_storage> storage_;  ///< A mapping may keep it for longer.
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
    const shared<field_storage>& storage() const { return array_->storage_; }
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
