// An array or a number from another language, and what is refused of it by itself.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "stencil/backend/executor.hpp"
#include "stencil/interop/exported.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// A value is of the wrong kind, type or rank.
class type_mismatch : public error {
public:
    using error::error;
};

/// Up to three indices or sizes that a caller gave.
struct given_indices {
    int count = 0;
    index_t values[3]{};

    /// `what` is for the message.
    void add(index_t value, const char* what) {
        if (count == 3) fail("%s has more than three numbers. Give one for each of the axes i, j and k.", what);
        if (value < 0 || value >= max_index) fail("%s is negative or lies outside any array. Check it.", what);
        values[count++] = value;
    }
};

/// A number has the rank 0. A reduction has no data, and leaves its result in `bits`.
struct foreign_value {
    static constexpr int most_dimensions = 3 + max_rank;

    const void* data = nullptr;  ///< The element whose indices are all 0.
    number_type type{};
    int rank = 0;
    index_t size[most_dimensions]{};
    index_t steps[most_dimensions]{};  ///< In bytes.
    data_place place{};
    bool read_only = false;
    given_indices origin{};             ///< For each of its own axes.
    std::optional<span> interior[3]{};  ///< Likewise, if the array says which of its points are halo.
    std::uint64_t bits = 0;

    template <class T>
    void hold(T number) {
        std::memcpy(&bits, &number, sizeof number);
        data = &bits;
        type = number_type_of<T>;
        read_only = true;
    }

    bool empty() const { return std::count(size, size + least(rank, most_dimensions), 0) > 0; }
};

template <class T>
T number_at(const void* address) {
    T number;
    std::memcpy(&number, address, sizeof number);
    return number;
}

/// The bits of a number in the parameter's type. Only floating point may round.
template <class Wide>
std::uintptr_t converted_bits(const parameter& p, Wide value) {
    std::uintptr_t bits = 0;
    with_type(p.type, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T> && std::is_integral_v<Wide>)
            if (std::cmp_less(value, +std::numeric_limits<T>::lowest()) ||
                std::cmp_greater(value, +std::numeric_limits<T>::max()))
                fail("'%s' is %s, which %s cannot hold. Check it.", p.name, std::to_string(value).c_str(),
                     p.type.name().c_str());
        if constexpr (std::is_floating_point_v<T> && std::is_floating_point_v<Wide>)
            if (std::isfinite(value) && std::fabs(value) > std::numeric_limits<T>::max())
                fail("'%s' is %g, which %s cannot hold. Check it.", p.name, value, p.type.name().c_str());
        const auto number = static_cast<T>(value);
        std::memcpy(&bits, &number, sizeof number);
    });
    return bits;
}

inline std::uintptr_t bits_of_number(const parameter& p, const foreign_value& given) {
    if (given.rank != 0 || !host_reaches(given.place))
        fail<type_mismatch>("'%s' is an array, but must be a number.", p.name);
    std::uintptr_t bits = 0;
    const auto convert = [&]<class T>(T) {
        using integer = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
        bits = converted_bits<std::conditional_t<std::is_integral_v<T>, integer, double>>(p, number_at<T>(given.data));
    };
    if ((given.type.kind == number_type::floating && p.type.kind != number_type::floating) ||
        !with_type(given.type, convert))
        fail<type_mismatch>("'%s' is a number of %s, but must be one of %s. Convert it first.", p.name,
                            given.type.name().c_str(), p.type.name().c_str());
    return bits;
}

inline void check_rank(const parameter& p, const foreign_value& given) {
    const int axes_given = given.rank - p.dims.rank;
    if (p.has_open_rank() ? axes_given < 1 || axes_given > 3 : axes_given != axis_count(p.along))
        fail<type_mismatch>("'%s' has %d dimensions, but must be an array %s.%s", p.name, given.rank,
                            dimensions_in_words(p).c_str(),
                            p.has_open_rank() ? " Only k, or j and k, may be left out." : "");
    for (int d = 0; d < p.dims.rank; ++d)
        if (const index_t count = given.size[axes_given + d]; p.dims.size[d] != 0 && count != p.dims.size[d])
            fail("'%s' has a data dimension of %td, but must be an array %s. Put the components last.", p.name, count,
                 dimensions_in_words(p).c_str());
}

/// All of an array's memory can be addressed, in whole elements.
inline void check_layout(const parameter& p, const foreign_value& given) {
    auto offsets = reinterpret_cast<std::uintptr_t>(given.data);
    index_t bytes = 0;
    for (int d = 0; d < given.rank; ++d) {
        const index_t step = clamped(given.steps[d], -max_index, max_index);
        if (given.size[d] > 1) bytes += capped_product(given.size[d] - 1, greatest(step, -step));
        if (given.size[d] < 0 || given.size[d] >= max_index || bytes >= too_many_bytes)
            fail("'%s' has a negative or absurd size or stride. Check its shape.", p.name);
        if (given.size[d] > 1) offsets |= static_cast<std::uintptr_t>(step);
    }
    if (given.empty()) return;
    if (given.data == nullptr) fail("'%s' is a null pointer. Allocate the array first.", p.name);
    if (offsets % static_cast<std::uintptr_t>(p.type.bytes) != 0)
        fail("'%s' is not aligned to its elements of %d bytes. Pass an aligned copy.", p.name, p.type.bytes);
}

inline std::string in_words(const execution_place& place) {
    if (place.is_host()) return "the host";
    return api_of(place) == cuda_api && follows_fields(place) ? any_device_in_words(cuda_api) : place.name();
}

inline void check_foreign_array(const parameter& p, const foreign_value& given, const execution_place& place) {
    check_rank(p, given);
    if (given.type != p.type)
        fail<type_mismatch>("'%s' holds %s, but must hold %s%s. Convert it first, as nothing is copied.", p.name,
                            given.type.name().c_str(), p.type.name().c_str(),
                            p.follows_precision ? ", the precision of this call" : "");
    check_layout(p, given);
    if (!can_use(place, given.place))
        fail("'%s' is on %s, but this function runs on %s. Move it there first, as nothing is copied.", p.name,
             given.place.name().c_str(), in_words(place).c_str());
    if (p.changed && given.read_only)
        fail("'%s' is written, but is read-only, or cannot say that it is not. Pass an array that can be written.",
             p.name);
}

/// In the array's own indices, which `settle_domain` then moves.
inline bound_array array_of(const parameter& p, const foreign_value& given) {
    bound_array array{.at = {reinterpret_cast<std::uintptr_t>(given.data)},
                      .element = p.type.bytes,

                      .along = p.along,
                      .place = given.place};
    const int axes_given = given.rank - p.dims.rank;
    for (int n = 0; n < axis_count(p.along); ++n) {
        const int axis = nth_axis(p.along, n);
        const index_t length = along(array.size, axis) = n < axes_given ? given.size[n] : 1;
        along(array.at.memory, axis) = {0, length};
        along(array.at.steps, axis) = length > 1 ? given.steps[n] : 0;
    }
    if (p.dims.rank > 0) array.at.components.count = checked_count(given.size[axes_given]);
    for (int d = 0; d < p.dims.rank; ++d) array.at.components.steps[d] = given.steps[axes_given + d];
    return array;
}

}  // namespace stencil::detail
