// Runs kernels. A thread that waits at a barrier, or sleeps, keeps a stack of its own; the others share one.
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#include <algorithm>
#include <list>
#include <map>
#include <utility>

#include "machine.hpp"

#if !defined(__has_feature)
#define __has_feature(name) 0  // NOLINT(*-reserved-identifier)
#endif

namespace stencil::detail {
std::uint64_t block_memory[simulator::shared_per_block / 8];
}

namespace simulator {
namespace {

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
void announce_switch(void** own, const void* stack, std::size_t bytes) {
    __sanitizer_start_switch_fiber(own, stack, bytes);
}
void finish_switch(void* own, const void** stack, std::size_t* bytes) {
    __sanitizer_finish_switch_fiber(own, stack, bytes);
}
#else
void announce_switch(void** /*own*/, const void* /*stack*/, std::size_t /*bytes*/) {}
void finish_switch(void* /*own*/, const void** /*stack*/, std::size_t* /*bytes*/) {}
#endif

enum class activity { none, waits, sleeps };

struct fibre {
    ucontext_t context{};
    const void* stack = nullptr;
    std::size_t bytes = 0;
    dim3 thread = dim3();
    int barriers = 0;
    activity state = activity::none;
};

struct block_run {
    unsigned number = 0, started = 0, finished = 0;
    std::vector<fibre*> fibres{};
    std::vector<std::byte> shared{};  ///< Its shared memory, while another block runs.
};

struct grid_run {
    const cudaLaunchConfig_t& config;
    const std::function<void()>& body;
    int device;
    /// The blocks that can have started and not ended: all of a cooperative launch, and otherwise one.
    std::size_t room;
    unsigned started = 0;
    std::list<block_run> resident{};

    bool is_done() const { return started == config.gridDim.x && resident.empty(); }
};

struct processor {
    fibre scheduler{};
    fibre* current = &scheduler;
    fibre* previous = nullptr;
    std::deque<fibre> fibres{};
    std::deque<std::unique_ptr<std::byte[]>> stacks{};
    std::vector<fibre*> idle{};

