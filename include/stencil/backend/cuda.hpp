// The CUDA back end. It needs nvcc, with --expt-relaxed-constexpr.
#pragma once

#include "stencil/backend/cuda/device.hpp"
#include "stencil/backend/cuda/probe.hpp"
#include "stencil/backend/gpu/time_blocks.hpp"
#include "stencil/codegen/gpu/fingerprint.hpp"
#include "stencil/codegen/gpu/stage_dry_run.hpp"

#if defined(__NVCC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "stencil: nvcc needs the flag --expt-relaxed-constexpr. With CMake, link stencil::cuda."
#endif

namespace stencil::detail {

template <class Job, class Stages = indices<Job::planned::lowered::stages::size>>
struct job_subject;

template <class Job, int... Stages>
struct job_subject<Job, std::integer_sequence<int, Stages...>> {
    static constexpr std::uint64_t fingerprint = job_fingerprint<Job, cuda_thread>::value;
    using dry_runs = types<dry_run_of_stage<Job, Stages>...>;
};

/// For a kernel that has no plan but the layout of its arguments.
template <class Arguments, class... Samplers>
struct layout_subject {
    static constexpr std::uint64_t fingerprint = hashed(0, sizeof(Arguments), alignof(Arguments));
    using dry_runs = types<sampled_dry_run<Samplers>...>;
};

template <>
struct executor<backend::cuda> {
    static constexpr const char* name = "cuda";
    static constexpr bool on_device = true, verifies = true, blocks_in_time = true;

    static constexpr costs limits = gpu_tuning::limits;

    using thread = cuda_thread;
    using device = cuda_device;
    template <class Job, int Now>
    using time_blocks = time_blocks_on<Job, Now, cuda_device>;

    static constexpr device_api api() { return cuda_api; }

    template <class Job>
    static void verify(const execution_place& place) {
        verify_once<job_subject<Job>>(device_of(place.affine_data_place()));
    }
    template <class Arguments, class Sampler>
    static void verify_sampled(const execution_place& place) {
        verify_once<layout_subject<Arguments, Sampler>>(device_of(place.affine_data_place()));
    }

    template <class Job>
    static void run(const backend::cuda& options, const invocation& call) {
        verify<Job>(call.place);
        device own(options, call.place);
        run_job<Job>(own, call);
    }

    template <class Action>
    static void for_points(const backend::cuda& options, execution_place place, const box& points,
                           const Action& action) {
        const device_queue queue = queue_of(place);
        const context_scope scope(cuda_runtime::instance(), queue.context);
        if (!options.asynchronous) cuda_runtime::refuse_capture(queue.stream);
        cuda_runtime::instance().for_points(queue, points, action);
    }

    static void finish(const backend::cuda& options, execution_place place) {
        if (!options.asynchronous) place.wait();
    }
};

}  // namespace stencil::detail
