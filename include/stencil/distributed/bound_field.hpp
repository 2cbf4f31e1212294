// What a call keeps of distributed fields, and the explicit exchange of their halos.
#pragma once

#include "stencil/distributed/field.hpp"

namespace stencil {
namespace detail {

template <class T, axes Axes>
struct bound_distributed {
    const part_set* set;
    std::vector<field<std::remove_const_t<T>, Axes>>* parts = nullptr;  ///< Null if it is const.

    /// Swaps the typed parts alone, which only element access uses.
    friend void swap_memory(bound_distributed a, bound_distributed b) noexcept { a.parts->swap(*b.parts); }
    friend bool is_exposed(bound_distributed a, const std::vector<std::uintptr_t>& members) {
        for (const auto& part : *a.parts)
            if (is_exposed(bound_field<T, Axes>(part), members)) return true;
        return false;
    }
};

template <class T, axes Axes>
struct bindable<distributed_field<T, Axes>> {
    static bound_distributed<T, Axes> keep(distributed_field<T, Axes>& field) { return {&field.set_, &field.parts_}; }
    static bound_distributed<const T, Axes> keep(const distributed_field<T, Axes>& field) { return {&field.set_}; }
    static distributed_field<T, Axes> zeros_like(const part_set& field) {
        return field.home(), distributed_field<T, Axes>(field);
    }
};

template <class T, axes Axes>
auto zeros_like(const bound_distributed<T, Axes>& field) {
    return bindable<distributed_field<std::remove_const_t<T>, Axes>>::zeros_like(*field.set);
}

template <class T, axes Axes>
bool is_made_like(const distributed_field<std::remove_const_t<T>, Axes>& made,
                  const bound_distributed<T, Axes>& given) {
    const part_set& own = *bindable<distributed_field<std::remove_const_t<T>, Axes>>::keep(made).set;
    return own.place == given.set->place && own.covered == given.set->covered && own.width == given.set->width;
}

/// All ranks find the same.
template <class T, axes Axes>
index_t bytes_like(const bound_distributed<T, Axes>& given) {
    const part_set& field = *given.set;
    const composite_state& place = field.home();
    std::vector<index_t> bytes(static_cast<std::size_t>(place.link->ranks));
    for (int block = 0; block < place.layout.size(); ++block)
        bytes.begin()[place.rank_of(block)] +=
            field_bytes(size_of(field.interior(block)), field.width, sizeof(element_in<T>), field.dims,
                        field.components, place.places[0].affine_data_place());
    return *std::ranges::max_element(bytes);
}

template <class T>
inline constexpr bool is_distributed = false;
template <class T, axes Axes>
inline constexpr bool is_distributed<distributed_field<T, Axes>> = true;

template <class T>
concept distributed_range = requires(T& range) {
    std::size(range);
    requires is_distributed<std::remove_cvref_t<decltype(*std::data(range))>>;
};

void exchange_sets(const std::vector<const part_set*>& fields);

template <class Given>
void add_sets(std::vector<const part_set*>& all, const Given& given) {
    if constexpr (distributed_range<const Given>)
        for (const auto& field : given) add_sets(all, field);
    else
        all.push_back(bindable<Given>::keep(given).set);
}

}  // namespace detail

/// Brings all the halos of some distributed fields, or lists of them, up to date. A run does that by itself for what
/// it reads. All ranks call it.
template <class... Fields>
    requires((detail::is_distributed<Fields> || detail::distributed_range<const Fields>) && ...)
void exchange_halos(const Fields&... fields) {
    std::vector<const detail::part_set*> all;
    (detail::add_sets(all, fields), ...);
    detail::exchange_sets(all);
}

}  // namespace stencil

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/distributed/bound_field.ipp"
#endif
