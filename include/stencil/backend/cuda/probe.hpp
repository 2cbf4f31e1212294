// Before its first launch on a device, checks that nvcc's code for the device is what the host expects. nvcc compiles
// each file twice, with two compilers, and nothing else ties the two results together.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>

#include "stencil/backend/cuda/runtime.hpp"
#include "stencil/codegen/gpu/dry_run.hpp"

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

/// The words of pinned memory in which a probe answers. Each dry run has one more.
inline constexpr std::size_t fingerprint_word = 0, architecture_word = 1, first_dry_run_word = 2;
inline constexpr std::uint64_t unanswered = UINT64_MAX;

/// `Subject` has a `fingerprint`, which each side works out for itself, and a list of `dry_runs`.
template <class Subject, class DryRuns = typename Subject::dry_runs>
struct probe_kernel;

template <class Subject, class... DryRuns>
struct probe_kernel<Subject, types<DryRuns...>> {
    volatile std::uint64_t* answers;
    int seed;

    STENCIL_DETAIL_DEVICE void operator()(cuda_thread /*thread*/) const {
        constexpr std::uint64_t fingerprint = Subject::fingerprint;
        answers[fingerprint_word] = fingerprint;
#if defined(__CUDA_ARCH__)
        answers[architecture_word] = __CUDA_ARCH__;
#endif
        [[maybe_unused]] volatile std::uint64_t* next = answers + first_dry_run_word;
        (answer<DryRuns>(next++), ...);
    }

private:
    /// The host has filled the words of those that it does not want. Earlier answers reach it before this run can
    /// fault.
    template <class DryRun>
    STENCIL_DETAIL_DEVICE void answer(volatile std::uint64_t* word) const {
        __threadfence_system();
        if (*word == unanswered) *word = __builtin_bit_cast(std::uint64_t, dry_run_on_device<DryRun>(seed));
    }
};

struct dry_run_check {
    bool (*takes)(int seed);
    bool (*accepts)(int seed, double found, bool drops_paths);
    const char* (*signature)();
};

[[noreturn, gnu::cold]] inline void refuse_helper(const char* signature) {
    fail(
        "nvcc has lost part of '%.300s' on the device. It does so when a helper that is only constexpr reads a table "
        "or another variable at namespace scope, or calls host code. Mark every helper STENCIL_FN, and make the table "
        "a constexpr local of the helper, or bind it as an argument.",
        functor_in(signature).c_str());
}

/// Judges what a probe has answered for one seed. `status` is that of its launch.
inline void judge_probe(const std::uint64_t* answers, cudaError_t status, std::uint64_t fingerprint,
                        std::initializer_list<dry_run_check> checks, int seed) {
    const std::uint64_t found = answers[fingerprint_word];
    if (found == unanswered) check(status, "check a kernel");
    if (found != fingerprint && found != unanswered)
        fail(
            "a kernel has another plan on the device than on the host (fingerprints %016llx and %016llx), so it was "
            "not run. Its functors and structs must be the same with and without __CUDA_ARCH__, and no expression may "
            "depend on the order in which its operands are evaluated.",
            static_cast<unsigned long long>(found), static_cast<unsigned long long>(fingerprint));
    for (const std::uint64_t* answer = answers + first_dry_run_word; const dry_run_check& each : checks) {
        const auto result = std::bit_cast<double>(*answer++);
        if (each.takes(seed) && !each.accepts(seed, result, answers[architecture_word] >= 1000))
            refuse_helper(each.signature());
    }
    check(status, "check a kernel");
}

/// Runs a probe for each seed that is wanted, on a stream of its own, which a graph's capture does not mind.
[[gnu::cold, gnu::noinline]] inline void run_probe(int device, std::uint64_t fingerprint,
                                                   std::initializer_list<dry_run_check> checks,
                                                   void (*launch)(cudaStream_t, std::uint64_t*, int)) {
    const context_scope scope(cuda_runtime::instance(), {device});
    const outside_capture relaxed;
    const context_state::probe_channel channel = cuda_runtime::instance().state({device}).channel_for_probes();
    for (int seed = 0; seed < sample_data::seeds; ++seed) {
        bool is_wanted = seed == 0;
        std::uint64_t* word = std::fill_n(channel.answers, first_dry_run_word, unanswered);
        for (const dry_run_check& each : checks) {
            *word++ = each.takes(seed) ? unanswered : 0;
            is_wanted = is_wanted || each.takes(seed);
        }
        if (!is_wanted) continue;
        launch(channel.stream, channel.answers, seed);
        const cudaError_t status = cudaStreamSynchronize(channel.stream);
        failed(status);
        judge_probe(channel.answers, status, fingerprint, checks, seed);
    }
}

template <class Subject, class... DryRuns>
void run_probe(int device, types<DryRuns...> /*dry_runs*/) {
    static_assert(first_dry_run_word + sizeof...(DryRuns) <= context_state::most_answers);
    run_probe(device, Subject::fingerprint,
              {{DryRuns::takes, DryRuns::accepts, signature_with<typename DryRuns::code>}...},
              [](cudaStream_t stream, std::uint64_t* answers, int seed) {  // NOLINT(*-non-const-parameter)
                  launch_kernel(stream, {}, probe_kernel<Subject>{answers, seed});
              });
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
