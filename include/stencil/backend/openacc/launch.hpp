// The one loop nest that runs all bodies. No other file has a directive.
#pragma once

#include "stencil/backend/openacc/workspace.hpp"
#include "stencil/codegen/gpu/thread.hpp"

namespace stencil::detail {

/// An iteration of that nest. OpenACC has no barrier, so each works alone, and any schedule gives the same result.
struct openacc_thread : gpu_thread<openacc_thread> {
    static constexpr bool cooperates = false;

    int gang, row, column;
    int gangs, rows, columns;

    STENCIL_DETAIL_DEVICE int i() const { return column; }
    STENCIL_DETAIL_DEVICE int j() const { return row; }
    STENCIL_DETAIL_DEVICE static int k() { return 0; }
    STENCIL_DETAIL_DEVICE unsigned width() const { return static_cast<unsigned>(columns); }
    STENCIL_DETAIL_DEVICE unsigned height() const { return static_cast<unsigned>(rows); }
    STENCIL_DETAIL_DEVICE static int layers() { return 1; }

    STENCIL_DETAIL_DEVICE index_t block() const { return gang; }
    STENCIL_DETAIL_DEVICE index_t blocks() const { return gangs; }

    /// g++ would load every argument once, at the start, and hold it in a register until the end.
    STENCIL_DETAIL_DEVICE static void drop_arguments() {
#if !defined(__NVCOMPILER)
        asm volatile("" ::: "memory");
#endif
    }

    template <class T>
    STENCIL_DETAIL_INLINE static T* in_global(std::uintptr_t address) {
        return reinterpret_cast<T*>(address);
    }
    template <class T>
    STENCIL_DETAIL_INLINE static T load_unchanging(const T* element) {
        return *element;
    }
    template <class T>
    STENCIL_DETAIL_INLINE static void add_atomically(T* element, T amount) {
#pragma acc atomic update
        *element += amount;
    }
    template <class T>
    STENCIL_DETAIL_INLINE static T exchange_atomically(T* word, T value) {
        T before;
#pragma acc atomic capture
        {
            before = *word;
            *word = value;
        }
        return before;
    }
};

/// g++ takes only a constant as a vector's length, so a gang's further lanes are those of further workers.
inline constexpr int lanes_per_worker = 32;
/// With 255 registers for each, a multiprocessor holds no more.
inline constexpr int most_lanes = 256;
/// Their product must fit the counter of the collapsed loops, which is an int.
inline constexpr int most_gangs = 1 << 19, most_iterations_per_gang = 1024;

/// Unless all is inlined here, g++ asks for `acc routine` on every function that the body calls. A device lacks the
/// stack protector, which some distributions turn on.
template <class Body>
[[gnu::flatten, gnu::noinline, gnu::no_stack_protector]] void run_nest(const Body* body, int gangs, int rows,
                                                                       int columns, [[maybe_unused]] int workers,
                                                                       [[maybe_unused]] int async) {
#pragma acc parallel loop gang worker vector collapse(3) num_gangs(gangs) num_workers(workers) \
    vector_length(lanes_per_worker) deviceptr(body) async(async)
    for (int gang = 0; gang < gangs; ++gang)
        for (int j = 0; j < rows; ++j)
            for (int i = 0; i < columns; ++i) {
                openacc_thread::drop_arguments();
                (*body)(openacc_thread{{}, gang, j, i, gangs, rows, columns});
            }
}

/// The queue as OpenACC's routines take it.
inline int async_of(const device_queue& queue) {
    return queue.number == default_queue ? int{acc_async_noval} : queue.number;
}

/// The device must be current. A gang has at most so many `lanes`.
template <class Body>
void launch_nest(int device, int async, const launch_shape& size, const Body& body, int lanes = most_lanes) {
    // As a firstprivate variable, the body would be allocated for each launch, and copied by each thread.
    workspace arguments(device, async, sizeof body, workspace::use::arguments);
    arguments.upload(&body, sizeof body);
    const auto count = [](index_t n) { return static_cast<int>(n); };
    run_nest(reinterpret_cast<const Body*>(arguments.data()), count(size.blocks), count(size.block.j),
             count(size.block.i), count(divided_up(least<index_t>(size.threads(), lanes), lanes_per_worker)), async);
}

}  // namespace stencil::detail
