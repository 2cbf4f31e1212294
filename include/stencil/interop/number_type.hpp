// The type of a number, as a value.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

namespace stencil::detail {

struct number_type {
    enum kind_t { boolean, signed_integer, unsigned_integer, floating, complex, other };

    kind_t kind = other;
    int bytes = 0;

    friend constexpr bool operator==(number_type, number_type) = default;

    /// As NumPy spells it.
    std::string name() const {
        constexpr const char* stems[] = {"bool", "int", "uint", "float", "complex", "an unknown type"};
        return stems[kind] + (kind == boolean || kind == other ? std::string() : std::to_string(8 * bytes));
    }
};

template <class T>
inline constexpr number_type number_type_of{std::is_same_v<T, bool>       ? number_type::boolean
                                            : std::is_floating_point_v<T> ? number_type::floating
                                            : std::is_signed_v<T>         ? number_type::signed_integer
                                                                          : number_type::unsigned_integer,
                                            sizeof(T)};

template <class... Candidates>
bool with_type_among(number_type type, auto action) {
    return ((type == number_type_of<Candidates> && (action(Candidates{}), true)) || ...);
}

/// Calls `action(T{})` for the C++ type that this stands for. Returns false if fields cannot hold it.
bool with_type(number_type type, auto action) {
    return with_type_among<double, float, bool, std::int64_t, std::int32_t, std::int16_t, std::int8_t, std::uint64_t,
                           std::uint32_t, std::uint16_t, std::uint8_t>(type, action);
}

}  // namespace stencil::detail
