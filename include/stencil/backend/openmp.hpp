// The OpenMP back end. Without -fopenmp it still uses SIMD vectors, on one thread.
#pragma once

#include "stencil/backend/openmp/driver.hpp"

namespace stencil::detail {

template <>
struct executor<backend::openmp> {
    static constexpr const char* name = "openmp";
    static constexpr costs limits{.fuse = true,
                                  .recomputation = 64,
                                  .loop_cost = 256,
                                  .loop_slots = 16,
                                  .window = 8,
                                  .overlap_j = 24,
                                  .overlap_k = 8};

    template <class Job>
    static void run(const backend::openmp& options, const invocation& call) {
        constexpr const plan& p = Job::planned::value;
        tiling tilings[static_cast<std::size_t>(p.kernels.size)];
        scratch_array arrays[std::size_t{Job::slot_count}];
        drive(options, {p,
                        call,
                        phase_table<Job>::code,
                        simd_for<Job>::count,
                        {tilings, p.kernels.size},
                        {arrays, Job::slot_count}});
    }
};

}  // namespace stencil::detail
