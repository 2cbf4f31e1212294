// Sparse points and their series, made ready for one array on one place.
#pragma once

#include <algorithm>
#include <vector>

#include "stencil/places/transfer.hpp"
#include "stencil/stepping/supports.hpp"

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
    /// The table has the array's indices. A call does at most `longest` steps between `begin` and `end`. If `partial`,
    /// samples are kept for `add_samples_to`.
    sparse_work(const sparse_rule& rule, support_table<> table, const execution_place& place, index_t longest,
                bool partial = false)
        : target_(rule),
          place_(place),
          series_(rule.series_by_count()),
          weights_(std::move(table.weights)),
          supports_(std::move(table.supports)),
          task_{rule.injects} {
        task_.count = std::ssize(supports_);
        task_.axis = table.axis;
        for (const support& each : supports_) task_.cover(each);
        if (partial) keep_samples(longest);
        task_.supports = copies_[0].of(supports_, place);
        if (task_.count == 0) return;
        task_.weights = copies_[1].of(weights_, place);
        if (rule.injects && !place.is_host()) list_taps();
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
    sparse_task task(const bound_array& array, index_t step, const bound_array* scale = nullptr) const {
        sparse_task own = task_;
        if (scale != nullptr) own.scale = reals_in(*scale);
        own.field = reals_in(array);
        own.field.origin = component_of(array.at, target_.dims, target_.component).origin;
        own.values = staged_.data() != nullptr ? staged_window() : window();
        own.values.origin = series_at(step) - (own.window != nullptr ? series_at(first_recorded_) : 0);
        return own;
    }

    /// The address of a step's values.
    std::uintptr_t series_at(index_t step) const {
        return (staged_.data() != nullptr ? staged_window() : window()).address({0, step - steps_.lower});
    }
    /// Unless it is null, the tasks find the values of step `first` at the address in this word.
    void count_from(const std::uintptr_t* word, index_t first) {
        task_.window = word;
        first_recorded_ = first;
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
    void list_taps() {
        std::vector<tap> taps;
        for (index_t n = 0; n < task_.count; ++n)
            for_each_in(supports_.begin()[n].points, [&](position at) { taps.push_back({at, n}); });
        std::ranges::sort(taps, [](const tap& a, const tap& b) {
            return a.at == b.at ? a.source < b.source : lies_before(a.at, b.at);
        });
        task_.taps = copies_[2].of(taps, place_);
        task_.tap_count = std::ssize(taps);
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
    std::vector<double> weights_;
    std::vector<support> supports_;
    sparse_task task_;
    reachable_copy copies_[3];
    memory_block staged_;  ///< The window of a series that the place cannot reach.
    span steps_{};
    index_t first_recorded_ = 0;
    std::vector<double> samples_;
    std::vector<index_t> columns_;  ///< Of those, in the caller's series.
};

}  // namespace stencil::detail
