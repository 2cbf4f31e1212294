// Calls a loop's functor on sample data, for a dry run.
#pragma once

#include "stencil/backend/gpu/dry_run.hpp"
#include "stencil/mesh/kernel.hpp"

namespace stencil::mesh::detail {

/// The cells of one operand, as if they had been gathered.
template <class Operand, class S>
struct sample_cells {
    typename Operand::template cells<S> own{};

    STENCIL_FN sample_cells(int seed, int n) {
        if constexpr (requires { own.cells[0].data; })
            for (auto& cell : own.cells) cell.data = sample_value<decltype(cell.data)>(seed, n++);
        if constexpr (requires { own.present; })
            for (auto& entry : own.present) entry.data = true;
    }
    STENCIL_FN auto access() { return Operand::accessor_for({}, own); }
    STENCIL_FN double sum() const {
        double all = 0;
        for (const auto& cell : own.cells) all += static_cast<double>(held_in(cell).data);
        return all;
    }
};

/// Constants stay in their operand, and the cells point to them.
template <class Operand, class S>
    requires std::is_array_v<decltype(Operand::numbers)>
struct sample_cells<Operand, S> {
    decltype(Operand::numbers) numbers{};

    STENCIL_FN sample_cells(int seed, int n) {
        for (auto& number : numbers) number = sample_value<typename Operand::type>(seed, n++);
    }
    STENCIL_FN auto access() const {
        typename Operand::template cells<S> own{numbers};
        return Operand::accessor_for({}, own);
    }
    STENCIL_FN static double sum() { return 0; }
};

template <class Loop>
struct loop_sampler;

template <class Functor, bool Extruded, class Real, int... N, class... Operands>
struct loop_sampler<loop_code<Functor, Extruded, Real, std::integer_sequence<int, N...>, Operands...>> {
    using code = Functor;
    using setting = typename loop_code<Functor, Extruded, Real, std::integer_sequence<int, N...>,
                                       Operands...>::template setting_for<one_lane>;

    STENCIL_FN static double run(int seed) { return run_on(sample_cells<Operands, setting>(seed, 3 * N)...); }

private:
    template <class... Samples>
    STENCIL_FN static double run_on(Samples&&... samples) {
        Functor{}(samples.access()...);
        return (samples.sum() + ...);
    }
};

}  // namespace stencil::mesh::detail
