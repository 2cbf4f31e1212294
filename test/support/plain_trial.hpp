// Compares a functor on a back end with the same source on plain C++ values.
#pragma once

#include <cstdint>

#include "helpers.hpp"

namespace plain {

struct settings {
    std::int64_t start = (std::int64_t{1} << 60) + 3;
    double small = 0x1p-200, large = 0x1p201;
    short levels = 3;
};

/// Gives what it points to, in its own type.
template <class T>
struct accessor {
    T* point;
    st::strides steps{};

    STENCIL_FN T& operator()(int i = 0, int j = 0, int k = 0) const {
        return point[i * steps.i + j * steps.j + k * steps.k];
    }
    template <class Owner, class Member>
    STENCIL_FN Member operator()(Member Owner::* member) const {
        return point->*member;
    }
};

/// Quarters from -4 to 4, as far as the type has them.
template <class T>
st::field<T> quarters(st::shape size, std::size_t seed) {
    st::field<T> all(size, {1, 1});
    test::set(all, [seed](auto i, auto j, auto k) {
        const double number = std::round(16 * test::noise(seed, i, j, k)) / 4;
        return std::is_signed_v<T> ? number : std::abs(number);
    });
    return all;
}

constexpr st::arg<"first"> first{};
constexpr st::arg<"second"> second{};
constexpr st::arg<"a"> a{};
constexpr st::arg<"b"> b{};
constexpr st::arg<"c"> c{};
constexpr st::arg<"id"> id{};
constexpr st::arg<"n"> n{};
constexpr st::arg<"wanted"> wanted{};
constexpr st::arg<"ticks"> ticks{};
constexpr st::arg<"count"> count{};
constexpr st::arg<"base"> base{};
constexpr st::arg<"p"> p{};

/// The functor takes the two outputs, the three inputs, and then the arguments from `id` on, with the level after `id`.
template <class Functor, class First, class Second, class A, class B, class C, class Backend>
void matches(const Backend& backend) {
    constexpr st::shape size{37, 5, 4};
    auto firsts = quarters<First>(size, 1), right_firsts = firsts;
    auto seconds = quarters<Second>(size, 2), right_seconds = seconds;
    const auto as = quarters<A>(size, 3);
    const auto bs = quarters<B>(size, 4);
    const auto cs = quarters<C>(size, 5);
    st::field<int> ids(size);
    test::set(ids, [](auto i, auto, auto) { return 20'000'000 + i % 7; });
    const int five = 5, one_id = 20'000'003;
    const settings given;
    const std::int64_t now = given.start + 2;
    const unsigned short three = 3;
    const double far = 1073741824.5;

    test::for_each_point({{}, size}, [&](auto i, auto j, auto k) {
        const auto at = [&](auto& field) {
            return accessor<std::remove_reference_t<decltype(field(i))>>{&field(i, j, k), field.strides()};
        };
        const auto number = [](const auto& held) { return accessor<std::remove_reference_t<decltype(held)>>{&held}; };
        const auto level = static_cast<int>(k);
        Functor{}(at(right_firsts), at(right_seconds), at(as), at(bs), at(cs), at(ids), number(level), number(five),
                  number(one_id), number(now), number(three), number(far), number(given));
    });
    st::run(backend,
            st::computation(st::parallel(
                st::stage(Functor{}, first, second, a, b, c, id, st::position_k, n, wanted, ticks, count, base, p))),
            first = firsts, second = seconds, a = as, b = bs, c = cs, id = ids, n = five, wanted = one_id, ticks = now,
            count = three, base = far, p = given);
    CHECK(test::mismatches(firsts, right_firsts) == 0);
    CHECK(test::mismatches(seconds, right_seconds) == 0);
}

}  // namespace plain
