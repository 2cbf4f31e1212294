// The CUDA back end. It needs nvcc, with --expt-relaxed-constexpr.
#pragma once

#include "stencil/backend/cuda/device.hpp"

#if defined(__NVCC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "stencil: nvcc needs the flag --expt-relaxed-constexpr. With CMake, link stencil::cuda."
#endif

namespace stencil::detail {

template <>
struct executor<backend::cuda> {
    static constexpr const char* name = "cuda";
    static constexpr bool on_device = true;
    static constexpr device_api api = device_api::cuda;
    static constexpr costs limits = gpu_tuning::limits;

    using thread = cuda_thread;
    using device = cuda_device;

    template <class Job>
    static void run(const backend::cuda& options, const invocation& call) {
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
