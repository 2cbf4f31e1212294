// Before its first launch on a device, checks that nvcc's code for the device is what the host expects. nvcc compiles
// each file twice, with two compilers, and nothing else ties the two results together.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>

#include "stencil/backend/cuda/runtime.hpp"
#include "stencil/backend/gpu/dry_run.hpp"

namespace stencil::detail {

/// Otherwise one compiler has made both sides, and there is nothing to check.
#if defined(__CUDACC__)
inline constexpr bool compiled_twice = true;
#else
inline constexpr bool compiled_twice = false;
#endif

/// A function of its own, so that a file has one copy however many stages call the functor.
template <class DryRun>
__attribute__((noinline)) __device__ double dry_run_on_device(int seed) {
    return DryRun::run(seed);
}

/// `Subject` has a `fingerprint`, which each side works out for itself, and a list of `dry_runs`.
template <class Subject, class DryRuns = typename Subject::dry_runs>
struct probe;

template <class Subject, class... DryRuns>
struct probe<Subject, types<DryRuns...>> {
    /// The fingerprint, and then what each dry run gives. Each word reaches the host before the next run can fault.
    volatile std::uint64_t* answers;
    int seed = 0;

    STENCIL_DETAIL_DEVICE void operator()(cuda_thread /*thread*/) const {
        constexpr std::uint64_t fingerprint = Subject::fingerprint;
        int next = 0;
        answer(next++, fingerprint);
        (answer(next++, __builtin_bit_cast(std::uint64_t, dry_run_on_device<DryRuns>(seed))), ...);
    }

private:
    STENCIL_DETAIL_DEVICE void answer(int n, std::uint64_t word) const {
        answers[n] = word;
        __threadfence_system();
    }
};

struct dry_run_check {
    bool (*accepts)(double);
    const char* (*signature)();
};

[[noreturn, gnu::cold]] inline void refuse_helper(const char* signature) {
    fail(
        "nvcc has lost part of '%.300s' on the device. It does so when a helper that is only constexpr reads a table "
        "or another variable at namespace scope, or calls host code. Mark every helper STENCIL_FN, and make the table "
        "a constexpr local of the helper, or bind it as an argument.",
        functor_in(signature).c_str());
}

/// Runs a probe on a stream of its own, which a graph's capture does not mind, and judges its answers.
[[gnu::cold, gnu::noinline]] inline void run_probe(int device, std::uint64_t fingerprint,
                                                   std::initializer_list<dry_run_check> checks,
                                                   void (*launch)(cudaStream_t, std::uint64_t*)) {
    const context_scope scope(cuda_runtime::instance(), {device});
    const outside_capture relaxed;
    const context_state::probe_channel channel = cuda_runtime::instance().state({device}).channel_for_probes();
    constexpr std::uint64_t unanswered = UINT64_MAX;
    std::fill_n(channel.answers, 1 + checks.size(), unanswered);
    launch(channel.stream, channel.answers);
    const cudaError_t status = cudaStreamSynchronize(channel.stream);
    const bool trapped = failed(status) && channel.answers[0] != unanswered;
    if (!trapped) check(status, "check a kernel");

    if (channel.answers[0] != fingerprint && channel.answers[0] != unanswered)
        fail(
            "a kernel has another plan on the device than on the host (fingerprints %016llx and %016llx), so it was "
            "not run. Its functors and structs must be the same with and without __CUDA_ARCH__, and no expression may "
            "depend on the order in which its operands are evaluated.",
            static_cast<unsigned long long>(channel.answers[0]), static_cast<unsigned long long>(fingerprint));
    for (const std::uint64_t* answer = channel.answers + 1; const dry_run_check& each : checks)
        if (!each.accepts(std::bit_cast<double>(*answer++))) refuse_helper(each.signature());
    check(status, "check a kernel");
}

template <class Subject, class... DryRuns>
void run_probe(int device, types<DryRuns...> /*dry_runs*/) {
    static_assert(sizeof...(DryRuns) < context_state::most_answers);
    run_probe(device, Subject::fingerprint, {{DryRuns::accepts, signature_with<typename DryRuns::code>}...},
              [](cudaStream_t stream, std::uint64_t* answers) { launch_kernel(stream, {}, probe<Subject>{answers}); });
}

/// Throws `error` if the device's code for `Subject` is not to be trusted. Once it has passed, this is one load.
template <class Subject>
void verify_once([[maybe_unused]] int device) {
    if constexpr (compiled_twice) {
        // Each architecture has code of its own, so there is a bit for each device.
        static std::atomic<std::uint64_t> passed = 0;
        const std::uint64_t own = device < 64 ? std::uint64_t{1} << device : 0;
        if ((passed.load(std::memory_order_relaxed) & own) != 0) return;
        run_probe<Subject>(device, typename Subject::dry_runs{});
        passed |= own;
    }
}

}  // namespace stencil::detail
