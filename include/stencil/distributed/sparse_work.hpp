// Sparse points on a distributed field. Each part takes the grid points that it owns.
#pragma once

#include <algorithm>
#include <bit>
#include <list>

#include "stencil/distributed/part_set.hpp"
#include "stencil/stepping/sparse_work.hpp"

namespace stencil::detail {

class distributed_sparse {
public:
    /// It serves any field that is laid out as this one. Throws `error` if a point is outside `bounds`.
    distributed_sparse(const sparse_rule& rule, const part_set& field, const box& bounds, index_t longest)
        : rule_(rule), place_(field.home()), whole_(rule, field.size(), bounds), columns_(rule.points->size()) {
        if (!rule.injects && !host_reaches(rule.series.place))
            fail("the series for the receivers%s is on %s. With distributed fields, keep it on the host.",
                 rule.whose().c_str(), rule.series.place.name().c_str());
        support_table<> split = whole_;
        if (!rule.injects) split_cut_supports(field, split);
        for (const int block : place_.own) {
            const box own = !rule.injects && field.is_replica(block) ? box{} : field.owned(block);
            const position corner = corner_of(field.interior(block));
            support_table<> table = split;
            for (support& each : table.supports)
                each = {moved(intersection(each.points, own), negated(corner)), each.weights + corner, each.column};
            std::erase_if(table.supports, [](const support& each) { return each.points.empty(); });
            parts_.emplace_back(rule, std::move(table), place_.place_of(block), longest, !rule.injects);
        }
        if (!rule.injects) sums_.resize(static_cast<std::size_t>(capped_product(columns_, longest)));
    }

    void begin(span steps) {
        steps_ = steps;
        for (sparse_work<>& part : parts_) part.begin(steps);
    }

    void apply(const part_set& field, index_t step, const part_set* scale = nullptr) const {
        std::size_t n = 0;
        for (const sparse_work<>& part : parts_) {
            rule_.run(place_.place_of(place_.own[n]),
                      part.task(field.arrays[n], step, scale != nullptr ? &scale->arrays[n] : nullptr));
            ++n;
        }
    }

    /// The places have done their work.
    void end() {
        std::ranges::fill(sums_, 0);
        for (const sparse_work<>& part : parts_) {
            part.end(steps_.upper);
            if (!rule_.injects) part.add_samples_to(sums_.data(), columns_);
        }
    }

    /// All ranks call it, once they know that none has failed. Each gets all the samples.
    void deliver() {
        if (rule_.injects) return;
        // Only one part has each value, so these sums are exact.
        place_.link->add_up(sums_.data(), columns_ * steps_.size());
        for (index_t step = steps_.lower; step < steps_.upper; ++step) {
            double* const values = sums_.data() + (step - steps_.lower) * columns_;
            for (const auto& [own, first] : cut_) weigh(own, values + first, values);
            for (index_t n = 0; n < rule_.points->size(); ++n)
                reals_in(rule_.series_by_count()).store({n, step}, values[n]);
        }
    }

private:
    /// A receiver on several parts gets each of its grid points by itself, so that it has the bits that it has on one.
    void split_cut_supports(const part_set& field, support_table<>& table) {
        table.supports.clear();
        for (const support& each : whole_.supports) {
            bool is_cut = false;
            for (int axis = 0; axis < 3; ++axis)
                is_cut = is_cut || field.block_at(axis, along(each.points, axis).lower) !=
                                       field.block_at(axis, along(each.points, axis).upper - 1);
            if (!is_cut) {
                table.supports.push_back(each);
                continue;
            }
            cut_.emplace_back(each, columns_);
            for_each_in(each.points, [&](position at) { table.supports.push_back(table.single(at, columns_++)); });
        }
        table.sort();
    }

    void weigh(const support& own, const double* points, double* values) const {
        constexpr index_t element = sizeof(double);
        const shape size = size_of(own.points);
        real_array field{
            reinterpret_cast<std::uintptr_t>(points), {element, element * size.i, element * size.i * size.j}, element};
        field.origin = field.address(negated(corner_of(own.points)));
        sparse_task task{
            false, field, {reinterpret_cast<std::uintptr_t>(values), {element}, element}, whole_.weights.data(),
            &own,  1};
        task.cover(own);
        task.run_within(own.points);
    }

    const sparse_rule& rule_;
    composite_state& place_;
    support_table<> whole_;
    std::vector<std::pair<support, index_t>> cut_;  ///< With the column of their first grid point.
    index_t columns_;  ///< Of a step's values: those of the receivers, and then of those grid points.
    std::list<sparse_work<>> parts_;
    span steps_{};
    std::vector<double> sums_;
};

/// All ranks must have the same points.
inline signature& add_points(signature& call, const sparse_rule& rule) {
    call.add(rule.variable, rule.component, rule.injects, rule.scale, rule.points->size(),
             weights_of(*rule.points).radius);
    for (index_t n = 0; n < rule.points->size(); ++n)
        for (int axis = 0; axis < 3; ++axis)
            call.add(std::bit_cast<std::uint64_t>(along((*rule.points)[n], axis) + 0.0));
    return call;
}

}  // namespace stencil::detail
