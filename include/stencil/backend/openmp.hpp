// The OpenMP back end. Without -fopenmp it still uses SIMD vectors, on one thread.
#pragma once

#include "stencil/backend/openmp/driver.hpp"

namespace stencil::detail {

template <>
struct executor<backend::openmp> {
    static constexpr const char* name = "openmp";
    static constexpr bool on_device = false;
    static constexpr costs limits{.fuse = true,
                                  .recomputation = 64,
                                  .loop_cost = 256,
                                  .loop_slots = 16,
                                  .window = 8,
                                  .overlap_j = 24,
                                  .overlap_k = 8,
                                  .vectors = true,
                                  .group = 8};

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

    template <class Action>
    static void for_points(const backend::openmp& options, execution_place /*place*/, const box& points,
                           const Action& action) {
        const index_t rows = points.j.size() * points.k.size();
        [[maybe_unused]] const int threads =
            threads_for(options, 4 * static_cast<double>(rows) * static_cast<double>(points.i.size() + 8));
#if defined(_OPENMP)
#pragma omp parallel num_threads(threads) if (threads > 1)
#endif
        {
            const core_scope pinned(cores_of(options.place));
#if defined(_OPENMP)
#pragma omp for collapse(2) schedule(static) nowait
#endif
            for (index_t k = points.k.lower; k < points.k.upper; ++k)
                for (index_t j = points.j.lower; j < points.j.upper; ++j)
                    for (index_t i = points.i.lower; i < points.i.upper; ++i) action(position{i, j, k});
        }
    }
};

}  // namespace stencil::detail
