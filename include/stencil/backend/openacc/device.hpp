// An OpenACC device, as the driver sees it during one call.
#pragma once

#include <optional>

#include "stencil/backend/gpu/driver.hpp"
#include "stencil/backend/openacc/options.hpp"
#include "stencil/backend/openacc/runtime.hpp"

namespace stencil::detail {

inline void check_options(const backend::openacc& options) {
    if (options.vector_length < 0 || options.vector_length > most_lanes ||
        options.vector_length % lanes_per_worker != 0)
        fail("the back end's vector_length is %d, but must be a multiple of %d up to %d. Use 0 for the default.",
             options.vector_length, lanes_per_worker, most_lanes);
    if (!all_within(options.tile, 0)) fail("the back end's tile cannot be negative. Use 0 for the default.");
    const auto [i, j, k] = options.tile;
    if (capped_product(greatest<index_t>(i, 1), greatest<index_t>(j, 1)) > most_iterations_per_gang)
        fail("a tile of %td x %td columns is too large: a gang takes at most %d. Use a smaller tile.", i, j,
             most_iterations_per_gang);
}

/// Leaves the first `step` parts of a reduction with all that the others held.
template <class Reduction>
struct part_merger {
    using part = typename Reduction::part;
    part* parts;
    index_t count, step;

    STENCIL_DETAIL_DEVICE void operator()(position at) const {
        part all = parts[at.i];
        for (index_t n = at.i + step; n < count; n += step) all.merge(parts[n]);
        parts[at.i] = all;
    }
};

class openacc_device final : public gpu_device {
public:
    using thread = openacc_thread;

    /// A call that waits lets its queue finish first. Its launches then need no queue, and cost less.
    [[gnu::noinline]] openacc_device(const backend::openacc& options, const execution_place& place)
        : queue_(queue_of(place)),
          scope_(openacc_runtime::instance(), queue_.context),
          async_(options.asynchronous ? async_of(queue_) : int{acc_async_sync}),
          lanes_(options.vector_length > 0 ? options.vector_length : most_lanes) {
        if (!options.asynchronous) openacc_runtime::instance().wait(queue_);
        facts = {.multiprocessors = usual_multiprocessors, .most_blocks = most_gangs, .waits = !options.asynchronous};
        asked = {.block = {options.tile.i, 0, 1},
                 .threads = options.vector_length,
                 .rows = options.tile.j,
                 .levels = options.tile.k,
                 .shared_memory = shared_memory::off};
    }

    template <class Body>
    static void* function() {
        return nullptr;
    }
    template <class Body>
    void launch(const launch_shape& size, const Body& body, void* /*function*/ = nullptr) const {
        launch_nest(number(), async_, size, body, lanes_);
    }
    template <class Action>
    void for_points(const box& points, const Action& action) const {
        openacc_runtime::for_points(number(), async_, points, action);
    }
    /// The parts are combined in a tree of fixed shape. The `reduction` clause would leave the order open, and lose
    /// NaNs.
    template <class Reduction>
    void fold(fold_task task) const {
        constexpr index_t branches = 64;
        if constexpr (!Reduction::is_atomic) {
            while (task.count > branches) {
                const index_t step = divided_up(task.count, branches);
                for_points(
                    box_of(shape{step}),
                    part_merger<Reduction>{thread::in_global<typename Reduction::part>(task.parts), task.count, step});
                task.count = step;
            }
        }
        launch({1, {least<index_t>(task.levels, most_lanes)}}, detail::fold<Reduction>{task});
    }

    int most_threads(const void* /*function*/) override { return most_iterations_per_gang; }
    int resident_blocks(const void* /*function*/, int threads, index_t /*shared_bytes*/) override {
        return usual_threads / greatest(threads, lanes_per_worker);
    }

    /// The variable has been looked up with the arrays.
    std::uintptr_t reachable(const char* /*name*/, const bound_reduction& reduction) override {
        return host_reaches(reduction.place) ? 0 : reinterpret_cast<std::uintptr_t>(reduction.variable);
    }

    std::uintptr_t reserve(index_t bytes) override {
        if (bytes == 0) return 0;
        return reinterpret_cast<std::uintptr_t>(
            scratch_.emplace(number(), async_, bytes, workspace::use::scratch).data());
    }

    void fill(std::uintptr_t first, index_t count, index_t element, std::uint64_t pattern) override {
        openacc_runtime::copy_on_device(number(), async_, {first, 0, {element}, {}, {count}, element, pattern});
    }

    /// Only a call that waits has a variable that the device cannot reach.
    void fetch(void* to, std::uintptr_t from, index_t bytes) override {
        acc_memcpy_from_device(to, reinterpret_cast<void*>(from), static_cast<std::size_t>(bytes));
    }

    void finish() override {
        if (async_ != acc_async_sync) openacc_runtime::instance().note_queued(queue_);
    }

private:
    // OpenACC does not tell the size of a device, so launches are shaped for a large one.
    static constexpr int usual_multiprocessors = 128, usual_threads = 1024;

    int number() const { return queue_.context.device; }

    device_queue queue_;
    context_scope scope_;
    int async_;
    int lanes_;
    std::optional<workspace> scratch_;
};

}  // namespace stencil::detail
