// A math function of bound numbers, or of what lacks the axis i, has one argument for a whole row or more. So a thread
// keeps the last result of each, rather than calling it for every vector.
#pragma once

#include <cstdint>
#include <type_traits>

#include "stencil/language/attributes.hpp"

namespace stencil::detail {

/// It lasts for one run, as the next may treat denormals otherwise.
class last_results {  // NOLINT(*-member-init): an entry is read only once it is known.
public:
    /// `function(a, b)`. Uses with different `number`s seldom displace each other.
    template <class T>
    STENCIL_DETAIL_INLINE T of(int number, T (*function)(T, T), T a, T b) {
        using bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
        const auto place = static_cast<unsigned>(number) % 64;
        const auto first = __builtin_bit_cast(bits, a), second = __builtin_bit_cast(bits, b);
        const auto code = reinterpret_cast<std::uintptr_t>(function);
        entry& own = entries_[place];
        if ((known_ >> place & 1) == 0 || own.function != code || own.a != first || own.b != second) [[unlikely]] {
            own = {code, first, second, __builtin_bit_cast(bits, function(a, b))};
            known_ |= std::uint64_t{1} << place;
        }
        return __builtin_bit_cast(T, static_cast<bits>(own.result));
    }

private:
    struct entry {
        std::uint64_t function, a, b, result;
    };

    std::uint64_t known_ = 0;
    entry entries_[64];
};

}  // namespace stencil::detail