    std::vector<grid_run*> grids{};
    grid_run* grid = nullptr;
    block_run* block = nullptr;
    /// Whether a thread has done more than to wake and sleep again.
    bool progress = false;
};

processor& the() {
    static auto* const only = new processor;
    return *only;
}

unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

void arrive(void* own) { finish_switch(own, &the().previous->stack, &the().previous->bytes); }

void switch_to(fibre& next) {
    the().previous = std::exchange(the().current, &next);
    void* own = nullptr;
    announce_switch(&own, next.stack, next.bytes);
    swapcontext(&the().previous->context, &next.context);
    arrive(own);
}

/// Starts threads until one of them waits or sleeps, or none is left.
void run_threads() {
    arrive(nullptr);
    for (;; switch_to(the().scheduler))
        for (block_run& run = *the().block; run.started < block_size();) {
            const unsigned n = control.reversed ? block_size() - 1 - run.started : run.started;
            ++run.started;
            threadIdx = the().current->thread =
                dim3(n % blockDim.x, n / blockDim.x % blockDim.y, n / blockDim.x / blockDim.y);
            the().current->barriers = 0;
            the().grid->body();
            ++run.finished;
            the().progress = true;
        }
}

/// Apart from its caller, whose variables g++ would think `getcontext` clobbers.
[[gnu::noinline]] fibre& new_fibre() {
    constexpr std::size_t bytes = 1 << 19;
    fibre& made = the().fibres.emplace_back();
    getcontext(&made.context);
    made.context.uc_stack = {the().stacks.emplace_back(new std::byte[bytes]).get(), 0, bytes};
    made.stack = made.context.uc_stack.ss_sp;
    made.bytes = bytes;
    makecontext(&made.context, run_threads, 0);
    // Or AddressSanitizer would clear its records of the whole stack at each switch.
    made.context.uc_stack = {};
    return made;
}

fibre& idle_fibre() {
    if (the().idle.empty()) return new_fibre();
    fibre& last = *the().idle.back();
    the().idle.pop_back();
    return last;
}

void resume(const block_run& run, activity those) {
    for (fibre* const each : run.fibres) {
        if (each->state != those) continue;
        each->state = activity::none;
        threadIdx = each->thread;
        switch_to(*each);
    }
}

/// Runs a block of the current grid until it ends, which gives true, or until one of its threads sleeps.
bool advance(block_run& run) {
    auto* const shared = reinterpret_cast<std::byte*>(stencil::detail::block_memory);
    const std::size_t bytes = the().grid->config.dynamicSmemBytes;
    if (run.started == 0) std::memset(shared, 0xFF, bytes);
    std::ranges::copy(run.shared, shared);
    the().block = &run;
    blockIdx = dim3(run.number, 0, 0);
    resume(run, activity::sleeps);
    while (run.started < block_size()) switch_to(*run.fibres.emplace_back(&idle_fibre()));
    while (run.finished < block_size()) {
        if (std::ranges::count(run.fibres, activity::sleeps, &fibre::state) > 0) {
            run.shared.assign(shared, shared + bytes);
            return false;
        }
        if (run.finished > 0) misuse("some threads of a block end while others wait at a barrier");
        resume(run, activity::waits);
    }
    the().idle.insert(the().idle.end(), run.fibres.rbegin(), run.fibres.rend());
    return true;
}

/// Gives a turn to each block that is resident, or can become so.
void advance(grid_run& run) {
    ASAN_POISON_MEMORY_REGION(stencil::detail::block_memory, shared_per_block);
    ASAN_UNPOISON_MEMORY_REGION(stencil::detail::block_memory, run.config.dynamicSmemBytes);
    the().grid = &run;
    gridDim = run.config.gridDim;
    blockDim = run.config.blockDim;
    run.resident.remove_if([](block_run& block) { return advance(block); });
    for (; run.started < gridDim.x && run.resident.size() < run.room; ++run.started) {
        run.resident.push_back({control.reversed ? gridDim.x - 1 - run.started : run.started});
        if (advance(run.resident.back())) run.resident.pop_back();
    }
}

/// When all blocks sleep, another device's work starts within this call. Its kernel then takes turns with this one.
void run_grid(grid_run own) {
    the().grids.push_back(&own);
    for (bool alone = true; !own.is_done();) {
        the().progress = false;
        alone = alone && the().grids.size() == 1;
        for (grid_run* const each : the().grids) {
            if (!alone) switch_memory(each->device);
            advance(*each);
        }
        if (the().progress) continue;
        if (!run_idle_device()) misuse("a kernel waits for something that will never happen");
        alone = false;
    }
    the().grids.pop_back();
}

struct function_state {
    int most_threads = control.most_threads;
    std::size_t most_shared = 48 << 10;
};

function_state& state_of(const void* function) {
    static auto* const states = new std::map<std::pair<CUctx_st*, const void*>, function_state>;
    return (*states)[{context_in_use(), function}];
}

int blocks_per_multiprocessor(const void* function, int threads, std::size_t shared_bytes) {
    const function_state& state = state_of(function);
    const int by_memory = shared_per_multiprocessor / (static_cast<int>(shared_bytes) + shared_reserved);
    const int by_registers = state.most_threads / 32 / ((threads + 31) / 32);
    return shared_bytes > state.most_shared ? 0 : std::min({32, by_memory, by_registers});
}

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t& config, const void* function, std::function<void()> thread) {
    return SIMULATED([&] {
        const dim3 grid = config.gridDim;
        const dim3 shape = config.blockDim;
        const unsigned threads = shape.x * shape.y * shape.z;
        if (grid.x == 0 || grid.x > 0x7FFFFFFF || grid.y != 1 || grid.z != 1 || threads == 0 || threads > 1024 ||
            shape.z > 64)
            return cudaErrorInvalidConfiguration;
        if (std::cmp_greater(threads, state_of(function).most_threads)) return cudaErrorLaunchOutOfResources;
        if (config.dynamicSmemBytes > state_of(function).most_shared) return cudaErrorInvalidValue;
        const bool cooperative = config.numAttrs > 0 && config.attrs->id == cudaLaunchAttributeCooperative &&
                                 config.attrs->val.cooperative != 0;
        const int resident =
            multiprocessors * blocks_per_multiprocessor(function, static_cast<int>(threads), config.dynamicSmemBytes);
        if (cooperative && std::cmp_greater(grid.x, resident)) return cudaErrorCooperativeLaunchTooLarge;
        const auto [device, green] = *context_in_use();
        control.launches.push_back({device, green, config.stream, grid, shape, config.dynamicSmemBytes, cooperative});
        return enqueue(config.stream, [config, on = device, room = cooperative ? grid.x : 1, body = std::move(thread)] {
            with_memory(on, [&] { run_grid({config, body, on, room}); });
        });
    });
}

}  // namespace simulator

using namespace simulator;

void __syncthreads() {  // NOLINT(*-reserved-identifier)
    fibre& own = *the().current;
    the().progress = true;
    control.most_barriers = std::max(control.most_barriers, own.barriers + 1);
    if (own.barriers++ == control.skipped_barrier) return;
    own.state = activity::waits;
    switch_to(the().scheduler);
}

void __nanosleep(unsigned /*nanoseconds*/) {  // NOLINT(*-reserved-identifier)
    the().current->state = activity::sleeps;
    switch_to(the().scheduler);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return SIMULATED([&] { *attributes = {0, state_of(function).most_threads}; });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute /*which*/, int value) {
    return SIMULATED([&] {
        if (value > shared_per_block) return cudaErrorInvalidValue;
        state_of(function).most_shared = static_cast<std::size_t>(value);
        return cudaSuccess;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t shared_bytes) {
    return SIMULATED([&] {
        ++control.occupancy_queries;
        *blocks = blocks_per_multiprocessor(function, threads, shared_bytes);
    });
}
