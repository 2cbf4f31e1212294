// The table of math functions. One line makes `stencil::name`, for plain numbers, the trace, vectors and devices.
//
//   LIBM(name, arity, family, cost, VECTOR or SCALAR, formula)   calls std::name. The formula stands in for that in
//                                                                constant expressions, and may use constant_math.hpp.
//   FORMULA(name, arity, family, cost, formula)                  is the formula everywhere. It must suit a SIMD vector.
//
// A formula's arguments are x, y and z. `family`, from operations.hpp, gives the result's type, and the cost is in
// additions. VECTOR says that glibc 2.35 has the function in libmvec. Any other goes lane by lane, unless
// codegen/simd/native_math.hpp has it. A function that the standard lacks also needs a definition in `namespace libm`
// of operations.hpp, as `lgamma` has. A FORMULA has only operators: one that calls other functions is a line of
// math.hpp, as `isinf` is.
#pragma once

// clang-format off
#define STENCIL_DETAIL_MATH_FUNCTIONS(LIBM, FORMULA) \
    LIBM(cbrt, 1, floating, 60, VECTOR, cbrt(x)) \
    LIBM(exp, 1, floating, 60, VECTOR, exp(x)) \
    LIBM(log, 1, floating, 60, VECTOR, log(x)) \
    LIBM(log10, 1, floating, 60, VECTOR, log10(x)) \
    LIBM(sin, 1, floating, 60, VECTOR, sin(x)) \
    LIBM(cos, 1, floating, 60, VECTOR, cos(x)) \
    LIBM(tan, 1, floating, 60, VECTOR, tan(x)) \
    LIBM(asin, 1, floating, 60, VECTOR, asin(x)) \
    LIBM(acos, 1, floating, 60, VECTOR, acos(x)) \
    LIBM(atan, 1, floating, 60, VECTOR, atan(x)) \
    LIBM(sinh, 1, floating, 60, VECTOR, sinh(x)) \
    LIBM(cosh, 1, floating, 60, VECTOR, cosh(x)) \
    LIBM(tanh, 1, floating, 60, VECTOR, tanh(x)) \
    LIBM(asinh, 1, floating, 60, VECTOR, asinh(x)) \
    LIBM(acosh, 1, floating, 60, VECTOR, acosh(x)) \
    LIBM(atanh, 1, floating, 60, VECTOR, atanh(x)) \
    LIBM(erf, 1, floating, 60, VECTOR, erf(x)) \
    LIBM(erfc, 1, floating, 60, VECTOR, erfc(x)) \
    LIBM(expm1, 1, floating, 60, VECTOR, abs(x) < 1 ? taylor(x, 1, 1, 1) : exp(x) - 1) \
    LIBM(log1p, 1, floating, 60, VECTOR, abs(x) < 0.5 ? 2 * atanh(x / (2 + x)) : log(1 + x)) \
    LIBM(exp2, 1, floating, 60, VECTOR, pow(2, x)) \
    LIBM(log2, 1, floating, 60, VECTOR, log2(x)) \
    LIBM(hypot, 2, floating, 60, VECTOR, hypot(x, y)) \
    LIBM(atan2, 2, floating, 60, VECTOR, atan2(x, y)) \
    LIBM(pow, 2, floating, 60, VECTOR, pow(x, y)) \
    LIBM(tgamma, 1, floating, 60, SCALAR, tgamma(x)) \
    LIBM(lgamma, 1, floating, 60, SCALAR, lgamma(x)) \
    LIBM(sqrt, 1, floating, 12, SCALAR, sqrt(x)) \
    LIBM(copysign, 2, floating, 2, SCALAR, has_sign_bit(x) == has_sign_bit(y) ? x : -x) \
    LIBM(fma, 3, floating, 1, SCALAR, (x * y) + z) \
    LIBM(floor, 1, rounding, 1, SCALAR, floor(x)) \
    LIBM(ceil, 1, rounding, 1, SCALAR, ceil(x)) \
    LIBM(trunc, 1, rounding, 1, SCALAR, trunc(x)) \
    LIBM(round, 1, rounding, 16, SCALAR, round(x)) \
    LIBM(nearbyint, 1, rounding, 1, SCALAR, nearbyint(x)) \
    FORMULA(clamp, 3, arithmetic, 2, x < y ? y : z < x ? z : x)
// clang-format on

/// For the kind of line that a use of the table has no need of.
#define STENCIL_DETAIL_DROP(...)
