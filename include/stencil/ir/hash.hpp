// A hash of integers, for things that two compilers or two processes must agree on.
#pragma once

#include <cstdint>

namespace stencil::detail {

/// The hash `bits`, with some more integers or enumerators mixed in.
constexpr std::uint64_t hashed(std::uint64_t bits, auto... numbers) {
    ((bits = ((bits ^ bits >> 29) + static_cast<std::uint64_t>(numbers) + 1) * 0x9e3779b97f4a7c15), ...);
    return bits;
}

}  // namespace stencil::detail
