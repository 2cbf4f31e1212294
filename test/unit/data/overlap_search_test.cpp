// The search for overlaps among the items of long lists.
#include <random>
#include <set>
#include <stencil/data/overlap_search.hpp>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::index_t, st::detail::byte_array, st::detail::overlap_search;

byte_array doubles_at(index_t first, st::shape size, st::strides steps) {
    return {static_cast<std::uintptr_t>(4096 + 8 * first),
            {8 * steps.i, 8 * steps.j, 8 * steps.k},
            8,
            st::detail::box_of(size)};
}

std::set<index_t> elements_of(const byte_array& array) {
    std::set<index_t> all;
    const auto* const axis = array.dimensions;
    st::detail::for_each_in({axis[0].range, axis[1].range, axis[2].range}, [&](st::position at) {
        all.insert(static_cast<index_t>(array.origin) + at.i * axis[0].step + at.j * axis[1].step +
                   at.k * axis[2].step);
    });
    return all;
}

TEST_CASE("every written array that shares an element with another is compared with one that does") {
    int overlaps = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        INFO("seed ", seed);
        std::mt19937 random(seed);
        const auto below = [&random](unsigned n) { return static_cast<index_t>(random() % n); };
        const st::strides layouts[] = {{1, 24, 480}, {12, 1, 240}, {-24, 480, 1}, {40, 3, 0}};
        std::vector<byte_array> arrays;
        overlap_search<> search(24);
        for (int n = 0; n < 24; ++n) {
            const st::strides steps = layouts[below(8) == 0 ? below(4) : seed % 4];
            arrays.push_back(doubles_at(100 + below(2000), {1 + below(4), 1 + below(3), 1 + below(3)}, steps));
            search.add(n, arrays.back(), n % 2 == 0);
        }
        std::set<std::pair<int, int>> compared;
        search.run([&](int written, int other) { compared.insert({written, other}); });
        for (int n = 0; n < 24; n += 2)
            for (int m = 0; m < 24; ++m) {
                auto common = elements_of(arrays.begin()[n]), other = elements_of(arrays.begin()[m]);
                common.merge(other);
                if (m == n || other.empty()) continue;
                ++overlaps;
                CHECK(compared.contains({n, m}));
            }
    }
    CHECK(overlaps > 100);
}

TEST_CASE("interleaved views, tiles and columns take a few comparisons each") {
    constexpr index_t side = 64, count = side * side;
    const std::function<byte_array(index_t)> kinds[] = {
        [](index_t n) { return doubles_at(n, {8}, {count}); },
        [](index_t n) { return doubles_at(n + 1000 * count, {5, 4, 3}, {-count, 5 * count, 20 * count}); },
        [](index_t n) { return doubles_at(n % side * 4 + n / side * 4 * 256, {4, 4, 3}, {1, 256, 65536}); },
        [](index_t n) { return doubles_at(n % side + n / side * 6 * side, {6}, {side}); }};
    for (const auto& kind : kinds) {
        overlap_search<> search(2 * count);
        for (int n = 0; n < count; ++n) {
            search.add(2 * n, kind(n), n % 3 != 0);
            search.add(2 * n + 1, doubles_at(1 << 28, {100}, {1}), false);
        }
        index_t comparisons = 0;
        search.run([&comparisons](int /*written*/, int /*other*/) { ++comparisons; });
        CHECK(comparisons <= 4 * count);
    }
}

TEST_CASE("a run and its steps find the one overlap in a long list") {
    constexpr index_t count = 500;
    std::vector<double> memory(2 * count * 8);
    std::vector<st::view<double>> first, second;
    for (index_t n = 0; n < 2 * count; ++n)
        (n % 2 == 0 ? first : second)
            .push_back(st::view(memory.data() + n, {8}, st::strides{2 * count}).with_halo({1}));
    constexpr st::backend::reference plain{};
    st::iterate(plain, only(blend<>{}, out, in), 1, st::rotate(out, in), out = first, in = second);
    CHECK(second[321](5) == 0.125);

    second[321] = st::view(&first[17](6), {8}, st::strides{0}).with_halo({1});
    CHECK_NOTHROW(st::run(plain, only(copy{}, out, in), out = first, in = second));
    CHECK_REFUSED(st::iterate(plain, only(copy{}, out, in), 1, out = first, in = second,
                              st::boundary_conditions(out, st::side::i = st::boundary::mirror)),
                  "'out' changes between steps, and overlaps 'in'");
    second[321] = first[17];
    CHECK_REFUSED(st::run(plain, only(copy{}, out, in), out = first, in = second),
                  "item 17 of 'out' is written, and overlaps item 321 of 'in'");
}

}  // namespace
