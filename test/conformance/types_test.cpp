// Element types, their conversions, and the precision of plain numbers.
#include <cstdint>
#include <limits>

#include "support/helpers.hpp"
#include "support/vocabulary.hpp"

namespace {

constexpr st::shape size{37, 2};

struct scale {
    STENCIL_FN void operator()(auto result, auto u, auto dt) const {
        auto x = dt();
        x = x * u();
        result() = x / 0.3;
    }
};

struct mix {
    STENCIL_FN void operator()(auto wide, auto flag, auto count, auto narrow, auto mask, auto small) const {
        wide() = mask() ? narrow() : wide();
        wide() += 0.5 * small() + count() / 2;
        flag() = (mask() && narrow() > 0) || count() % 3 == 1;
        if (small() < 0) ++count();
    }
};

struct divide_where_possible {
    STENCIL_FN void operator()(auto guarded, auto unguarded, auto x, auto y) const {
        if (y() != 0) guarded() = x() / y();
        unguarded() = x() / y() + x() % y() + (x() + 1) + st::abs(x()) + (x() << y());
    }
};

struct bits {
    STENCIL_FN void operator()(auto result, auto x) const { result() = ((x() & 12) | (~x() >> 28)) ^ st::min(-x(), 5); }
};

template <class To>
struct convert {
    STENCIL_FN void operator()(auto result, auto x) const { result() = st::cast<To>(x()); }
};

struct widened {
    STENCIL_FN void operator()(auto result, auto x) const {
        auto wide = st::cast<double>(x());
        if (wide > 0) wide = st::sqrt(wide * wide);
        result() = (wide + 0x1p30) - 0x1p30;
    }
};

enum surface { sea, land };

struct choose {
    STENCIL_FN void operator()(auto result, auto byte, auto mask) const {
        const bool odd = byte() % 2 == land;
        result() = (odd ? byte() : -1) + (-byte() >> 1U) + ((odd ? mask() : false) ? 1000 : 0);
    }
};

struct third {
    STENCIL_FN void operator()(auto result, auto x) const { result() = x() / 3; }
};

}  // namespace

TEST_CASE_TEMPLATE("plain numbers take the precision of the fields", Backend, ALL_BACKENDS) {
    const auto u = test::random_field<float>(size, {}, 1);
    st::field<float> result(size);
    constexpr auto program = in_parallel(st::stage(scale{}, t, in, a), st::stage(scale{}, out, t, b));
    st::run(Backend{}, program, out = result, in = u, a = 0.1, b = 7);
    CHECK(test::mismatches(result, [&](auto i, auto j, auto) { return 7.0F * (0.1F * u(i, j) / 0.3F) / 0.3F; }) == 0);
}

TEST_CASE_TEMPLATE("a number, a field and a view read alike", Backend, ALL_BACKENDS) {
    st::field<double> two(size, {1});
    two.fill(2);
    const double element = 2;
    st::field<double> result(size);
    constexpr auto program = only(add<1>{}, out, a, b);
    st::run(Backend{}, program, out = result, a = two, b = 2);
    CHECK(test::mismatches(result, test::everywhere(3)) == 0);
    st::run(Backend{}, program, b = st::view(&element, {100, 100, 1}, st::strides{0, 0, 0}), a = 4.0F, out = result);
    CHECK(test::mismatches(result, test::everywhere(4)) == 0);
}

TEST_CASE_TEMPLATE("types mix in one stage as they do in C++", Backend, ALL_BACKENDS) {
    constexpr st::arg<"mask"> mask{};
    constexpr st::arg<"small"> small{};
    const auto before = test::random_field(size, {}, 1);
    const auto narrow = test::random_field<float>(size, {}, 2);
    auto wide = before;
    st::field<bool> flags(size);
    st::field<bool> masks(size);
    st::field<int> counts(size);
    st::field<std::int8_t> bytes(size);
    test::set(masks, [](auto i, auto j, auto) { return test::noise(3, i, j, 0) > 0; });
    test::set(counts, [](auto i, auto, auto) { return i - 9; });
    test::set(bytes, [](auto i, auto j, auto) { return 100 * test::noise(4, i, j, 0); });

    st::run(Backend{}, only(mix{}, out, a, b, c, mask, small), out = wide, a = flags, b = counts, c = narrow,
            mask = masks, small = bytes);
    CHECK(test::mismatches(wide, [&](auto i, auto j, auto) {
              const auto half = (i - 9) / 2;
              return (masks(i, j) ? double{narrow(i, j)} : before(i, j)) +
                     (0.5 * bytes(i, j) + static_cast<double>(half));
          }) == 0);
    CHECK(test::mismatches(
              flags, [&](auto i, auto j, auto) { return (masks(i, j) && narrow(i, j) > 0) || (i - 9) % 3 == 1; }) == 0);
    CHECK(test::mismatches(counts, [&](auto i, auto j, auto) { return i - 9 + (bytes(i, j) < 0 ? 1 : 0); }) == 0);
}

