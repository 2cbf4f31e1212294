// The math functions that the target does on a whole vector, by an instruction or through glibc.
#pragma once

#include "stencil/codegen/simd/intrinsics.hpp"
#include "stencil/language/operations.hpp"

namespace stencil::detail::isa::inline STENCIL_DETAIL_TARGET {

// An overload of `native` says that the target does an operation on a whole vector. The rest go lane by lane.

#define STENCIL_DETAIL_NATIVE(operation, T, bytes, result) \
    STENCIL_DETAIL_SIMD vector<T, bytes> native(op::operation, vector<T, bytes> a) { return result; }
#define STENCIL_DETAIL_ROUNDING(T, bytes, round)                                                       \
    STENCIL_DETAIL_NATIVE(floor, T, bytes, round(a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC))        \
    STENCIL_DETAIL_NATIVE(ceil, T, bytes, round(a, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC))         \
    STENCIL_DETAIL_NATIVE(nearbyint, T, bytes, round(a, _MM_FROUND_CUR_DIRECTION | _MM_FROUND_NO_EXC)) \
    STENCIL_DETAIL_NATIVE(trunc, T, bytes, round(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC))

#if defined(__SSE2__)
STENCIL_DETAIL_NATIVE(sqrt, double, 16, _mm_sqrt_pd(a))
STENCIL_DETAIL_NATIVE(sqrt, float, 16, _mm_sqrt_ps(a))
#endif
#if defined(__SSE4_1__)
STENCIL_DETAIL_ROUNDING(double, 16, _mm_round_pd)
STENCIL_DETAIL_ROUNDING(float, 16, _mm_round_ps)
#endif
#if defined(__AVX__)
#define STENCIL_DETAIL_ROUND_PD(a, mode) \
    STENCIL_DETAIL_AVX(_mm256_round_pd(a, mode), __builtin_ia32_roundpd256(a, mode))
#define STENCIL_DETAIL_ROUND_PS(a, mode) \
    STENCIL_DETAIL_AVX(_mm256_round_ps(a, mode), __builtin_ia32_roundps256(a, mode))
STENCIL_DETAIL_NATIVE(sqrt, double, 32, STENCIL_DETAIL_AVX(_mm256_sqrt_pd, __builtin_ia32_sqrtpd256)(a))
STENCIL_DETAIL_NATIVE(sqrt, float, 32, STENCIL_DETAIL_AVX(_mm256_sqrt_ps, __builtin_ia32_sqrtps256)(a))
STENCIL_DETAIL_ROUNDING(double, 32, STENCIL_DETAIL_ROUND_PD)
STENCIL_DETAIL_ROUNDING(float, 32, STENCIL_DETAIL_ROUND_PS)
#undef STENCIL_DETAIL_ROUND_PD
#undef STENCIL_DETAIL_ROUND_PS
#endif
#if defined(__AVX512F__)
/// The sign of a mask differs among the built-in functions, and among compilers.
struct all_lanes {
    template <class Mask>
    STENCIL_DETAIL_SIMD constexpr operator Mask() const {  // NOLINT(*-explicit-*): the parameter gives the type.
        return static_cast<Mask>(-1);
    }
};

// A mode of 4 rounds as the thread does.
#define STENCIL_DETAIL_ROUND_PD(a, mode) \
    STENCIL_DETAIL_AVX(_mm512_roundscale_pd(a, mode), __builtin_ia32_rndscalepd_mask(a, mode, a, all_lanes{}, 4))
#define STENCIL_DETAIL_ROUND_PS(a, mode) \
    STENCIL_DETAIL_AVX(_mm512_roundscale_ps(a, mode), __builtin_ia32_rndscaleps_mask(a, mode, a, all_lanes{}, 4))
STENCIL_DETAIL_NATIVE(sqrt, double, 64,
                      STENCIL_DETAIL_AVX(_mm512_sqrt_pd(a), __builtin_ia32_sqrtpd512_mask(a, a, all_lanes{}, 4)))
STENCIL_DETAIL_NATIVE(sqrt, float, 64,
                      STENCIL_DETAIL_AVX(_mm512_sqrt_ps(a), __builtin_ia32_sqrtps512_mask(a, a, all_lanes{}, 4)))

STENCIL_DETAIL_ROUNDING(double, 64, STENCIL_DETAIL_ROUND_PD)
STENCIL_DETAIL_ROUNDING(float, 64, STENCIL_DETAIL_ROUND_PS)
#undef STENCIL_DETAIL_ROUND_PD
#undef STENCIL_DETAIL_ROUND_PS
#endif
#if defined(__aarch64__)
STENCIL_DETAIL_NATIVE(sqrt, double, 16, vsqrtq_f64(a))
STENCIL_DETAIL_NATIVE(sqrt, float, 16, vsqrtq_f32(a))
STENCIL_DETAIL_NATIVE(floor, double, 16, vrndmq_f64(a))
STENCIL_DETAIL_NATIVE(floor, float, 16, vrndmq_f32(a))
STENCIL_DETAIL_NATIVE(ceil, double, 16, vrndpq_f64(a))
STENCIL_DETAIL_NATIVE(ceil, float, 16, vrndpq_f32(a))
STENCIL_DETAIL_NATIVE(trunc, double, 16, vrndq_f64(a))
STENCIL_DETAIL_NATIVE(trunc, float, 16, vrndq_f32(a))
#endif

#define STENCIL_DETAIL_FMA(T, bytes, result)                                                                           \
    STENCIL_DETAIL_SIMD vector<T, bytes> native(op::fma, vector<T, bytes> a, vector<T, bytes> b, vector<T, bytes> c) { \
        return result;                                                                                                 \
    }
#if defined(__FMA__)
STENCIL_DETAIL_FMA(double, 32, STENCIL_DETAIL_AVX(_mm256_fmadd_pd, __builtin_ia32_vfmaddpd256)(a, b, c))
STENCIL_DETAIL_FMA(float, 32, STENCIL_DETAIL_AVX(_mm256_fmadd_ps, __builtin_ia32_vfmaddps256)(a, b, c))
STENCIL_DETAIL_FMA(float, 16, STENCIL_DETAIL_AVX(_mm_fmadd_ps, __builtin_ia32_vfmaddps)(a, b, c))
#endif
#if defined(__AVX512F__)
STENCIL_DETAIL_FMA(double, 64,
                   STENCIL_DETAIL_AVX(_mm512_fmadd_pd(a, b, c),
                                      __builtin_ia32_vfmaddpd512_mask(a, b, c, all_lanes{}, 4)))
STENCIL_DETAIL_FMA(float, 64,
                   STENCIL_DETAIL_AVX(_mm512_fmadd_ps(a, b, c),
                                      __builtin_ia32_vfmaddps512_mask(a, b, c, all_lanes{}, 4)))
#endif
#if defined(__aarch64__)
STENCIL_DETAIL_FMA(double, 16, vfmaq_f64(c, a, b))
STENCIL_DETAIL_FMA(float, 16, vfmaq_f32(c, a, b))
#endif

#undef STENCIL_DETAIL_FMA
#undef STENCIL_DETAIL_ROUNDING
#undef STENCIL_DETAIL_NATIVE

// glibc's vector math, by its names in the x86-64 vector ABI. -lm links it.
#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define STENCIL_DETAIL_LIBMVEC(name, T, bytes, symbol, two)                                                        \
    [[gnu::const]] vector<T, bytes> libmvec_##name(vector<T, bytes> two(, vector<T, bytes>)) noexcept asm(symbol); \
    STENCIL_DETAIL_SIMD vector<T, bytes> native(op::name, vector<T, bytes> a two(, vector<T, bytes> b)) {          \
        return libmvec_##name(a two(, b));                                                                         \
    }
#define STENCIL_DETAIL_KEEP(...) __VA_ARGS__

#if defined(__AVX512F__)
#define STENCIL_DETAIL_WIDTHS(name, v, two)                                  \
    STENCIL_DETAIL_LIBMVEC(name, double, 64, "_ZGVeN8" v "_" #name, two)     \
    STENCIL_DETAIL_LIBMVEC(name, float, 64, "_ZGVeN16" v "_" #name "f", two) \
    STENCIL_DETAIL_LIBMVEC(name, float, 32, "_ZGVdN8" v "_" #name "f", two)
#elif defined(__AVX2__)
#define STENCIL_DETAIL_WIDTHS(name, v, two)                                 \
    STENCIL_DETAIL_LIBMVEC(name, double, 32, "_ZGVdN4" v "_" #name, two)    \
    STENCIL_DETAIL_LIBMVEC(name, float, 32, "_ZGVdN8" v "_" #name "f", two) \
    STENCIL_DETAIL_LIBMVEC(name, float, 16, "_ZGVbN4" v "_" #name "f", two)
#else
#define STENCIL_DETAIL_WIDTHS(name, v, two)                              \
    STENCIL_DETAIL_LIBMVEC(name, double, 16, "_ZGVbN2" v "_" #name, two) \
    STENCIL_DETAIL_LIBMVEC(name, float, 16, "_ZGVbN4" v "_" #name "f", two)
#endif
#define STENCIL_DETAIL_VECTOR_1(name) STENCIL_DETAIL_WIDTHS(name, "v", STENCIL_DETAIL_DROP)
#define STENCIL_DETAIL_VECTOR_2(name) STENCIL_DETAIL_WIDTHS(name, "vv", STENCIL_DETAIL_KEEP)
#define STENCIL_DETAIL_VECTOR(name, arity) STENCIL_DETAIL_VECTOR_##arity(name)
#define STENCIL_DETAIL_SCALAR(name, arity)
#define STENCIL_DETAIL_LIBM(name, arity, kind, cost, vector, formula) STENCIL_DETAIL_##vector(name, arity)

STENCIL_DETAIL_MATH_FUNCTIONS(STENCIL_DETAIL_LIBM, STENCIL_DETAIL_DROP)

#undef STENCIL_DETAIL_VECTOR_1
#undef STENCIL_DETAIL_WIDTHS
#undef STENCIL_DETAIL_VECTOR_2
#undef STENCIL_DETAIL_SCALAR
#undef STENCIL_DETAIL_VECTOR
#undef STENCIL_DETAIL_LIBM
#undef STENCIL_DETAIL_KEEP
#undef STENCIL_DETAIL_LIBMVEC
#endif

/// So that the name exists on every target.
void native();

}  // namespace stencil::detail::isa::inline STENCIL_DETAIL_TARGET
