// Connects a stage's graph to a frame.
#pragma once

#include "stencil/codegen/stage_frame.hpp"

namespace stencil::detail {

/// The source of a `graph_evaluation`.
template <class Stage>
struct graph_source {
    using lanes = typename Stage::lanes;
    using code = typename Stage::typed::code;

    Stage& stage;

    template <int Point>
    struct facts : slot_facts<typename Stage::job, Stage::slot_of[row_of<code, Point>.point.slot]> {
        static constexpr access seen = row_of<code, Point>.point;
        static constexpr int i = seen.at.i, j = seen.at.j, k = seen.at.k, rank = seen.indices.rank;
        template <int Dimension>
        static constexpr index_t subscript = Dimension < rank ? seen.indices[Dimension] : 0;
    };

    template <int Point, class T, class L, class Facts = facts<Point>>
    STENCIL_DETAIL_INLINE auto load() const {
        if constexpr (Stage::typed::template is_written<Facts::slot>) {
            return L::template convert<T, typename Facts::element>(output<Facts>());
        } else {
            auto from = stage.frame.template reader<Facts::slot>(stage.centre);
            using type = typename decltype(from)::type;
            if constexpr (Facts::rank == 0 && std::is_same_v<T, type>)
                return from.template read<L>({Facts::i, Facts::j, Facts::k});
            else
                return L::template convert<T, type>(read<Facts, L>(from, indices<Facts::rank>{}));
        }
    }

    template <int Point, class T, class L, class... Indices>
    STENCIL_DETAIL_INLINE auto gather(const Indices&... all) const {
        using own = facts<Point>;
        return L::template convert<T, typename own::element>(
            stage.frame.template indexed_reader<own::slot>(stage.centre)
                .template gather<L>({own::i, own::j, own::k}, all...));
    }

    template <int Point, class L, class... Indices>
    STENCIL_DETAIL_INLINE auto stray(const Indices&... all) const {
        return stage.frame.template indexed_reader<facts<Point>::slot>(stage.centre).template codes_of<L>(all...);
    }

    template <int Point, int Number, class T>
    STENCIL_DETAIL_INLINE T member() const {
        constexpr auto pointer = member_of<typename Stage::typed::traced, facts<Point>::seen.slot, Number>;
        return static_cast<T>(stage.frame.template reader<facts<Point>::slot>(stage.centre).whole->*pointer);
    }

    template <int Point, class T, class Data, class Facts = facts<Point>>
    STENCIL_DETAIL_INLINE void store(Data data, [[maybe_unused]] bool is_changed) const {
        output<Facts>() = lanes::template convert<typename Facts::element, T>(data);
        if constexpr (Stage::template cells<Facts::slot> == 1)
            stage.is_skipped[Stage::template parameter<Facts::slot>] = !is_changed;
    }

    STENCIL_DETAIL_INLINE void report(typename lanes::template of<int> codes) const { stage.fault = codes; }

private:
    template <class Facts, class L, class Reader, int... Dimensions>
    STENCIL_DETAIL_INLINE static auto read(const Reader& from,
                                           std::integer_sequence<int, Dimensions...> /*dimensions*/) {
        return from.template read<L>({Facts::i, Facts::j, Facts::k}, Facts::template subscript<Dimensions>...);
    }

    template <class Facts>
    STENCIL_DETAIL_INLINE auto& output() const {
        constexpr int place =
            Stage::template index<Facts::slot>()(0, 0, Facts::k) * Facts::components +
            component_number<typename Facts::form>(Facts::template subscript<0>, Facts::template subscript<1>,
                                                   Facts::template subscript<2>, Facts::template subscript<3>);
        return stage.template output<Facts::slot>()[place];
    }
};

}  // namespace stencil::detail
