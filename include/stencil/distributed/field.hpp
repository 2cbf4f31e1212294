// Fields that are stored in parts, on a composite place.
#pragma once

#include <memory>

#include "stencil/copy.hpp"
#include "stencil/distributed/gather.hpp"

namespace stencil {

/// A field on a composite place, with a part for each block. Each part has the halo. Indices are those of the whole
/// field, and the outermost parts own the halo beyond it. It starts as zeros, and a copy is a deep one. `T` and `Axes`
/// are as in `view`.
///
/// With MPI, all ranks must make, copy, fill, generate, scatter and gather it together. An `error` is thrown on all.
template <class T, axes Axes = axes::ijk>
class distributed_field {
    using given_halo = detail::given_for<halo, Axes>;
    static constexpr bool counted = std::is_unbounded_array_v<T>;
    static constexpr auto fixed_components = detail::greatest<index_t>(std::extent_v<T>, 1);

public:
    using element_type = detail::element_in<T>;

    /// A field without a place, to which another can be assigned.
    distributed_field() = default;

    explicit distributed_field(const composite_place& place, given_halo width = {})
        requires(!counted)
    {
        make(detail::state_of(place), {{}, place.size()}, fixed_components, width, nullptr);
    }

    /// On just some points of the place, as a staggered field or a slab is. Its indices count from the first of those.
    distributed_field(const composite_place& place, const domain& points, given_halo width)
        requires(!counted)
    {
        make(detail::state_of(place), points, fixed_components, width, nullptr);
    }

    /// With the size of the first data dimension, where `T` leaves that open.
    distributed_field(index_t components, const composite_place& place, given_halo width = {})
        requires counted
    {
        make(detail::state_of(place), {{}, place.size()}, components, width, nullptr);
    }
    distributed_field(index_t components, const composite_place& place, const domain& points, given_halo width)
        requires counted
    {
        make(detail::state_of(place), points, components, width, nullptr);
    }

    distributed_field(const distributed_field& other) {
        if (other.set_.place != nullptr)
            make(other.set_.place, other.set_.covered, other.components(), other.set_.width, &other);
    }
    distributed_field(distributed_field&& other) noexcept { swap(*this, other); }
    /// With the same place, halo and components it keeps its memory, so that views and references stay valid.
    distributed_field& operator=(const distributed_field& other) {
        if (!is_like(other))
            *this = distributed_field(other);
        else if (this != &other)
            take_values(other);
        return *this;
    }
    /// As for a `field`. It calls no other rank.
    distributed_field& operator=(distributed_field&& other) noexcept {
        distributed_field taken(std::move(other));
        swap(*this, taken);
        if (is_like(taken) && (taken.set_.is_exposed || taken.has_given_views()) && !has_given_views())
            detail::succeeds([&] { move_into_memory_of(taken); });
        return *this;
    }
    ~distributed_field() = default;

    friend void swap(distributed_field& a, distributed_field& b) noexcept {
        std::swap(a.set_, b.set_);
        std::swap(a.parts_, b.parts_);
    }

    /// The size of the interior, which is 1 along a missing axis.
    shape size() const { return set_.size(); }
    /// The size of the first data dimension, or 1.
    index_t components() const { return set_.components; }
    /// All the points that there are, the halo included.
    domain bounds() const {
        const auto [i, j, k] = set_.width;
        return {{-i, -j, -k}, {size().i + 2 * i, size().j + 2 * j, size().k + 2 * k}};
    }

    /// Sets every element, those of the halo too.
    void fill(element_type value) {
        set_.dirty = true;
        detail::together(*set_.home().link, detail::signature("fill").add(set_.serial), [&] {
            for (field<T, Axes>& part : parts_) part.fill(value);
        });
    }

    /// Sets each point of the interior to `value(i, j, k)`, or with data dimensions to `value(i, j, k, n)`, where `n`
    /// counts the elements of a point. A rank calls it for its own points, on the calling thread.
    template <class Value>
    void generate(Value value) {
        generate({{}, size()}, value);
    }

    /// Likewise, the points of `where` that the field has, which may be in the halo.
    template <class Value>
    void generate(const domain& where, Value value) {
        using namespace detail;
        set_.dirty = true;
        together(*set_.home().link, signature("generate").add(set_.serial), [&] {
            if (!all_within(where.origin, -max_index) || !all_within(where.size, 0))
                fail("the domain lies outside any array. Check its origin and size.");
            const box wanted = moved(box_of(only_along(Axes, where.size)), only_along(Axes, where.origin));
            for (const int block : set_.place->own)
                generate_part(block, intersection(wanted, set_.owned(block)), value);
        });
    }

