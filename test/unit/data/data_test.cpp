// Fields and views.
#include <array>
#include <cstdint>
#include <random>
#include <set>
#include <sstream>
#include <unordered_set>
#include <vector>

#include "support/helpers.hpp"

namespace {

using st::index_t;

/// As much of std::mdspan as a view needs, in C order.
struct matrix {
    float* first;
    static constexpr std::size_t rank() { return 2; }
    float* const& data_handle() const { return first; }
    static std::size_t extent(std::size_t axis) { return axis == 0 ? 3 : 4; }
    static std::size_t stride(std::size_t axis) { return axis == 0 ? 4 : 1; }
};

/// Every byte of every element, with repeats.
std::multiset<std::uintptr_t> bytes_of(const st::detail::byte_array& array) {
    std::multiset<std::uintptr_t> bytes;
    const auto& i = array.dimensions[0];
    const auto& j = array.dimensions[1];
    const auto& k = array.dimensions[2];
    test::for_each_point(
        {{i.range.lower, j.range.lower, k.range.lower}, {i.range.size(), j.range.size(), k.range.size()}},
        [&](auto x, auto y, auto z) {
            for (index_t n = 0; n < array.element; ++n)
                bytes.insert(array.origin + static_cast<std::uintptr_t>(x * i.step + y * j.step + z * k.step + n));
        });
    return bytes;
}

}  // namespace

TEST_CASE_TEMPLATE("a field starts as zeros, with aligned rows", T, double, float, bool) {
    for (const index_t width : {0, 1, 3, 70}) {
        const st::field<T> u({100, 70, 60}, {width, 1, 1});
        CHECK(reinterpret_cast<std::uintptr_t>(&u(0, 5, 7)) % 64 == 0);
        CHECK(u.bounds() == st::domain{{-width, -1, -1}, {100 + 2 * width, 72, 62}});
        CHECK(test::mismatches(u.view().window(u.bounds()), test::everywhere(0)) == 0);
    }
}

TEST_CASE("fields copy deeply, move and swap") {
    auto u = test::random_field({9, 3, 2}, {1, 1, 1}, 1);
    st::field<double> v = u;
    CHECK(v(-1, 3, 2) == test::noise(1, -1, 3, 2));
    v(0) = 5;
    CHECK(u(0) == test::noise(1, 0, 0, 0));

    const double* const address = v.data();
    std::swap(u, v);
    CHECK(u.data() == address);
    v = st::field<double>();
    u = v;
    CHECK(u.size() == st::shape{0, 0, 0});
}

TEST_CASE("bad sizes and indices are refused") {
    constexpr index_t huge = index_t{1} << 40;
    CHECK_REFUSED(st::field<double>({4, -1}), "4 x -1 x 1 is no valid size");
    CHECK_REFUSED(st::field<double>({4}, {-1}), "no valid halo");
    CHECK_REFUSED(st::field<double>({huge, huge, huge}), "too large to allocate");
    CHECK_REFUSED(st::field<double>({4}, {}, st::data_place::device(0)), "device 0");
    CHECK_REFUSED(st::data_place::device(-1), "no device -1");
    CHECK_REFUSED(st::view<double>(nullptr, {4}), "null pointer");

    st::field<double> u({4, 4}, {1});
    CHECK_REFUSED(u(5, 0), "(5, 0, 0) is outside an array that spans (-1, 0, 0) to (4, 3, 0)");
    CHECK_REFUSED(u.view().window({{2}, {4}}), "does not fit");
    CHECK_REFUSED(u.view().with_halo({3}), "does not fit");
    CHECK_REFUSED(st::view(u.data(), {1}, st::data_place::device(0))(0), "cannot index memory on device 0");
}

TEST_CASE("places are values") {
    using place = st::execution_place;
    const std::vector<place> all{place::host(),
                                 place::device(0),
                                 place::device(1),
                                 place::current_device(),
                                 place::automatic(),
                                 place::device(1).compute_stream(1),
                                 place::device(1).transfer_stream(1),
                                 place::green_context(1, 8, 2)};
    CHECK(std::unordered_set(all.begin(), all.end()).size() == all.size());
    CHECK(std::set(all.begin(), all.end()).size() == all.size());
    static_assert(place::device(1).compute_stream(4) == place::device(1));
    static_assert(place::green_context(1, 8).affine_data_place() == st::data_place::device(1));
    static_assert(place::device(1).reaches(st::data_place::pinned_host()) && !place::device(1).reaches({}));
    static_assert(place::host().reaches(st::data_place::managed()) &&
                  !place::device(1).reaches(st::data_place::device(0)));
    CHECK(std::unordered_set{st::data_place::host(), st::data_place::managed(), st::data_place::device(0),
                             st::data_place::host()}
              .size() == 3);

    std::ostringstream text;
    text << all[6] << "; " << all[7] << "; " << st::data_place::pinned_host();
    CHECK(text.str() == "device 1, transfer stream 1; device 1, green context 2 of size 8; pinned host");
}

TEST_CASE("a program without CUDA has no devices") {
    CHECK(st::device_count() == 0);
    CHECK(st::field<int>({1}, {}, st::data_place::affine()).place() == st::data_place::host());
    CHECK_REFUSED(st::execution_place::device(0).wait(), "device 0 needs CUDA, which this program lacks");
    st::field<double> u({4});
    CHECK_REFUSED(st::fill_halo(st::backend::openmp{.place = st::execution_place::device(0)}, u,
                                st::side::i = st::boundary::mirror),
                  "the openmp back end runs on the host, but its place is device 0");
}

namespace own {

int copy(auto&& /*to*/, const auto& /*from*/) { return 7; }

TEST_CASE("a program's own function called copy is still the one that it calls") {
    const st::field<double> u({4});
    CHECK(copy(u, u) == 7);
}

}  // namespace own

