// A sum of doubles that loses no bit, and so does not depend on their order.
#pragma once

#include <cstdint>
#include <limits>

#include "stencil/language/attributes.hpp"

namespace stencil::detail {

/// Knuth's TwoSum: adds to `sum`, and returns what rounding has dropped. That is NaN once the sum is not finite.
template <class Data>
STENCIL_DETAIL_INLINE Data add_with_error(Data& sum, Data term) {
#if defined(__CUDA_ARCH__)
    // nvcc would merge a product that gave the term into plain additions.
    const Data before = sum, taken = (sum = __dadd_rn(before, term)) - before;
    return (before - (sum - taken)) + __dsub_rn(term, taken);
#else
#if defined(__clang__) && !defined(__CUDACC__)
#pragma clang fp reassociate(off)
#endif
    const Data before = sum, taken = (sum = before + term) - before;
    return (before - (sum - taken)) + (term - taken);
#endif
}

/// Two doubles, or two vectors, hold most sums exactly. Returns what they have no room for, which is mostly zero. If it
/// is not, the caller keeps the earlier `high`, and passes the earlier `low` and the term on to an `exact_sum`.
template <class Data>
STENCIL_DETAIL_INLINE Data add_to_pair(Data& high, Data& low, Data term) {
    return add_with_error(low, add_with_error(high, term));
}

/// A fixed-point number that spans all doubles, in digits of 32 bits. Each has a word of 64, so that carries can wait.
/// All zeros are zero.
class exact_sum {
public:
    /// The last two count the infinities of each sign. A NaN counts as both.
    static constexpr int digits = 68, words = digits + 2;

    STENCIL_FN static exact_sum start() { return {}; }

    /// Calls `action(word, amount)` for what a term adds to each word.
    template <class Action>
    STENCIL_DETAIL_INLINE static void split(double term, Action action) {
        const auto bits = __builtin_bit_cast(std::uint64_t, term);
        const int exponent = static_cast<int>(bits >> 52 & 0x7FF);
        const bool negative = bits >> 63 != 0;
        std::uint64_t rest = bits & (hidden_bit - 1);
        if (exponent == 0x7FF) {
            if (rest != 0 || !negative) action(digits, 1);
            if (rest != 0 || negative) action(digits + 1, 1);
            return;
        }
        if (exponent > 0) rest |= hidden_bit;
        const int lowest = exponent > 0 ? exponent - 1 : 0;
        for (int n = lowest / 32, shift = lowest % 32; rest != 0; ++n, rest >>= 32 - shift, shift = 0)
            if (const auto digit = static_cast<std::int64_t>(rest << shift & digit_mask); digit != 0)
                action(n, negative ? -digit : digit);
    }

    STENCIL_DETAIL_INLINE void add(double term) { split(term, digit_adder{*this}); }

    /// For the host's loops, which seldom come here.
    STENCIL_DETAIL_OUT_OF_LINE void add_both(double first, double second) { add(first), add(second); }

    STENCIL_DETAIL_INLINE void merge(const exact_sum& other) {
        for (int n = 0; n < words; ++n) words_[n] += other.words_[n];
        carry();
    }

    /// The double that is nearest to the sum with one more term.
    STENCIL_DETAIL_INLINE double with(double term) const {
        exact_sum all = *this;
        all.add(term);
        using limits = std::numeric_limits<double>;
        if (all.words_[digits] > 0) return all.words_[digits + 1] > 0 ? limits::quiet_NaN() : limits::infinity();
        if (all.words_[digits + 1] > 0) return -limits::infinity();
        all.carry();
        if (all.words_[digits - 1] >= 0) return all.magnitude();
        for (int n = 0; n < digits; ++n) all.words_[n] = -all.words_[n];
        all.carry();
        return -all.magnitude();
    }

private:
    static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52, digit_mask = 0xFFFFFFFF;
    static constexpr std::int64_t fullest = std::int64_t{1} << 60;

    struct digit_adder {
        exact_sum& sum;
        STENCIL_DETAIL_INLINE void operator()(int n, std::int64_t amount) const {
            sum.words_[n] += amount;
            if (sum.words_[n] > fullest || sum.words_[n] < -fullest) sum.carry();
        }
    };

    /// Leaves the sign in the highest digit.
    STENCIL_DETAIL_INLINE void carry() {
        for (int n = 0; n + 1 < digits; ++n) {
            words_[n + 1] += words_[n] >> 32;
            words_[n] &= std::int64_t{digit_mask};
        }
    }

    STENCIL_DETAIL_INLINE std::uint64_t bit(int n) const {
        return static_cast<std::uint64_t>(words_[n / 32]) >> n % 32 & 1;
    }

    /// Of a sum that is carried and not negative. A tie goes to the even neighbour.
    STENCIL_DETAIL_INLINE double magnitude() const {
        int top = 32 * digits - 1;
        while (top > 52 && bit(top) == 0) top -= words_[top / 32] == 0 && top >= 96 ? 32 : 1;
        const int dropped = top - 52;
        if (dropped >= 0x7FE) return std::numeric_limits<double>::infinity();
        std::uint64_t bits = 0;
        for (int n = top; n >= dropped; --n) bits = bits << 1 | bit(n);
        if (dropped > 0 && bit(dropped - 1) != 0) {
            bool rounds_up = (bits & 1) != 0;
            for (int n = dropped - 2; n >= 0 && !rounds_up; --n) rounds_up = bit(n) != 0;
            bits += rounds_up ? 1 : 0;
        }
        return __builtin_bit_cast(double, bits + (static_cast<std::uint64_t>(dropped) << 52));
    }

    std::int64_t words_[words]{};
};

}  // namespace stencil::detail
