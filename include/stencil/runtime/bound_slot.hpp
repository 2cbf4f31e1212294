// What an argument is bound to in one call, without its type.
#pragma once

#include <cstddef>
#include <variant>

#include "stencil/data/cursor.hpp"
#include "stencil/runtime/bound_reduction.hpp"

namespace stencil::detail {

struct bound_array {
    cursor at{};
    index_t element = 0;  ///< In bytes.
    axes along = axes::none;
    shape size{};
    data_place place{};
    bool padded = false;   ///< The bytes between its elements are its own.
    position start{};      ///< Once it is checked, the index that the domain's first point has in it.
    box touched{};         ///< What the run reads or writes.
    int transposed = -1;   ///< In a call from another language, the axis that has been exchanged with i, or 0.
    bool in_halo = false;  ///< The run may write all that it touches, and not only the domain.
};

/// Makes an array's indices count from one of its points.
inline void move_origin(bound_array& array, const position& to) {
    array.at.origin = array.at.address(to.i, to.j, to.k);
    for (int axis = 0; axis < 3; ++axis)
        if (along(array.at.memory, axis) != whole_axis())
            along(array.at.memory, axis) = moved(along(array.at.memory, axis), -along(to, axis));
}

struct part_set;

/// A distributed field. Each part's run has a `bound_array` in its place.
struct bound_parts {
    const part_set* field = nullptr;
    axes along = axes::none;
    shape size{};
    index_t components = 1;
    std::uint64_t identity = 0;  ///< Tells it from a field that an observer may assign to the same variable.
    position origin{};           ///< Of its first point, in its place.
    halo width{};
    bool is_smaller = false;  ///< Than its place.
};

struct bound_number {
    std::uintptr_t bits = 0;
    index_t element = 0;
    index_t integer = max_index;  ///< The exact value of an integer. Any other number has this one.
    /// The code was compiled for an array. The back end fills one row with the number, which serves for all rows.
    bool broadcast = false;
};

struct bound_struct {
    const void* address = nullptr;
};

struct bound_temporary {
    index_t element = 0;
};

/// A position, a size or the step's number.
struct bound_built_in {
    int axis = 0;
    std::uintptr_t bits = 0;  ///< Set once the domain or the step is known.
};

/// Asking a slot for a kind that it does not hold throws `std::bad_variant_access`.
struct bound_slot {
    const char* name = nullptr;
    std::variant<bound_temporary, bound_array, bound_parts, bound_number, bound_struct, bound_reduction, bound_built_in>
        value{};

    bool is_array() const { return find<bound_array>() != nullptr; }
    bool is_reduction() const { return find<bound_reduction>() != nullptr; }
    bool is_broadcast() const { return find<bound_number>() != nullptr && number().broadcast; }

    bound_array& array() { return std::get<bound_array>(value); }
    const bound_array& array() const { return std::get<bound_array>(value); }
    bound_reduction& reduction() { return std::get<bound_reduction>(value); }
    const bound_reduction& reduction() const { return std::get<bound_reduction>(value); }
    const bound_number& number() const { return std::get<bound_number>(value); }
    bound_built_in& built_in() { return std::get<bound_built_in>(value); }

    /// Null unless it holds a `Kind`.
    template <class Kind>
    const Kind* find() const {
        return std::get_if<Kind>(&value);
    }
    /// Null unless it is a distributed field.
    const part_set* parts() const { return find<bound_parts>() != nullptr ? find<bound_parts>()->field : nullptr; }

    // Of an array or a distributed field. Any other kind has no axes, one point and one component.
    axes along() const { return is_array() ? array().along : whole().along; }
    shape size() const { return is_array() ? array().size : whole().size; }
    index_t length(int axis) const { return axis == 0 ? size().i : axis == 1 ? size().j : size().k; }
    /// One past its last point, for a call that gives no domain.
    index_t end(int axis) const {
        const position origin = whole().origin;
        return length(axis) + detail::along(origin, axis);
    }
    index_t components() const { return is_array() ? array().at.components.count : whole().components; }

    /// The bytes of an element, for the kinds that a back end may lay out in memory. Otherwise zero.
    index_t element() const {
        if (is_array()) return array().element;
        if (const auto* const temporary = find<bound_temporary>()) return temporary->element;
        return find<bound_number>() != nullptr ? number().element : 0;
    }

    /// What the evaluator reads. A back end makes its own for a temporary, a reduction and a broadcast.
    cursor to_cursor() const {
        if (is_array()) return array().at;
        if (const auto* const given = find<bound_number>()) return {given->bits};
        if (const auto* const given = find<bound_struct>()) return {reinterpret_cast<std::uintptr_t>(given->address)};
        return {find<bound_built_in>() != nullptr ? find<bound_built_in>()->bits : 0};
    }

private:
    bound_parts whole() const { return find<bound_parts>() != nullptr ? *find<bound_parts>() : bound_parts{}; }
};

/// Leaves any slot but a temporary's as it is.
inline void set_element(bound_slot& slot, index_t bytes) {
    if (slot.find<bound_temporary>() != nullptr) slot.value = bound_temporary{bytes};
}

inline void set_step_number(bound_slot& slot, index_t step) { slot.built_in().bits = word_of(static_cast<int>(step)); }

}  // namespace stencil::detail
