// The elementary functions in constant expressions, which <cmath> lacks in C++20. A functor is run at compile time to
// trace it, and may call stencil::sqrt(2.0) on the way. Arguments are finite and within the function's domain.
#pragma once

#include <bit>
#include <numbers>

#include "stencil/language/math_functions.hpp"

namespace stencil::detail::constant {

// With digits to spare, a result that should be whole rounds to that, as it does at run time. It may become an offset.
#if defined(__CUDACC__)
using wide = double;  // nvcc has nothing wider for what a kernel can reach.
#else
using wide = long double;
#endif

inline constexpr wide pi = std::numbers::pi_v<wide>;
inline constexpr wide ln2 = std::numbers::ln2_v<wide>;

constexpr wide abs(wide x) { return x < 0 ? -x : x; }
constexpr bool has_sign_bit(wide x) { return std::bit_cast<long long>(static_cast<double>(x)) < 0; }
constexpr wide trunc(wide x) { return abs(x) < 0x1p52 ? static_cast<wide>(static_cast<long long>(x)) : x; }
constexpr wide floor(wide x) { return trunc(x) > x ? trunc(x) - 1 : trunc(x); }
constexpr wide ceil(wide x) { return -floor(-x); }

constexpr wide round(wide x) { return abs(x - trunc(x)) < 0.5 ? trunc(x) : trunc(x) + x / abs(x); }
constexpr wide nearbyint(wide x) { return abs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x); }

constexpr wide fmod(wide x, wide y) {
    wide rest = abs(x);
    wide step = abs(y);
    while (step > 0 && step <= rest / 2) step *= 2;
    while (step >= abs(y) && step > 0) {
        if (rest >= step) rest -= step;
        step /= 2;
    }
    return x < 0 ? -rest : rest;
}

constexpr wide whole_power(wide x, wide n) {
    wide result = 1;
    for (auto bits = static_cast<long long>(abs(n)); bits != 0; bits /= 2) {
        if (bits % 2 != 0) result *= x;
        if (bits > 1) x *= x;
    }
    return n < 0 ? 1 / result : result;
}

/// The sum over n of sign^n x^(first + step n) / (first + step n)!.
constexpr wide taylor(wide x, int first, int step, wide sign) {
    wide term = first == 0 ? 1 : x;
    wide total = term;
    for (int n = first; n < 40; n += step) {
        term *= sign * (step == 1 ? x / (n + 1) : x * x / ((n + 1) * (n + 2)));
        total += term;
    }
    return total;
}

/// The sum over n of sign^n x^(2n + 1) / (2n + 1).
constexpr wide odd_series(wide x, wide sign) {
    wide total = 0;
    for (int n = 30; n >= 0; --n) total = wide{1} / (2 * n + 1) + sign * x * x * total;
    return x * total;
}

constexpr wide exp(wide x) {
    if (x < -708) return 0;
    const wide twos = floor(x / ln2 + 0.5);
    return whole_power(2, twos) * taylor(x - twos * ln2, 0, 1, 1);
}

constexpr wide log(wide x) {
    int twos = 0;
    for (; x > 1.5; ++twos) x /= 2;
    for (; x < 0.75 && x > 0; --twos) x *= 2;
    return twos * ln2 + 2 * odd_series((x - 1) / (x + 1), 1);
}

constexpr wide root(wide x, int degree) {
    if (x == 0) return 0;
    const wide guess = exp(log(x) / degree);
    return guess + (x / whole_power(guess, degree - 1) - guess) / degree;
}

constexpr wide sqrt(wide x) { return root(x, 2); }
constexpr wide cbrt(wide x) { return x < 0 ? -root(-x, 3) : root(x, 3); }
constexpr wide log10(wide x) { return log(x) / std::numbers::ln10_v<wide>; }
/// Exact for a power of two.
constexpr wide log2(wide x) {
    const wide twos = round(log(x) / ln2);
    return twos + log(x / whole_power(2, twos)) / ln2;
}

constexpr wide hypot(wide x, wide y) {
    if (abs(x) < abs(y)) return hypot(y, x);
    return x == 0 ? 0 : abs(x) * sqrt(1 + y / x * (y / x));
}