TEST_CASE("a copy that cannot be made is refused") {
    auto u = test::random_field({8, 3, 2}, {}, 1);
    const auto before = u;
    const st::field<double> smaller({7, 3, 2});
    CHECK_REFUSED(st::copy(u, smaller), "cannot copy 7 x 3 x 2 points to an array of 8 x 3 x 2");
    CHECK_REFUSED(st::copy(u, smaller, {{}, u.size()}), "cannot copy points 0 to 7 in i");
    CHECK_REFUSED(st::copy(u, u), "overlaps its source");
    CHECK_REFUSED(st::copy(st::view(u.data(), {7, 3, 2}, {1, 0, 0}), smaller), "or itself");
    st::field<double[]> two(2, {4});
    CHECK_REFUSED(st::copy(two, st::field<double[]>(3, {4})), "cannot copy 3 components to an array of 2");
    CHECK(test::mismatches(u, before) == 0);
}

TEST_CASE("views of a pointer, with an origin") {
    std::vector<int> memory(60);
    const st::view whole(memory.data(), {5, 4, 3});
    CHECK(&whole(1, 2, 1) == &memory[31]);

    const st::view<const int> inner = whole.with_halo({1, 1, 0});
    CHECK(inner.size() == st::shape{3, 2, 3});
    CHECK(&inner(-1, -1, 0) == memory.data());
    CHECK(&inner.window({{1, 0, 2}, {1, 1, 1}})(0, 0, -2) == &memory[7]);
    static_assert(std::is_trivially_copyable_v<st::view<int>>);
}

TEST_CASE("a view of something like std::mdspan") {
    std::array<float, 12> memory{};
    const st::view u(matrix{memory.data()});
    CHECK(u.size() == st::shape{3, 4});
    CHECK(&u(2, 1) == &memory[9]);
}

TEST_CASE("the overlap test is exact") {
    std::mt19937 random(1);
    const auto between = [&](index_t low, index_t high) {
        return low + static_cast<index_t>(random() % static_cast<unsigned>(high - low + 1));
    };
    const auto any_array = [&] {
        const index_t element = index_t{1} << between(0, 3);
        const auto range = [&] {
            const index_t lower = between(-2, 1);
            return st::detail::span{lower, lower + between(1, 3)};
        };
        return st::detail::byte_array{
            static_cast<std::uintptr_t>(100000 + element * between(-9, 9)),
            {element * between(-4, 4), element * between(-12, 12), element * between(-30, 30)},
            element,
            {range(), range(), range()}};
    };
    int overlapping = 0;
    for (int n = 0; n < 2000; ++n) {
        const auto first = any_array();
        const auto second = any_array();
        const auto bytes = bytes_of(first);
        bool shared = false;
        for (const std::uintptr_t byte : bytes_of(second)) shared = shared || bytes.contains(byte);
        overlapping += shared ? 1 : 0;
        REQUIRE(st::detail::overlap(first, second) == shared);
        REQUIRE(st::detail::overlaps_itself(first) == (std::set(bytes.begin(), bytes.end()).size() != bytes.size()));
    }
    CHECK(overlapping > 200);
    CHECK(overlapping < 1800);
}

TEST_CASE("assigning a field of the same shape keeps its memory, and any other takes the source's shape") {
    auto u = test::random_field({9, 7, 2}, {1, 1}, 1);
    const auto v = test::random_field({9, 7, 2}, {1, 1}, 2), wider = test::random_field({9, 7, 2}, {2, 1}, 3);
    const st::view<double> kept = u.view();
    u = v;
    u = std::as_const(u);
    CHECK(kept.data() == u.data());
    CHECK(test::mismatches(kept.window(kept.bounds()), v.view().window(v.bounds())) == 0);
    u = test::random_field({9, 7, 2}, {1, 1}, 4);
    CHECK(kept(3, 2, 1) == test::noise(4, 3, 2, 1));
    // Views of the source come first, as they follow its memory.
    auto source = v;
    const double* const memory = source.data();
    u = std::move(source);
    CHECK(u.data() == memory);
    u = wider;
    CHECK(u(-2, 0, 0) == wider(-2, 0, 0));

    st::field<int[]> two(2, {4}), three(3, {4});
    three[2](1) = 5;
    two = three;
    CHECK(two[2](1) == 5);
}

TEST_CASE("a copy writes nothing outside a window, and reads around one") {
    const auto changed_by = [](auto action) {
        st::field<double> u({16, 16}, {1, 1}), v = u;
        v.fill(2);
        action(u.view(), v.view());
        return test::mismatches(u.view().window(u.bounds()), test::everywhere(0));
    };
    constexpr st::domain box{{4, 4}, {4, 3}};
    st::field<double> tile({4, 3}, {2, 2});
    CHECK(changed_by([&](auto to, auto from) { st::copy(to.window(box), from.window(box)); }) == 12);
    CHECK(changed_by([&](auto to, auto from) { st::copy_async({}, to.window(box), from.window({{9}, box.size})); }) ==
          12);
    CHECK(changed_by([&](auto to, auto from) {
              st::copy(tile, from.window(box));
              st::copy(to.window(box), tile);
          }) == 12);
    CHECK(tile(-2, -2) == 2);
    CHECK(changed_by([&](auto to, auto from) {
              st::copy(to.window(box).with_halo({1, 1}), from.window(box).with_halo({1, 1}));
          }) == 12);
    CHECK(changed_by([&](auto to, auto from) { st::copy(to.window(box), from.window(box), {{-1, -1}, {6, 5}}); }) ==
          30);
    CHECK(changed_by([](auto to, auto from) { st::copy(to, from); }) == 18 * 18);
}
