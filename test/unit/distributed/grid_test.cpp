#include <sched.h>

#include <atomic>
#include <chrono>
#include <future>
#include <set>
#include <sstream>
#include <thread>
#include <unordered_set>

#include "places.hpp"

namespace {

using st::execution_place, st::place_grid, st::index_t;

/// Places that are all different. They need not exist.
place_grid numbered(int count) {
    std::vector<execution_place> all(static_cast<std::size_t>(count));
    for (int n = 0; execution_place & place : all) place = execution_place::cores(n++);
    return place_grid(all);
}

place_grid of_cores(std::initializer_list<int> numbers) {
    std::vector<execution_place> all;
    for (const int n : numbers) all.push_back(execution_place::cores(n));
    return place_grid(all);
}

TEST_CASE("a grid is indexed and iterated with x fastest") {
    const place_grid grid = numbered(24).reshaped({2, 3, 2, 2});
    CHECK(grid({1, 2, 0, 1}) == execution_place::cores(17));
    CHECK(grid.position_of(17) == st::grid_position{1, 2, 0, 1});
    int n = 0;
    for (const execution_place& place : grid) {
        CHECK(place == grid[n]);
        CHECK(grid.index_of(grid.position_of(n)) == n);
        ++n;
    }
    CHECK(n == 24);
    CHECK_REFUSED(grid({2}), "(2, 0, 0, 0) is outside a grid of 2 x 3 x 2 x 2");
    CHECK_REFUSED(grid[24], "no place 24 in a grid of 24");
    CHECK_REFUSED(grid.reshaped({5, 5}), "24 places do not fill a grid of 5 x 5");
    CHECK_REFUSED(grid.reshaped({-4, -6}), "do not fill");
    CHECK_REFUSED(place_grid::repeat({}, 0), "cannot have 0 places");
    CHECK(place_grid::all_devices() == place_grid{execution_place::device(0), execution_place::device(1)});
    CHECK(place_grid::devices(1).size() == 1);
    CHECK_REFUSED(place_grid::devices(3), "there is no device 2");
}

TEST_CASE("grids are compared, hashed and printed") {
    const auto grids = {numbered(4), numbered(4), numbered(4).reshaped({2, 2}), place_grid::repeat({}, 4)};
    CHECK(std::set(grids).size() == 3);
    CHECK(std::unordered_set(grids).size() == 3);
    std::ostringstream text;
    text << place_grid{execution_place::host(), execution_place::cores(2, 3), execution_place::numa_node(1)};
    CHECK(text.str() == "3 x 1 x 1 x 1: [host] [host cores 2 to 4] [host NUMA node 1]");
}

TEST_CASE("a grid is cut into tiled and cyclic parts") {
    const place_grid grid = numbered(15).reshaped({5, 3});
    CHECK(grid.tiled({2, 2}, {1, 0}) == of_cores({2, 3, 7, 8}).reshaped({2, 2}));
    CHECK(grid.tiled({2, 2}, {2, 1}) == of_cores({14}));
    CHECK(grid.cyclic({2, 2}, {1, 0}) == of_cores({1, 3, 11, 13}).reshaped({2, 2}));
    CHECK_REFUSED(grid.tiled({2, 2}, {3, 0}), "has no part (3, 0, 0, 0)");
    CHECK_REFUSED(grid.cyclic({2, 2}, {2, 0}), "has no part (2, 0, 0, 0)");
    CHECK_REFUSED(grid.cyclic({0}, {}), "has no part");
}

std::atomic<int> arrivals, most_cores;

int cores_of_thread() {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return CPU_COUNT(&set);
}

/// Gives 1 if so many calls are under way at once.
struct wait_for_others {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {st::intent::in}};

    void operator()(auto met, auto count) const {
        if (const int own = cores_of_thread(); own > most_cores) most_cores = own;
        const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(20);
        for (++arrivals; arrivals < count() && std::chrono::steady_clock::now() < limit;) std::this_thread::yield();
        met() = arrivals >= count() ? 1 : 0;
    }
};

