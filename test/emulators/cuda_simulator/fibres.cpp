// The simulator's engine: it runs kernels as the host's compiler has made them. A thread that waits at a barrier, or
// sleeps, keeps a stack of its own; the others share one.
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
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

enum class activity { none, waits, sleeps, traps };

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
    launch_record asked;
    std::function<void()> body;
    unsigned started = 0;
    std::list<block_run> resident{};
};

struct processor {
    fibre scheduler{};
    fibre* current = &scheduler;
    fibre* previous = nullptr;
    std::deque<fibre> fibres{};
    std::deque<std::unique_ptr<std::byte[]>> stacks{};
    std::vector<fibre*> idle{};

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
            threadIdx = the().current->thread = coordinates_of(run.started++, blockDim);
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

/// After a trap the fibres of the grid are never used again.
void give_turn(fibre& next) {
    switch_to(next);
    if (next.state == activity::traps) throw fault{cudaErrorLaunchFailure, "a thread has trapped"};
}

void resume(const block_run& run, activity those) {
    for (fibre* const each : run.fibres) {
        if (each->state != those) continue;
        each->state = activity::none;
        threadIdx = each->thread;
        give_turn(*each);
    }
}

/// Runs a block of the current grid until it ends, which gives true, or until one of its threads sleeps.
bool advance(block_run& run) {
    auto* const shared = reinterpret_cast<std::byte*>(stencil::detail::block_memory);
    const std::size_t bytes = the().grid->asked.shared_bytes;
    if (run.started == 0) std::memset(shared, 0xFF, bytes);
    std::ranges::copy(run.shared, shared);
    the().block = &run;
    blockIdx = coordinates_of(run.number, gridDim);
    resume(run, activity::sleeps);
    while (run.started < block_size()) give_turn(*run.fibres.emplace_back(&idle_fibre()));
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

/// Gives a turn to each block that is resident, or can become so: all of a cooperative launch, and otherwise one.
progress advance(grid_run& run) {
    ASAN_POISON_MEMORY_REGION(stencil::detail::block_memory, shared_per_block);
    ASAN_UNPOISON_MEMORY_REGION(stencil::detail::block_memory, run.asked.shared_bytes);
    the().grid = &run;
    the().progress = false;
    gridDim = run.asked.grid;
    blockDim = run.asked.block;
    run.resident.remove_if([](block_run& block) { return advance(block); });
    while (run.started < volume_of(gridDim) && (run.asked.cooperative || run.resident.empty())) {
        the().progress = true;
        if (advance(run.resident.emplace_back(block_run{run.started++}))) run.resident.pop_back();
    }
    return run.resident.empty() ? progress::done : the().progress ? progress::some : progress::none;
}

void suspend(activity state) {
    the().current->state = state;
    switch_to(the().scheduler);
}

}  // namespace

kernel_facts facts_of(const void* /*function*/) { return {control.most_threads / 32}; }

namespace {

std::map<const void*, kernel_binder>& known_kernels() {
    static auto* const all = new std::map<const void*, kernel_binder>;
    return *all;
}

}  // namespace

void note_kernel(const void* function, kernel_binder bind) {
    const std::lock_guard lock(machine_mutex());
    known_kernels()[function] = bind;
}

}  // namespace simulator

using namespace simulator;

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
    std::unique_lock lock(machine_mutex());
    const std::function<void()> body = known_kernels().at(function)(function, arguments[0]);
    lock.unlock();
    return launch(*config, function, [body](const launch_record& asked) {
        return [run = std::make_shared<grid_run>(grid_run{asked, body})] { return advance(*run); };
    });
}

// NOLINTBEGIN(*-reserved-identifier)

void __syncthreads() {
    the().progress = true;
    control.most_barriers = std::max(control.most_barriers, ++the().current->barriers);
    suspend(activity::waits);
}

void __nanosleep(unsigned /*nanoseconds*/) { suspend(activity::sleeps); }

void __trap() { suspend(activity::traps); }

// NOLINTEND(*-reserved-identifier)
