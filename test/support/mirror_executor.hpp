// Makes `test::cuda` a back end, with nvcc or on the simulator.
#pragma once

#include <stencil/backend/cuda.hpp>
#include <stencil/fill_halo.hpp>

#include "mirror.hpp"

template <>
struct stencil::detail::executor<test::cuda> {
    using real = executor<backend::cuda>;

    static constexpr const char* name = real::name;
    static constexpr bool on_device = false;
    static constexpr costs limits = real::limits;

    template <class Job>
    static void run(const test::cuda& backend, const invocation& call) {
        test::run_mirrored(Job::planned::value, call,
                           [&](const invocation& moved) { real::run<Job>(backend.options, moved); });
    }

    /// For a `side_filler` or a `side_transposer`.
    template <template <class, int, bool, class, class> class Action, class T, int Axis, bool Upper, class Condition>
    static void for_points(const test::cuda& backend, execution_place /*place*/, const box& points,
                           const Action<T, Axis, Upper, Condition, void>& action) {
        test::run_mirrored(action.side.array, sizeof(T), [&](std::uintptr_t origin) {
            auto moved = action;
            moved.side.array.origin = origin;
            real::for_points(backend.options, execution_place::device(0), points, moved);
            real::finish(backend.options, execution_place::device(0));
        });
    }
};
