// Loads from an array, at constant offsets or at indices that are computed.
#pragma once

#include <cstdint>

#include "stencil/codegen/graph_evaluation.hpp"
#include "stencil/codegen/site.hpp"
#include "stencil/language/stray.hpp"

namespace stencil::detail {

/// The address of a point at an offset from `point`, which is the first lane, and `shift` bytes on to a component.
/// `Depth` is that of the slot's plan.
template <class T, class Lanes, int Depth>
STENCIL_FN std::uintptr_t address_of(const cursor* slot, const position& point, offset at, index_t shift) {
    const index_t k = Depth == 0 ? point.k + at.k : (point.k + at.k) & (Depth - 1);
    const index_t step = Lanes::is_contiguous ? index_t{sizeof(T)} : slot->steps.i;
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

/// If `Clips`, a lane whose point is outside the array loads nothing. With `InRows`, its row is known to be inside.
template <class Handle, int Depth, bool HasRows, bool Clips, class Form, bool InRows = false>
struct array_kind {
    using handle = Handle;
    static constexpr int depth = Depth;
    static constexpr bool has_rows = HasRows;
    static constexpr bool clips = Clips, in_rows = InRows;
    using form = Form;
};

/// One lane of an index, which may be one number for all. It is never so large that a level cannot be added to it.
template <class Index>
STENCIL_FN index_t index_in(const Index& index, [[maybe_unused]] int lane) {
    if constexpr (std::is_arithmetic_v<Index>)
        return clamped<index_t>(index, -max_index, max_index);
    else
        return index_in(index[lane], 0);
}

/// The level that one lane asks for, from the level `own` of a column of `nk`.
template <class Level>
STENCIL_FN index_t level_asked(const Level& level, int lane, [[maybe_unused]] index_t own,
                               [[maybe_unused]] index_t nk) {
    if constexpr (Level::kind == level_kind::anchored)
        return level_in(index_in(level.index, lane), nk);
    else
        return index_in(level.index, lane) + (Level::kind == level_kind::relative ? own : 0);
}

/// The size of a data dimension of an array of this form.
template <class Form, int Dimension>
STENCIL_FN index_t dimension_size(index_t first) {
    return Dimension == 0 && std::is_unbounded_array_v<Form> ? first
                                                             : greatest<index_t>(std::extent_v<Form, Dimension>, 1);
}

/// Each function takes a policy of lanes `L`. An array that has no rows may be read on one lane.
template <class T, class Kind>
struct memory_reader {
    using type = T;
    using form = typename Kind::form;
    static constexpr bool clips = Kind::clips;

    typename Kind::handle array;
    position point;
    offset centre;

    /// The subscripts are in range.
    template <class L, class... Subscripts>
    STENCIL_DETAIL_INLINE auto read(offset at, Subscripts... component) const {
        if constexpr (sizeof...(Subscripts) == 0)
            return load<L>(point, centre + at, 0);
        else
            return load<L>(point, centre + at, shift_of(0, indices<int{sizeof...(Subscripts)}>{}, component...));
    }

    template <class L>
    STENCIL_DETAIL_INLINE auto address(const position& from, offset at, index_t shift) const {
        return address_of<T, L, Kind::depth>(array, from, at, shift);
    }

    template <class L>
    STENCIL_DETAIL_INLINE auto load(const position& from, offset at, index_t shift) const {
        if constexpr (Kind::has_rows) {
            if constexpr (Kind::in_rows)
                return L::template load_fixed<T>(address<L>(from, at, shift),
                                                 intersection(moved(array->memory.i, -from.i - at.i), {0, L::count}));
            else if constexpr (Kind::clips)
                return L::template load_some<T>(address<L>(from, at, shift),
                                                lanes_in(array->memory, from, at, L::count));
            else
                return L::template load<T>(address<L>(from, at, shift));
        } else {
            using with_rows = array_kind<typename Kind::handle, Kind::depth, true, Kind::clips, form>;
            return L::broadcast(memory_reader<T, with_rows>{array, point, centre}.template load<one_lane>(
                {0, from.j, from.k}, at, shift));
        }
    }

    /// In bytes, to the component that is nearest to what one lane asks for.
    template <int... Dimensions, class... Subscripts>
    STENCIL_DETAIL_INLINE index_t shift_of([[maybe_unused]] int lane,
                                           std::integer_sequence<int, Dimensions...> /*dimensions*/,
                                           const Subscripts&... component) const {
        return (0 + ... +
                (array->components.steps[Dimensions] *
                 clamped<index_t>(index_in(component, lane), 0,
                                  dimension_size<form, Dimensions>(array->components.count) - 1)));
    }
};

/// Reads at indices that are computed. One that is out of range gives the nearest element, and has a code as a stray.
template <class Reader>
struct gatherer {
    Reader from;
    int slot;
    index_t nk;
    bool is_temporary;

    using type = typename Reader::type;

    template <class L, class... Subscripts>
    STENCIL_DETAIL_INLINE auto read(offset at, Subscripts... component) const {
        return from.template read<L>(at, component...);
    }

    /// Whether the first lane's point at an offset lies beyond an array that clips its loads.
    STENCIL_DETAIL_INLINE bool is_outside(offset at) const {
        return Reader::clips && !lanes_in(from.array->memory, from.point, from.centre + at, 1).holds(0);
    }

    template <class L, class Level, class... Subscripts>
    STENCIL_DETAIL_INLINE auto gather(offset at, const Level& level, const Subscripts&... component) const {
        if constexpr ((std::is_arithmetic_v<Subscripts> && ...))
            if (agree<L>(level)) return lane_at<L>(0, at, level, component...);
        return gather<L>(indices<L::count>{}, at, level, component...);
    }

    template <class L, class Level, class... Subscripts>
    STENCIL_DETAIL_INLINE auto codes_of(const Level& level, const Subscripts&... component) const {
        auto codes = codes_of<L>(indices<int{sizeof...(Subscripts)}>{}, component...);
        if constexpr (!std::is_same_v<Level, own_level>) {
            const index_t base =
                level_asked(computed_level<Level::kind, index_t>{0}, 0, from.point.k + from.centre.k, nk);
            if constexpr (Level::kind == level_kind::anchored)
                check<L>(codes, stray::level, levels(), level_asked(level, 0, 0, nk), 0);
            else
                check<L>(codes, stray::level, levels(), level.index, base);
        }
        return codes;
    }

    STENCIL_DETAIL_INLINE span levels() const {
        return is_temporary && from.array->memory.k != whole_axis() ? span{0, nk} : from.array->memory.k;
    }

private:
    template <class L, class Level>
    STENCIL_DETAIL_INLINE static bool agree([[maybe_unused]] const Level& level) {
        if constexpr (requires { level.index[0]; })
            return !L::any(__builtin_convertvector(level.index != level.index[0], typename L::mask));
        else
            return true;
    }

    /// Loads the lanes `L` from one lane on, at that one's indices.
    template <class L, class Level, class... Subscripts>
    STENCIL_DETAIL_INLINE auto lane_at(int lane, offset at, [[maybe_unused]] const Level& level,
                                       const Subscripts&... component) const {
        // NOLINTNEXTLINE(misc-const-correctness): changed for a computed level.
        position first{from.point.i + lane, from.point.j, from.point.k};
        at = at + from.centre;
        if constexpr (!std::is_same_v<Level, own_level>) {
            first.k = clamped(level_asked(level, lane, first.k + at.k, nk), levels().lower, levels().upper - 1);
            at.k = 0;
        }
        return from.template load<L>(first, at,
                                     from.shift_of(lane, indices<int{sizeof...(Subscripts)}>{}, component...));
    }

    template <class L, int... Lane, class... Indices>
    STENCIL_DETAIL_INLINE auto gather(std::integer_sequence<int, Lane...> /*lanes*/, offset at,
                                      const Indices&... all) const {
        return L::template join<typename Reader::type>(lane_at<one_lane>(Lane, at, all...)...);
    }

    template <class L, int... Dimensions, class... Subscripts>
    STENCIL_DETAIL_INLINE auto codes_of(std::integer_sequence<int, Dimensions...> /*dimensions*/,
                                        const Subscripts&... component) const {
        // NOLINTNEXTLINE(misc-const-correctness): changed if there is a dimension.
        typename L::template of<int> codes{};
        (check<L>(codes, stray_after(stray::component, Dimensions),
                  {0, dimension_size<typename Reader::form, Dimensions>(from.array->components.count)}, component, 0),
         ...);
        return codes;
    }

    template <class L, class Codes, class Index>
    STENCIL_DETAIL_INLINE void check(Codes& codes, stray what, span allowed, const Index& index, index_t base) const {
        if constexpr (!std::is_arithmetic_v<Index>) {
            using whole = std::remove_cvref_t<decltype(index[0])>;
            const auto end = [base](index_t at) {
                return static_cast<whole>(
                    clamped<index_t>(at - base, std::numeric_limits<whole>::min(), std::numeric_limits<whole>::max()));
            };
            if (!L::any(__builtin_convertvector((index < end(allowed.lower)) | (index > end(allowed.upper - 1)),
                                                typename L::mask)))
                return;
        }
        for (int lane = 0; lane < L::count; ++lane)
            if (const index_t asked = base + index_in(index, lane); !allowed.holds(asked)) [[unlikely]]
                L::template set<int>(codes, lane,
                                     greatest<int>(L::at(codes, lane), stray_access{what, slot, asked}.code()));
    }
};

}  // namespace stencil::detail
