// Finds the domain of a call, and where it lies in each array, as most foreign arrays do not say which points are halo.
#pragma once

#include <tuple>

#include "stencil/interop/foreign_value.hpp"

namespace stencil::detail {

/// The lists have an entry for each parameter.
struct foreign_call {
    foreign_value* values;
    given_indices origin{}, domain{};
    call_options options{};
};

/// Along one axis, arrays of one length are taken to have one halo. The shortest written array leads: the domain is
/// what is left of it. Any other must have exactly the halo that it needs, or a wider one that is equal on both sides.
/// If some arrays state their halos, the first of those by the same order leads, and the domain is its interior.
class axis_settler {
public:
    axis_settler(const std::vector<parameter>& parameters, const foreign_call& call, bound_slot* slots, int axis)
        : parameters_(parameters.data()),
          count_(static_cast<int>(parameters.size())),
          call_(call),
          slots_(slots),
          axis_(axis) {
        const auto rank = [this](int n) { return std::tuple{!stated(n), !parameters_[n].written, length(n)}; };
        for (int n = 0; n < count_; ++n)
            if (counts(n) && (leader_ < 0 || rank(n) < rank(leader_))) leader_ = n;
    }

    /// The size of the domain. Throws `error` if the halos leave none of it.
    index_t size() const {
        if (axis_ < call_.domain.count) return call_.domain.values[axis_];
        if (leader_ < 0) return 1;
        if (const std::optional<span> interior = stated(leader_)) return stated_size(*interior);
        index_t fitting = length(leader_);
        for (int n = 0; n < count_ && length(leader_) > 0; ++n) {
            if (!counts(n) || length(n) != length(leader_)) continue;
            fitting = least(fitting, length(n) - origin(n) - reach(n).upper);
            if (fitting < 1) refuse_short(n);
        }
        return fitting;
    }

    /// Makes a domain of this size, which is not empty, the interior of each array.
    void place(index_t size) const {
        // No origin is applied before all are found, as the lengths decide them.
        for (int n = 0; n < count_; ++n)
            if (has(n)) along(slots_[n].array().touched, axis_).lower = checked_origin(n, size);
        for (int n = 0; n < count_; ++n)
            if (has(n)) check_filled(n, size);
        for (int n = 0; n < count_; ++n) {
            if (!has(n)) continue;
            position first;
            along(first, axis_) = std::exchange(along(slots_[n].array().touched, axis_).lower, 0);
            move_origin(slots_[n].array(), first);
            along(slots_[n].array().size, axis_) = size;
        }
    }

private:
    bool has(int n) const { return parameters_[n].is_array() && has_axis(slots_[n].along(), axis_); }
    bool counts(int n) const { return has(n) && (axis_ != 2 || !parameters_[n].any_length); }
    index_t length(int n) const { return slots_[n].length(axis_); }
    extent::range reach(int n) const { return along(parameters_[n].reach, axis_); }
    const char* name(int n) const { return parameters_[n].name; }

    /// Of all the arrays that are as long as this one.
    extent::range shared_reach(int n) const {
        extent::range all;
        for (int other = 0; other < count_; ++other)
            if (counts(other) && length(other) == length(n)) all = hull(all, reach(other));
        return all;
    }

    /// The number of this axis among an array's own.
    int own_axis(int n) const {
        int own = 0;
        while (nth_axis(slots_[n].along(), own) != axis_) ++own;
        return own;
    }

    std::optional<span> stated(int n) const {
        const bool is_an_axis = own_axis(n) < call_.values[n].rank - parameters_[n].dims.rank;
        return is_an_axis ? call_.values[n].interior[own_axis(n)] : std::nullopt;
    }

    /// What the array states, or else another of its length.
    std::optional<span> interior_of(int n) const {
        std::optional<span> found = stated(n);
        for (int other = 0; other < count_ && !found && counts(n); ++other)
            if (counts(other) && length(other) == length(n)) found = stated(other);
        return found;
    }

    std::optional<index_t> given_origin(int n) const {
        if (own_axis(n) < call_.values[n].origin.count) return call_.values[n].origin.values[own_axis(n)];
        if (axis_ < call_.origin.count) return call_.origin.values[axis_];
        return std::nullopt;
    }

    index_t stated_size(span interior) const {
        for (int n = 0; n < count_; ++n)
            if (const auto own = counts(n) && parameters_[n].changed ? stated(n) : std::nullopt;
                own && own->size() != interior.size())
                fail(
                    "the written arrays '%s' and '%s' have %td and %td points in %c within their halos. Give a domain.",
                    name(leader_), name(n), interior.size(), own->size(), axis_names[axis_]);
        const index_t size = interior.upper - origin(leader_);
        if (size < 1 && interior.size() > 0) refuse_short(leader_);
        return size;
    }

