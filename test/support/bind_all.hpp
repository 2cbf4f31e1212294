// Runs any computation on doubles, with each argument bound as its name says.
#pragma once

#include <stencil/stencil.hpp>
#include <vector>

#include "roles.hpp"

namespace test {

/// It has one point along the axes that the role lacks, so a number is its only element.
struct array {
    stencil::view<double> first{};
    stencil::index_t to_next = 0;  ///< From one component to another.
};

/// One array for each slot; those that need no binding are not used.
struct inputs {
    std::vector<array> arrays;
    stencil::shape size;
    stencil::part whole{{}, size};
};

template <role Role>
auto reduction_into(auto&& target) {
    if constexpr (Role.what == binds::sum)
        return stencil::sum_into(target);
    else if constexpr (Role.what == binds::exact)
        return stencil::exact_sum_into(target);
    else if constexpr (Role.what == binds::min)
        return stencil::min_into(target);
    else
        return stencil::max_into(target);
}

template <role Role>
auto value_for(const array& given) {
    namespace st = stencil;
    if constexpr (Role.what == binds::number) {
        return given.first(0);
    } else if constexpr (Role.what == binds::integer || Role.what == binds::length) {
        return static_cast<int>(given.first(0));
    } else if constexpr (Role.reduces() && Role.along == st::axes::none) {
        return reduction_into<Role>(given.first(0));
    } else if constexpr (Role.reduces()) {
        return reduction_into<Role>(value_for<role{binds::array, Role.along}>(given));
    } else if constexpr (Role.components > 0) {
        return given.first.with_components<Role.components>(given.to_next);
    } else {
        const auto [corner, count] = given.first.bounds();
        return st::view<double, Role.along>(&given.first(corner.i, corner.j, corner.k), count, given.first.strides())
            .window({{-corner.i, -corner.j, -corner.k}, given.first.size()});
    }
}

/// Calls `action(bindings...)`, with what `value<role>(slot)` gives for each argument.
template <class Computation, class Value, class Action>
void with_bindings(Computation /*computation*/, Value value, Action action) {
    const auto binding = [&]<class Name>([[maybe_unused]] Name name) {
        if constexpr (role_of<Name>.what == binds::nothing)
            return boost::hana::make_tuple();
        else
            return boost::hana::make_tuple(
                name = value.template operator()<role_of<Name>>(Computation::template slot_of<Name>()));
    };
    [&]<class... Names>(stencil::detail::types<Names...>) {
        boost::hana::unpack(boost::hana::flatten(boost::hana::make_tuple(binding(Names{})...)), action);
    }(typename Computation::arguments{});
}

struct whole_values {
    const inputs& given;

    template <role Role>
    auto operator()(std::size_t slot) const {
        return value_for<Role>(given.arrays[slot]);
    }
};

template <class Backend, class Computation>
void bind_and_run(const Backend& backend, const inputs& given) {
    with_bindings(Computation{}, whole_values{given}, [&](const auto&... bindings) {
        stencil::run(backend, Computation{}, stencil::domain{{}, given.size}, given.whole, bindings...);
    });
}

}  // namespace test
