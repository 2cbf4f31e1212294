// What the driver needs of a device, for the length of one call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "stencil/backend/executor.hpp"

namespace stencil {

/// Whether a block keeps its temporaries in shared memory. By default it does as far as that leaves a multiprocessor
/// enough threads; `on` is an error if they do not all fit.
enum class shared_memory { automatic, on, off };

namespace detail {

/// Sizes are in bytes.
struct device_facts {
    int multiprocessors = 0;
    int shared_per_multiprocessor = 0;
    int shared_per_block = 0;
    int shared_reserved = 0;  ///< What the driver adds to each block's.
    index_t most_blocks = 0x7FFFFFFF;
    bool cooperates = true;  ///< As in `gpu_thread`.
};

/// What the back end's options ask of every launch. Zero leaves a thing open.
struct launch_options {
    shape block{0, 0, 0};
    int threads = 0;   ///< That the block's open axes are filled up to.
    index_t rows = 0;  ///< Of a tile, in place of `block.j`.
    index_t levels = 0;
    stencil::shared_memory shared_memory = stencil::shared_memory::automatic;
};

/// A back end's own class also has a `thread`, and for each type of body `function<Body>()`, which names its kernel,
/// `launch(size, body, function)` and `fold<Reduction>(task)`. Work goes to the queue of the call's place.
class gpu_device {
public:
    device_facts facts;
    launch_options asked;

    /// The most threads that a block of this kernel can have.
    virtual int most_threads(const void* function) = 0;
    /// How many such blocks a multiprocessor holds at once.
    virtual int resident_blocks(const void* function, int threads, index_t shared_bytes) = 0;

    /// A reduction's variable as the device sees it, or null if only the host can reach it.
    virtual std::uintptr_t reachable(const char* name, const bound_reduction& reduction) = 0;
    /// Scratch that lasts until the call's work is done. It is asked for once.
    virtual std::uintptr_t reserve(index_t bytes) = 0;
    /// Sets consecutive elements to the bits of `pattern`.
    virtual void fill(std::uintptr_t first, index_t count, index_t element, std::uint64_t pattern) = 0;
    /// The host has the bytes after `finish`.
    virtual void fetch(void* to, std::uintptr_t from, index_t bytes) = 0;
    /// Waits, unless the call is asynchronous.
    virtual void finish() = 0;

protected:
    ~gpu_device() = default;
};

}  // namespace detail
}  // namespace stencil
