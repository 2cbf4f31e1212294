// Calls a loop's functor on sample data, for a dry run.
#pragma once

#include "stencil/codegen/gpu/dry_run.hpp"
#include "stencil/mesh/kernel.hpp"

namespace stencil::mesh::detail {

/// The cells of one operand, as if they had been gathered.
template <class Operand, class S>
struct sample_cells {
    using cells = typename Operand::template cells<S>;
    using type = decltype(held_in(std::declval<cells>().cells[0]).data);

    cells own{};
    type before[std::size_t{cells::count}]{};

    STENCIL_FN sample_cells(sample_data data, int first) {
        for (int n = 0; n < cells::count; ++n) {
            fill(own.cells[n], data.value<type>(first + n));
            before[n] = held_in(own.cells[n]).data;
        }
        for (auto& entry : own.present) entry.data = true;
    }
    STENCIL_FN auto access() { return Operand::accessor_for({}, own); }
    STENCIL_FN double change() const {
        double all = 0;
        for (int n = 0; n < cells::count; ++n) all += sample_data::change(before[n], held_in(own.cells[n]).data);
        return all;
    }

private:
    STENCIL_FN static void fill(value<type, S>& cell, type number) { cell.data = number; }
    template <mode Mode>
    STENCIL_FN static void fill(output<Mode, type, S>& /*cell*/, type /*number*/) {}
};

/// Constants stay in their operand, and the cells point to them.
template <is_global Operand, class S>
struct sample_cells<Operand, S> {
    decltype(Operand::numbers) numbers{};
    typename Operand::template cells<S> own{};

    STENCIL_FN sample_cells(sample_data data, int n) {
        for (auto& number : numbers) number = data.value<typename Operand::type>(n++);
    }
    STENCIL_FN auto access() {
        own.numbers = numbers;
        return Operand::accessor_for({}, own);
    }
    STENCIL_FN static double change() { return 0; }
};

template <class Loop>
struct loop_sampler;

template <class Functor, bool Extruded, class Real, int... N, class... Operands>
struct loop_sampler<loop_code<Functor, Extruded, Real, std::integer_sequence<int, N...>, Operands...>> {
    using code = Functor;
    using loop = loop_code<Functor, Extruded, Real, std::integer_sequence<int, N...>, Operands...>;

    /// A kernel that has the functor's graph does not call it.
    STENCIL_FN static double run([[maybe_unused]] sample_data data) {
        if constexpr (loop::template setting_for<one_lane>::from_graph)
            return sample_data::not_run;
        else
            return run_on(sample_cells<Operands, typename loop::calling_setting>(data, 3 * N)...);
    }

private:
    template <class... Samples>
    STENCIL_FN static double run_on(Samples&&... samples) {
        Functor{}(samples.access()...);
        return (samples.change() + ...);
    }
};

}  // namespace stencil::mesh::detail
