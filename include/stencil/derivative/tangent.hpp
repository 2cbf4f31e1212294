// The tangent of a program: each stage computes its derivatives beside its values.
#pragma once

#include "stencil/derivative/recipe.hpp"

namespace stencil::detail {

class tangent_builder : public recipe_builder {
public:
    static constexpr bool is_adjoint = false;

    constexpr tangent_builder(const differentiation& asked, slice<const bool> active, slice<const source_stage> sources)
        : recipe_builder(asked, active, sources), zeros_(count_, -1) {
        add_names();
        for (const source_stage& stage : sources)
            for (const int slot : stage.parameters)
                if (slot >= count_ && !has_derivative(slot - count_)) add_zeros(slot - count_);
        for (int stage = 0; stage < sources.size; ++stage) {
            if (code_.pass_begin(stage) == stage) start_pass(code_.stages[stage].direction);
            if (!asked.flow.regions[stage].empty()) add_stage(stage);
        }
    }

private:
    constexpr bool has_derivative(int slot) const { return active_[slot] || asked_.is_bound(slot); }

    /// What a tangent by hand is given for a slot without a derivative.
    constexpr void add_zeros(int slot) {
        if (zeros_[slot] >= 0) return;
        zeros_[slot] = add_slot({slot, false, false, dimensions_in(derivative_of(slot))});
        start(kind::linear, recipe_stage::nowhere);
        add_copy(zeros_[slot], -1, dimensions_in(derivative_of(slot)));
    }

    constexpr void add_stage(int stage) {
        const source_stage& source = sources_[stage];
        bool writes_derivative = false;
        for (const access& a : code_.stages[stage].accesses)
            writes_derivative = writes_derivative || (a.written && has_derivative(a.slot));
        if (writes_derivative && !source.by_hand && !source.is_opaque()) return add_tangent(stage);
        start(kind::functor, stage, stage, stage);
        for (const int slot : source.parameters)
            if (slot < count_) add_parameter(slot);
        if (!writes_derivative) return;
        if (source.by_hand) {
            start(kind::by_hand, stage, stage, stage);
            for (const int slot : source.parameters)
                add_parameter(slot < count_ || has_derivative(slot - count_) ? slot : zeros_[slot - count_]);
        } else if (!check_opaque(stage) || fault == derivative_fault::none) {
            start(kind::linear, stage, stage, stage);
            for (const access& a : source.info.accesses)
                for (int n = 0; a.written && has_derivative(a.slot) && n < dimensions_in(a.slot).count(); ++n)
                    if (a.any_component || component_in(dimensions_in(a.slot), n).bits == a.indices.bits)
                        add_write(derivative_of(a.slot), a.at, component_in(dimensions_in(a.slot), n));
        }
    }

    constexpr void add_tangent(int stage) {
        start_derived(kind::tangent, stage);
        latest().work.cost *= 3, latest().work.operations *= 3;
        for (const access& a : sources_[stage].info.accesses) {
            add_access(a);
            route own{a, parameter_for(a.slot)};
            own.point.slot = own.value;
            if (has_derivative(a.slot)) {
                access derivative = a;
                derivative.slot = derivative_of(a.slot);
                own.derivative = parameter_for(derivative.slot);
                add_access(derivative);
            }
            add_route(own);
        }
    }

    buffer<int> zeros_;
};

}  // namespace stencil::detail
