// Connects a stage's graph to a frame.
#pragma once

#include "stencil/codegen/stage_frame.hpp"

namespace stencil::detail {

/// The source of a `graph_evaluation`.
template <class Stage>
struct graph_source {
    using lanes = typename Stage::lanes;
    template <int Parameter>
    using facts = slot_facts<typename Stage::job, Stage::slot_of[Parameter]>;

    static constexpr bool keeps_results = true;

    Stage& stage;

    template <int Parameter, class T, class L, class Facts = facts<Parameter>, class... Subscripts>
    STENCIL_DETAIL_INLINE auto load(offset at, Subscripts... component) const {
        if constexpr (Stage::typed::template is_written<Facts::slot>) {
            return L::template convert<T, typename Facts::element>(output<Facts>(at, component...));
        } else {
            auto from = stage.frame.template reader<Facts::slot>(stage.centre);
            return L::template convert<T, typename decltype(from)::type>(from.template read<L>(at, component...));
        }
    }

    template <int Parameter, class T, class L, class Facts = facts<Parameter>, class... Indices>
    STENCIL_DETAIL_INLINE auto gather(offset at, const Indices&... all) const {
        return L::template convert<T, typename Facts::element>(
            stage.frame.template indexed_reader<Facts::slot>(stage.centre).template gather<L>(at, all...));
    }

    template <int Parameter, class L, class... Indices>
    STENCIL_DETAIL_INLINE auto stray(const Indices&... all) const {
        return stage.frame.template indexed_reader<facts<Parameter>::slot>(stage.centre).template codes_of<L>(all...);
    }

    template <class T>
    STENCIL_DETAIL_INLINE T uniform(int place, T (*function)(T, T), T a, T b) const {
        const int number = place + 23 * Stage::number + 37 * stage.centre.j + 13 * stage.centre.k;
        return stage.frame.where.results->of(number, function, a, b);
    }

    template <int Parameter, int Number, class T>
    STENCIL_DETAIL_INLINE T member() const {
        constexpr auto pointer = member_of<typename Stage::typed::traced, Parameter, Number>;
        return static_cast<T>(stage.frame.template reader<facts<Parameter>::slot>(stage.centre).whole->*pointer);
    }

    template <int Parameter, class T, class Data, class Facts = facts<Parameter>, class... Subscripts>
    STENCIL_DETAIL_INLINE void store(Data data, [[maybe_unused]] bool is_changed, offset at,
                                     Subscripts... component) const {
        output<Facts>(at, component...) = lanes::template convert<typename Facts::element, T>(data);
        if constexpr (Stage::template cells<Facts::slot> == 1) stage.is_skipped[Parameter] = !is_changed;
    }

    STENCIL_DETAIL_INLINE void report(typename lanes::template of<int> codes) const { stage.fault = codes; }

private:
    template <class Facts, class... Subscripts>
    STENCIL_DETAIL_INLINE auto& output(offset at, Subscripts... component) const {
        constexpr int lowest = Stage::written::template lowest<Facts::slot>;
        return stage.template output<Facts::slot>()[(at.k - lowest) * Facts::components +
                                                    component_number<typename Facts::form>(component...)];
    }
};

}  // namespace stencil::detail
