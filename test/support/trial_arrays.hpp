// The sizes, layouts and options of back ends with which a trial is repeated, and its arrays.
#pragma once

#include <algorithm>
#include <functional>
#include <list>

#include "helpers.hpp"
#include "trial.hpp"

namespace trial {

using st::index_t;
using st::detail::along;
using test::binds;

enum class layout { padded, dense, j_fastest, k_fastest, reversed, mixed };

struct setting {
    st::shape size;
    st::part whole{{}, size};
};

/// What an argument holds before the run.
inline double start_value(const argument& a, std::size_t n, const setting& where, st::position at, int component) {
    const auto seed = n + 100 * static_cast<std::size_t>(component) + static_cast<std::size_t>(1000 * where.size.i);
    return test::bound_from(a.role, test::noise(seed, at.i, at.j, at.k), where.whole.global_size);
}

/// Arrays in one layout, each with an allocation of its own. But for `padded` it is exact, for AddressSanitizer.
class array_set {
public:
    test::inputs given;

    array_set(const subject& what, const setting& where, layout order) : given{{}, where.size, where.whole} {
        // Elsewhere, the ends of the domain do not interact.
        const bool exact =
            where.whole.global_size == where.size && std::min({where.size.i, where.size.j, where.size.k}) >= 8;
        for (const argument& a : what.arguments) {
            st::extent e = a.extent;
            for (int axis = 0; axis < 3 && !exact; ++axis)
                along(e, axis) = {-static_cast<int>(along(a.halo, axis)), static_cast<int>(along(a.halo, axis))};
            given.arrays.push_back(
                make(a.role, e, order == layout::mixed ? static_cast<layout>(given.arrays.size() % 5) : order));
        }
    }

    /// Calls `action(slot, position, component, element)` for all that is bound, the halos included.
    void for_each(const subject& what,
                  const std::function<void(std::size_t, st::position, int, double&)>& action) const {
        for (std::size_t n = 0; n < given.arrays.size(); ++n) {
            const test::role& role = what.arguments[n].role;
            const test::array& array = given.arrays[n];
            const st::position first = role.within(given.size, given.whole).origin;
            for (int c = 0; c < std::max(role.components, 1) && role.what != binds::nothing; ++c)
                test::for_each_point(array.first.bounds(), [&](index_t i, index_t j, index_t k) {
                    action(n, {first.i + i, first.j + j, first.k + k}, c, (&array.first(i, j, k))[c * array.to_next]);
                });
        }
    }

    static constexpr double unused = -7777;

    bool holds_only_unused() const {
        return std::ranges::all_of(
            memory_, [](const auto& block) { return std::ranges::count(block, unused) == std::ssize(block); });
    }

private:
    test::array make(const test::role& role, const st::extent& e, layout order) {
        if (role.what == binds::nothing) return {};
        st::domain interior = role.within(given.size, given.whole);
        st::shape all;
        for (int axis = 0; axis < 3; ++axis) {
            if (!st::detail::has_axis(role.along, axis)) continue;
            along(interior.origin, axis) = -along(e, axis).lower;
            along(all, axis) = along(interior.size, axis) + along(e, axis).upper - along(e, axis).lower;
        }
        const index_t row = order == layout::padded ? (all.i + 16) / 8 * 8 : all.i;
        const index_t one = row * (order == layout::padded ? all.j + 1 : all.j) * all.k;
        const index_t spare = order == layout::padded ? 32 : 0;
        auto& block =
            memory_.emplace_back(static_cast<std::size_t>(one * std::max(role.components, 1) + spare), unused);

        double* first = block.data();
        st::strides steps{1, row, one / all.k};
        if (order == layout::padded) first += 8 + -reinterpret_cast<std::uintptr_t>(first + interior.origin.i) % 64 / 8;
        if (order == layout::j_fastest) steps = {all.j, 1, all.i * all.j};
        if (order == layout::k_fastest) steps = {all.j * all.k, all.k, 1};
        if (order == layout::reversed) {
            steps = {-1, -all.i, -all.i * all.j};
            first += one - 1;
        }
        return {st::view(first, all, steps).window(interior), one};
    }

