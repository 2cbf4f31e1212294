// Traces a loop's functor, and connects its graph to the gathered cells.
//
// A point of the graph is a cell: its slot is the argument, and its offset in i the cell's number. An offset of one in
// j stands for whether that entry of a partial map is present.
#pragma once

#include "stencil/codegen/graph_evaluation.hpp"
#include "stencil/codegen/typed_stage.hpp"
#include "stencil/mesh/other_operands.hpp"
#include "stencil/run/numbers.hpp"

namespace stencil::mesh::detail {

template <class T, class S>
STENCIL_FN auto& data_in(value<T, S>& cell) {
    return cell.data;
}
template <mode Mode, class T, class S>
STENCIL_FN auto& data_in(output<Mode, T, S>& cell) {
    return cell.held.data;
}

template <class T>
constexpr symbol traced_load(recorder& path, int point, spread varies) {
    return {&path, path.built.add({opcode::load, scalar_of<T>, -1, -1, -1, point_bits(point), varies})};
}

/// The cells of one operand in a trace.
template <class Operand, class S>
struct traced_cells {
    typename Operand::template cells<S> own{};

    template <mode Mode, class Form, int Entries>
    static constexpr void start(gathered<Mode, Form, S, Entries>& all, recorder& path, int argument, bool is_partial) {
        for (int n = 0; n < all.count; ++n) {
            const int point = path.find({argument, {n}});
            data_in(all.cells[n]) = traced_load<element_in<Form>>(path, point, spread::point);
            if (Mode != mode::read) path.hold(point, 0, &data_in(all.cells[n]), scalar_of<element_in<Form>>);
        }
        for (int n = 0; is_partial && n < Entries; ++n)
            all.present[n].data = traced_load<bool>(path, path.find({argument, {n, 1}}), spread::point);
    }

    constexpr auto access(recorder& path, int argument) {
        start(own, path, argument, decltype(Operand::accessor_for({}, own))::is_partial);
        return Operand::accessor_for({}, own);
    }
};

template <is_global Operand, class S>
struct traced_cells<Operand, S> {
    traced_global<typename Operand::type> numbers[std::size_t{Operand::count}]{};
    typename Operand::template cells<S> own{};

    constexpr auto access(recorder& path, int argument) {
        for (int n = 0; n < Operand::count; ++n)
            numbers[n] = {traced_load<typename Operand::type>(path, path.find({argument, {n}}), spread::call)};
        own.numbers = numbers;
        return Operand::accessor_for({}, own);
    }
};

template <class Functor, class Real, class Numbers, class... Operands>
struct loop_subject;

template <class Functor, class Real, int... N, class... Operands>
struct loop_subject<Functor, Real, std::integer_sequence<int, N...>, Operands...> {
    struct tables {};
    static constexpr const parameter_role* roles = nullptr;

    record<traced_cells<Operands, setting<tracing_lane, Real, method::exact_values>>...> cells;

    /// An index that is out of range is left for the functor itself to report.
    constexpr void call(recorder& path, tables& /*own*/) {
        Functor{}(item<N>(cells).access(path, N)...);
        path.notes.has_no_graph = path.notes.has_no_graph || ((item<N>(cells).own.fault != 0) || ...);
    }
};

template <class Cells>
inline constexpr bool is_only_assigned = false;
template <class Form, class S, int Entries>
inline constexpr bool is_only_assigned<gathered<mode::write, Form, S, Entries>> = true;

/// A functor need not run at compile time. It is then called as it is.
template <class Functor, class Real, class... Operands>
struct loop_trace {
    using traced =
        tracer<loop_subject<Functor, Real, indices<int{sizeof...(Operands)}>, Operands...>, trace_goal::graph>;
    using code = schedule_of<traced_stores<traced>>;
    using narrowed = schedule_of<traced_stores<traced, true>>;
    static constexpr bool exists = can_finish<traced>();

    /// A value that is assigned on some paths only cannot be stored from a graph, as the old one is not gathered.
    static constexpr bool has_graph() {
        if constexpr (exists) {
            constexpr bool is_assigned[] = {
                is_only_assigned<typename Operands::template cells<setting<one_lane, Real, method::graph>>>...};
            constexpr trace_view all = trace_of<traced>;
            for (int n = all.stores; n >= 0; n = all.nodes[n].b)
                if (all.nodes[n].detail() != 0 && is_assigned[all.accesses[all.nodes[n].point()].slot]) return false;
            return !all.work.is_sampled && can_schedule<traced_stores<traced>>;
        } else {
            return false;
        }
    }

    static constexpr method best_method() {
        if constexpr (exists)
            return has_graph()                                  ? method::graph
                   : trace_of<traced>.notes.needs_exact_numbers ? method::exact_values
                                                                : method::values;
        else
            return method::exact_values;
    }

    /// In additions. One that cannot run at compile time is taken to be costly.
    static constexpr int cost() {
        if constexpr (exists)
            return trace_of<traced>.work.cost;
        else
            return std::numeric_limits<int>::max();
    }

    static constexpr int widest() {
        if constexpr (has_graph())
            return code::totals.widest;
        else
            return best_method() == method::exact_values ? int{sizeof(double)} : 0;
    }
};

/// The source of a `graph_evaluation`.
template <class Lanes, class... Cells>
struct cell_source {
    record<Cells*...> all;

    template <int Argument, class T, class L>
    STENCIL_DETAIL_INLINE auto load(offset at) const {
        auto& own = *item<Argument>(all);
        if constexpr (requires { own.numbers; }) {
            return static_cast<T>(own.numbers[at.i]);
        } else {
            if constexpr (std::is_same_v<T, bool>)
                if (at.j != 0) return own.present[at.i].data;
            return L::template convert<T, typename decltype(held_in(own.cells[0]))::type>(data_in(own.cells[at.i]));
        }
    }

    template <int Argument, class T, class Data>
    STENCIL_DETAIL_INLINE void store(Data data, bool /*is_changed*/, offset at) const {
        auto& cell = item<Argument>(all)->cells[at.i];
        data_in(cell) = Lanes::template convert<typename decltype(held_in(cell))::type, T>(data);
        if constexpr (requires { cell.is_assigned; }) cell.is_assigned = true;
    }
};

/// With which the host works out each double that a loop narrows.
template <class Functor, class Operands>
struct narrowed_globals {
    const Operands& operands;

    template <int Argument, class T, class L>
    STENCIL_DETAIL_INLINE T load(offset at) const {
        return static_cast<T>(item<Argument>(operands).numbers[at.i]);
    }
    template <int Argument, class T>
    STENCIL_DETAIL_INLINE void store([[maybe_unused]] double number, bool /*is_changed*/, offset /*at*/) const {
#if !defined(__CUDA_ARCH__)
        if (is_beyond_float(number)) refuse_narrowing(signature_with<Functor>(), "a global", number);
#endif
    }
};

struct not_a_global {
    not_a_global(const use& /*given*/, data_place /*place*/) {}
};
template <class Operand>
using global_or_nothing = std::conditional_t<is_global<Operand>, Operand, not_a_global>;

/// Without a trace, any of its numbers may be narrowed.
template <class Functor, class Operand>
void check_range([[maybe_unused]] const Operand& operand) {
    if constexpr (is_global<Operand>)
        for (const auto number : operand.numbers)
            if (is_beyond_float(static_cast<double>(number)))
                refuse_narrowing(signature_with<Functor>(), "a global", static_cast<double>(number));
}

}  // namespace stencil::mesh::detail
