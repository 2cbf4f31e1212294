// A time step that is several computations, with fills and sparse points between them.
#pragma once

#include <boost/hana/flatten.hpp>

#include "stencil/run/bindings.hpp"
#include "stencil/stepping/clauses.hpp"

namespace stencil {

namespace detail {

/// A computation with bindings of its own. They are `binding`s.
template <class Computation, class... Bindings>
struct applied {
    hana::tuple<Bindings...> bindings;
    bool has_domain = false;
    domain where{};
};

template <class... Parts>
struct sequence_t {
    hana::tuple<Parts...> parts;
};

template <class T>
inline constexpr bool is_sequence = false;
template <class... Parts>
inline constexpr bool is_sequence<sequence_t<Parts...>> = true;

template <class T>
concept any_step = is_computation<T> || is_sequence<T>;

template <class T>
inline constexpr bool is_applied = false;
template <class Computation, class... Bindings>
inline constexpr bool is_applied<applied<Computation, Bindings...>> = true;

template <class T>
inline constexpr bool suits_sequence = is_applied<T>;
template <class Name, class... Rules>
inline constexpr bool suits_sequence<boundary_clause<Name, Rules...>> = true;
template <class Name, bool Injects, class... Series>
inline constexpr bool suits_sequence<sparse_clause<Name, Injects, Series...>> = true;
template <class Name, bool Restores, class Item>
inline constexpr bool suits_sequence<snapshot_clause<Name, Restores, Item>> = true;
template <class Name>
inline constexpr bool suits_sequence<reset_clause<Name>> = true;

template <class Part>
constexpr auto parts_of(Part part) {
    if constexpr (is_sequence<Part>)
        return std::move(part.parts);
    else if constexpr (is_computation<Part>)
        return hana::tuple<applied<Part>>{};
    else if constexpr (suits_sequence<Part>)
        return hana::tuple<Part>{std::move(part)};
    else
        refuse::not_in_a_sequence<Part>();
}

template <class... Parts>
constexpr sequence_t<Parts...> sequence_of(hana::tuple<Parts...>&& parts) {
    return {std::move(parts)};
}

template <class T>
inline constexpr bool is_renaming = false;
template <class From, class To>
inline constexpr bool is_renaming<renaming<From, To>> = true;

/// Whether a name is on either side of a renaming.
template <class Name, class Given>
inline constexpr bool renames = false;
template <class Name, class From, class To>
inline constexpr bool renames<Name, renaming<From, To>> = std::is_same_v<Name, From> || std::is_same_v<Name, To>;

template <bool Wanted, class Given>
constexpr auto kept_if([[maybe_unused]] const Given& given) {
    if constexpr (Wanted)
        return hana::tuple<Given>{given};
    else
        return hana::tuple<>{};
}

template <class Name, class... Renamings>
constexpr auto check_own_binding() {
    if constexpr ((renames<Name, Renamings> || ...)) refuse::bound_and_renamed<Name>();
}

template <class Computation, class... Renamings, class... Bindings>
constexpr auto applied_with(hana::tuple<Renamings...> /*renamings*/, const hana::tuple<Bindings...>& bindings) {
    (check_own_binding<typename Bindings::argument, Renamings...>(), ...);
    if constexpr (sizeof...(Renamings) == 0)
        return applied<Computation, Bindings...>{bindings};
    else
        return applied<decltype(stencil::computation(Computation{}.rename(Renamings{}...))), Bindings...>{bindings};
}

}  // namespace detail

/// A computation in a `sequence`. `in = q` gives its argument `in` what `iterate` has for `q`, and `dt = 0.5` binds one
/// here alone. Any other argument has what `iterate` has for its own name.
template <detail::any_computation Computation, class... Given>
[[nodiscard]] constexpr auto apply(const Computation& /*computation*/, const Given&... given) {
    using namespace detail;
    if constexpr (((is_renaming<Given> || is_binding<Given>) && ...))
        return applied_with<Computation>(hana::flatten(hana::make_tuple(kept_if<is_renaming<Given>>(given)...)),
                                         hana::flatten(hana::make_tuple(kept_if<is_binding<Given>>(given)...)));
    else
        refuse::not_applicable<Given...>();
}

/// Likewise, on the points of `where`.
template <detail::any_computation Computation, class... Given>
[[nodiscard]] constexpr auto apply(const Computation& computation, const domain& where, const Given&... given) {
    auto part = stencil::apply(computation, given...);
    part.has_domain = true;
    part.where = where;
    return part;
}

/// A step for `iterate` that does these in turn: computations, `apply`, `boundary_conditions`, `inject`, `sample`,
/// `reset`, `snapshots`, `restore` and other sequences.
template <class... Parts>
[[nodiscard]] constexpr auto sequence(Parts... parts) {
    return detail::sequence_of(boost::hana::flatten(boost::hana::make_tuple(detail::parts_of(std::move(parts))...)));
}

}  // namespace stencil