    /// Takes the values of a field or view of the whole size, and as much of the halo as both have. Only the root's
    /// `from` is looked at. Without MPI, the one process is rank 0.
    template <detail::any_array From>
    void scatter(const From& from, int root = 0) {
        detail::copy_whole(set_, checked(detail::view_of(from)), root, false);
    }

    /// The reverse of `scatter`.
    template <detail::any_array To>
    void gather(To&& to, int root = 0) const {
        if constexpr (std::is_const_v<typename decltype(detail::view_of(to))::element_type>)
            detail::refuse::unlike_arrays<To, distributed_field>();
        const auto whole = detail::view_of(to);
        detail::copy_whole(set_, checked(detail::bindable<std::remove_const_t<decltype(whole)>>::as_target(whole)),
                           root, true);
    }

    /// On the root, a new field on the host with the interior. Elsewhere, one of no points.
    field<T, Axes> gathered(int root = 0) const {
        field<T, Axes> whole;
        detail::together(*set_.home().link, detail::signature("gathered"), [&] {
            if (detail::is_root(*set_.place->link, root)) whole = part_like(size(), {}, data_place::host());
        });
        gather(whole, root);
        return whole;
    }

    /// Whether this process has a point.
    bool owns(const position& at) const { return set_.block_with(detail::only_along(Axes, at)) >= 0; }

    /// An element that this process owns, with indices as in `view`. Throws `error` on any other, or if the memory is
    /// a device's.
    template <class... Indices>
        requires std::is_invocable_v<view<T, Axes>, Indices...>
    element_type& operator()(Indices... indices) {
        if (set_.has_replicas())
            detail::fail(
                "the domain is cut along an axis that this field lacks, so several parts have each point. Write it "
                "with generate or scatter, and read it through a const reference.");
        set_.expose();
        return const_cast<element_type&>(std::as_const(*this)(indices...));
    }
    template <class... Indices>
        requires std::is_invocable_v<view<T, Axes>, Indices...>
    const element_type& operator()(Indices... indices) const {
        const position at = detail::given_for<position, Axes>{static_cast<index_t>(indices)...};
        const int block = set_.block_with(at);
        if (block < 0)
            detail::fail("this process does not own (%td, %td, %td). Ask owns() first, or gather the field.", at.i,
                         at.j, at.k);
        const position origin = detail::corner_of(set_.interior(block));
        return parts_[set_.place->part_of(block)](at.i - origin.i, at.j - origin.j, at.k - origin.k);
    }

    /// Calls `action(view, part)` for each part of this process. The view's indices count from `part.origin`.
    template <class Action>
    void for_each_part(Action action) {
        set_.expose();
        visit(*this, action);
    }
    template <class Action>
    void for_each_part(Action action) const {
        visit(*this, action);
    }

    /// Once a field has given access for writing, each run that could reuse its halos first compares the points beside
    /// the cuts with a copy. This saves that: the caller promises `invalidate_halos()` after each write through a
    /// view, reference or pointer that was taken before the last run.
    void trust_halos() {
        set_.is_trusted = true;
        set_.edges = {};
    }

    /// Makes the next run exchange the halos. Any one rank may call it.
    void invalidate_halos() { set_.dirty = true; }

private:
    friend struct detail::bindable<distributed_field>;

    /// Zeros, on the same points.
    explicit distributed_field(const detail::part_set& like) {
        make(like.place, like.covered, like.components, like.width, nullptr);
    }

    field<T, Axes> part_like(const shape& points, const halo& width, data_place place) const {
        if constexpr (counted)
            return field<T, Axes>(components(), points, width, place);
        else
            return field<T, Axes>(points, width, place);
    }

