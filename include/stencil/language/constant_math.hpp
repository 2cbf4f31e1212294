// The elementary functions in constant expressions, which <cmath> lacks in C++20. A functor is run at compile time to
// trace it, and may call stencil::sqrt(2.0) on the way. Arguments are finite and within the function's domain.
#pragma once

#include "stencil/language/attributes.hpp"

namespace stencil::detail::constant {

inline constexpr double pi = 3.14159265358979323846;
inline constexpr double ln2 = 0.69314718055994530942;

STENCIL_FN double abs(double x) { return x < 0 ? -x : x; }
STENCIL_FN double trunc(double x) { return abs(x) < 0x1p52 ? static_cast<double>(static_cast<long long>(x)) : x; }
STENCIL_FN double floor(double x) { return trunc(x) > x ? trunc(x) - 1 : trunc(x); }
STENCIL_FN double ceil(double x) { return -floor(-x); }

STENCIL_FN double fmod(double x, double y) {
    double rest = abs(x);
    double step = abs(y);
    while (step > 0 && step <= rest / 2) step *= 2;
    while (step >= abs(y) && step > 0) {
        if (rest >= step) rest -= step;
        step /= 2;
    }
    return x < 0 ? -rest : rest;
}

STENCIL_FN double whole_power(double x, double n) {
    double result = 1;
    for (auto bits = static_cast<long long>(abs(n)); bits != 0; bits /= 2) {
        if (bits % 2 != 0) result *= x;
        if (bits > 1) x *= x;
    }
    return n < 0 ? 1 / result : result;
}

/// The sum over n of sign^n x^(first + step n) / (first + step n)!.
STENCIL_FN double taylor(double x, int first, int step, double sign) {
    double term = first == 0 ? 1 : x;
    double total = term;
    for (int n = first; n < 40; n += step) {
        term *= sign * (step == 1 ? x / (n + 1) : x * x / ((n + 1) * (n + 2)));
        total += term;
    }
    return total;
}

/// The sum over n of sign^n x^(2n + 1) / (2n + 1).
STENCIL_FN double odd_series(double x, double sign) {
    double total = 0;
    for (int n = 30; n >= 0; --n) total = 1.0 / (2 * n + 1) + sign * x * x * total;
    return x * total;
}

STENCIL_FN double exp(double x) {
    if (x < -708) return 0;
    const double twos = floor(x / ln2 + 0.5);
    return whole_power(2, twos) * taylor(x - twos * ln2, 0, 1, 1);
}

STENCIL_FN double log(double x) {
    int twos = 0;
    for (; x > 1.5; ++twos) x /= 2;
    for (; x < 0.75 && x > 0; --twos) x *= 2;
    return twos * ln2 + 2 * odd_series((x - 1) / (x + 1), 1);
}

STENCIL_FN double root(double x, int degree) {
    if (x == 0) return 0;
    const double guess = exp(log(x) / degree);
    return guess + (x / whole_power(guess, degree - 1) - guess) / degree;
}

STENCIL_FN double sqrt(double x) { return root(x, 2); }
STENCIL_FN double cbrt(double x) { return x < 0 ? -root(-x, 3) : root(x, 3); }
STENCIL_FN double log10(double x) { return log(x) / log(10); }
STENCIL_FN double pow(double x, double y) {
    if (y == trunc(y)) return whole_power(x, y);
    return x == 0 ? 0 : exp(y * log(x));
}

STENCIL_FN double within_a_turn(double x) { return x - 2 * pi * floor(x / (2 * pi) + 0.5); }
STENCIL_FN double sin(double x) { return taylor(within_a_turn(x), 1, 2, -1); }
STENCIL_FN double cos(double x) { return taylor(within_a_turn(x), 0, 2, -1); }
STENCIL_FN double tan(double x) { return sin(x) / cos(x); }

STENCIL_FN double atan(double x) {
    const double small = abs(x) > 1 ? 1 / x : x;
    const double angle = 2 * odd_series(small / (1 + sqrt(1 + small * small)), -1);
    return abs(x) > 1 ? (x < 0 ? -pi : pi) / 2 - angle : angle;
}
STENCIL_FN double atan2(double y, double x) {
    if (x == 0) return y == 0 ? 0 : y / abs(y) * pi / 2;
    return x > 0 ? atan(y / x) : atan(y / x) + (y < 0 ? -pi : pi);
}
STENCIL_FN double asin(double x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
STENCIL_FN double acos(double x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

STENCIL_FN double sinh(double x) { return abs(x) < 1 ? taylor(x, 1, 2, 1) : (exp(x) - exp(-x)) / 2; }
STENCIL_FN double cosh(double x) { return (exp(x) + exp(-x)) / 2; }
STENCIL_FN double tanh(double x) { return abs(x) > 20 ? x / abs(x) : sinh(x) / cosh(x); }
STENCIL_FN double atanh(double x) { return abs(x) < 0.5 ? odd_series(x, 1) : log((1 + x) / (1 - x)) / 2; }
STENCIL_FN double acosh(double x) { return log(x + sqrt(x - 1) * sqrt(x + 1)); }
STENCIL_FN double asinh(double x) {
    return abs(x) < 1 ? atanh(x / sqrt(1 + x * x)) : x / abs(x) * log(abs(x) + sqrt(x * x + 1));
}

}  // namespace stencil::detail::constant
