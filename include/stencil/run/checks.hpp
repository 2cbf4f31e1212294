// What is refused at run time, before anything is written. These checks are made in release builds too.
#pragma once

#include "stencil/backend/invocation.hpp"
#include "stencil/data/overlap.hpp"

namespace stencil::detail {

class call_checker {
public:
    call_checker(const dataflow& flow, const char* const* names, slice<bound_slot> slots)
        : flow_(flow), names_(names), slots_(slots) {}

    /// The interior of the written fields.
    domain common_interior() const {
        int first = -1;
        for (int n = 0; n < slots_.size; ++n) {
            if (!is_written(n)) continue;
            if (first < 0) first = n;
            const shape& a = slots_[first].size;
            const shape& b = slots_[n].size;
            if (a != b)
                fail(
                    "the written fields '%s' (%td x %td x %td) and '%s' (%td x %td x %td) have different shapes. Give "
                    "them one shape, or pass a stencil::domain.",
                    names_[first], a.i, a.j, a.k, names_[n], b.i, b.j, b.k);
        }
        return {{}, slots_[first].size};
    }

    /// Moves every array's origin to the domain's. Returns false if the domain is empty.
    bool check(const domain& where, execution_place place) const {
        if (box_of(where.size).empty()) return false;
        if (!all_within(where.origin, -max_index) || !all_within(where.size, 0))
            fail("the domain lies outside any array. Check its origin and size.");
        if (where.size.k < flow_.shortest_column) refuse_short_column(where.size.k);

        for (int n = 0; n < slots_.size; ++n) {
            bound_slot& slot = slots_[n];
            if (!slot.is_array) continue;
            if (!place.reaches(slot.place)) refuse_place(n, place);
            check_size(n, where);
            slot.at.origin = slot.at.address(where.origin.i, where.origin.j, where.origin.k);
            for (int axis = 0; axis < 3; ++axis) {
                along(slot.memory, axis).lower -= along(where.origin, axis);
                along(slot.memory, axis).upper -= along(where.origin, axis);
            }
        }
        for (int n = 0; n < slots_.size; ++n)
            if (is_written(n)) check_overlap(n, where.size);
        return true;
    }

private:
    bool is_written(int n) const { return slots_[n].is_array && !flow_.slots[n].written.empty(); }

    box touched(int n, const shape& size) const {
        const region area = hull(flow_.slots[n].read, flow_.slots[n].written);
        return area.empty() ? box{} : box_of(area, size);
    }

    void check_size(int n, const domain& where) const {
        const box needed = touched(n, where.size);
        if (needed.empty()) return;
        for (int axis = 0; axis < 3; ++axis) {
            const index_t origin = along(where.origin, axis);
            const span wanted{origin + along(needed, axis).lower, origin + along(needed, axis).upper};
            const span there = along(slots_[n].memory, axis);
            if (wanted.lower < there.lower || wanted.upper > there.upper) refuse_size(n, axis, wanted, where);
        }
    }

    [[noreturn, gnu::cold]] void refuse_size(int n, int axis, span wanted, const domain& where) const {
        const char* const name = names_[n];
        const span there = along(slots_[n].memory, axis);
        const index_t length = along(slots_[n].size, axis);
        const span points{along(where.origin, axis), along(where.origin, axis) + along(where.size, axis)};
        const bool below = wanted.lower < there.lower;
        if (below ? points.lower < there.lower : points.upper > length)
            fail(
                "'%s' is too small in %c: it has a size of %td and a halo of %td %s, but points %td to %td are needed. "
                "Make it larger, or pass a smaller stencil::domain.",
                name, axis_names[axis], length, below ? -there.lower : there.upper - length, below ? "below" : "above",
                wanted.lower, wanted.upper - 1);
        fail("'%s' needs a halo of %td %s in %c, but has %td. Allocate it with stencil::halo_of(computation, %s).",
             name, below ? -wanted.lower : wanted.upper - length, below ? "below" : "above", axis_names[axis],
             below ? -there.lower : there.upper - length, name);
    }

    [[noreturn, gnu::cold]] void refuse_place(int n, execution_place place) const {
        fail("'%s' is on %s, which a back end on the %s cannot reach. Copy it there first.", names_[n],
             slots_[n].place.name().c_str(), place.name().c_str());
    }

    [[noreturn, gnu::cold]] void refuse_short_column(index_t nk) const {
        int n = 0;
        while (!is_written(n)) ++n;
        fail(
            "the column of '%s' is too short: it has a length of %td, but the computation needs %td levels, or its "
            "bounds from the "
            "start would cross its bounds from the end. Use more levels, or narrower intervals.",
            names_[n], nk, flow_.shortest_column);
    }

    byte_array bytes_of(int n, const box& points) const {
        return {slots_[n].at.origin, slots_[n].at.steps, slots_[n].element, points};
    }

    void check_overlap(int n, const shape& size) const {
        const byte_array written = bytes_of(n, box_of(size));
        if (overlaps_itself(written))
            fail("'%s' is written, but its strides make different points overlap. Give each point its own element.",
                 names_[n]);
        for (int other = 0; other < slots_.size; ++other)
            if (other != n && slots_[other].is_array && overlap(written, bytes_of(other, touched(other, size))))
                fail(
                    "'%s' is written, and overlaps '%s'. Give it memory of its own, or use one argument for both and "
                    "go "
                    "through a temporary.",
                    names_[n], names_[other]);
    }

    const dataflow& flow_;
    const char* const* names_;
    slice<bound_slot> slots_;
};

/// The size of the domain, which is all zeros if there is nothing to do. `given` may be null.
[[gnu::noinline]] inline shape check_call(const call_checker& checker, const domain* given, execution_place place) {
    const domain where = given != nullptr ? *given : checker.common_interior();
    return checker.check(where, place) ? where.size : shape{0, 0, 0};
}

}  // namespace stencil::detail
