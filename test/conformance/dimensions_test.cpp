// Arrays with fewer axes, data dimensions, and lists.
#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <vector>

#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::stage, st::axes;

struct combine {
    STENCIL_FN void operator()(auto result, auto x, auto y, auto z) const {
        result() = x(1, 1, 1) + 2 * y(-1, -1, -1) + 4 * z();
    }
};

struct add_to {
    STENCIL_FN void operator()(auto sum, auto x) const { sum() += x(); }
};

struct matrix_times_vector {
    STENCIL_FN void operator()(auto result, auto matrix, auto x) const {
        for (int row = 0; row < 3; ++row) result[row]() = matrix[row][0]() * x[0](1) + matrix[row][1]() * x[1](1);
    }
};

struct rotate {
    STENCIL_FN void operator()(auto result, auto x) const {
        for (int n = 0; n < 3; ++n) result[n]() = x[(n + 1) % 3](n - 1) + n;
    }
};

struct look_up {
    STENCIL_FN void operator()(auto result, auto table, auto index) const { result() = table[index()](); }
};

struct count_in_bin {
    STENCIL_FN void operator()(auto bins, auto x) const { bins[st::cast<int>(1.5 * x() + 1.5)]() += x(); }
};

struct scale {
    STENCIL_FN void operator()(auto result, auto x, auto factor) const { result() = factor() * x(); }
};

constexpr st::arg<"v:3"> v{};
constexpr st::arg<"w:3"> w{};
constexpr st::arg<"surface:ij"> surface{};

}  // namespace

TEST_CASE("an array is the same all along an axis that it lacks") {
    trial::matches_oracle(only(combine{}, out, st::arg<"x:i">{}, st::arg<"y:j">{}, st::arg<"z:k">{}));
    trial::matches_oracle(only(combine{}, out, surface, st::arg<"y:ik">{}, st::arg<"z:jk">{}));
}

TEST_CASE("a sweep may write an ij array") {
    constexpr st::temporary<"running", st::precision, axes::ij> running{};
    trial::matches_oracle(st::computation(st::backward(stage(add_to{}, surface, in), stage(copy{}, a, surface)),
                                          st::parallel(stage(smooth{}, out, surface))));
    trial::matches_oracle(st::computation(
        st::forward(stage(copy{}, running, in).on(first_level), stage(add_to{}, running, in).on(above_first)),
        st::parallel(stage(add<1, 0>{}, out, in, running))));
}

TEST_CASE("a parallel stage may write an ij array from one level that is given at run time") {
    constexpr st::arg<"top:int"> top{};
    trial::matches_oracle(
        in_parallel(stage(blend<1>{}, surface, in).on(st::interval<top, top + 1>), stage(add<>{}, out, in, surface)));
}

TEST_CASE("strides that were meant for an array's own axes, but name others, are refused") {
    double memory[12] = {0, 1, 2, 3};
    using column = st::view<double, axes::k>;
    using section = st::view<double, axes::ik>;
    CHECK(column(memory, {3}, {1})(2) == 2);
    CHECK(section(memory, {4, 3}, st::strides{3, 7, 1})(0, 2) == 2);
    CHECK_REFUSED(column(memory, {3}, st::strides{1}), "has none for k");
    CHECK_REFUSED(section(memory, {4, 3}, st::strides{3, 1}), "has none for k");
}

TEST_CASE_TEMPLATE("ij arrays alone are a plane, and one level of a field can be taken", Backend, ALL_BACKENDS) {
    const auto u = test::random_field({19, 4, 5}, {}, 1);
    st::field<double, axes::ij> top({19, 4});
    st::field<double, axes::ij> copied({19, 4});
    st::run(Backend{}, in_parallel(stage(copy{}, out, in).on(last_level)), out = top, in = u);
    st::run(Backend{}, only(copy{}, out, in), out = copied, in = top);
    CHECK(test::mismatches(copied, [&](auto i, auto j, auto) { return u(i, j, 4); }) == 0);
}

TEST_CASE_TEMPLATE("a field of matrices times a field of vectors", Backend, ALL_BACKENDS) {
    constexpr st::shape size{21, 3, 2};
    st::field<float[3][2]> matrix(size);
    st::field<double[2]> x(size, {1});
    st::field<double[3]> result(size);
    for (std::size_t n = 0; n < 6; ++n) test::randomise(matrix[index_t(n / 2)][index_t(n % 2)], n);
    test::randomise(x[0], 7);
    test::randomise(x[1], 8);
    st::run(Backend{}, only(matrix_times_vector{}, out, a, b), out = result, a = matrix, b = x);
    for (int row = 0; row < 3; ++row)
        CHECK(test::mismatches(
                  result[row],
                  [&](auto i, auto j, auto k) {
                      return matrix[row][0](i, j, k) * x[0](i + 1, j, k) + matrix[row][1](i, j, k) * x[1](i + 1, j, k);
                  },
                  1e-15) == 0);
}

TEST_CASE("temporaries with components, and a component that data chooses") {
    constexpr st::temporary<"three", st::precision[3]> three{};
    trial::matches_oracle(in_parallel(stage(rotate{}, three, v), stage(rotate{}, v, three)));
    trial::matches_oracle(
        in_parallel(stage(rotate{}, three, v), stage(count_in_bin{}, three, in), stage(rotate{}, w, three)));
}

