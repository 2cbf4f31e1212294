// The constants that shape the kernels. None changes a result. Registers are counted in words of 32 bits.
#pragma once

#include "stencil/plan/parts.hpp"

namespace stencil::detail::gpu_tuning {

/// A device does about as many additions as this `recomputation` in the time that it takes to move a double. Loops may
/// be long, as a second one would need shared memory and a barrier.
inline constexpr costs limits{.fuse = true,
                              .recomputation = 80,
                              .loop_cost = 1024,
                              .loop_slots = 32,
                              .window = 8,
                              .overlap_j = 12,
                              .overlap_k = 2,
                              .vectors = true,
                              .group = 4,
                              .private_columns = true};

inline constexpr costs limits_without_barriers = [] {
    costs own = limits;
    own.no_barriers = true;
    return own;
}();

// A thread takes several rows of a parallel loop, as long as their work and their arrays stay within these, and their
// windows within `parallel_words`.
inline constexpr int most_rows = 4;
inline constexpr int row_work = 400;
inline constexpr int row_arrays = 32;

/// The widest window of a parallel loop: a stencil of order 16.
inline constexpr int parallel_window = 17;
// Beyond these, the search for an element grows until nvcc no longer unrolls a functor's own loops: the widest window
// of a functor with branches, and the most windows of one slot.
inline constexpr int chosen_window = 5;
inline constexpr int parallel_k_caches = 8;
/// A parallel loop hides latency by the number of its threads, so its windows get few registers.
inline constexpr int parallel_words = 88;
/// That each array takes besides, for its address and its steps.
inline constexpr int address_words = 4;

/// A loop keeps an array's level in shared memory if it reads so many points along i or j there. One that reads several
/// levels streams through k anyway, so fewer will do.
inline constexpr int narrowest_plane = 5, narrowest_plane_in_window = 3;
/// With a wider halo, or more planes, most of that memory would be halo.
inline constexpr int widest_plane = 17;
inline constexpr int most_plane_bytes = 48 << 10;
/// The threads of such a block.
inline constexpr struct {
    int i, j;
} plane_block{32, 8};

// Shared memory leaves few threads on a multiprocessor in a sweep, so each has many registers and needs many loads in
// flight. It loads a chunk of levels while it computes the chunk before, whose code is repeated for each level.
inline constexpr int sweep_words = 120;
/// Under OpenACC a kernel's arguments take some eighty registers too, so a chunk gets fewer.
inline constexpr int chunk_words_without_barriers = 80;
inline constexpr int longest_chunk = 8;
inline constexpr int chunk_work = 600;

// The code of a level, or of a chunk, is repeated so that windows move by renaming. More copies take more registers,
// which a parallel loop with more than `most_arrays_for_copies` cannot spare.
inline constexpr int most_copies = 3, most_arrays_for_copies = 8;
inline constexpr int unrolled_work = 1000;

// Temporaries leave shared memory rather than leave a multiprocessor with fewer threads than this.
inline constexpr int fewest_column_threads = 128;
inline constexpr int fewest_tile_threads = 256;

/// Threads take fewer levels until a launch has this many times the blocks that the device holds at once.
inline constexpr int fewest_waves = 6;

// A block that takes several steps at once has so many threads along i, each with so many rows. It pays if it is
// estimated to take no more than `gain_in_time` of their time.
inline constexpr int time_tile_width = 64, time_tile_rows = 4;
inline constexpr int widest_in_time = 2, most_steps_in_time = 9;
inline constexpr double gain_in_time = 0.8;
/// For that estimate: an H100's multiprocessor, and the loads that it needs in flight to keep up with memory.
inline constexpr double bytes_per_clock = 13, instructions_per_clock = 2.5, bytes_in_flight = 15 << 10;

}  // namespace stencil::detail::gpu_tuning
