// Adds sources to an array, and reads receivers from it, for one step.
#pragma once

#include "stencil/backend/executor.hpp"
#include "stencil/codegen/one_lane.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil::detail {

/// The grid points that belong to one location.
struct support {
    box points;
    position weights;  ///< For each axis, where the table would have the weight of index 0.
    index_t column;    ///< In the series.
};

/// One grid point of one source.
struct tap {
    position at;
    index_t source;
};

/// Numbers that are floats or doubles. Which, is known only now, so that each back end needs one kernel.
struct real_array {
    std::uintptr_t origin = 0;
    strides steps{};  ///< In bytes.
    index_t element = 0;

    STENCIL_FN std::uintptr_t address(position at) const {
        return origin + static_cast<std::uintptr_t>(at.i * steps.i + at.j * steps.j + at.k * steps.k);
    }
    STENCIL_DETAIL_INLINE double load(position at) const {
        return element == sizeof(float) ? static_cast<double>(one_lane::load<float>(address(at)))
                                        : one_lane::load<double>(address(at));
    }
    STENCIL_DETAIL_INLINE void store(position at, double value) const {
        if (element == sizeof(float))
            one_lane::store(address(at), static_cast<float>(value));
        else
            one_lane::store(address(at), value);
    }
};

inline real_array reals_in(const bound_array& array) { return {array.at.origin, array.at.steps, array.element}; }

/// All its memory is within reach of the place that does it.
struct sparse_task {
    bool injects = false;
    real_array field{};
    real_array values{};  ///< Of this step, along i.
    const double* weights = nullptr;
    const support* supports = nullptr;  ///< By their lower ends along `axis`.
    index_t count = 0;
    int axis = 0;
    shape widest{};
    box all{};                  ///< Holds all the supports.
    const tap* taps = nullptr;  ///< On a device: those of each grid point together, in the order of the sources.
    index_t tap_count = 0;
    real_array scale{};  ///< With no element size, there is none.
    /// In a recording, the origin of `values` counts from the address that this word has.
    const std::uintptr_t* window = nullptr;

    index_t threads() const { return injects ? tap_count : count; }

    STENCIL_DETAIL_INLINE real_array series() const {
        return {values.origin + (window != nullptr ? *window : 0), values.steps, values.element};
    }

    /// Widens `all` and `widest` for a support.
    void cover(const support& own) {
        all = hull(all, own.points);
        for (int n = 0; n < 3; ++n) along(widest, n) = greatest(along(widest, n), along(own.points, n).size());
    }

    STENCIL_DETAIL_INLINE double weight(const support& own, position at) const {
        return weights[own.weights.i + at.i] * weights[own.weights.j + at.j] * weights[own.weights.k + at.k];
    }

    STENCIL_DETAIL_INLINE double scaled(double value, position at) const {
        return scale.element == 0 ? value : value * scale.load(at);
    }

    STENCIL_DETAIL_INLINE void inject(const support& own, position at) const {
        field.store(at, field.load(at) + weight(own, at) * scaled(series().load({own.column}), at));
    }

    STENCIL_DETAIL_INLINE void sample(const support& own) const {
        double sum = 0;
        for (index_t k = own.points.k.lower; k < own.points.k.upper; ++k)
            for (index_t j = own.points.j.lower; j < own.points.j.upper; ++j)
                for (index_t i = own.points.i.lower; i < own.points.i.upper; ++i)
                    sum += weight(own, {i, j, k}) * scaled(field.load({i, j, k}), {i, j, k});
        series().store({own.column}, sum);
    }

    /// On the host: injects into the points of `part`, or samples the supports whose last points it holds. There is one
    /// copy of it, so that all callers get the same bits.
    [[gnu::noinline]] void run_within(const box& part) const {
        if (intersection(part, all).empty()) return;
        const span range = along(part, axis);
        const support* own = supports;
        for (index_t left = count; left > 0;) {
            const index_t half = left / 2;
            const bool before = along(own[half].points, axis).lower + along(widest, axis) <= range.lower;
            own += before ? half + 1 : 0;
            left = before ? left - half - 1 : half;
        }
        for (; own != supports + count && along(own->points, axis).lower < range.upper; ++own) {
            const auto [i, j, k] = own->points;
            if (injects)
                for_each_in(intersection(own->points, part), [&](position at) { inject(*own, at); });
            else if (part.i.holds(i.upper - 1) && part.j.holds(j.upper - 1) && part.k.holds(k.upper - 1))
                sample(*own);
        }
    }
};

/// For the host's threads. Each band of the field belongs to one, so the sums have one order.
struct sparse_band {
    const sparse_task& task;
    index_t thickness;
    double cost;

    void operator()(position band) const {
        box part = task.all;
        span& own = along(part, task.axis);
        own = {own.lower + band.j * thickness, own.lower + (band.j + 1) * thickness};
        task.run_within(part);
    }
};

/// For a device's threads: one for each receiver, or for each tap. The first tap of a grid point adds them all.
struct sparse_point {
    sparse_task task;

    STENCIL_DETAIL_INLINE void operator()(position thread) const {
        if (!task.injects) return task.sample(task.supports[thread.i]);
        const position at = task.taps[thread.i].at;
        if (thread.i > 0 && task.taps[thread.i - 1].at == at) return;
        for (index_t n = thread.i; n < task.tap_count && task.taps[n].at == at; ++n)
            task.inject(task.supports[task.taps[n].source], at);
    }
};

template <class Backend>
void run_sparse(const Backend& backend, const execution_place& place, const sparse_task& task) {
    if (task.count == 0) return;
    using own = executor<Backend>;
    if constexpr (own::on_device) {
        own::for_points(backend, place, box_of(shape{task.threads()}), sparse_point{task});
        own::finish(backend, place);
    } else {
        const index_t length = along(task.all, task.axis).size();
        const index_t thickness = greatest(4 * along(task.widest, task.axis), length / 256);
        const index_t bands = divided_up(length, thickness);
        const index_t taps = task.widest.i * task.widest.j * task.widest.k;
        const double cost = 16 * static_cast<double>(task.count * taps) / static_cast<double>(bands);
        own::for_points(backend, place, box_of({1, bands}), sparse_band{task, thickness, cost});
    }
}

}  // namespace stencil::detail