constexpr wide pow(wide x, wide y) {
    if (y == trunc(y)) return whole_power(x, y);
    if (y == 0.5) return sqrt(x);
    return x == 0 ? 0 : exp(y * log(x));
}

constexpr wide within_a_turn(wide x) { return x - 2 * pi * floor(x / (2 * pi) + 0.5); }
constexpr wide sin(wide x) { return taylor(within_a_turn(x), 1, 2, -1); }
constexpr wide cos(wide x) { return taylor(within_a_turn(x), 0, 2, -1); }
constexpr wide tan(wide x) { return sin(x) / cos(x); }

constexpr wide atan(wide x) {
    const wide small = abs(x) > 1 ? 1 / x : x;
    const wide angle = 2 * odd_series(small / (1 + sqrt(1 + small * small)), -1);
    return abs(x) > 1 ? (x < 0 ? -pi : pi) / 2 - angle : angle;
}
constexpr wide atan2(wide y, wide x) {
    if (x == 0) return y == 0 ? 0 : y / abs(y) * pi / 2;
    return x > 0 ? atan(y / x) : atan(y / x) + (y < 0 ? -pi : pi);
}
constexpr wide asin(wide x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
constexpr wide acos(wide x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

constexpr wide sinh(wide x) { return abs(x) < 1 ? taylor(x, 1, 2, 1) : (exp(x) - exp(-x)) / 2; }
constexpr wide cosh(wide x) { return (exp(x) + exp(-x)) / 2; }
constexpr wide tanh(wide x) { return abs(x) > 20 ? x / abs(x) : sinh(x) / cosh(x); }
constexpr wide atanh(wide x) { return abs(x) < 0.5 ? odd_series(x, 1) : log((1 + x) / (1 - x)) / 2; }
constexpr wide acosh(wide x) { return log(x + sqrt(x - 1) * sqrt(x + 1)); }
constexpr wide asinh(wide x) {
    return abs(x) < 1 ? atanh(x / sqrt(1 + x * x)) : x / abs(x) * log(abs(x) + sqrt(x * x + 1));
}

/// By a series of positive terms, for arguments below 2.
constexpr wide small_erf(wide x) {
    wide total = 0;
    for (int n = 50; n >= 0; --n) total = 1 + 2 * x * x / (2 * n + 3) * total;
    return 2 / sqrt(pi) * exp(-x * x) * x * total;
}
/// By Laplace's continued fraction, from 2 on.
constexpr wide erfc(wide x) {
    if (abs(x) < 2) return 1 - small_erf(x);
    wide fraction = abs(x);
    for (int n = 100; n > 0; --n) fraction = abs(x) + wide(n) / 2 / fraction;
    const wide tail = exp(-x * x) / sqrt(pi) / fraction;
    return x < 0 ? 2 - tail : tail;
}
constexpr wide erf(wide x) { return abs(x) < 2 ? small_erf(x) : 1 - erfc(x); }

/// Stirling's series for the logarithm of the gamma function, from 60 on.
constexpr wide stirling(wide x) {
    const wide small = 1 / (x * x);
    const wide series = (1 - small * (wide{1} / 30 - small * (wide{1} / 105 - small / 140))) / (12 * x);
    return x * (log(x) - 1) + series + log(2 * pi / x) / 2;
}

constexpr wide tgamma(wide x) {
    wide product = 1;
    if (x > 0 && x == trunc(x)) {
        while (--x > 1) product *= x;
        return product;
    }
    for (; x < 60; ++x) product *= x;
    return exp(stirling(x)) / product;
}

constexpr wide lgamma(wide x) { return x < 60 ? log(abs(tgamma(x))) : stirling(x); }

#define STENCIL_DETAIL_LIBM(name, arity, kind, cost, vector, formula)                                    \
    constexpr wide formula_of_##name(wide x, [[maybe_unused]] wide y = 0, [[maybe_unused]] wide z = 0) { \
        return formula;                                                                                  \
    }
STENCIL_DETAIL_MATH_FUNCTIONS(STENCIL_DETAIL_LIBM, STENCIL_DETAIL_DROP)
#undef STENCIL_DETAIL_LIBM

}  // namespace stencil::detail::constant
