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
    /// It serves any field that is laid out as this one. Throws `error` if a point is outside the domain.
    distributed_sparse(const sparse_rule& rule, const part_set& field, index_t longest)
        : rule_(rule), place_(field.home()) {
        if (!rule.injects && !host_reaches(rule.series.place))
            fail("the series for the receivers%s is on %s. With distributed fields, keep it on the host.",
                 rule.whose().c_str(), rule.series.place.name().c_str());
        for (const int block : place_.own) {
            const box own = !rule.injects && field.is_replica(block) ? box{} : field.interior(block);
            parts_.emplace_back(rule, field.size(), own, place_.place_of(block), longest, !rule.injects);
        }
        if (!rule.injects) sums_.resize(static_cast<std::size_t>(capped_product(rule.points->size(), longest)));
    }

    void begin(span steps) {
        steps_ = steps;
        for (sparse_work<>& part : parts_) part.begin(steps);
    }

    void apply(const part_set& field, index_t step) const {
        std::size_t n = 0;
        for (const sparse_work<>& part : parts_) {
            rule_.run(place_.place_of(place_.own[n]), part.task(field.arrays[n], step));
            ++n;
        }
    }

    /// The places have done their work.
    void end() {
        std::ranges::fill(sums_, 0);
        for (const sparse_work<>& part : parts_) {
            part.end(steps_.upper);
            if (!rule_.injects) part.add_samples_to(sums_.data(), rule_.points->size());
        }
    }

    /// All ranks call it, once they know that none has failed. Each gets all the samples.
    void deliver() {
        if (rule_.injects) return;
        const index_t points = rule_.points->size();
        place_.link->add_up(sums_.data(), points * steps_.size());
        for_each_in({{0, points}, steps_, {0, 1}}, [&](position at) {
            reals_in(rule_.series).store(at, sums_.begin()[(at.j - steps_.lower) * points + at.i]);
        });
    }

private:
    const sparse_rule& rule_;
    composite_state& place_;
    std::list<sparse_work<>> parts_;
    span steps_{};
    std::vector<double> sums_;
};

/// All ranks must have the same points.
inline signature& add_points(signature& call, const sparse_rule& rule) {
    call.add(rule.slot, rule.component, rule.injects, rule.points->size(), weights_of(*rule.points).radius);
    for (index_t n = 0; n < rule.points->size(); ++n)
        for (int axis = 0; axis < 3; ++axis)
            call.add(std::bit_cast<std::uint64_t>(along((*rule.points)[n], axis) + 0.0));
    return call;
}

}  // namespace stencil::detail
