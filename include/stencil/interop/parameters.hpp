// For each kind of declaration: the parameters that callers see, and what a checked call then binds.
#pragma once

#include "stencil/interop/declarations.hpp"
#include "stencil/interop/transposed.hpp"

namespace stencil::detail {

/// Bound like a `View`, with a slot that is already made.
template <class View>
struct prepared {
    const bound_slot* slot;
};

template <class View>
struct value_traits<prepared<View>> : value_traits<View> {
    template <class Precision>
    static auto bind(prepared<View> given, index_t /*item*/) {
        return given.slot->value;
    }
};

/// An export's conditions were made before the caller's arrays.
template <class View>
bool is_exposed(prepared<View> /*array*/, const word_list& /*members*/) {
    return false;
}

/// `T` with `precision` replaced.
template <class T, class Real>
using at_precision = std::conditional_t<std::is_same_v<element_in<T>, precision>, typename holding<T, Real>::type, T>;

template <class T, class Real>
parameter parameter_holding(const char* name, parameter_kind kind) {
    return {.name = name,
            .kind = kind,
            .type = number_type_of<std::remove_const_t<element_in<at_precision<T, Real>>>>,
            .follows_precision = std::is_same_v<element_in<T>, precision>,
            .dims = dimensions_of<T>};
}

/// `describe` gives the parameter, and `bind<Axis>` what stands for it in a call of `run`.
template <class Computation, class Real, class Name, class Declaration>
struct declared_parameter;

template <class Computation, class Real, class Name, class T, axes Axes>
struct declared_parameter<Computation, Real, Name, declared_array<T, Axes>> {
    static constexpr slot_flow flow = flow_of<Computation, Name>();

    static auto describe() {
        if constexpr (flow.indexed && !std::is_array_v<T>) refuse::components_not_declared<Name>();
        constexpr extent reach = extent_of(Computation{}, Name{});
        parameter p = parameter_holding<T, Real>(argument_traits<Name>::text, parameter_kind::array);
        p.written = p.changed = !flow.written.empty();
        p.along = Axes;
        p.reach = only_along(Axes, reach);
        p.any_length = flow.any_level && !flow.at_levels;
        return p;
    }

    template <int Axis>
    static auto bind(const bound_slot& slot) {
        return binding<Name, prepared<view<at_precision<T, Real>, transposed(Axes, Axis)>>>{{&slot}};
    }
};

template <class Computation, class Real, class Name, class T>
struct declared_parameter<Computation, Real, Name, declared_number<T>> {
    static parameter describe() {
        return parameter_holding<T, Real>(argument_traits<Name>::text, parameter_kind::number);
    }

    template <int Axis>
    static auto bind(const bound_slot& slot) {
        return Name{} = number_at<at_precision<T, Real>>(&slot.number().bits);
    }
};

template <class Computation, class Real, class Name, class Op, class T>
struct declared_parameter<Computation, Real, Name, declared_reduction<Op, T>> {
    using target = reduction<Op, T>;

    static parameter describe() {
        parameter p = parameter_holding<T, Real>(argument_traits<Name>::text, parameter_kind::reduction);
        T start{};
        if constexpr (!std::is_same_v<Op, op::add>) target::assign(start, target::identity());
        std::memcpy(&p.start, &start, sizeof start);
        return p;
    }

    template <int Axis>
    static auto bind(const bound_slot& slot) {
        return binding<Name, target>{{static_cast<T*>(slot.reduction().variable)}};
    }
};

template <class T, axes Axes = axes::ijk>
view<T, Axes> view_from(const bound_array& array) {
    return bindable<view<T, Axes>>::made_from(array.at, array.size, array.place);
}

}  // namespace stencil::detail
