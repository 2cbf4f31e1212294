// Stands in for the trace of a functor that declares its accessors.
#pragma once

#include <array>

#include "stencil/ir/access.hpp"
#include "stencil/language/typed_accessors.hpp"

namespace stencil::detail {

template <class Functor, class... Accessors>
auto parameters_of(void (Functor::*call)(Accessors...) const) -> types<std::remove_cvref_t<Accessors>...>;

template <class Functor>
using accessor_types = decltype(parameters_of(&Functor::operator()));

template <class... Accessors>
    requires(sizeof...(Accessors) > 0 && (requires { Accessors::declared; } && ...))
constexpr std::array<declaration, sizeof...(Accessors)> declared_by(types<Accessors...> /*accessors*/) {
    return {Accessors::declared...};
}

template <class Functor>
concept has_typed_accessors = requires { declared_by(accessor_types<Functor>{}); };

/// Its accessors say what it touches, by their types or in a list.
template <class Functor>
concept declared = requires { Functor::accessors[0].any_level; } || has_typed_accessors<Functor>;

template <declared Functor>
constexpr auto find_declarations() {
    if constexpr (has_typed_accessors<Functor>) {
        return declared_by(accessor_types<Functor>{});
    } else {
        std::array<declaration, std::size(Functor::accessors)> all;
        for (std::size_t n = 0; n < all.size(); ++n) all[n] = Functor::accessors[n];
        return all;
    }
}

template <class Functor>
inline constexpr auto declarations_of = find_declarations<Functor>();

/// `Parameters` is as in `untyped_subject`.
template <class Functor, int... Parameters>
struct declarations {
    static constexpr bool is_valid() {
        bool valid = declarations_of<Functor>.size() == sizeof...(Parameters);
        for (const declaration& d : declarations_of<Functor>)
            valid = valid && width(d.extent.i) > 0 && width(d.extent.j) > 0 && width(d.extent.k) > 0 &&
                    width(d.writes) > 0 && (!d.any_level || (d.writes == extent::range{} && !is_vertical(d.extent)));
        return valid;
    }

    static constexpr int points() {
        int count = 0;
        for (const declaration& d : declarations_of<Functor>) count += volume(reach_of(d));
        return count;
    }

    struct result {
        list<access, least(points(), max_accesses)> accesses{};
        /// A guess, high enough that the stage is not recomputed.
        workload work{.paths = 1, .cost = 128};
        trace_state state = points() > max_accesses ? trace_state::too_many_accesses : trace_state::complete;
    };

    static constexpr result finish() {
        constexpr int slots[] = {Parameters..., 0};
        result found;
        for (int n = 0; n < int{sizeof...(Parameters)} && found.state == trace_state::complete; ++n) {
            const declaration d = declarations_of<Functor>[static_cast<std::size_t>(n)];
            const extent all = reach_of(d);
            for (int k = all.k.lower; k <= all.k.upper; ++k)
                for (int j = all.j.lower; j <= all.j.upper; ++j)
                    for (int i = all.i.lower; i <= all.i.upper; ++i) {
                        const bool written =
                            d.intent != intent::in && i == 0 && j == 0 && k >= d.writes.lower && k <= d.writes.upper;
                        access& added = found.accesses.add({slots[n], {i, j, k}, true, written});
                        added.any_level = d.any_level;
                        added.weak = written && d.intent == intent::out;
                    }
        }
        return found;
    }
};

}  // namespace stencil::detail