TEST_CASE_TEMPLATE("no integer operation traps or is undefined", Backend, ALL_BACKENDS) {
    constexpr int lowest = std::numeric_limits<int>::min();
    constexpr int highest = std::numeric_limits<int>::max();
    struct row {
        int x, y, guarded, unguarded;
    };
    const row rows[] = {{7, 2, 3, 3 + 1 + 8 + 7 + 28},
                        {7, 0, -1, 8 + 7 + 7},
                        {lowest, -1, lowest, lowest + 1},
                        {highest, 33, highest / 33, highest / 33 + highest % 33 - 3}};
    st::field<int> x(size);
    st::field<int> y(size);
    st::field<int> guarded(size);
    st::field<int> unguarded(size);
    test::set(x, [&](auto i, auto, auto) { return rows[i % 4].x; });
    test::set(y, [&](auto i, auto, auto) { return rows[i % 4].y; });
    guarded.fill(-1);
    st::run(Backend{}, only(divide_where_possible{}, out, c, a, b), out = guarded, c = unguarded, a = x, b = y);
    CHECK(test::mismatches(guarded, [&](auto i, auto, auto) { return rows[i % 4].guarded; }) == 0);
    CHECK(test::mismatches(unguarded, [&](auto i, auto, auto) { return rows[i % 4].unguarded; }) == 0);

    test::set(x, [](auto i, auto, auto) { return 3 * i - 50; });
    st::run(Backend{}, only(bits{}, out, a), out = y, a = x);
    CHECK(test::mismatches(y, [&](auto i, auto, auto) { return ((x(i) & 12) | (~x(i) >> 28)) ^ std::min(-x(i), 5); }) ==
          0);
}

TEST_CASE_TEMPLATE("casts truncate, and stop at the limits", Backend, ALL_BACKENDS) {
    const float given[] = {2.9F, -2.9F, 1e30F, -1e30F, std::numeric_limits<float>::quiet_NaN(), -0.5F};
    st::field<float> x(size);
    st::field<float> result(size);
    test::set(x, [&](auto i, auto, auto) { return given[i % 6]; });
    const auto check = [&]<class To>(To /*type*/, std::initializer_list<float> right) {
        st::run(Backend{}, only(convert<To>{}, out, in), out = result, in = x);
        CHECK(test::mismatches(result, [&](auto i, auto, auto) { return right.begin()[i % 6]; }) == 0);
    };
    check(int{}, {2, -2, 0x1p31F, -0x1p31F, 0, 0});
    check(std::uint8_t{}, {2, 0, 255, 0, 0, 0});
    check(std::int64_t{}, {2, -2, 0x1p63F, -0x1p63F, 0, 0});
    check(bool{}, {1, 1, 1, 1, 1, 1});
}

TEST_CASE_TEMPLATE("?:, shifts and enumerators have their types from C++", Backend, ALL_BACKENDS) {
    st::field<std::uint8_t> bytes(size);
    st::field<int> result(size);
    test::set(bytes, [](auto i, auto, auto) { return 200 + i; });
    st::run(Backend{}, only(choose{}, out, a, b), out = result, a = bytes, b = true);
    CHECK(test::mismatches(result,
                           [](auto i, auto, auto) { return (i % 2 == 1 ? 1200 + i : -1) + (-(200 + i) >> 1); }) == 0);
}

TEST_CASE_TEMPLATE("a cast may widen the arithmetic", Backend, ALL_BACKENDS) {
    const auto x = test::random_field<float>(size, {}, 1);
    st::field<float> result(size);
    st::run(Backend{}, only(widened{}, out, in), out = result, in = x);
    CHECK(test::mismatches(result, x, 1e-6) == 0);
}

TEST_CASE_TEMPLATE("a temporary may name its type", Backend, ALL_BACKENDS) {
    constexpr st::temporary<"count", int> count{};
    constexpr st::temporary<"set", bool> set{};
    st::field<double> x(size, {1});
    st::field<double> result(size);
    test::set(x, [](auto i, auto, auto) { return i; });
    constexpr auto program =
        in_parallel(st::stage(third{}, count, in), st::stage(copy{}, set, count), st::stage(add<1>{}, out, count, set));
    const auto right = [](auto i, auto, auto) {
        return std::floor(static_cast<double>(i) / 3) / 2 + (i + 1 >= 3 ? 1 : 0);
    };
    st::run(Backend{}, program, out = result, in = x);
    CHECK(test::mismatches(result, right) == 0);
    st::run(Backend{}, program.with(st::hint::no_fusion), out = result, in = x);
    CHECK(test::mismatches(result, right) == 0);
}

TEST_CASE_TEMPLATE("among integer fields, a temporary is an integer", Backend, ALL_BACKENDS) {
    st::field<std::int64_t> x(size);
    st::field<std::int64_t> result(size);
    x.fill((std::int64_t{3} << 60) + 4);
    st::run(Backend{}, in_parallel(st::stage(third{}, t, in), st::stage(copy{}, out, t)), out = result, in = x);
    CHECK(result(36, 1) == (std::int64_t{1} << 60) + 1);
}

TEST_CASE_TEMPLATE("every element size is right in a transposed view", T, std::uint8_t, std::int16_t, float,
                   std::int64_t) {
    const st::shape box{70, 3, 19};
    st::field<T> source(box);
    st::field<T> back(box);
    st::field<T> memory({box.i * box.j * box.k});
    const st::view<T> turned(memory.data(), box, {box.j * box.k, box.k, 1});
    test::set(source, [](auto i, auto j, auto k) { return 100 + 100 * test::noise(1, i, j, k); });
    st::run(st::backend::openmp{}, only(copy{}, out, in), out = turned, in = source);
    st::run(st::backend::openmp{}, only(copy{}, out, in), out = back, in = turned);
    CHECK(test::mismatches(turned, source) == 0);
    CHECK(test::mismatches(back, source) == 0);
}
