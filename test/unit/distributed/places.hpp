// The tests in this folder run on grids or on ranks, as their program is linked with on_grids.cpp or on_ranks.cpp.
#pragma once

#include <functional>
#include <initializer_list>
#include <stencil/distributed.hpp>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace test {

/// The place with some number in a grid, or of some rank.
using place_choice = std::function<st::execution_place(int)>;

inline st::execution_place on_host(int /*number*/) { return {}; }

/// Calls `action(place)` for each count of places. On ranks, the others do nothing.
void on_places(std::initializer_list<int> counts, st::shape size, const st::decomposition& how,
               const std::function<void(const st::composite_place&)>& action, const place_choice& choose = on_host);

/// What all the place's processes have sent.
st::traffic all_traffic(const st::composite_place& place);

constexpr st::exchange_mode all_modes[] = {st::exchange_mode::blocking, st::exchange_mode::overlapped,
                                           st::exchange_mode::polling};

template <class T, st::axes Axes>
st::distributed_field<T, Axes> spread(const st::composite_place& place, const st::field<T, Axes>& whole) {
    const auto [i, j, k] = whole.bounds().origin;
    st::distributed_field<T, Axes> result(place, st::halo{-i, -j, -k});
    result.scatter(whole, st::every_rank);
    return result;
}

/// The number of points of `right` that a field does not match, its halo included.
template <class T, st::axes Axes>
index_t differences(const st::distributed_field<T, Axes>& field, const st::field<T, Axes>& right) {
    st::field<T, Axes> got = right;
    field.gather(got, st::every_rank);
    return mismatches(got.view().window(got.bounds()), right.view().window(right.bounds()), 1e-12);
}

/// Stages that write one of the caller's fields, and then read it at an offset: at once, through a stored temporary,
/// and from level to level.
constexpr auto rewriting = st::computation(
    st::parallel(st::stage(smooth{}, a, in), st::stage(costly{}, t, a), st::stage(smooth{}, b, t)),
    st::forward(st::stage(copy{}, out, b).on(first_level), st::stage(copy_from<1, -1, -1>{}, s, out).on(above_first),
                st::stage(add<>{}, out, a, s).on(above_first)));

template <class Backend>
void check_rewriting(const Backend& backend, const st::composite_place& place) {
    const auto source = random_field(place.size(), {2, 2}, 1);
    auto first = random_field(place.size(), {1, 1}, 2), second = first, third = first;
    auto first_parts = spread(place, first), second_parts = first_parts, third_parts = first_parts;
    const auto source_parts = spread(place, source);
    st::run(st::backend::reference{}, rewriting, in = source, a = first, b = second, out = third);
    st::run(backend, rewriting, in = source_parts, a = first_parts, b = second_parts, out = third_parts);
    CHECK(differences(first_parts, first) == 0);
    CHECK(differences(second_parts, second) == 0);
    CHECK(differences(third_parts, third) == 0);
}

}  // namespace test