TEST_CASE_TEMPLATE("a lookup table", Backend, ALL_BACKENDS) {
    constexpr auto program = only(look_up{}, out, a, b);
    st::field<double[], axes::none> table(100);
    for (int n = 0; n < 100; ++n) table[n]() = n * n;
    st::field<int> index({37, 2, 2});
    test::set(index, [](auto i, auto j, auto k) { return (7 * i + 50 * j + k) % 100; });
    st::field<double> result(index.size());
    st::run(Backend{}, program, out = result, a = table, b = index);
    CHECK(test::mismatches(result, [&](auto i, auto j, auto k) { return index(i, j, k) * index(i, j, k); }) == 0);

    index(3, 1, 1) = 100;
    CHECK_REFUSED(st::run(Backend{}, program, out = result, a = table, b = index),
                  "asks for component 100 of 'a', which has 0 to 99");
    index(3, 1, 1) = -2000000000;
    CHECK_REFUSED(st::run(Backend{}, program, out = result, a = table, b = index), "component -32767 or less");
}

TEST_CASE_TEMPLATE("a list of any length goes through one computation", Backend, ALL_BACKENDS) {
    constexpr auto program = in_parallel(stage(scale{}, t, a, b), stage(blend<1>{}, a, t));
    constexpr st::shape size{19, 3, 2};
    const auto density = test::random_field(size, {1}, 99);
    for (const std::size_t count : {0U, 1U, 8U, 15U}) {
        std::vector<st::field<double>> tracers(count);
        for (std::size_t n = 0; n < count; ++n) tracers[n] = test::random_field(size, {1}, n);
        auto expected = tracers;
        for (auto& one : expected) st::run(st::backend::reference{}, program, a = one, b = density);
        st::run(Backend{}, program, a = tracers, b = density);
        for (std::size_t n = 0; n < count; ++n) CHECK(test::mismatches(tracers[n], expected[n], 1e-15) == 0);
    }
}

TEST_CASE_TEMPLATE("views in braces are a list, and so are numbers in fields of no axes", Backend, FAST_BACKENDS) {
    st::field<double> first({9});
    st::field<double> second({9});
    std::vector<st::field<double, axes::none>> numbers(2);
    numbers[0]() = 4;
    numbers[1]() = 5;
    st::run(Backend{}, only(copy{}, out, in), out = {first.view(), second.view()}, in = numbers);
    CHECK(first(8) == 4);
    CHECK(second(8) == 5);
}

TEST_CASE("a fault in any item of a list leaves all of them as they were") {
    const auto run = [](auto& results, const auto& sources) {
        st::run(st::backend::openmp{}, only(blend<1>{}, out, in), out = results, in = sources);
    };
    std::vector<st::field<double>> results(3, st::field<double>({9, 2, 2}));
    std::vector<st::field<double>> sources(2, st::field<double>({9, 2, 2}, {1}));
    CHECK_REFUSED(run(results, sources), "'out' (3 items) and 'in' (2) differ in length");
    sources.emplace_back(st::shape{9, 2, 2});
    CHECK_REFUSED(run(results, sources), "That is in item 2 of the lists");
    sources[2] = sources[0];
    results[1] = st::field<double>({8, 2, 2});
    CHECK_REFUSED(run(results, sources), "items 0 and 1 of 'out' have different shapes");
    std::array twice{results[0].view(), results[2].view(), results[0].view()};
    CHECK_REFUSED(run(twice, sources), "item 0 of 'out' is written, and overlaps item 2 of 'out'");
    CHECK(test::mismatches(results[0], test::everywhere(0)) == 0);

    // The first source spans all the others, and shares only its last element with one.
    std::vector<double> memory(std::size_t{4} * 20'000);
    std::vector<st::view<double>> many_results, many_sources;
    for (std::size_t n = 0; n < memory.size(); n += 4) {
        many_results.push_back(st::view(&memory[n + 3], {1}));
        many_sources.push_back(st::view(&memory[n], {3}).with_halo({1}));
    }
    run(many_results, many_sources);
    many_sources[0] = st::view(&memory[1], {3}, st::strides{39'999}).with_halo({1});
    CHECK_REFUSED(run(many_results, many_sources), "item 19999 of 'out' is written, and overlaps item 0 of 'in'");

    // So does a source that is no list.
    CHECK_REFUSED(run(many_results, many_sources[0]), "That is in item 19999 of the lists");
    CHECK_NOTHROW(run(many_results, st::view(memory.data(), {3}, st::strides{39'998}).with_halo({1})));
}

TEST_CASE("lists are refused exactly if an item that is written shares an element with another") {
    constexpr std::size_t items = 3;
    std::mt19937 random(1);
    std::array<double, 100> memory{};
    int refused = 0;
    for (int round = 0; round < 300; ++round) {
        CAPTURE(round);
        std::vector<st::view<double>> results, sources;
        std::multiset<const double*> used;
        for (std::size_t n = 0; n < 2 * items; ++n) {
            const st::view one(&memory[random() % 50], {2}, st::strides{index_t(1 + random() % 50)});
            (n < items ? results : sources).push_back(one);
            used.insert({&one(0), &one(1)});
        }
        const auto run = [&] { st::run(st::backend::reference{}, only(copy{}, out, in), out = results, in = sources); };
        const auto is_shared = [&](const auto& one) { return used.count(&one(0)) + used.count(&one(1)) > 2; };
        if (std::ranges::any_of(results, is_shared)) {
            CHECK_REFUSED(run(), "overlaps");
            ++refused;
        } else {
            CHECK_NOTHROW(run());
        }
    }
    CHECK(refused > 50);
    CHECK(refused < 250);
}
