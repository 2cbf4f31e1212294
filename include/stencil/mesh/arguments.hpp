// The arguments of a loop: what it touches, in which way, and through which map.
#pragma once

#include <array>

#include "stencil/mesh/column_operand.hpp"
#include "stencil/mesh/data.hpp"
#include "stencil/mesh/flat_operand.hpp"
#include "stencil/mesh/matrix.hpp"
#include "stencil/mesh/other_operands.hpp"
#include "stencil/run/values.hpp"

namespace stencil::mesh {
namespace detail {

/// Each argument has `describe(call)`, and `operand<Extruded, Real>` for a loop of that kind.
struct argument {
    /// What it adds to the precision of the loop.
    using held = bool;
    static constexpr bool needs_columns = false;
};

template <mode Mode, class T>
constexpr combiner combiner_if_any() {
    if constexpr (combines(Mode)) return combiner_for<Mode, T>;
    if constexpr (Mode == mode::write && std::is_floating_point_v<T>) return overwriter_for<T>;
    return {};
}

template <mode Mode, class Form, class Set, int Arity, bool Partial>
struct data_argument : argument {
    using held = element_in<Form>;
    static constexpr bool needs_columns = std::is_same_v<Set, extruded_set>;
    template <bool Extruded, class Real>
    using operand = std::conditional_t<
        needs_columns, column_operand<Mode, Form, Arity, Partial>,
        std::conditional_t<Extruded && (Mode == mode::read || combines(Mode)), base_operand<Mode, Form, Arity, Partial>,
                           flat_operand<Mode, Form, Arity, Partial>>>;

    const data<Form, Set>* array;
    shared_links through{};

    use describe() const {
        const auto& state = inside::of(*array);
        return {.how = Mode,
                .slot = slot_for(state.nodes),
                .dims = dimensions_of<Form>,
                .numbers = combiner_if_any<Mode, held>(),
                .is_atomic = is_atomic<Mode, held>,
                .on = &layout_of(state.on),
                .through = through.get(),
                .ghosts = &state.ghosts};
    }
};

template <class Form, int Rows, int Columns, bool Partial>
struct matrix_argument : argument {
    using held = element_in<Form>;
    template <bool Extruded, class Real>
    using operand = matrix_operand<Form, Rows, Columns, Partial>;

    const matrix<Form>* target;
    shared_links rows, columns;

    use describe() const {
        const auto& state = inside::of(*target);
        const pattern& kept = *inside::of(state.kept);
        use all{.how = mode::increment,
                .slot = slot_for(state.values.view()),
                .is_atomic = true,
                .on = kept.rows.get(),
                .through = rows.get(),
                .kept = &kept,
                .columns = columns.get(),
                .block = component_count<Form>};
        if (const fixed_entries<held>* const fixed = state.fixed.get())
            all.masks = [fixed](data_place place) {
                return node_mover{{},
                                  fixed->positions.at(place),
                                  fixed->positions.items.size(),
                                  reinterpret_cast<std::uintptr_t>(fixed->values.at(place)),
                                  false};
            };
        return all;
    }
};

/// The shape of a global, as an array's type.
template <class T>
struct global_form {
    using type = T;
};
template <class T, std::size_t Size>
struct global_form<T[Size]> {
    using type = typename global_form<T>::type[Size];
};
template <class T, std::size_t Size>
struct global_form<std::array<T, Size>> : global_form<T[Size]> {};

template <class T>
using form_in = typename global_form<std::remove_cvref_t<T>>::type;

template <class T>
concept global =
    element<element_in<form_in<T>>> && std::rank_v<form_in<T>> <= max_rank && sizeof(T) == sizeof(form_in<T>);

template <class Form>
struct constant_argument : argument {
    template <bool Extruded, class Real>
    using operand = constant_operand<Form, Real>;

    element_in<Form> numbers[std::size_t{component_count<Form>}]{};

    use describe() const { return {.slot = {nullptr, bound_struct{numbers}}}; }
};

template <mode Mode, class Form>
struct total_argument : argument {
    using target = reduction_for<Mode, element_in<Form>>;
    template <bool Extruded, class Real>
    using operand = total_operand<Mode, Form>;

    void* variable;

    use describe() const {
        return {.how = Mode,
                .slot = {nullptr, bound_reduction{{variable, sizeof(Form)}, &code}},
                .dims = dimensions_of<Form>,
                .numbers = combiner_for<Mode, typename target::type>};
    }