TEST_CASE("the parts run at the same time, each on its own cores") {
    const int before = cores_of_thread();
    const place_grid grid = place_grid::core_groups(before);
    const st::composite_place place(grid, {1, before});
    st::distributed_field<int> met(place);
    st::run(st::backend::openmp{}, only(wait_for_others{}, out, in), out = met, in = before);
    CHECK(test::mismatches(met.gathered(), test::everywhere(1)) == 0);

    st::field<int> one({1});
    st::run(st::backend::openmp{.place = grid[before - 1]}, only(wait_for_others{}, out, in), out = one, in = 1);
    CHECK(most_cores == 1);
    CHECK(cores_of_thread() == before);

    CHECK_REFUSED(place_grid::core_groups(before + 1), "cannot make");
    CHECK_REFUSED(
        st::run(st::backend::openmp{.place = execution_place::cores(before)}, only(increment{}, out), out = one),
        "this process may use cores 0 to");
    CHECK_REFUSED(st::composite_place({execution_place::numa_node(999)}, {4}), "no cores on NUMA node 999");
    test::check_rewriting(st::backend::openmp{}, st::composite_place(place_grid::numa_nodes(), {9, 9, 3}));
}

TEST_CASE("the partitioners say who owns a point") {
    const auto owners = [](int count, index_t length, st::partitioner partitioner) {
        const st::composite_place place(place_grid::repeat({}, count), {length}, {{0, 1, 1}, std::move(partitioner)});
        std::string all;
        for (index_t i = 0; i < length; ++i) all += std::to_string(place.owner_of({i}));
        return all;
    };
    CHECK(owners(3, 8, st::partitioners::blocked()) == "00011122");
    CHECK(owners(3, 2, st::partitioners::blocked()) == "01");
    CHECK(owners(3, 9, st::partitioners::tiled({2})) == "001122001");
    CHECK(owners(3, 7, st::partitioners::cyclic()) == "0120120");
    const auto own = [](std::vector<index_t> widths, int first) {
        return [=](st::shape /*size*/, st::shape /*places*/) {
            return st::partition{.i = widths,
                                 .owner = [=](st::position block) { return first - static_cast<int>(block.i); }};
        };
    };
    CHECK(owners(3, 5, own({1, 0, 4}, 2)) == "20000");
    CHECK_REFUSED(owners(3, 5, own({1, 3}, 2)), "widths in i must add up to 5");
    CHECK_REFUSED(owners(3, 5, own({6, -1}, 2)), "none may be negative");
    CHECK_REFUSED(owners(3, 5, own({1, 4}, 3)), "gives block (0, 0, 0) to place 3");
    CHECK_REFUSED(owners(2, index_t{1} << 40, st::partitioners::cyclic()), "at most");
}

TEST_CASE("places are arranged for the least halo, unless that is given") {
    const auto arranged = [](const place_grid& grid, st::shape size, st::shape wanted = {0, 0, 1}) {
        return st::composite_place(grid, size, {wanted}).places();
    };
    const place_grid six = place_grid::repeat({}, 6);
    CHECK(arranged(six, {512, 512, 80}) == st::shape{1, 6, 1});
    CHECK(arranged(six, {4096, 512, 80}) == st::shape{3, 2, 1});
    CHECK(arranged(six, {512}) == st::shape{6, 1, 1});
    CHECK(arranged(six, {512, 512, 80}, {0, 1, 3}) == st::shape{2, 1, 3});
    CHECK(arranged(six.reshaped({3, 2}), {512, 512, 80}) == st::shape{3, 2, 1});
    CHECK_REFUSED(arranged(six, {9, 9}, {4, 0, 1}), "6 places cannot be arranged as 4 x 0 x 1");
    CHECK_REFUSED(arranged(six, {9, 0}), "cannot have 9 x 0 x 1 points");
}

TEST_CASE("several threads may use one place at once, each with its own fields") {
    const st::composite_place place(st::place_grid::repeat(st::execution_place::host(), 3), {9, 12});
    const auto wrong_points = [&place](std::size_t seed) {
        auto right = test::random_field(place.size(), {1, 1}, seed), spare = right;
        auto u = test::spread(place, right), v = u;
        for (int n = 0; n < 50; ++n, swap(u, v), swap(right, spare)) {
            st::run(st::backend::reference{}, only(smooth{}, out, in), out = spare, in = right);
            st::run(st::backend::reference{}, only(smooth{}, out, in), out = v, in = u);
        }
        return test::differences(u, right);
    };
    auto other = std::async(std::launch::async, wrong_points, 1);
    CHECK(wrong_points(2) == 0);
    CHECK(other.get() == 0);
}

}  // namespace
