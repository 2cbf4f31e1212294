#include "trial_in_parts.hpp"

#include "support/helpers.hpp"

namespace trial {
namespace {

using st::index_t;
using test::binds;

/// The array as a field of this type would take it.
template <class T, st::axes Axes>
auto view_like(const st::distributed_field<T, Axes>& /*field*/, const test::array& whole) {
    return test::value_for<test::role{binds::array, Axes, int{std::extent_v<T>}}>(whole);
}

/// Random arguments, each in a field of its own.
struct whole_arrays {
    std::vector<st::field<double[]>> memory;
    test::inputs given;

    whole_arrays(const subject_in_parts& what, st::shape size) : given{{}, size} {
        for (std::size_t n = 0; n < what.roles.size(); ++n) {
            const test::role& role = what.roles[n];
            auto& field = memory.emplace_back(std::max(role.components, 1), role.within(size, {{}, size}).size,
                                              st::detail::only_along(role.along, what.halos[n]));
            for (index_t c = 0; c < field.components(); ++c)
                test::randomise(field[c], n + 100 * static_cast<std::size_t>(c));
            field[0](0) = test::bound_from(role, field[0](0), size);
            given.arrays.push_back({field[0], role.components > 1 ? field[1].data() - field[0].data() : 0});
        }
    }

    /// Of any element, the halos included. Only a plain sum may differ in its last bits.
    index_t differences(const subject_in_parts& what, const whole_arrays& right) const {
        index_t count = 0;
        for (std::size_t n = 0; n < memory.size(); ++n)
            for (index_t c = 0; c < memory[n].components(); ++c) {
                const auto expected = right.memory[n][c].window(memory[n].bounds());
                count += test::mismatches(
                    memory[n][c].window(memory[n].bounds()), expected,
                    what.roles[n].what == binds::sum && what.roles[n].along == st::axes::none ? 1e-10 : what.tolerance);
            }
        return count;
    }
};

void compare_on(const subject_in_parts& what, const st::composite_place& place) {
    const st::backend::openmp backend{.threads = place.size().i % 2 == 0 && place.ranks() == 1 ? 2 : 1};
    const whole_arrays right(what, place.size());
    const whole_arrays got(what, place.size());
    std::vector<parted_array> fields;
    fields.reserve(what.roles.size());
    for (std::size_t n = 0; n < what.roles.size(); ++n)
        fields.emplace_back(place, what.roles[n], what.halos[n], got.given.arrays[n]);
    // The second run finds some halos valid, and those of what the first wrote stale.
    for (int round = 0; round < 2; ++round) {
        what.whole({.threads = 1}, right.given);
        what.in_parts(backend, got.given, fields);
    }
    for (std::size_t n = 0; n < what.roles.size(); ++n)
        if (what.roles[n].is_in_parts()) fields[n].gather(got.given.arrays[n]);
    CHECK(got.differences(what, right) == 0);
}

}  // namespace

parted_array::parted_array(const st::composite_place& place, const test::role& role, const st::halo& width,
                           const test::array& whole) {
    const auto try_type = [&]<class T, st::axes Axes>(const st::distributed_field<T, Axes>* /*type*/) {
        if (!role.is_in_parts() || role.along != Axes || role.components != std::extent_v<T>) return;
        auto& field =
            field_.emplace<st::distributed_field<T, Axes>>(place, role.within(place.size(), {{}, place.size()}), width);
        field.scatter(view_like(field, whole), st::every_rank);
    };
    [&]<class... Fields>(const std::variant<Fields...>& /*field*/) {
        (try_type(static_cast<const Fields*>(nullptr)), ...);
    }(field_);
}

void parted_array::gather(const test::array& whole) const {
    std::visit(
        [&](const auto& field) {
            // A window would keep its halo, which an adjoint writes.
            const auto own = view_like(field, whole);
            const st::position corner = own.bounds().origin;
            field.gather(own.window(own.bounds()).with_halo(st::halo{-corner.i, -corner.j, -corner.k}), st::every_rank);
        },
        field_);
}

std::vector<subject_in_parts>& subjects_in_parts() {
    static std::vector<subject_in_parts> all;
    return all;
}

void compare_in_parts(int count, const std::function<st::composite_place(st::shape, const st::decomposition&)>& make) {
    using mode = st::exchange_mode;
    REQUIRE(!subjects_in_parts().empty());
    const index_t across = count % 2 == 0 ? 2 : 1;
    for (const subject_in_parts& what : subjects_in_parts()) {
        // The first two have an interior and a boundary region, and the others parts that are thinner than their halos.
        const std::pair<st::shape, st::decomposition> settings[] = {
            {{77, 23, what.shortest + 1}, {.places = {across, 0, 1}, .mode = mode::overlapped}},
            {{5, count == 3 ? 19 : 75, what.shortest + (count == 3 ? 33 : 0)},
             {.places = {1, 0, 1}, .mode = mode::polling}},
            {{8, 3, what.shortest + 5}, {.places = {0, 1, what.needs_columns ? 1 : across}}},
            {{5, 4, what.shortest + 2}, {.places = {0, across, 1}, .partitioner = st::partitioners::tiled({2, 1})}}};
        for (const auto& setting : settings) {
            INFO(count, " places, setting ", &setting - settings, ", ", what.name);
            compare_on(what, make(setting.first, setting.second));
        }
    }
}

TEST_CASE("the computations give the same on grids of places" * doctest::test_suite("places") * doctest::skip()) {
    for (const int count : {1, 3, 4})
        compare_in_parts(count, [count](st::shape size, const st::decomposition& how) {
            return st::composite_place(st::place_grid::repeat({}, count), size, how);
        });
}

}  // namespace trial
