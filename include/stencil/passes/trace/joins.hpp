// Makes `stencil::call` a join in a trace: the callee takes its paths by itself, so they add to the caller's.
#pragma once

#include <type_traits>

#include "stencil/language/accessor.hpp"
#include "stencil/passes/trace/recorder.hpp"

namespace stencil::detail {

/// Null for what has no recorder of its own.
template <class Given>
constexpr recorder* recorder_of(const Given& given) {
    if constexpr (plain<Given>)
        return nullptr;
    else if constexpr (number<Given>)
        return given.data.owner;
    else if constexpr (requires { given.traced_by(); })
        return given.traced_by();
    else
        return recorder_of(given.inner);
}

/// An accessor that is not the library's may hold state, which a join would not see.
template <class Given>
constexpr bool can_join() {
    if constexpr (requires { typename Given::wrapped; })
        return can_join<typename Given::wrapped>();
    else
        return plain<Given> || requires(Given given) { given.traced_by(); } || requires { Given::traced_type; };
}

/// Sets a variable back between the paths of a join, as far as the recorder does not.
template <class Given>
struct shared_variable {
    constexpr shared_variable(recorder& /*path*/, Given& /*given*/) {}
    constexpr void restore() const {}
    constexpr void finish() const {}
};

template <class Given>
    requires(number<Given> && !std::is_const_v<Given>)
struct shared_variable<Given> {
    Given* variable;
    symbol data = variable->data;
    decltype(Given::shadow) shadow = variable->shadow;

    constexpr shared_variable(recorder& path, Given& given) : variable(&given) {
        path.share(given.data, Given::traced_type);
    }
    constexpr void restore() const { variable->shadow = shadow; }
    /// What the callee has assigned has the variable's own type.
    constexpr void finish() const {
        const bool is_same = variable->data.owner == data.owner && variable->data.node == data.node;
        variable->shadow = is_same ? shadow : decltype(shadow){};
    }
};

template <class Callee, class... Variables>
constexpr void join_with(recorder& path, int shared, const Callee& callee, const Variables&... variables) {
    path.join(shared, [&] {
        (variables.restore(), ...);
        callee();
    });
    (variables.finish(), ...);
}

/// `stencil::call` finds it by the type of its result.
template <class Callee, class... Given>
constexpr void call_traced(const Callee& callee, Given&... given) {
    if constexpr ((can_join<std::remove_const_t<Given>>() && ...)) {
        recorder* path = nullptr;
        ((path = path != nullptr ? path : recorder_of(given)), ...);
        if (path != nullptr && !path->covers) {
            const int shared = path->cell_count();
            return join_with(*path, shared, callee, shared_variable<Given>(*path, given)...);
        }
    }
    callee();
}

}  // namespace stencil::detail
