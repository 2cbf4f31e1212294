// The OpenMP back end. In a program without OpenMP it still uses SIMD vectors, on one thread.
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
                                  .group = 8,
                                  .carries_levels = true,
                                  .balance = 20,
                                  .exposed_recomputation = 26};

    template <class Job>
    static void run(const backend::openmp& options, const invocation& call) {
        constexpr const plan& p = Job::planned::value;
        tiling tilings[static_cast<std::size_t>(p.kernels.size)];
        scratch_array arrays[std::size_t{Job::slot_count}];
        run_plan(options, code_for<Job>(), call, tilings, arrays);
    }

    template <class Action>
    static void for_points(const backend::openmp& options, execution_place /*place*/, const box& points,
                           const Action& action) {
        // NOLINTNEXTLINE(misc-const-correctness): changed for some actions.
        double work = 4 * static_cast<double>(points.i.size() + 8);
        if constexpr (requires { action.cost; }) work = action.cost * static_cast<double>(points.i.size());
        for_rows(options, points, work, [&action](const box& rows) { for_each_in(rows, action); });
    }

    template <class Job>
    static constexpr host_code code_for() {
        return {Job::planned::value, phase_table<Job>::code, simd_for<Job>::count};
    }
};

}  // namespace stencil::detail
