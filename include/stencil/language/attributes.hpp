// Attributes of functions that run at every grid point.
#pragma once

#if defined(__CUDACC__)
#define STENCIL_DETAIL_INLINE __host__ __device__ __forceinline__
#else
#define STENCIL_DETAIL_INLINE inline __attribute__((always_inline))
#endif

/// Marks a functor's call operator and all that it calls: constexpr, always inlined, and host and device under nvcc.
#define STENCIL_FN STENCIL_DETAIL_INLINE constexpr

// A cast to a wider type gives a vector wider than a register, and compilers warn that passing one changes the ABI.
// Between these two macros everything is inlined, so none is passed.
#define STENCIL_DETAIL_BEGIN_WIDE_VECTORS _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wpsabi\"")
#define STENCIL_DETAIL_END_WIDE_VECTORS _Pragma("GCC diagnostic pop")
