// Notices writes to a distributed field through a reference, a pointer or a view that the caller has kept.
#pragma once

#include <algorithm>
#include <vector>

#include "stencil/places/transfer.hpp"
#include "stencil/runtime/slot_bytes.hpp"

namespace stencil::detail {

/// Some points of one part.
struct part_points {
    const bound_array* part;
    box points;
};

/// A copy, on the host, of the points that an exchange has read and written. It is far smaller than the field, and to
/// compare with it sends nothing.
class edge_copy {
public:
    bool is_taken() const { return is_taken_; }
    void drop() { is_taken_ = false; }

    void take(const std::vector<part_points>& edges, const dimensions& dims) {
        drop();
        pack(edges, dims, earlier_);
        is_taken_ = true;
    }

    bool matches(const std::vector<part_points>& edges, const dimensions& dims) {
        if (!is_taken_) return false;
        pack(edges, dims, now_);
        return now_ == earlier_;
    }

private:
    static void pack(const std::vector<part_points>& edges, const dimensions& dims, std::vector<unsigned char>& all) {
        std::size_t used = 0;
        for (const auto& [part, points] : edges) {
            const shape size = size_of(points);
            const strides dense{part->element, part->element * size.i, part->element * size.i * size.j};
            for (index_t n = 0; n < part->at.components.count * dims.count(1); ++n) {
                const std::size_t start = std::exchange(used, used + static_cast<std::size_t>(dense.k * size.k));
                if (all.size() < used) all.resize(used);
                const cursor from = component_of(part->at, dims, n);
                unsigned char* to = all.data() + start;
                if (!host_reaches(part->place)) {
                    transfer({reinterpret_cast<std::uintptr_t>(to),
                              from.address(points.i.lower, points.j.lower, points.k.lower), dense, from.steps, size,
                              part->element},
                             data_place::host(), part->place);
                    continue;
                }
                // `transfer` would wake a team, whose threads then spin on the cores of the other places.
                for_each_in({{0, 1}, points.j, points.k}, [&](position row) {
                    to = std::copy_n(reinterpret_cast<const unsigned char*>(from.address(points.i.lower, row.j, row.k)),
                                     dense.j, to);
                });
            }
        }
        all.resize(used);
    }

    std::vector<unsigned char> earlier_, now_;
    bool is_taken_ = false;
};

}  // namespace stencil::detail