    void make(const std::shared_ptr<detail::composite_state>& place, const domain& points, index_t components,
              const halo& width, const distributed_field* original) {
        using namespace detail;
        const std::lock_guard lock(place->in_use);
        set_ = {place,
                {},
                dimensions_of<T>,
                Axes,
                width,
                components,
                place->fields_made + 1,
                {only_along(Axes, points.origin), only_along(Axes, points.size)}};
        deferred_error made;
        made.attempt([&] {
            set_.arrays.reserve(place->own.size());
            parts_.resize(place->own.size());
        });
        made.attempt([&] {
            check_sizes("halo", width);
            set_.check_covered();
        });
        if (!made.failed())
            made = on_each_part([&](std::size_t n, int block) {
                const bool is_near = !set_.memory(block).empty();
                parts_[n] = original != nullptr
                                ? field<T, Axes>(original->parts_[n])
                                : part_like(is_near ? size_of(set_.interior(block)) : shape{0, 0, 0},
                                            is_near ? width : halo{}, place->place_of(block).affine_data_place());
            });
        agree(*place->link, made,
              signature("field")
                  .add(set_.covered.origin.i, set_.covered.origin.j, set_.covered.origin.k)
                  .add(set_.covered.size.i, set_.covered.size.j, set_.covered.size.k)
                  .add(width.i, width.j, width.k, components, sizeof(element_type), std::is_integral_v<element_type>,
                       static_cast<int>(Axes), dimensions_of<T>.count(1)));
        ++place->fields_made;  // Only now, as a rank that has left an observer takes part without making one.
        for (field<T, Axes>& part : parts_) set_.arrays.push_back(array_of(view_of(part)));
    }

    bool is_like(const distributed_field& other) const {
        return set_.place != nullptr && set_.place == other.set_.place && set_.width == other.set_.width &&
               set_.covered == other.set_.covered && components() == other.components();
    }

    bool has_given_views() const {
        for (const field<T, Axes>& part : parts_)
            if (detail::bound_field<T, Axes>(part).is_exposed()) return true;
        return false;
    }

    /// Changes no state that the ranks must agree on, as the others may not make this call.
    void move_into_memory_of(distributed_field& earlier) {
        for (std::size_t n = 0; n < parts_.size(); ++n) earlier.parts_[n] = parts_[n];
        parts_.swap(earlier.parts_);
        set_.arrays.swap(earlier.set_.arrays);
        set_.expose();
    }

    void take_values(const distributed_field& other) {
        const std::lock_guard lock(set_.place->in_use);
        set_.dirty = true;
        agree(*set_.place->link, on_each_part([&](std::size_t n, int /*block*/) { parts_[n] = other.parts_[n]; }),
              detail::signature("assign").add(set_.serial, other.set_.serial));
    }

    /// Calls `action(part, block)` from each part's place, so that its pages lie near that.
    template <class Action>
    detail::deferred_error on_each_part(Action action) {
        detail::composite_state& place = *set_.place;
        return place.threads.run(place.places, [&](int number) {
            for (std::size_t n = 0; n < parts_.size(); ++n)
                if (place.place_number(place.own[n]) == number) action(n, place.own[n]);
        });
    }

    template <class Value>
    void generate_part(int block, const detail::box& points, Value& value) {
        using namespace detail;
        if (points.empty()) return;
        const position origin = corner_of(set_.interior(block));
        const view<T, Axes> target = view_of(parts_[set_.place->part_of(block)])
                                         .window({corner_of(moved(points, negated(origin))), size_of(points)});
        const bool direct = host_reaches(target.place());
        field<T, Axes> staged = part_like(direct ? shape{} : size_of(points), {}, data_place::host());
        const cursor array = cursor_of(direct ? target : staged.view());
        for (index_t n = 0; n < components() * set_.dims.count(1); ++n)
            for_each_in(points, [&, own = component_of(array, set_.dims, n)](position at) {
                auto& element = *reinterpret_cast<element_type*>(
                    own.address(at.i - points.i.lower, at.j - points.j.lower, at.k - points.k.lower));
                if constexpr (std::is_array_v<T>)
                    element = op::cast<element_type>::on(value(at.i, at.j, at.k, n));
                else
                    element = op::cast<element_type>::on(value(at.i, at.j, at.k));
            });
        if (!direct) stencil::copy(target, staged);
    }

    template <class Other, axes OtherAxes>
    static detail::bound_array checked(const view<Other, OtherAxes>& whole) {
        if constexpr (!std::is_same_v<const Other, const T> || OtherAxes != Axes)
            detail::refuse::unlike_arrays<view<Other, OtherAxes>, distributed_field>();
        return detail::array_of(whole);
    }

    template <class Self, class Action>
    static void visit(Self& self, Action& action) {
        for (const int block : self.set_.home().own)
            if (!self.set_.interior(block).empty())
                action(self.parts_[self.set_.place->part_of(block)].view(),
                       part{detail::corner_of(self.set_.interior(block)), self.size()});
    }

    detail::part_set set_;
    std::vector<field<T, Axes>> parts_;
};

}  // namespace stencil
