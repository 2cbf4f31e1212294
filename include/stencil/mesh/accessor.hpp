// What a functor gets for each argument: the gathered values of one element, typed by their access.
#pragma once

#include "stencil/language/error.hpp"
#include "stencil/language/stray.hpp"
#include "stencil/mesh/numbers.hpp"
#include "stencil/passes/trace/recorder.hpp"

namespace stencil::mesh::detail {

/// For the code of a `stray_access`, whose slot is the number of indices that there are.
[[noreturn, gnu::cold]] inline void refuse_index(const char* functor, int code) {
    const stray_access found = stray_access::of(code);
    fail("%s asks for %s %td of an argument that has 0 to %d. Keep the index below the accessor's %s.",
         functor_in(functor).c_str(),
         found.what == stray::entry    ? "entry"
         : found.what == stray::column ? "column"
                                       : "component",
         found.index, found.slot - 1, found.what == stray::component ? "components" : "arity");
}

/// In a trace, a number of a global that is held as a `Stored`.
template <class Stored>
struct traced_global : symbol {};

template <class Cell>
struct global_type : std::remove_const<Cell> {};
template <class Stored>
struct global_type<const traced_global<Stored>> : std::type_identity<Stored> {};

/// What an accessor gives where the functor may not read. Each use of it as a number copies it, or asks for its traits.
template <mode Mode, class T, class S>
struct output : number_base {
    value<T, S> held;
    bool is_assigned = false;

    STENCIL_FN output() {
        if constexpr (combines(Mode)) held = value<T, S>(identity<Mode, T>());
    }
    STENCIL_FN output(const output& /*other*/) { refuse_reading(); }
    template <plain Plain>
    STENCIL_FN operator Plain() const {
        return refuse_reading(), Plain{};
    }

    // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): the result would be a read.
    STENCIL_FN void operator=(const output& /*other*/) { refuse_reading(); }

    template <operand Given>
    STENCIL_FN void operator=(Given given) {
        if constexpr (Mode == mode::increment)
            refuse::increment_assigned<Given>();
        else
            take(given);
    }
    // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

    STENCIL_FN static bool refuse_reading() {
        if constexpr (Mode == mode::write)
            refuse::reads_write_access<T>();
        else if constexpr (Mode == mode::increment)
            refuse::reads_increment<T>();
        else
            refuse::reads_extremum<T>();
        return true;
    }

    template <class Given>
    STENCIL_FN void take(const Given& given) {
        if constexpr (combines(Mode)) {
            held = combined<Mode>(held, value<T, S>(given));
        } else {
            held = value<T, S>(given);
            is_assigned = true;
        }
    }
};

template <class T, class S, operand Given>
STENCIL_FN void operator+=(output<mode::increment, T, S>& sum, Given given) {
    sum.take(given);
}
template <class T, class S, operand Given>
STENCIL_FN void operator-=(output<mode::increment, T, S>& sum, Given given) {
    sum.take(-value<T, S>(given));
}

/// What an argument keeps for one component of one entry.
template <mode Mode, class T, class S>
using cell = std::conditional_t<Mode == mode::read || Mode == mode::read_write, value<T, S>, output<Mode, T, S>>;

template <class T, class S>
STENCIL_FN value<T, S> held_in(const value<T, S>& own) {
    return own;
}
template <mode Mode, class T, class S>
STENCIL_FN value<T, S> held_in(const output<Mode, T, S>& own) {
    return own.held;
}

/// Whether a cell goes back to memory.
template <class T, class S>
STENCIL_FN bool is_stored(const value<T, S>& /*own*/) {
    return true;
}
template <mode Mode, class T, class S>
STENCIL_FN bool is_stored(const output<Mode, T, S>& own) {
    return combines(Mode) || own.is_assigned;
}

/// The cells of one argument: a component's entries, and then the next component's.
template <mode Mode, class Form, class S, int Entries>
struct gathered {
    static constexpr int count = component_count<Form> * Entries;

    cell<Mode, element_in<Form>, S> cells[std::size_t{count}];
    value<bool, S> present[std::size_t{Entries}];  ///< For a partial map.
    int fault = 0;                                 ///< The code of an index that was out of range.