    /// A condition overwrites all that lies beyond its side, so the caller must have said that this is halo.
    void check_filled(int n, index_t size) const {
        const unsigned sides = parameters_[n].filled_sides >> 2 * axis_;
        const index_t first = along(slots_[n].array().touched, axis_).lower;
        const span kept{(sides & 1) != 0 ? first : 0, (sides & 2) != 0 ? first + size : length(n)};
        if (!counts(n) || kept.size() == length(n)) return;
        const std::optional<span> interior = interior_of(n);
        if (interior && intersection(*interior, kept) != *interior)
            fail(
                "the boundary conditions would overwrite some of the interior of '%s' in %c. Leave out the origin and "
                "the domain.",
                name(n), axis_names[axis_]);
        // One of the two is enough where the halo is just what the computation needs.
        const int given = int{given_origin(n).has_value()} + int{axis_ < call_.domain.count};
        const bool is_exact = first == -shared_reach(n).lower && first + size + shared_reach(n).upper == length(n);
        if (!interior && length(n) <= length(leader_) && given < (is_exact ? 1 : 2))
            fail(
                "the boundary conditions would overwrite the outer points of '%s' in %c, but nothing says that those "
                "are a halo. Allocate it with zeros(size, halo=...), or pad it and give both an origin and a domain.",
                name(n), axis_names[axis_]);
    }

    index_t origin(int n) const {
        if (const std::optional<index_t> given = given_origin(n)) return *given;
        if (const std::optional<span> interior = interior_of(n)) return interior->lower;
        if (!counts(n)) return 0;
        const bool just_fits =
            axis_ < call_.domain.count && length(n) == call_.domain.values[axis_] + width(reach(n)) - 1;
        return just_fits ? -reach(n).lower : default_origin(n);
    }

    /// It depends on the arrays' lengths alone.
    index_t default_origin(int n) const {
        const extent::range needed = shared_reach(n);
        const std::optional<span> interior = stated(leader_);
        const index_t inner = interior ? interior->size() : length(leader_) - (width(shared_reach(leader_)) - 1);
        const index_t spare = length(n) - inner;
        if (length(n) == length(leader_)) return -needed.lower;
        if (spare == width(reach(n)) - 1) return -reach(n).lower;
        if (spare % 2 == 0 && spare / 2 >= greatest(-needed.lower, needed.upper)) return spare / 2;
        if (spare < width(needed) - 1) refuse_thin(n, inner);
        fail(
            "'%s' has %td points in %c and the domain that '%s' gives has %td, so it is unclear where one lies in the "
            "other. Give an origin for '%s'.",
            name(n), length(n), axis_names[axis_], name(leader_), inner, name(n));
    }

    index_t checked_origin(int n, index_t size) const {
        const index_t first = origin(n);
        const index_t above = length(n) - first - (counts(n) ? size : 1);
        if (above < 0)
            fail(
                "'%s' is too small in %c: it has %td points, and the domain has %td after the first %td. Make it "
                "larger, or change the origin or the domain.",
                name(n), axis_names[axis_], length(n), size, first);
        if (const bool below = first < -reach(n).lower; below || above < reach(n).upper)
            fail("'%s' needs a halo of %d %s in %c, but has %td. Make it larger, or change the origin or the domain.",
                 name(n), below ? -reach(n).lower : reach(n).upper, below ? "below" : "above", axis_names[axis_],
                 below ? first : above);
        return first;
    }

    /// Names the array that needs most, of those that are as long as this one.
    int neediest(int n) const {
        for (int other = 0; other < count_; ++other)
            if (counts(other) && length(other) == length(n) && width(reach(other)) > width(reach(n))) n = other;
        return n;
    }

    [[noreturn]] void refuse_thin(int n, index_t inner) const {
        n = neediest(n);
        const extent::range needed = shared_reach(n);
        fail(
            "'%s' has %td points in %c, but needs the %td of the domain that '%s' gives, and a halo of %d below and %d "
            "above. Make it larger, or give an origin and a domain.",
            name(n), length(n), axis_names[axis_], inner, name(leader_), -needed.lower, needed.upper);
    }

    [[noreturn]] void refuse_short(int n) const {
        if (parameters_[n].has_open_rank() && axis_ >= call_.values[n].rank - parameters_[n].dims.rank)
            fail("'%s' has no axis %c, but the computation or the origin reaches along it. Give the arrays that axis.",
                 name(neediest(n)), axis_names[axis_]);
        const index_t first = origin(n);
        if (first == -shared_reach(n).lower) n = neediest(n);
        fail(
            "'%s' has %td points in %c, which leave no domain after the first %td and before a halo of %d. Make it "
            "larger.",
            name(n), length(n), axis_names[axis_], first, reach(n).upper);
    }

    const parameter* parameters_;
    int count_;
    const foreign_call& call_;
    bound_slot* slots_;
    int axis_;
    int leader_ = -1;
};

/// Returns the size of the domain, and makes that the interior of the arrays unless it is empty.
inline shape settle_domain(const std::vector<parameter>& parameters, const foreign_call& call, bound_slot* slots) {
    const axis_settler all[] = {
        {parameters, call, slots, 0}, {parameters, call, slots, 1}, {parameters, call, slots, 2}};
    const shape size{all[0].size(), all[1].size(), all[2].size()};
    for (int axis = 0; axis < 3 && !box_of(size).empty(); ++axis) all[axis].place(along(size, axis));
    return size;
}

}  // namespace stencil::detail
