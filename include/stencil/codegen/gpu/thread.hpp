// What a kernel's body knows of the hardware. Each back end for a GPU derives its own thread from this one.
#pragma once

#include "stencil/places/device_faults.hpp"

#if defined(__CUDACC__)
#define STENCIL_DETAIL_DEVICE __device__ __forceinline__
#elif defined(_OPENACC)
#define STENCIL_DETAIL_DEVICE STENCIL_DETAIL_INLINE
#else
#define STENCIL_DETAIL_DEVICE inline
#endif

#if defined(__CUDA_ARCH__)
#define STENCIL_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define STENCIL_DETAIL_NO_UNROLL
#endif

namespace stencil::detail {

/// `Own` has the thread's place in its block, `int i()`, `j()` and `k()`; the block's size along those, `unsigned
/// width()`, `height()` and `int layers()`; its place in a grid of one axis, `index_t block()` and `blocks()`; and
/// `in_global<T>(address)`, `load_unchanging(element)`, `add_atomically(element, amount)` and
/// `exchange_atomically(word, value)`. If it `cooperates`, it has `barrier()` and `shared_memory()` too.
template <class Own>
struct gpu_thread {  // NOLINT(bugprone-crtp-*): threads are aggregates.
    /// Among the threads of the same k.
    STENCIL_DETAIL_DEVICE unsigned in_layer() const {
        return static_cast<unsigned>(own().i()) + own().width() * static_cast<unsigned>(own().j());
    }
    STENCIL_DETAIL_DEVICE unsigned layer_size() const { return own().width() * own().height(); }
    STENCIL_DETAIL_DEVICE unsigned in_block() const {
        return in_layer() + layer_size() * static_cast<unsigned>(own().k());
    }
    STENCIL_DETAIL_DEVICE unsigned block_size() const { return layer_size() * static_cast<unsigned>(own().layers()); }

    /// The address that is so many steps on.
    STENCIL_FN static std::byte* moved(std::byte* from, int count, int step) { return from + index_t{count} * step; }
    /// One step of many. A thread may override these two, to keep its compiler from regrouping the sums.
    STENCIL_FN static std::byte* advanced(std::byte* from, index_t step) { return from + step; }

    /// Is called before each large part of a body. A thread whose kernel arguments are in global memory overrides it
    /// with a compiler barrier, so that they are not all kept in registers.
    STENCIL_DETAIL_DEVICE static void drop_arguments() {}

private:
    STENCIL_DETAIL_DEVICE const Own& own() const { return static_cast<const Own&>(*this); }
};

/// If several threads report, one of them is heard.
template <class Thread>
STENCIL_DETAIL_INLINE void report_fault(const fault_channel& channel, int stage, int code) {
    *static_cast<volatile std::uint64_t*>(Thread::template in_global<std::uint64_t>(channel.address)) =
        channel.word_for(stage, code);
}

struct launch_shape {
    index_t blocks = 1;
    shape block{};
    index_t shared_bytes = 0;

    index_t threads() const { return block.i * block.j * block.k; }
};

}  // namespace stencil::detail
