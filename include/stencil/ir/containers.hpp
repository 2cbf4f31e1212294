// The few containers that the analysis needs. They take far fewer steps of constant evaluation than the standard ones.
#pragma once

#include <cstddef>
#include <utility>

#include "stencil/language/attributes.hpp"

namespace stencil::detail {

/// At most `Capacity` items. It can be kept in a constexpr variable.
template <class T, int Capacity>
struct list {
    T items[static_cast<std::size_t>(Capacity > 0 ? Capacity : 1)]{};
    int size = 0;

    constexpr T& add(const T& item) { return items[size++] = item; }
    /// Copies what fits. A size beyond the capacity then tells the caller to try again with a larger list.
    constexpr void assign(const auto& source) {
        size = 0;
        for (const T& item : source)
            if (size++ < Capacity) items[size - 1] = item;
    }
    STENCIL_FN T& operator[](int n) { return items[n]; }
    STENCIL_FN const T& operator[](int n) const { return items[n]; }
    constexpr T* begin() { return items; }
    constexpr T* end() { return items + size; }
    constexpr const T* begin() const { return items; }
    constexpr const T* end() const { return items + size; }
};

/// Any number of items, for use within one constant expression.
template <class T>
class buffer {
public:
    // The hottest loops use these in place of calls.
    T* items = nullptr;
    int count = 0;

    constexpr buffer() = default;
    constexpr explicit buffer(int size, const T& item = {}) {
        reserve(size);
        while (count < size) items[count++] = item;
    }
    constexpr buffer(buffer&& other) noexcept : items(other.items), count(other.count), capacity_(other.capacity_) {
        other.items = nullptr;
    }
    constexpr ~buffer() { delete[] items; }

    constexpr T& add(T item) {
        if (count == capacity_) reserve(4 * capacity_ + 4);
        return items[count++] = item;
    }
    constexpr void append(const auto& source) {
        for (const T& item : source) add(item);
    }
    constexpr void truncate(int size) { count = size; }
    constexpr int size() const { return count; }
    constexpr T& operator[](int n) { return items[n]; }
    constexpr const T& operator[](int n) const { return items[n]; }
    constexpr T* begin() const { return items; }
    constexpr T* end() const { return items + count; }

private:
    constexpr void reserve(int capacity) {
        if (capacity <= capacity_) return;
        T* const larger = new T[static_cast<std::size_t>(capacity)];
        for (int n = 0; n < count; ++n) larger[n] = items[n];
        delete[] items;
        items = larger;
        capacity_ = capacity;
    }

    int capacity_ = 0;
};

/// Consecutive items that something else owns.
template <class T>
struct slice {
    T* first = nullptr;
    int size = 0;

    constexpr T& operator[](int n) const { return first[n]; }
    constexpr T* begin() const { return first; }
    constexpr T* end() const { return first + size; }
};

template <class T, int Capacity>
constexpr slice<const T> all_of(const list<T, Capacity>& items) {
    return {items.items, items.size};
}

template <class T>
constexpr slice<const T> all_of(slice<const T> items) {
    return items;
}
template <class T>
constexpr slice<const T> all_of(const buffer<T>& items) {
    return {items.items, items.count};
}

template <int N, class T>
struct numbered {
    T value;
};
template <class Indices, class... Ts>
struct numbered_items;
template <int... N, class... Ts>
struct numbered_items<std::integer_sequence<int, N...>, Ts...> : numbered<N, Ts>... {};

template <int Count>
using indices = std::make_integer_sequence<int, Count>;

/// A tuple that device code can use.
template <class... Ts>
using record = numbered_items<indices<int{sizeof...(Ts)}>, Ts...>;

template <int N, class T>
STENCIL_FN T& item(numbered<N, T>& from) {
    return from.value;
}
template <int N, class T>
STENCIL_FN const T& item(const numbered<N, T>& from) {
    return from.value;
}
template <int N, class T>
T item_type(const numbered<N, T>* from);

template <class... Ts>
struct types {
    static constexpr int size = sizeof...(Ts);
    template <int N>
    using at = decltype(item_type<N>(static_cast<const record<Ts...>*>(nullptr)));
};

template <class... Ts, class... More>
constexpr types<Ts..., More...> operator+(types<Ts...> /*first*/, types<More...> /*second*/) {
    return {};
}

}  // namespace stencil::detail
