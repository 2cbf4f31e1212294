// The accessor that loads from an array. Once a functor is inlined, its offsets are constants.
#pragma once

#include <cstdint>

#include "stencil/codegen/indices.hpp"
#include "stencil/codegen/one_lane.hpp"
#include "stencil/codegen/site.hpp"
#include "stencil/language/accessor.hpp"

namespace stencil::detail {

/// The address of a point at an offset from `point`, which is the first lane, and `shift` bytes on to a component.
/// `Depth` is that of the slot's plan.
template <class T, class Lanes, int Depth>
STENCIL_FN std::uintptr_t address_of(const cursor* slot, const position& point, offset at, index_t shift) {
    const index_t k = Depth == 0 ? point.k + at.k : (point.k + at.k) & (Depth - 1);
    const index_t step = Lanes::count == 1 ? slot->steps.i : index_t{sizeof(T)};
    // Kept separate, so that the row is hoisted out of the loop and the offset in i becomes a displacement.
    const std::uintptr_t row = slot->address(0, point.j + at.j, k);
    return row + static_cast<std::uintptr_t>(point.i * step) + static_cast<std::uintptr_t>(at.i * step) +
           static_cast<std::uintptr_t>(shift);
}

/// Which of `count` lanes, from `point` on, lie in a box.
STENCIL_FN span lanes_in(const box& points, const position& point, offset at, int count) {
    if (!points.j.holds(point.j + at.j) || !points.k.holds(point.k + at.k)) return {};
    return intersection(moved(points.i, -point.i - at.i), {0, count});
}

/// If `Clips`, a lane whose point is outside the array loads nothing.
template <class Handle, int Depth, bool HasRows, bool Clips, class Form>
struct array_kind {
    using handle = Handle;
    static constexpr int depth = Depth;
    static constexpr bool has_rows = HasRows;
    static constexpr bool clips = Clips;
    using form = Form;
};

// The values are const, so that `auto& x = in()` compiles as it does in the trace.
// NOLINTBEGIN(readability-const-return-type)

/// `Taken` indices have been given in [], and have led to one component, or to one for each lane.
template <class Value, class Kind, int Taken = 0, int Shifts = 1>
struct memory_reader {
    using type = typename Value::type;
    using lanes = typename Value::lanes;
    using result = promoted<Value>;
    template <class T>
    using variable = typename Value::template variable<T>;

    typename Kind::handle array;
    int slot;
    position point;
    offset centre;
    index_t nk;
    typename Value::link fork;
    index_t shift[std::size_t{Shifts}]{};

    STENCIL_DETAIL_INLINE const result operator()(int i = 0, int j = 0, int k = 0) const {
        if constexpr (Shifts == 1)
            return load(point, centre + offset{i, j, k});
        else
            return gather<false>(i, j, point.k + centre.k, k);
    }
    template <number K>
    STENCIL_DETAIL_INLINE const result operator()(int i, int j, K k) const {
        return at_level(i, j, point.k + centre.k, k);
    }
    template <class Index>
    STENCIL_DETAIL_INLINE const result operator()(int i, int j, const absolute_level<Index>& k) const {
        if constexpr (operand<Index>)
            return at_level(i, j, 0, k.index);
        else
            return at_level(i, j, 0, level_in(k.index.level, nk));
    }
    template <class Struct, class Member>
    STENCIL_DETAIL_INLINE auto operator()(Member Struct::* /*member*/) const {
        refuse::not_that_struct<Struct>();
    }

    template <operand Index>
    STENCIL_DETAIL_INLINE auto operator[](Index index) const {
        constexpr int shifts = number<Index> ? lanes::count : Shifts;
        memory_reader<Value, Kind, Taken + 1, shifts> next{array, slot, point, centre, nk, fork};
        const span all{0, dimension_size<typename Kind::form, Taken>(array->components.count)};
        for (int lane = 0; lane < shifts; ++lane)
            next.shift[lane] =
                shift[lane % Shifts] + array->components.steps[Taken % max_rank] *
                                           kept_to<lanes>(all, index_in(index, lane), stray::component, slot);
        return next;
    }

private:
    template <class Lanes>
    STENCIL_DETAIL_INLINE auto load_with(const position& from, offset at, index_t bytes) const {
        const auto address = address_of<type, Lanes, Kind::depth>(array, from, at, bytes);
        if constexpr (Kind::clips)
            return Lanes::template load_some<type>(address, lanes_in(array->memory, from, at, Lanes::count));
        else
            return Lanes::template load<type>(address);
    }

    STENCIL_DETAIL_INLINE Value load(const position& from, offset at) const {
        if constexpr (Kind::has_rows)
            return {load_with<lanes>(from, at, shift[0]), fork};
        else
            return {lanes::broadcast(load_with<one_lane>({0, from.j, from.k}, at, shift[0])), fork};
    }

    STENCIL_DETAIL_INLINE index_t kept(index_t k) const {
        return kept_to<lanes>(array->memory.k, k, stray::level, slot);
    }

    template <class Index>
    STENCIL_DETAIL_INLINE Value at_level(int i, int j, index_t base, const Index& index) const {
        bool agree = Shifts == 1;  // NOLINT(misc-const-correctness): changed for vectors.
        if constexpr (number<Index> && lanes::count > 1) {
            const auto all = whole_index<Index>(index).data;
            agree = agree && !lanes::any(lanes::template compute<op::not_equal, typename whole_index<Index>::type>(
                                 all, lanes::broadcast(all[0])));
        }
        if (agree) return load({point.i, point.j, kept(base + index_in(index, 0))}, {centre.i + i, centre.j + j});
        return gather<true>(i, j, base, index);
    }

    template <bool Unknown, class Index>
    STENCIL_DETAIL_INLINE Value gather(int i, int j, index_t base, const Index& index) const {
        return gather<Unknown>(i, j, base, index, indices<lanes::count>{});
    }
    template <bool Unknown, class Index, int... Lane>
    STENCIL_DETAIL_INLINE Value gather(int i, int j, index_t base, const Index& index,
                                       std::integer_sequence<int, Lane...> /*lanes*/) const {
        return {
            lanes::template join<type>(load_with<one_lane>(
                {point.i + Lane, point.j, Unknown ? kept(base + index_in(index, Lane)) : base + index_in(index, Lane)},
                {centre.i + i, centre.j + j}, shift[Lane % Shifts])...),
            fork};
    }
};

// NOLINTEND(readability-const-return-type)

}  // namespace stencil::detail
