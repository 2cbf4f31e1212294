// The OpenACC back end.
#pragma once

#if !defined(_OPENACC)
#error "stencil: the OpenACC back end needs the compiler's flags for OpenACC. With CMake, link stencil::openacc."
#endif

#include "stencil/backend/openacc/device.hpp"
#include "stencil/backend/openacc/mapping.hpp"

namespace stencil::detail {

template <>
struct executor<backend::openacc> {
    static constexpr const char* name = "openacc";
    static constexpr bool on_device = true;

    static constexpr costs limits = gpu_tuning::limits_without_barriers;

    using thread = openacc_thread;
    using device = openacc_device;
    using mapping = openacc_mapping;

    static constexpr device_api api() { return openacc_api; }

    /// Whether a call may map what is not present. Throws `error` if the options are wrong.
    static bool may_map(const backend::openacc& options) {
        check_options(options);
        return options.unmapped == unmapped::map;
    }

    template <class Job>
    static void run(const backend::openacc& options, const invocation& call) {
        device own(options, call.place);
        run_job<Job>(own, call);
    }

    template <class Action>
    static void for_points(const backend::openacc& options, execution_place place, const box& points,
                           const Action& action) {
        openacc_device(options, place).for_points(points, action);
    }

    static void finish(const backend::openacc& options, execution_place place) {
        if (options.asynchronous) openacc_runtime::instance().note_queued(queue_of(place));
    }
};

}  // namespace stencil::detail