    std::list<std::vector<double>> memory_;
};

/// With arguments that start as `start(slot, position, component)`.
inline oracle::grids oracle_results(const subject& what, const setting& where,
                                    const std::function<double(std::size_t, st::position, int)>& start) {
    oracle::grids data;
    for (std::size_t n = 0; n < what.arguments.size(); ++n) {
        const argument& a = what.arguments[n];
        if (a.role.what == binds::nothing) continue;
        st::domain all;
        for (int axis = 0; axis < 3; ++axis) {
            if (!st::detail::has_axis(a.role.along, axis)) continue;
            along(all.origin, axis) = -oracle::margin;
            along(all.size, axis) = along(where.size, axis) + 2 * oracle::margin;
        }
        oracle::grid& values = data.try_emplace(a.name, where.size, a.role).first->second;
        for (int c = 0; c < std::max(a.role.components, 1); ++c)
            test::for_each_point(
                all, [&](index_t i, index_t j, index_t k) { values({i, j, k}, c) = start(n, {i, j, k}, c); });
    }
    oracle::run(what.passes, where.size, where.whole, data);
    return data;
}

inline constexpr std::pair<layout, st::backend::reference> reference_variants[] = {{layout::dense, {}}};

inline constexpr std::pair<layout, st::backend::openmp> openmp_variants[] = {
    {layout::padded, {}},
    {layout::padded, {.threads = 2, .streaming = st::streaming::on}},
    {layout::dense, {.threads = 3, .streaming = st::streaming::on}},
    {layout::dense, {.threads = 2, .tile = {9, 3, 2}}},
    {layout::dense, {.threads = 1, .tile = {1, 1, 1}}},
    {layout::j_fastest, {.threads = 2}},
    {layout::k_fastest, {.threads = 1}},
    {layout::reversed, {.threads = 2, .tile = {16, 2, 3}}},
    {layout::mixed, {.threads = 5, .tile = {11, 4, 0}}},
};

inline constexpr std::pair<layout, test::cuda> cuda_variants[] = {
    {layout::padded, {}},
    {layout::dense, {{.block = {8, 1, 1}, .levels = 5}}},
    {layout::dense, {{.block = {5, 2, 3}, .levels = 1, .shared_memory = st::shared_memory::off}}},
    {layout::dense, {{.block = {1, 1, 1}, .levels = 2}}},
    {layout::k_fastest, {{.block = {16, 2, 2}}}},
    {layout::reversed, {{.block = {32, 1, 0}, .shared_memory = st::shared_memory::off}}},
    {layout::mixed, {{.block = {3, 3, 1}, .levels = 3}}},
};

inline constexpr std::pair<layout, test::openacc> openacc_variants[] = {
    {layout::padded, {}},
    {layout::dense, {{.tile = {8, 1, 5}}}},
    {layout::dense, {{.vector_length = 64, .tile = {5, 7, 1}}}},
    {layout::dense, {{.tile = {1, 1, 2}}}},
    {layout::k_fastest, {{.vector_length = 32}}},
    {layout::reversed, {{.tile = {32, 0, 0}}}},
    {layout::mixed, {{.tile = {3, 9, 3}}}},
};

/// With columns of `shortest` levels and more.
inline std::vector<setting> settings_from(index_t shortest) {
#if defined(STENCIL_TEST_SANITIZED)  // That build is not optimised.
    constexpr index_t wide = 21, deep = 9;
#else
    constexpr index_t wide = 37, deep = 11;
#endif
    return {setting{{wide, deep, shortest + 8}}, setting{{8, 1, shortest}}, setting{{1, 5, shortest + 1}},
            setting{{3, 2, shortest + 29}}, setting{{19, 4, shortest + 2}, {{1, 5, 0}, {23, 9, shortest + 2}}}};
}

}  // namespace trial
