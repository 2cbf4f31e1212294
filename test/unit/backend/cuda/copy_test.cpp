// Copies between places and layouts.
#include <cstdint>
#include <random>

#include "device.hpp"

namespace {

using st::data_place, st::index_t;
using st::detail::along;

/// An array with its axes in any order and direction, perhaps with gaps, within a field of one axis.
template <class T>
struct scrambled {
    st::field<T> memory;
    index_t first = 0;
    st::shape size;
    st::strides steps;

    scrambled(st::shape all, std::mt19937& random) : size(all) {
        index_t step = random() % 4 == 0 ? 2 : 1;
        const auto fastest = random() % 2 == 0 ? 0 : random() % 3;
        for (unsigned n = 0; n < 3; ++n) {
            const int axis = static_cast<int>((fastest + n) % 3);
            const bool reversed = random() % 5 == 0;
            along(steps, axis) = reversed ? -step : step;
            if (reversed) first += (along(size, axis) - 1) * step;
            step = step * along(size, axis) + (random() % 2 == 0 ? 0 : 3);
        }
        memory = st::field<T>({step});
        test::set(memory, [seed = random()](auto i, auto, auto) { return 60 + 60 * test::noise(seed, i, 0, 0); });
    }

    st::view<T> in(st::field<T>& holder) const { return {holder.data() + first, size, steps, holder.place()}; }
};

}  // namespace

TEST_CASE_TEMPLATE("any layout goes to any other, between any two places", T, std::int8_t, std::int16_t, float,
                   double) {
    std::mt19937 random(sizeof(T));
    for (const data_place to : test::all_data_places())
        for (const data_place from : test::all_data_places())
            for (const st::shape size :
                 std::initializer_list<st::shape>{{1, 1, 1}, {140, 3, 2}, {135, 2, 6}, {5, 1, 9}}) {
                INFO(from, " to ", to, ", ", size.i, " x ", size.j, " x ", size.k);
                scrambled<T> source(size, random);
                scrambled<T> target(size, random);
                st::field<T> source_there = source.memory.copied_to(from);
                st::field<T> target_there = target.memory.copied_to(to);
                st::copy(target.in(target_there), source.in(source_there));

                test::set(target.in(target.memory), source.in(source.memory));
                CHECK(test::mismatches(target_there.copied_to(data_place::host()), target.memory) == 0);
            }
}

TEST_CASE("a copy takes the halo that both have, or just a domain") {
    const auto source = test::random_field({40, 4, 2}, {2, 1, 0}, 1);
    st::field<double> there({40, 4, 2}, {1, 3, 0}, gpu);
    st::copy(there, source);
    const auto back = there.copied_to(data_place::host());
    CHECK(back(-1, -1, 0) == source(-1, -1, 0));
    CHECK(back(40, 4, 1) == source(40, 4, 1));
    CHECK(back(0, -2, 0) == 0);

    st::field<double> part({5, 5, 5});
    st::copy(part, there, {{1, 2, 1}, {3, 1, 1}});
    CHECK(test::mismatches(part, [&](auto i, auto j, auto k) {
              return i >= 1 && i < 4 && j == 2 && k == 1 ? source(i, j, k) : 0;
          }) == 0);
}

TEST_CASE("a copy takes every component, and arrays that lack an axis") {
    st::field<int[][2], st::axes::ij> source(3, {9, 4}, {1, 1});
    source[2][1](9, -1) = 5;
    source[0][1](3, 2) = 6;
    st::field<int[][2], st::axes::ij> there(3, {9, 4}, {1, 1}, gpu);
    st::copy(there, source);
    const auto back = there.copied_to(data_place::host());
    CHECK(back[2][1](9, -1) == 5);
    CHECK(back[0][1](3, 2) == 6);
    CHECK(back[1][0](3, 2) == 0);
}

TEST_CASE("a copy waits for the work that is queued") {
    st::field<double> u({64, 8, 4}, {}, gpu);
    st::field<double> result(u.size());
    st::run(st::backend::cuda{.asynchronous = true}, only(increment{}, a), a = u);
    st::copy(result, u);
    CHECK(test::mismatches(result, test::everywhere(1)) == 0);
}