    STENCIL_DETAIL_INLINE void pass_on([[maybe_unused]] gathered& results) const {
        if constexpr (Mode != mode::read) {
            STENCIL_DETAIL_EACH
            for (int n = 0; n < count; ++n)
                if constexpr (Mode == mode::read_write) {
                    results.cells[n].data = cells[n].data;
                } else {
                    results.cells[n].held.data = cells[n].held.data;
                    if constexpr (Mode == mode::write) results.cells[n].is_assigned = cells[n].is_assigned;
                }
        }
    }
};

/// How an accessor is called. A direct one has no rows, and only a matrix has columns.
template <int Rows = 0, int Columns = 0, bool Partial = false>
struct entry_shape {
    static constexpr int rows = Rows, columns = Columns, count = greatest(Rows, 1) * greatest(Columns, 1);
    static constexpr bool partial = Partial;
};

/// `Cell` may also be a plain number that all the lanes share.
template <mode Mode, class Form, class S, class Shape, class Cell>
struct accessor {
    /// For local variables.
    using value_type = decltype(S::shown(value<element_in<Form>, S>{}));
    template <class T>
    using variable =
        std::conditional_t<S::is_plain, std::conditional_t<std::is_same_v<T, precision>, typename S::real, T>,
                           typename value<int, S>::template variable<T>>;

    /// The entries of its map, or the rows of its matrix; 0 if it is direct.
    static constexpr int arity = Shape::rows;
    /// The size of its first data dimension, or 0.
    static constexpr int components = std::extent_v<Form>;
    static constexpr bool is_partial = Shape::partial;

    // Const, so that `out = in` does not compile.
    Cell* const cells;
    int* const fault;
    const value<bool, S>* const present = nullptr;

    STENCIL_FN auto operator[](int component) const {
        using part = std::remove_extent_t<Form>;
        if constexpr (!std::is_array_v<Form>) refuse::mesh_lacks_components<Form>();
        return accessor<Mode, part, S, Shape, Cell>{
            cells + within(component, greatest(components, 1), stray::component) * component_count<part> * Shape::count,
            fault, present};
    }

    template <class... Entries>
    STENCIL_FN decltype(auto) operator()(Entries... entries) const {
        Cell& own = cells[position_of(entries...)];
        if constexpr (Mode == mode::read && S::is_plain && std::is_const_v<Cell>)
            return (own);
        else if constexpr (Mode == mode::read && std::is_const_v<Cell>)
            return constant(
                S::shown(value<element_in<Form>, S>::template bound<typename global_type<Cell>::type>(own, {})));
        else if constexpr (Mode == mode::read && S::is_plain)
            return std::as_const(own.data);
        else if constexpr (Mode == mode::read && std::is_same_v<Cell, promoted<value<element_in<Form>, S>>>)
            return std::as_const(own);
        else if constexpr (Mode == mode::read)
            return constant(S::shown(own));
        else if constexpr (Mode == mode::read_write && S::is_plain)
            return (own.data);
        else
            return own;
    }

    /// Whether an entry of a partial map leads anywhere.
    STENCIL_FN auto has(int entry) const {
        if constexpr (Shape::columns > 0) refuse::matrix_has_entry<Form>();
        if constexpr (Shape::partial)
            return S::shown(present[within(entry, arity, stray::entry)]);
        else
            return true;
    }

private:
    /// It cannot be assigned.
    template <class T>
    STENCIL_FN static std::conditional_t<plain<T>, T, const T> constant(
        T number) {  // NOLINT(readability-const-return-type)
        return number;
    }

    /// With constant indices, as is usual, this costs nothing.
    STENCIL_FN int within(int index, int count, stray what) const {
        if (index < 0 || index >= count) [[unlikely]]
            *fault = stray_access{what, count, index}.code();
        return clamped(index, 0, count - 1);
    }

    template <class... Entries>
    STENCIL_FN int position_of([[maybe_unused]] Entries... entries) const {
        int position = 0;  // NOLINT(misc-const-correctness): changed unless it is direct.
        if constexpr (std::is_array_v<Form>) {
            refuse::mesh_needs_component<Form>();
        } else if constexpr (sizeof...(Entries) != int{Shape::rows > 0} + int{Shape::columns > 0} ||
                             !((plain<Entries> && !std::is_floating_point_v<Entries>) && ...)) {
            refuse::wrong_entries<Shape, Entries...>();
        } else if constexpr (sizeof...(Entries) > 0) {
            const int given[] = {static_cast<int>(entries)...};
            position = within(given[0], Shape::rows, stray::entry);
            if constexpr (Shape::columns > 0)
                position = position * Shape::columns + within(given[1], Shape::columns, stray::column);
        }
        return position;
    }
};

}  // namespace stencil::mesh::detail

template <stencil::mesh::detail::mode Mode, class T, class S>
struct stencil::detail::operand_traits<stencil::mesh::detail::output<Mode, T, S>> : operand_traits<value<T, S>> {
    static_assert(mesh::detail::output<Mode, T, S>::refuse_reading());
};