    /// As for a stencil's reduction, but each number has one part.
    static void deliver(void* number, const void* part, const position& /*origin*/) {
        typename target::type all{};
        std::memcpy(&all, part, sizeof all);
        auto& result = *static_cast<element_in<Form>*>(number);
        target::assign(result, target::combine(result, all));  // NOLINT(*-signed-char-misuse)
    }
    static constexpr reduction_code code{.finish = deliver};
};

template <class Operand, bool NeedsColumns>
struct index_argument : argument {
    static constexpr bool needs_columns = NeedsColumns;
    template <bool Extruded, class Real>
    using operand = Operand;

    static use describe() { return {}; }
};

template <mode Mode, class Form, class Set>
auto data_through(const data<Form, Set>& array) {
    return data_argument<Mode, Form, Set, 0, false>{{}, &array};
}
template <mode Mode, class Form, class Set, int Arity, bool Partial>
auto data_through(const data<Form, Set>& array, const map<Arity, Partial>& through) {
    return data_argument<Mode, Form, Set, Arity, Partial>{{}, &array, inside::of(through)};
}

template <mode Mode, class Form, int N, bool P, int M, bool Q>
    requires(Mode == mode::increment)
auto data_through(const matrix<Form>& target, const map<N, P>& rows, const map<M, Q>& columns) {
    return matrix_argument<Form, N, M, P || Q>{{}, &target, inside::of(rows), inside::of(columns)};
}

template <class T>
struct numbers_in : std::type_identity<element_in<form_in<T>>> {};
template <class T>
    requires requires { typename T::element_type; }
struct numbers_in<T> : std::type_identity<typename T::element_type> {};

template <mode Mode, class Target, class... Maps>
auto argument_for(Target&& target, const Maps&... maps) {
    using bare = std::remove_cvref_t<Target>;
    constexpr bool is_variable =
        std::is_lvalue_reference_v<Target> && !std::is_const_v<std::remove_reference_t<Target>>;
    if constexpr (Mode != mode::read && !is_variable) {
        refuse::writes_constant<Target>();
    } else if constexpr (combines(Mode) && std::is_same_v<typename numbers_in<bare>::type, bool>) {
        refuse::combines_bool<Target>();
    } else if constexpr (requires { data_through<Mode>(target, maps...); }) {
        return data_through<Mode>(target, maps...);
    } else if constexpr (!global<bare> || sizeof...(Maps) > 0 || Mode == mode::write || Mode == mode::read_write) {
        refuse::bad_access<Target, Maps...>();
    } else if constexpr (Mode == mode::read) {
        constant_argument<form_in<bare>> copy;
        std::memcpy(copy.numbers, &target, sizeof copy.numbers);
        return copy;
    } else {
        return total_argument<Mode, form_in<bare>>{{}, &target};
    }
}

}  // namespace detail

// Each of these takes data, and a map unless the data is on the loop's own set. A global is a number, or a built-in or
// standard array of them. The data or variable must last until the loop has returned.

/// The functor reads it. It may be a global.
template <class Source, class... Map>
auto read(const Source& source, const Map&... through) {
    return detail::argument_for<detail::mode::read>(source, through...);
}

/// The functor assigns it, and cannot read it. What it does not assign keeps its value. If several elements assign one
/// number, it gets one of their values.
template <class Target, class... Map>
auto write(Target&& target, const Map&... through) {
    return detail::argument_for<detail::mode::write>(std::forward<Target>(target), through...);
}

/// The functor does both. Elements that share a target take turns.
template <class Target, class... Map>
auto read_write(Target&& target, const Map&... through) {
    return detail::argument_for<detail::mode::read_write>(std::forward<Target>(target), through...);
}

/// The functor adds to it, with += and -=. It may be a global, or a matrix with maps for its rows and its columns.
template <class Target, class... Maps>
auto increment(Target&& target, const Maps&... through) {
    return detail::argument_for<detail::mode::increment>(std::forward<Target>(target), through...);
}

/// It is lowered to the least of what the functor assigns to it. A NaN among those is the result. It may be a global.
template <class Target, class... Map>
auto min(Target&& target, const Map&... through) {
    return detail::argument_for<detail::mode::min>(std::forward<Target>(target), through...);
}

/// Likewise, it is raised to the greatest.
template <class Target, class... Map>
auto max(Target&& target, const Map&... through) {
    return detail::argument_for<detail::mode::max>(std::forward<Target>(target), through...);
}

/// An argument that gives the number of the element, or of the column, in the whole set, as an `index_t`.
inline constexpr detail::index_argument<detail::element_operand, false> element_number{};

/// An argument that gives the layer, as an `int`.
inline constexpr detail::index_argument<detail::layer_operand, true> layer_number{};

/// In a functor, the type for variables that hold what an accessor gives: `mesh::value_of<decltype(u)> sums[3]`.
template <class Accessor>
using value_of = typename std::remove_cvref_t<Accessor>::value_type;

}  // namespace stencil::mesh
