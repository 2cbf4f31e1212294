// Sparse points and their series, made ready for one array on one place.
#pragma once

#include <algorithm>
#include <vector>

#include "stencil/places/transfer.hpp"
#include "stencil/stepping/sparse_rule.hpp"

namespace stencil::detail {

/// Host memory that a place may need a copy of.
class reachable_copy {
public:
    template <class T>
    const T* of(const std::vector<T>& values, const execution_place& place) {
        if (place.is_host() || values.empty()) return values.data();
        const auto bytes = static_cast<index_t>(values.size() * sizeof(T));
        block_ = memory_block(place.affine_data_place(), bytes, "the table of sparse points");
        transfer({reinterpret_cast<std::uintptr_t>(block_.data()),
                  reinterpret_cast<std::uintptr_t>(values.data()),
                  {1},
                  {1},
                  {bytes},
                  1},
                 place.affine_data_place(), data_place::host());
        return reinterpret_cast<const T*>(block_.data());
    }

private:
    memory_block block_;
};

template <class = void>
class sparse_work {
public:
    /// The array holds the points `own` of a domain of this size. A call does at most `longest` steps between `begin`
    /// and `end`. If `partial`, samples are kept for `add_samples_to`. Throws `error` if a point is outside the domain.
    sparse_work(const sparse_rule& rule, const shape& size, const box& own, const execution_place& place,
                index_t longest, bool partial = false)
        : target_(rule),
          place_(place),
          series_(rule.series),
          weights_(weights_of(*rule.points).values),
          task_{rule.injects} {
        weights_.push_back(1);
        for (index_t point = 0; point < rule.points->size(); ++point) add(rule, point, size, own);
        sort(size);
        if (partial) keep_samples(longest);
        task_.supports = copies_[0].of(supports_, place);
        if (task_.count == 0) return;
        task_.weights = copies_[1].of(weights_, place);
        if (!place.reaches(series_.place))
            staged_ = memory_block(place.affine_data_place(), capped_product(series_.size.i * series_.element, longest),
                                   "the series of sparse points");
    }

    /// The greatest size of a support.
    const shape& widest() const { return task_.widest; }

    void begin(span steps) {
        steps_ = steps;
        if (task_.injects && staged_.data() != nullptr) move_window(true, steps.size());
    }

    /// For a step since `begin`.
    sparse_task task(const bound_array& array, index_t step) const {
        sparse_task own = task_;
        own.field = reals_in(array);
        own.field.origin = component_of(array.at, target_.dims, target_.component).origin;
        own.values = staged_.data() != nullptr ? staged_window() : window();
        own.values.origin = own.values.address({0, step - steps_.lower});
        return own;
    }

    /// The place has done its work, for the steps before `stop`.
    void end(index_t stop) const {
        if (!task_.injects && staged_.data() != nullptr) move_window(false, stop - steps_.lower);
    }

    /// `sums` has `points` values for each step since `begin`.
    void add_samples_to(double* sums, index_t points) const {
        for (index_t step = 0; step < steps_.size(); ++step)
            for (index_t n = 0; n < task_.count; ++n)
                sums[step * points + columns_.begin()[n]] += samples_.begin()[step * task_.count + n];
    }

private:
    void add(const sparse_rule& rule, index_t point, const shape& size, const box& own) {
        const location& at = (*rule.points)[point];
        const weighted_locations& all = weights_of(*rule.points);
        support found{{}, {}, rule.series.size.i == 1 ? 0 : point};
        for (int axis = 0; axis < 3; ++axis) {
            const index_t length = along(size, axis);
            if (along(at, axis) < 0 || along(at, axis) > static_cast<double>(length - 1))
                fail(
                    "%s %td%s is at (%.17g, %.17g, %.17g), outside the domain, which spans (0, 0, 0) to (%td, %td, "
                    "%td). Give locations in grid indices.",
                    rule.noun(), point, rule.whose().c_str(), at.i, at.j, at.k, size.i - 1, size.j - 1, size.k - 1);
            const index_t first = all.first(along(at, axis));
            span points = length == 1 ? span{0, 1} : span{first, first + index_t{2} * all.radius};
            const index_t zero = length == 1 ? std::ssize(weights_) - 1 : all.start(point, axis) - first;
            while (points.size() > 1 && weights_.begin()[zero + points.upper - 1] == 0) --points.upper;
            while (points.size() > 1 && weights_.begin()[zero + points.lower] == 0) ++points.lower;
            if (points.lower < 0 || points.upper > length)
                fail(
                    "%s %td%s has weights for %c = %td to %td, outside the domain, which spans 0 to %td. Move it "
                    "inwards, or make those weights zero.",
                    rule.noun(), point, rule.whose().c_str(), axis_names[axis], points.lower, points.upper - 1,
                    length - 1);
            along(found.points, axis) = moved(intersection(points, along(own, axis)), -along(own, axis).lower);
            along(found.weights, axis) = zero + along(own, axis).lower;
        }
        if (!found.points.empty()) supports_.push_back(found);
    }

    void sort(const shape& size) {
        task_.count = std::ssize(supports_);
        task_.axis = size.k > 1 ? 2 : size.j > 1 ? 1 : 0;
        std::ranges::sort(supports_, [axis = task_.axis](const support& a, const support& b) {
            return std::pair(along(a.points, axis).lower, along(a.weights, axis)) <
                   std::pair(along(b.points, axis).lower, along(b.weights, axis));
        });
        for (const support& each : supports_) {
            task_.all = hull(task_.all, each.points);
            for (int axis = 0; axis < 3; ++axis)
                along(task_.widest, axis) = greatest(along(task_.widest, axis), along(each.points, axis).size());
        }
    }

    void keep_samples(index_t longest) {
        for (support& each : supports_) columns_.push_back(std::exchange(each.column, std::ssize(columns_)));
        samples_.resize(static_cast<std::size_t>(task_.count * longest));
        constexpr index_t element = sizeof(double);
        series_ = {.at = {reinterpret_cast<std::uintptr_t>(samples_.data()), {element, element * task_.count}},
                   .element = element,
                   .size = {task_.count, longest},
                   .place = data_place::host()};
    }

    /// The series from the first step since `begin`.
    real_array window() const {
        real_array own = reals_in(series_);
        if (samples_.empty()) own.origin = own.address({0, steps_.lower});
        return own;
    }
    real_array staged_window() const {
        return {reinterpret_cast<std::uintptr_t>(staged_.data()),
                {series_.element, series_.element * series_.size.i},
                series_.element};
    }

    void move_window(bool inwards, index_t steps) const {
        const real_array to = inwards ? staged_window() : window(), from = inwards ? window() : staged_window();
        const data_place near = place_.affine_data_place();
        synchronize(series_.place);
        transfer({to.origin, from.origin, to.steps, from.steps, {series_.size.i, steps}, series_.element},
                 inwards ? near : series_.place, inwards ? series_.place : near);
    }

    const sparse_target& target_;
    execution_place place_;
    bound_array series_;
    std::vector<double> weights_;  ///< Those of the points, and then a 1.
    std::vector<support> supports_;
    sparse_task task_;
    reachable_copy copies_[2];
    memory_block staged_;  ///< The window of a series that the place cannot reach.
    span steps_{};
    std::vector<double> samples_;
    std::vector<index_t> columns_;  ///< Of those, in the caller's series.
};

}  // namespace stencil::detail
