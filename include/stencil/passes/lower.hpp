// From passes of stages with named arguments to functor types and integer slots.
#pragma once

#include <boost/hana/flatten.hpp>
#include <boost/hana/transform.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <cstdint>
#include <initializer_list>

#include "stencil/passes/lowered.hpp"

namespace stencil::detail {

template <int Pass, order Order, class Stage>
struct placed_stage {
    static constexpr auto arguments = Stage::arguments;
};

template <int Pass, order Order>
struct place_in_pass {
    template <class Stage>
    constexpr placed_stage<Pass, Order, Stage> operator()(Stage /*stage*/) const {
        return {};
    }
};

struct arguments_of {
    template <class Placed>
    constexpr auto operator()(Placed /*stage*/) const {
        return Placed::arguments;
    }
};

template <class... Passes, int... N>
constexpr auto all_stages(std::integer_sequence<int, N...> /*numbers*/) {
    return hana::flatten(hana::make_tuple(hana::transform(Passes::stages, place_in_pass<N, Passes::direction>{})...));
}

/// Numbers names in the order of their first use. `Uses` has an entry for each parameter of each stage.
template <class Uses>
struct name_table;

template <class... Uses>
struct name_table<hana::tuple<Uses...>> {
    struct entry {
        std::uint64_t key = 0;
        int first_use = 0;
    };

    static constexpr auto first_uses() {
        const std::uint64_t keys[] = {argument_traits<Uses>::key..., 0};
        list<entry, int{sizeof...(Uses)}> result;
        for (int use = 0; use < int{sizeof...(Uses)}; ++use) {
            int slot = 0;
            while (slot < result.size && result.items[slot].key != keys[use]) ++slot;
            if (slot == result.size) result.add({keys[use], use});
        }
        return result;
    }
    static constexpr auto entries = first_uses();
    static constexpr int size = entries.size;

    static constexpr int find(std::uint64_t key) {
        for (int slot = 0; slot < size; ++slot)
            if (entries.items[slot].key == key) return slot;
        return -1;
    }

    /// The slot with this argument's name, or -1.
    template <class Argument>
    static constexpr int slot_of = find(argument_traits<Argument>::key);

    using uses = types<Uses...>;
    template <int... Slot>
    static auto distinct(std::integer_sequence<int, Slot...>)
        -> types<typename uses::template at<entries[Slot].first_use>...>;
};

template <class Argument, class Hint>
inline constexpr home home_asked_by = home::automatic;
template <class Argument, home Home>
inline constexpr home home_asked_by<Argument, home_hint<Argument, Home>> = Home;

/// The last hint for a temporary counts.
template <class Argument, class... Hints>
constexpr home home_asked_for() {
    home result = home::automatic;
    for (const home asked : {home::automatic, home_asked_by<Argument, Hints>...})
        if (asked != home::automatic) result = asked;
    return result;
}

template <class... Passes>
struct lowering {
    using passes = types<Passes...>;
    using placed = decltype(all_stages<Passes...>(indices<int{sizeof...(Passes)}>{}));
    using names = name_table<decltype(hana::flatten(hana::transform(placed{}, arguments_of{})))>;
    /// The argument or temporary in each slot.
    using arguments = decltype(names::distinct(indices<names::size>{}));

    template <class Name>
    static constexpr int slot_of_bound() {
        if constexpr (std::is_void_v<Name>)
            return -1;
        else
            return names::template slot_of<Name>;
    }
    static auto lower_limits(std::type_identity<void>) -> axis_limits<false, 0, long_column>;
    template <int Axis, index_t Lower, index_t Upper, class From, class To>
    static auto lower_limits(std::type_identity<interval_t<Axis, Lower, Upper, From, To>>)
        -> axis_limits<true, Lower, Upper, slot_of_bound<From>(), slot_of_bound<To>()>;

    template <int Pass, order Order, class Functor, class I, class J, class K, class... Arguments>
    static auto lower(placed_stage<Pass, Order, stage_t<Functor, I, J, K, Arguments...>>)
        -> lowered_stage<Functor, Pass, Order, decltype(lower_limits(std::type_identity<I>{})),
                         decltype(lower_limits(std::type_identity<J>{})),
                         decltype(lower_limits(std::type_identity<K>{})), names::template slot_of<Arguments>...>;
    template <class... Placed>
    static auto lower_all(const hana::tuple<Placed...>&) -> types<decltype(lower(Placed{}))...>;
    using stages = decltype(lower_all(placed{}));

    template <class... Hints, class... Arguments>
    static auto slots(types<Arguments...>) -> types<
        lowered_slot<argument_traits<Arguments>::kind, home_asked_for<Arguments, Hints...>(),
                     argument_traits<Arguments>::along == axes::ij, form_of<typename argument_traits<Arguments>::type>,
                     axis_of(argument_traits<Arguments>::along)>...>;

    template <class... Hints>
    using result =
        lowered<stages, decltype(slots<Hints...>(arguments{})), !(std::is_same_v<Hints, no_fusion_hint> || ...)>;
};

}  // namespace stencil::detail
