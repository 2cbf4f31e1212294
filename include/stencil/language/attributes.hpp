// Attributes of functions that run at every grid point.
#pragma once

#include "stencil/language/build.hpp"

#if defined(__CUDACC__)
#define STENCIL_DETAIL_INLINE __host__ __device__ __forceinline__
#elif defined(STENCIL_DETAIL_NO_FORCED_INLINING)
// With sanitizers, inlined bodies take several times as long to compile.
#define STENCIL_DETAIL_INLINE inline
#elif defined(_OPENACC) && defined(__OPTIMIZE__)
// A device needs all to be inlined, and g++ can miss a plain function that is called from a forced one. To flatten each
// function, and not just the nest, lets it turn the evaluator's structs into registers a layer at a time.
#define STENCIL_DETAIL_INLINE inline __attribute__((flatten))
#else
#define STENCIL_DETAIL_INLINE inline __attribute__((always_inline))
#endif

#if defined(__CUDACC__)
#define STENCIL_DETAIL_OUT_OF_LINE __host__ __device__ __attribute__((noinline))
#else
#define STENCIL_DETAIL_OUT_OF_LINE [[gnu::noinline]]
#endif

/// Marks a functor's call operator and all that it calls: constexpr, always inlined, and host and device under nvcc.
#define STENCIL_FN STENCIL_DETAIL_INLINE constexpr

// For a function into which a kernel's loops are inlined. The graph has chosen the multiply-adds, and g++ must add
// none. Clang makes one only of what a single expression has, and so alike in all bodies.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER) && !defined(__CUDA_ARCH__)
#define STENCIL_DETAIL_LOOPS __attribute__((noinline, flatten, optimize("fp-contract=off")))
#else
#define STENCIL_DETAIL_LOOPS __attribute__((noinline, flatten))
#endif

// For a member of a type that never passes between the host and a device. nvcc 12.4 crashes on laying out several.
#if defined(__CUDA_ARCH__) && defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13
#define STENCIL_DETAIL_MAY_BE_EMPTY
#else
#define STENCIL_DETAIL_MAY_BE_EMPTY [[no_unique_address]]
#endif

/// Before a loop with constant bounds, has the compiler unroll it for a device. By itself it unrolls only short ones.
#if defined(__CUDA_ARCH__)
#define STENCIL_UNROLL _Pragma("unroll")
#elif defined(_OPENACC) && !defined(__CUDACC__) && !defined(__NVCOMPILER)
#define STENCIL_UNROLL _Pragma("GCC unroll 64")
#else
#define STENCIL_UNROLL
#endif
