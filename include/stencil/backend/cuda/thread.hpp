// A thread of CUDA, and the one kernel that runs all bodies.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "stencil/codegen/gpu/thread.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error \
    "stencil: the CUDA back end needs sm_70 or later, which is not nvcc 12's default. Set -arch, or CMAKE_CUDA_ARCHITECTURES."
#endif

namespace stencil::detail {

extern __shared__ std::uint64_t block_memory[];

struct cuda_thread : gpu_thread<cuda_thread> {
    static constexpr bool cooperates = true;

    STENCIL_DETAIL_DEVICE static int i() { return static_cast<int>(threadIdx.x); }
    STENCIL_DETAIL_DEVICE static int j() { return static_cast<int>(threadIdx.y); }
    STENCIL_DETAIL_DEVICE static int k() { return static_cast<int>(threadIdx.z); }
    STENCIL_DETAIL_DEVICE static unsigned width() { return blockDim.x; }
    STENCIL_DETAIL_DEVICE static unsigned height() { return blockDim.y; }
    STENCIL_DETAIL_DEVICE static int layers() { return static_cast<int>(blockDim.z); }

    STENCIL_DETAIL_DEVICE static index_t block() { return blockIdx.x; }
    STENCIL_DETAIL_DEVICE static index_t blocks() { return gridDim.x; }

    STENCIL_DETAIL_DEVICE static std::byte* shared_memory() { return reinterpret_cast<std::byte*>(block_memory); }
    STENCIL_DETAIL_DEVICE static void barrier() { __syncthreads(); }

#if defined(__CUDA_ARCH__)
    /// One instruction. nvcc would widen the factors first, and ptxas would part a plain `mad.wide` again.
    STENCIL_DETAIL_INLINE static std::byte* moved(std::byte* from, int count, int step) {
        std::byte* sum = nullptr;
        asm("{.reg .s32 low, high; mov.b64 {low, high}, %1; mad.lo.cc.s32 low, %2, %3, low;"
            "madc.hi.s32 high, %2, %3, high; mov.b64 %0, {low, high};}"
            : "=l"(sum)
            : "l"(from), "r"(count), "r"(step));
        return sum;
    }
    STENCIL_DETAIL_INLINE static std::byte* advanced(std::byte* from, index_t step) {
        std::byte* sum = nullptr;
        asm("{.reg .s32 low, high, a, b; mov.b64 {low, high}, %1; mov.b64 {a, b}, %2; add.cc.s32 low, low, a;"
            "addc.s32 high, high, b; mov.b64 %0, {low, high};}"
            : "=l"(sum)
            : "l"(from), "l"(step));
        return sum;
    }
#endif

    // The evaluator is compiled for the host too, so these need a body there. It never runs.
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
    template <class T>
    STENCIL_DETAIL_INLINE static T* in_global(std::uintptr_t address) {
        return reinterpret_cast<T*>(address);
    }
    template <class T>
    STENCIL_DETAIL_INLINE static T load_unchanging(const T* element) {
        return *element;
    }
    template <class T>
    STENCIL_DETAIL_INLINE static void add_atomically(T* /*element*/, T /*amount*/) {}
    template <class T>
    STENCIL_DETAIL_INLINE static T exchange_atomically(T* /*word*/, T value) {
        return value;
    }
#else
    /// Tells the compiler which memory the address is in, which saves the hardware from finding out. nvcc 13.0 can
    /// hang on the other way of saying so, `__cvta_global_to_generic`.
    template <class T>
    STENCIL_DETAIL_INLINE static T* in_global(std::uintptr_t address) {
        T* const pointer = reinterpret_cast<T*>(address);
        __builtin_assume(__isGlobal(pointer));
        return pointer;
    }
    /// For global memory that nothing writes while the kernel runs.
    template <class T>
    STENCIL_DETAIL_INLINE static T load_unchanging(const T* element) {
        if constexpr (requires { __ldg(element); })
            return __ldg(element);
        else
            return *element;
    }
    template <class T>
    STENCIL_DETAIL_INLINE static void add_atomically(T* element, T amount) {
        atomicAdd(element, amount);
    }
    template <class T>
    STENCIL_DETAIL_INLINE static T exchange_atomically(T* word, T value) {
        return atomicExch(word, value);
    }
#endif
};

/// The body is a constant of the grid, so that threads read it in place and make no copies.
template <class Body>
__global__ void kernel(const __grid_constant__ Body body) {
    body(cuda_thread{});
}

}  // namespace stencil::detail
